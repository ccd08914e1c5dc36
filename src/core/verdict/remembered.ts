import type { Result } from '../results.ts';
import { measuredAnew } from './baseline.ts';
import { agree } from './compare.ts';
import type { Facts, Observed, Rules } from './facts.ts';
import { type Asking, ask } from './observe.ts';
import { failing, passing, subjectsOf } from './parts.ts';
import { isFailing } from './scores.ts';
import { Suite } from './suite.ts';

type Observer = (facts: Facts, n: number) => Asking<Observed>;

/**
 * Whether an earlier run's results may stand for the baseline's. Only passes are taken on trust, since each runs again
 * on best before a candidate is blamed. A failure would be a goal or an excuse, and a skip an excuse, so they must show again.
 */
export function* mayStand(results: Result[], rules: Rules): Asking<boolean> {
  if (mayNeedNoMaker(results, rules)) return false;
  const suite = new Suite(rules, 'trial', rules.baseline.snapshot);
  for (const result of results) {
    const tests = result.tests ?? [];
    const failed = subjectsOf(result, tests.filter(isFailing));
    const skipped = subjectsOf(
      result,
      tests.filter(({ status }) => status === 'skip' || status === 'todo'),
    );
    const isCounted = failed.length === 0 || result.diagnostics?.some(({ errors }) => errors > 0);
    const red = !result.passed && isCounted ? [...failed, { check: result.name }] : failed;
    if (red.length + skipped.length === 0) continue;
    const now = yield* suite.rerun([...red, ...skipped], 'tests', results);
    // A count of errors is a goal or an excuse too.
    if (!now.isPartial && !agree([result], [now])) return false;
    if (failing(red, now).length < red.length) return false;
    if (passing(skipped, now).length + failing(skipped, now).length > 0) return false;
  }
  return true;
}

/** Work may mend what has begun to fail since. So before it is found to gain nothing, a remembered baseline runs. */
export function doubtingMemory(observer: Observer, gainsNothing: (facts: Facts) => boolean): Observer {
  return function* (facts, n) {
    const found = yield* observer(facts, n);
    const { rules, best, attempt } = facts;
    const { remembered, snapshot, scores } = rules.baseline;
    if (remembered === undefined || !attempt || best.snapshot !== snapshot) return found;
    if ((found.type !== 'measured' && found.type !== 'confirmed') || !gainsNothing({ ...facts, ...found }))
      return found;

    const recorded = yield* ask('load', scores);
    const { results } = yield* new Suite(rules, 'trial', snapshot).run(recorded);
    return agree(recorded, results) ? { ...found, memoryHolds: true } : yield* measuredAnew(rules);
  };
}

function mayNeedNoMaker(results: Result[], { contract: { prove, guessed, metric } }: Rules): boolean {
  const goals = results.filter(({ role }) => role === 'check');
  if (prove || guessed || goals.some(({ passed }) => !passed)) return false;
  return goals.length > 0 || !metric || metric.target !== undefined;
}
