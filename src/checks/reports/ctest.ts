import fs from 'node:fs';
import path from 'node:path';
import type { TestStatus } from '../../core/results.ts';
import { tried } from '../../system/errors.ts';
import type { Site } from '../../system/site.ts';
import { type Batch, type Case, detached, MAX_REPORT_BYTES } from './cases.ts';
import { reportText } from './files.ts';
import { PrintedRuns } from './printed.ts';

const STARTS = /^Test project (\/.*)$/;
/** A repeat lacks the count in front. */
const RESULT = /^ *(?:\d+\/\d+ +)?Test +#(\d+): (.*?) \.+(?: +|\*\*\*)(\S.*\S) +[\d.]+ sec$/;
const ENDS = /^\d+% tests passed|^No tests were found!!!/;
const SKIPPED = /^(Skipped|Not Run \(Disabled\))/;
const LOG = 'Testing/Temporary/LastTest.log';
const LOGGED_TEST = /^(?=\d+\/\d+ Testing: )/m;
const MAX_OUTPUT = 10_000;

interface Run {
  folder: string;
  byNumber: Map<string, Case>;
  ended: boolean;
}

/** Reads the output of CTest, which `make test` starts by its absolute path. */
export class CtestOutput extends PrintedRuns {
  protected readonly format = 'ctest';
  private readonly runs: Run[] = [];

  /** What a failing test printed is only in CTest's log, which holds the last run in its folder. */
  batchesWithOutput({ root, dir }: Pick<Site, 'root' | 'dir'>): Batch[] {
    for (const { folder, byNumber } of new Map(this.runs.map((run) => [run.folder, run])).values()) {
      const log = tried(() => fs.realpathSync(path.join(dir, path.relative(root, folder), LOG)));
      if (!log?.startsWith(`${fs.realpathSync(dir)}/`) || !fs.statSync(log).isFile()) continue;
      for (const [number, output] of outputsIn(tried(() => reportText(log, MAX_REPORT_BYTES)) ?? '')) {
        const test = byNumber.get(number);
        if (test?.status === 'fail') test.message = `${output}\n${test.message}`;
      }
    }
    return this.batches();
  }

  protected read(text: string): void {
    const folder = STARTS.exec(text)?.[1];
    if (folder && this.runs.at(-1)?.byNumber.size === 0) this.runs.pop();
    if (folder) this.runs.push({ folder: detached(folder), byNumber: new Map(), ended: false });
    const run = this.runs.at(-1);
    if (!run || run.ended) return;
    if (ENDS.test(text)) run.ended = true;
    const [, number, name = '', verdict = ''] = (text.endsWith(' sec') && RESULT.exec(text)) || [];
    if (!number) return;
    // Under each kind of `--repeat`, a test's last run is the one that CTest counts.
    const test = run.byNumber.get(number) ?? this.record({ names: [name], status: 'fail' });
    run.byNumber.set(detached(number), Object.assign(test, { status: statusOf(verdict), message: detached(verdict) }));
  }

  protected state(): 'unread' | 'cut' | 'whole' {
    // `ctest -N` only lists the tests.
    const runs = this.runs.filter(({ byNumber }) => byNumber.size > 0);
    if (runs.length === 0) return 'unread';
    return runs.every(({ ended }) => ended) ? 'whole' : 'cut';
  }
}

function statusOf(verdict: string): TestStatus {
  if (verdict === 'Passed') return 'pass';
  return SKIPPED.test(verdict) ? 'skip' : 'fail';
}

function outputsIn(log: string): Map<string, string> {
  const entries = log.split(LOGGED_TEST).map((entry): [string, string] => {
    const start = entry.indexOf('\n', entry.indexOf('\nOutput:\n-') + '\nOutput:\n'.length);
    const output = entry.slice(start, entry.lastIndexOf('<end of output>'));
    return [entry.slice(0, entry.indexOf('/')), output.slice(-MAX_OUTPUT).trim()];
  });
  return new Map(entries);
}
