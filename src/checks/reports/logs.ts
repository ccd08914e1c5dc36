import fs from 'node:fs';
import path from 'node:path';
import type { Site } from '../../system/site.ts';
import { type Batch, type Case, isCase, MAX_REPORT_BYTES, runError } from './cases.ts';
import { readReport, walk } from './files.ts';
import { compare } from './identify.ts';
import { logFolder, PYTEST_FALLBACK } from './install.ts';

/** What a hook saw in one process. */
export interface Log extends Batch {
  /** False when the process may have left a TAP document half printed. */
  reachedSummary: boolean;
}

/** The lines of a log, as hooks/log.cjs and hooks/pawl_pytest.py write them. */
interface Entry {
  start?: { format: string; cwd: string; argv: string[]; file?: string };
  test?: Case;
  crash?: string;
  end?: true;
}

/** Reads what the hooks wrote, in an order that does not depend on which process came first. */
export async function readLogs(site: Site): Promise<Log[]> {
  const files = walk(logFolder(site));
  const logs = files
    .filter((file) => file.endsWith('.jsonl'))
    .map(readLog)
    .sort((a, b) => compare(a.command, b.command));
  const fallbacks = files.filter((file) => path.basename(file) === PYTEST_FALLBACK);
  return [...logs, ...(await Promise.all(fallbacks.map(readFallback)))];
}

function readLog(log: string): Log & { command: string } {
  const entries = readEntries(log);
  const { format, cwd, argv, file } = entries[0]?.start ?? { format: 'unknown', cwd: '', argv: [] };
  const cases = entries.flatMap(({ test }) => test ?? []);
  const ended = entries.some((entry) => entry.end);
  if (!ended) {
    const crash = entries.findLast((entry) => entry.crash)?.crash;
    const why = crash ?? 'It could not start, was killed, or the code under test ended the process.';
    const message = `${file ?? format} stopped before all of its tests had reported.\n${why}`;
    const whole = runError(`${format} in ${cwd} gave no full report`, message);
    cases.push(file ? { file, names: [], status: 'error', message } : whole);
  }
  return { format, cases, reachedSummary: ended, command: [cwd, argv].join() };
}

/** Stops at a line that was cut off or is no entry, so a damaged log has no end. */
function readEntries(log: string): Entry[] {
  if (fs.statSync(log).size > MAX_REPORT_BYTES) return [{ crash: 'Its results are larger than 200 MB.' }];
  const entries: Entry[] = [];
  for (const line of fs.readFileSync(log, 'utf8').split('\n')) {
    const entry = entryIn(line);
    if (!entry) break;
    entries.push(entry);
  }
  return entries;
}

function entryIn(line: string): Entry | undefined {
  try {
    const entry: Entry = JSON.parse(line);
    const { start, test, crash = '' } = entry;
    const texts = [crash, ...(start ? [start.format, start.cwd, start.file ?? '', ...start.argv] : [])];
    const isSound = texts.every((text) => typeof text === 'string') && (test === undefined || isCase(test));
    return isSound ? entry : undefined;
  } catch {
    return undefined;
  }
}

async function readFallback(file: string): Promise<Log> {
  return { format: 'pytest', cases: await readReport('junit', file, 'pytest report'), reachedSummary: true };
}
