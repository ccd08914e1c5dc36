import { named, type Result, type TestResult } from '../results.ts';
import { count, some } from '../words.ts';
import { byId, type Change, compare, describe, retriesIn } from './compare.ts';
import { type Flaky, isAmong } from './flaky.ts';
import { withNamesOf } from './renaming.ts';
import { isFailing } from './scores.ts';

/** Why the second measurement, which has the new tests, speaks against the candidate. */
export function whyUnconfirmed(
  best: Result[],
  trial: Result[],
  again: Result[],
  hasNewTests: boolean,
): string | undefined {
  const failing = withNamesOf(trial, again).flatMap((result) => {
    const old = byId(named(trial, result));
    return result.tests?.filter((test) => isFailing(test) && !old.has(test.id)).map((test) => test.id) ?? [];
  });
  if (failing.length > 0) return `${count(failing.length, 'new test')} did not pass: ${some(failing)}`;

  // What passed only once costs its own gain, and not the others'. Anything else that slips costs them all.
  const slipped = compare(trial, again).losses;
  const isTold = (check: string): boolean => slipped.some((other) => other.check === check && other.test);
  // A check that fails with no test to name may be failing on a new one.
  const isLuck = ({ check, kind, text }: Change): boolean =>
    kind === 'fails' && !text && (!hasNewTests || isTold(check));
  const losses = slipped.every(isLuck) ? compare(best, again).losses : slipped;
  return losses.length > 0 ? `in a second clean copy, ${describe(losses, again)}` : undefined;
}

/** The first measurement, less those of its gains on best that did not pass again. */
export function reproduced(best: Result[], trial: Result[], again: Result[]): Result[] {
  const renamed = withNamesOf(trial, again);
  return trial.map((first) => {
    const second = named(renamed, first);
    const before = named(best, first);
    if (!second || second.passed || before?.passed) return first;
    const [old, now] = [byId(before), byId(second)];
    const slips = ({ id, status }: TestResult): boolean =>
      status === 'pass' && old.get(id)?.status !== 'pass' && now.get(id)?.status !== 'pass';
    const tests = first.tests?.map((test) =>
      slips(test) ? (now.get(test.id) ?? { ...test, status: 'fail' as const }) : test,
    );
    // An old flaky test that fails this time does not undo the check's pass.
    const isRed = first.passed && (!first.tests || first.tests.some(slips) || !second.tests?.some(isFailing));
    return { ...(isRed ? second : first), tests };
  });
}

/** How the old tests fare once the new ones are beside them. They should not notice. */
export function disturbance(trial: Result[], again: Result[], flaky: Flaky[]): { healed: boolean; harmed: boolean } {
  const renamed = withNamesOf(trial, again);
  const moved = trial.flatMap((result) => {
    const now = byId(named(renamed, result));
    const retries = retriesIn(result);
    return (result.tests ?? [])
      .filter(({ id }) => now.has(id) || !retries.has(id))
      .filter(({ id, status }) => now.get(id)?.status !== status && !isAmong(flaky, { check: result.name, test: id }))
      .map((test) => isFailing(test) && now.get(test.id)?.status === 'pass');
  });
  return { healed: moved.includes(true), harmed: moved.includes(false) };
}
