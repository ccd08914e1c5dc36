import type { ReportSource } from '../../core/contract.ts';
import type { Part, TestResult } from '../../core/results.ts';
import type { Env } from '../../system/process.ts';
import type { Site } from '../../system/site.ts';
import { BunOutput, namingPasses } from './bun.ts';
import { CargoOutput } from './cargo.ts';
import { type Batch, type Case, isRed, runError } from './cases.ts';
import { CtestOutput } from './ctest.ts';
import { DenoOutput } from './deno.ts';
import { watchFiles } from './files.ts';
import { GoEvents, readGoLogs } from './go.ts';
import { identify } from './identify.ts';
import { installHooks, logFolder } from './install.ts';
import { type Log, readLogs } from './logs.ts';
import { selectionOf } from './part.ts';
import { parseTap } from './tap.ts';
import { type TapDocument, TapStream } from './tap-stream.ts';
import { watchUsualPlaces } from './usual-places.ts';

export interface Report {
  formats: string[];
  tests: TestResult[];
}

export interface Collector {
  /** To lay over the site's environment. */
  env: Env;
  line(text: string, stream: 'stdout' | 'stderr'): void;
  /** Takes the command's exit code. `undefined` when no runner was seen. */
  finish(code?: number): Promise<Report | undefined>;
}

interface Reader {
  env?: Env;
  stdout?(text: string): void;
  stderr?(text: string): void;
  read(): Promise<Batch[]>;
}

/** Gathers the per-test results of one run of a command. Call it just before the command starts. */
export function collect(source: ReportSource, site: Site, part?: Part): Collector {
  const reader = readerFor(source, site, part);
  return {
    // With this variable inherited, `node --test` runs nothing and exits 0.
    env: { NODE_TEST_CONTEXT: undefined, ...reader.env },
    line(text, stream) {
      reader[stream]?.(text);
    },
    async finish(code) {
      const batches = await reader.read();
      if (batches.length === 0) return undefined;
      const formats = [...new Set(batches.map((batch) => batch.format))].sort();
      const cases = batches.flatMap((batch) => batch.cases);
      return { formats, tests: identify(code === 0 ? withoutRetried(cases) : cases, site) };
    },
  };
}

/** Only the exit code tells a retry from a namesake, and not that of a command which exits with 0 whatever fails. */
function withoutRetried(cases: Case[]): Case[] {
  const rest = cases.filter(({ isRetried }) => !isRetried);
  return rest.some(isRed) ? cases : rest;
}

function readerFor(source: ReportSource, site: Site, part?: Part): Reader {
  if (source === 'none') return { read: async () => [] };
  if (source === 'auto') return autoReader(site, part);
  if (source === 'tap') return tapReader();
  return { read: watchFiles(source.format, source.files, site) };
}

function tapReader(): Reader {
  const tap = new TapStream();
  return {
    stdout: (text) => tap.add(text),
    async read() {
      const none = runError('no TAP', 'The command printed no TAP on standard output.');
      return [{ format: 'tap', cases: tap.documents.length > 0 ? await parseTap(tap.documents) : [none] }];
    },
  };
}

function autoReader(site: Site, part?: Part): Reader {
  const tap = new TapStream();
  const go = new GoEvents();
  const cargo = new CargoOutput();
  const [bun, deno, ctest] = [new BunOutput(site.cwd), new DenoOutput(site.cwd), new CtestOutput()];
  const readUsualPlaces = watchUsualPlaces(site);
  let emptyNodeRun = false;
  return {
    env: { ...installHooks(site, part && selectionOf(part, site)), ...namingPasses(site.env) },
    stdout(text) {
      tap.add(text);
      go.add(text);
      cargo.stdout(text);
      for (const runner of [bun, deno, ctest]) runner.add(text);
      // Newer versions of `node --test` load the hook only in test files, so a run without any leaves no log.
      if (text === 'ℹ tests 0') emptyNodeRun = true;
    },
    stderr(text) {
      cargo.stderr(text);
      bun.add(text);
    },
    async read() {
      const logs = await readLogs(site);
      const batches: Batch[] = [...logs, ...(await readGoLogs(logFolder(site)))];
      // Beside a hooked runner, results in the output are a second copy, or what its tests printed.
      if (batches.length === 0) batches.push(...go.batches());
      batches.push(...cargo.batches(logFolder(site), batches.length > 0));
      const printed = [...bun.batches(), ...deno.batches(), ...ctest.batchesWithOutput(site)];
      batches.push(...printed);
      const documents = tapAmong(tap.documents.filter((document) => !isAccountedFor(document, logs)));
      if (documents.length > 0 && printed.length === 0)
        batches.push({ format: 'tap', cases: await parseTap(documents) });
      batches.push(...(await readUsualPlaces(batches.length > 0)));
      return batches.length === 0 && emptyNodeRun ? [{ format: 'node:test', cases: [] }] : batches;
    },
  };
}

/** After one that is surely TAP, a plan without points is a file that died, and a stray failure is no chatter. */
function tapAmong(documents: TapDocument[]): TapDocument[] {
  const first = documents.findIndex(isTap);
  const isPart = ({ versioned, planned, lines }: TapDocument): boolean =>
    versioned || planned !== undefined || lines.some((line) => line.startsWith('not ok'));
  return first < 0 ? [] : documents.slice(first).filter(isPart);
}

function isTap(document: TapDocument): boolean {
  return document.versioned || (document.planned !== undefined && document.points > 0);
}

/** node:test and tape sign their TAP with a summary. What other runners and their tests print cannot be told apart. */
function isAccountedFor(document: TapDocument, logs: Log[]): boolean {
  return logs.some((log) => {
    if (log.format !== 'node:test' && log.format !== 'tap') return true;
    return document.summarised || (document.planned === undefined && !log.reachedSummary);
  });
}
