import { lineage } from '../core/loop/lineage.ts';
import { named, type Result } from '../core/results.ts';
import type { Attempt, State } from '../core/state.ts';
import { byId, type Change, compare } from '../core/verdict/compare.ts';
import { isFailing } from '../core/verdict/scores.ts';
import type { Evidence } from '../storage/evidence.ts';

/** One of the tests or checks for which an attempt was refused. This shape is public. */
export interface Cause {
  check: string;
  /** Null where no test tells the story. */
  test: string | null;
  what: string;
  /** All of the test's message, or else of the check's output. */
  message: string;
}

const WHAT: Partial<Record<Change['kind'], string>> = { missing: 'no longer reports', skipped: 'is now skipped' };

/** What got worse in the measurement that refused an attempt. Old failures are no cause. */
export function causesOf(state: State, attempt: Attempt, evidence: Evidence): Cause[] {
  const { verdict, trial, confirmation, holdoutResult, candidate } = attempt;
  if (!trial || !verdict || verdict === 'promoted') return [];
  const best = lineage(state, attempt.start.attempt).find((one) => one.verdict === 'promoted');

  if (holdoutResult?.worse) {
    const now = evidence.results(holdoutResult.scores);
    const { losses } = compare(evidence.results(best ? best.holdoutResult?.scores : state.baseline.held), now);
    // No view gives all that a holdout printed.
    return told(losses, now).map((cause) => (cause.test ? cause : { ...cause, message: '' }));
  }
  const first = evidence.results(trial.scores);
  if (confirmation?.unconfirmedReason) {
    const second = evidence.results(confirmation.scores);
    return told(newFailures(first, second), second);
  }
  if (trial.trend !== 'worse' || first.length === 0) return [];
  const before = evidence.results(best ? (best.confirmation?.best ?? best.trial?.scores) : state.baseline.scores);
  // An amendment may take tests away, and a live check may not have had its turn.
  const isExcused = ({ kind, test }: Change): boolean =>
    kind !== 'fails' && Boolean(test === undefined ? trial.screen : candidate?.amended);
  const losses = compare(before, first).losses.filter((loss) => !isExcused(loss));
  const steady = losses.filter(
    ({ check, test }) => !state.flaky?.some((one) => one.check === check && one.test === test),
  );
  return told(steady.length > 0 ? steady : losses, first);
}

/** The second copy also has the new tests, which the first never ran. */
function newFailures(first: Result[], second: Result[]): Change[] {
  return second.flatMap((result): Change[] => {
    const old = named(first, result);
    const known = new Set(old?.tests?.filter(isFailing).map(({ id }) => id));
    const tests = result.tests?.filter((test) => isFailing(test) && !known.has(test.id)) ?? [];
    const own = { check: result.name, kind: 'fails' } as const;
    return [...tests.map(({ id }) => ({ ...own, test: id })), ...(old?.passed && !result.passed ? [own] : [])];
  });
}

/** Failures come before the tests that they kept from reporting. */
function told(losses: Change[], results: Result[]): Cause[] {
  const tests = new Map(results.map((result) => [result.name, byId(result)]));
  const failing = new Set(
    losses.flatMap(({ check, test, kind }) => (test !== undefined && kind === 'fails' ? check : [])),
  );
  return losses
    .filter(({ check, test, text }) => test !== undefined || text || !failing.has(check))
    .toSorted((a, b) => Number(b.kind === 'fails') - Number(a.kind === 'fails'))
    .map(({ check, test, kind, text }) => {
      const found = test === undefined ? undefined : tests.get(check)?.get(test);
      const message = test === undefined ? named(results, { name: check })?.output : found?.message;
      const what = text ?? WHAT[kind] ?? (found?.status === 'error' ? 'does not load' : 'now fails');
      return { check, test: test ?? null, what, message: message ?? '' };
    });
}
