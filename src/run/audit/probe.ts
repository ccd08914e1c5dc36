import vm from 'node:vm';
import type { Limits } from '../../checks/command.ts';
import { watchFor } from '../../checks/fail-rule.ts';
import { DOES_NOT_FIT, type Finding, type Probe } from '../../core/audit/claims.ts';
import type { Audit, FailRule, ProbeResult } from '../../core/contract.ts';
import { clip, duration } from '../../core/words.ts';
import { simpleCommands } from '../../loop-file/shell.ts';
import { shell } from '../../system/process.ts';
import type { Site } from '../../system/site.ts';
import { crashIn } from './crash.ts';

export const MAX_BYTES = 4 * 1024 ** 2;
const KEPT_CHARACTERS = 16_000;
const PATTERN_MS = 2000;
/** What a program says when it lacks something, and not when it has looked and found a fault. */
const LACKS = new RegExp(
  [
    ': (command )?not found$|[Nn]o such file or directory|Read-only file system',
    'Cannot find (module|package)|No module named',
    'Could not resolve host|Network is unreachable|\\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED)\\b',
  ].join('|'),
);

/** Rust's tests and assertions fail with 101, as its compiler does. */
const PANIC = /^thread .* panicked at |^test result: FAILED/;

export type Line = [text: string, stream: 'stdout' | 'stderr'];

export interface Ran {
  code: number;
  lines: Line[];
  output: string;
  /** Why Pawl ended it, when it did. */
  cut?: string;
}

export type Outcome = Pick<Finding, 'result' | 'verdict' | 'why'> & { output: string };

export async function runAlone({ run }: Probe, site: Site, limits: Limits): Promise<Ran> {
  const lines: Line[] = [];
  // Given a pipe, a program such as rg would search that and not the folder.
  const job = { argv: shell(`exec </dev/null; ${run}`), ...limits, maxBytes: MAX_BYTES };
  const { code, cut, output } = await site.run({ ...job, onLine: (...line) => lines.push(line) });
  limits.signal.throwIfAborted();
  const why = cut === 'time' ? `it was stopped after ${duration(limits.timeoutMs ?? 0)}` : 'it printed more than 4 MB';
  return { code, lines, output, cut: cut && why };
}

/** `files` are the project's. */
export function outcomeOf(probe: Probe, audit: Audit, ran: Ran, files: string[]): Outcome {
  const half = KEPT_CHARACTERS / 2;
  const output =
    ran.output.length > KEPT_CHARACTERS ? `${ran.output.slice(0, half)}\n[…]\n${ran.output.slice(-half)}` : ran.output;
  if (ran.cut) return outcome(audit, 'cannot-run', ran.cut, output);
  const lines = ran.lines.map(([text, stream]): Line => [text.replace(/^\uFEFF/, ''), stream]);
  try {
    const complaints = lines.flatMap(([text, stream]) => (stream === 'stderr' && text.trim() ? text : []));
    let crash = crashIn(complaints, probe.run, files);
    const [result, why] = resultOf(probe, ran.code, lines, complaints, crash?.error);
    // A test runner reports on standard output. So does a search of a log, which is why a pass is not doubted.
    const printed = lines.map(([text]) => text);
    if (result !== 'passes') crash ??= crashIn(printed, probe.run, files);
    if (crash?.isOwn && !isExpected(probe, crash.error))
      return outcome(audit, 'cannot-run', `the probe is broken: ${clip(crash.error, 200)}`, output);
    const special = audit.verdicts.find(({ when }) => {
      return typeof when !== 'string' && ('exit' in when ? when.exit === ran.code : failureBy(when, lines));
    });
    return { ...outcome(audit, result, why, output), ...(special && { verdict: special.name }) };
  } catch {
    return outcome(audit, 'cannot-run', `its pattern takes more than ${PATTERN_MS / 1000} seconds`, output);
  }
}

/** A result for which the list has no word is never given the nearest one. */
export function outcome({ verdicts }: Audit, result: ProbeResult, why: string, output = ''): Outcome {
  return { result, verdict: verdicts.find(({ when }) => when === result)?.name ?? DOES_NOT_FIT, why, output };
}

function resultOf(
  { run, fail, exit }: Probe,
  code: number,
  lines: Line[],
  complaints: string[],
  error?: string,
): [ProbeResult, why: string] {
  const failure = fail && failureBy(fail, lines);
  const lack = complaints.find((text) => LACKS.test(text));
  // A search that finds nothing exits with 1, and it is then for the rule to say what that means.
  const isSearch = code === 1 && fail && /^(git )?(e?grep|rg)\b/.test(simpleCommands(run).at(-1)?.join(' ') ?? '');
  const isSound = (exit ?? [0]).includes(code) || (isSearch && complaints.length === 0);
  const said = `it exited with ${code}${complaints.length > 0 ? `: ${clip(lack ?? error ?? complaints.at(-1) ?? '', 200)}` : ''}`;

  // A failure inside a pipe leaves the exit code at 0, and no output.
  if (lack && (!isSound || lines.every(([, stream]) => stream === 'stderr') || /not found$/.test(lack)))
    return ['cannot-run', said];
  if (isSound) return failure ? ['fails', failure] : ['passes', 'its FAIL did not happen'];
  if (code >= 126) return ['cannot-run', said];
  if (failure && fail && 'matches' in fail) return ['fails', failure];
  const hasFailed = code === 1 || (code === 101 && lines.some(([text]) => PANIC.test(text)));
  return complaints.length === 0 || (hasFailed && !fail) ? ['fails', failure ?? said] : ['cannot-run', said];
}

/** The claim may be that the project reports this very error in a file that the probe gives it. */
function isExpected({ fail }: Probe, error: string): boolean {
  return fail !== undefined && 'missing' in fail && !failureBy(fail, [[error, 'stderr']]);
}

const watchdog = vm.createContext();
const call = new vm.Script('task()');

/** An agent wrote the pattern, and only a script's time limit can interrupt one. */
function failureBy(rule: FailRule, lines: Line[]): string | undefined {
  const watcher = watchFor(rule);
  watchdog.task = (): void => {
    for (const line of lines) watcher.line(...line);
  };
  call.runInContext(watchdog, { timeout: PATTERN_MS });
  return watcher.failure();
}
