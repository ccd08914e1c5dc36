import type { Reading } from '../metric.ts';
import type { Result, TestResult } from '../results.ts';
import { some } from '../words.ts';

const NAMED_FAILURES = 10;

/** How a snapshot did on the checks: small enough for an event. The full results are evidence. */
export interface Scores {
  checks: CheckScore[];
  metric?: Reading;
  /** Present under `prove`: the tests that fail on the baseline's work, and pass on this. */
  proofs?: string[];
  /** Why a sentence is done without one. */
  waiver?: Waiver;
  /** The maker's reason why the baseline's failures are not the goal. Their checks count as guards here. */
  unrelated?: string;
  /** The suite stops at one of them. */
  isCutShort?: boolean;
  /** Why the work may not be what the sentence asks for. */
  doubts?: Doubt[];
  /** In a task: what the plan's own tests leave failing, for a later task to mend. */
  red?: string[];
  evidence: string;
  /** Equal for two snapshots that fail in the same way. */
  signature: string;
}

/** `ran` counts the tests that the checks report by a new name. */
export type Waiver =
  { kind: 'docs' | 'setup' | 'red' } | { kind: 'tests'; ran: number } | { kind: 'no_test'; why: string };

export interface Doubt {
  why: string;
  /** A checker's pass settles it, as a human's yes does. */
  isWeak?: boolean;
}

export interface CheckScore extends Omit<Result, 'tests' | 'output'> {
  /** `failing` holds the first few names only. */
  tests?: { passed: number; failed: number; skipped: number; failing: string[] };
}

export function summarise({ tests, output: _, ...result }: Result): CheckScore {
  const brief = { ...result, diagnostics: result.diagnostics?.map((tally) => ({ ...tally, lines: [] })) };
  if (!tests) return brief;
  const failing = tests.filter(isFailing).map((test) => test.id);
  const passed = tests.filter((test) => test.status === 'pass').length;
  const skipped = tests.length - passed - failing.length;
  const counts = { passed, failed: failing.length, skipped, failing: failing.slice(0, NAMED_FAILURES) };
  return { ...brief, ...unreachedAmong(tests), tests: counts };
}

export function unreachedAmong(tests: TestResult[]): Pick<Result, 'unreached'> {
  const ids = tests.flatMap(({ id, wasUnreached }) => (wasUnreached ? id : []));
  return ids.length > 0 ? { unreached: ids.slice(0, NAMED_FAILURES) } : {};
}

/** What to say of failures that may be the work's doing, and that no check asks to have mended. Undefined where there are none. */
export function unreachedText(checks: Pick<Result, 'role' | 'unreached'>[]): string | undefined {
  const ids = checks.flatMap(({ role, unreached = [] }) => (role === 'guard' ? unreached : []));
  if (ids.length === 0) return undefined;
  return `may have broken ${some(ids)}, which an old failure kept from running before`;
}

/** So that what a guard has gained counts too. */
export function asCheck(result: Result): Result {
  return { ...result, role: 'check' };
}

export function isFailing(test: TestResult): boolean {
  return test.status === 'fail' || test.status === 'error';
}

/** The checks that do not pass yet, in their order. */
export function openChecks(scores: Scores): CheckScore[] {
  return scores.checks.filter((check) => check.role === 'check' && !check.passed);
}

/** The goal as the maker sees it, so without the holdouts. */
export function meetsGoal(scores: Scores | undefined): boolean {
  if (!scores) return false;
  return openChecks(scores).length === 0 && scores.metric?.met !== false && !lacksProof(scores);
}

export function lacksProof(scores: Scores | undefined): boolean {
  return scores?.proofs?.length === 0 && !scores.waiver;
}

export function allPass(scores: Scores | undefined): boolean {
  return scores?.checks.every((check) => check.passed) ?? true;
}

/** "1 of 3". */
export function progress(scores: Scores): string {
  const total = scores.checks.filter((check) => check.role === 'check').length;
  return `${total - openChecks(scores).length} of ${total}`;
}

/** What fails and how, without the details that differ between two runs of the same failure. */
export function failureText(results: Result[]): string {
  const lines = results
    .filter((result) => !result.passed)
    .flatMap((result) => {
      const failing = result.tests?.filter(isFailing) ?? [];
      if (failing.length > 0) return failing.map((test) => `${result.name} ${test.id} ${steady(test.message ?? '')}`);
      return steady(result.output)
        .split('\n')
        .map((line) => `${result.name} ${result.exit} ${line}`);
    });
  // Parallel tools print in any order.
  return lines.sort().join('\n');
}

const UNSTEADY = [
  /\d{4}-\d\d-\d\d[T ][\d:._]{5,20}Z?/g,
  /\b\d\d?:\d\d:\d\d(\.\d{1,9})?/g,
  /\b\d{1,12}(\.\d{1,12})? ?(ns|µs|us|ms|s|secs?|seconds?|m|min|minutes?)\b/g,
  /\b(duration|elapsed|time|took|pid|seed)\w{0,8}["':= ]{1,4}[\d.]+/gi,
  /:\d+(:\d+)?\b|\bline \d+|\(\d+(,\d+)?\)/g,
  /\b0x[\da-f]+/gi,
  /\/(tmp|var\/folders)\/\S+/g,
];

function steady(text: string): string {
  return UNSTEADY.reduce((result, pattern) => result.replace(pattern, '_'), text);
}
