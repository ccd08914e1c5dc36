import { type Check, type Contract, REPORT_FORMATS } from '../core/contract.ts';
import { PawlError } from '../system/errors.ts';
import { ANY_HOST, hostText, parseHosts } from '../system/sandbox/hosts.ts';
import type { Loop, LoopCheck } from './loop.ts';
import { metricOf } from './metric.ts';

type Entry = string | (LoopCheck & { files?: string | string[]; halt?: boolean });
type Checks = Pick<Contract, 'checks' | 'holdouts' | 'verifier' | 'metric' | 'same' | 'network' | 'hosts'>;

/** All in a loop that can say no, with its defaults filled in. `fromRoot` spells a glob as snapshots do. */
export function checksOf(loop: Loop, fromRoot: (glob: string) => string, isSentence = false): Checks {
  const { verifier, same } = loop;
  const network = Boolean(loop.network ?? !loop.audit);
  const hosts = hostsOf(loop.network);
  const inRole = (entries: Record<string, Entry> = {}, role: Check['role']): Check[] =>
    Object.entries(entries).map(([name, entry]) => {
      const check = checkOf(name, role, typeof entry === 'string' ? { run: entry } : entry, network);
      // With no maker no file changes, so only the outside world can.
      const live = check.live || loop.maker === 'none';
      const own = Object(entry).network;
      const reach = own === true && hosts ? [ANY_HOST] : hostsOf(own);
      return { ...check, ...(reach && { hosts: reach }), live, files: check.files.map(fromRoot) };
    });
  const checks = [...inRole(loop.checks, 'check'), ...inRole(loop.guards, 'guard')];
  const holdouts = inRole(loop.holdouts, 'holdout');
  const metric = loop.metric && metricOf(loop.metric, verifier);

  const all = [...checks, ...holdouts];
  // A proof may come from a guard.
  const isJudged =
    isSentence || Object(loop.checker).rubric || ((loop.prove || loop.discover?.tasks) && checks.length > 0);
  if (!loop.audit && !verifier && !metric && !isJudged && all.every((check) => check.role === 'guard')) {
    throw new PawlError(
      'Nothing in this loop can say no to an unmet goal.',
      'Add a check: checks: { tests: npm test }',
    );
  }
  for (const check of all) {
    const first = all.find(({ name }) => name === check.name);
    if (!first || first === check) continue;
    const hint = check.role === 'guard' ? 'A check guards itself: drop or rename the guard.' : 'Rename one of them.';
    throw new PawlError(`"${check.name}" is both a ${first.role} and a ${check.role}.`, hint);
  }
  return { checks, holdouts, verifier, metric, same, network, ...(hosts && { hosts }) };
}

function hostsOf(network: Loop['network']): string[] | undefined {
  return Array.isArray(network) ? [...new Set(parseHosts(network).map(hostText))] : undefined;
}

function checkOf(name: string, role: Check['role'], entry: Exclude<Entry, string>, network: boolean): Check {
  const { run, task, fail, exit = 0, report = 'auto', times = 1, live = false, files = [], halt = false } = entry;
  const sources = typeof report === 'string' ? {} : report;
  const format = REPORT_FORMATS.find((one) => sources[one]);
  return {
    name,
    role,
    run,
    task,
    fail,
    exit: [exit].flat(),
    report: typeof report === 'string' ? report : format ? { format, files: sources[format] ?? '' } : 'auto',
    sarif: sources.sarif,
    chain: [],
    times,
    live,
    halt,
    // The outside world is what a live check is for.
    network: Boolean(entry.network ?? (live || network)),
    files: [files].flat(),
  };
}
