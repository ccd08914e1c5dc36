import type { Result } from '../results.ts';
import type { Rules } from './facts.ts';
import type { Asking } from './observe.ts';
import { failing, subjectsOf } from './parts.ts';
import { isFailing } from './scores.ts';
import { Suite } from './suite.ts';

/**
 * Whether an earlier run's results may stand for the baseline's. Only passes are taken on trust, since each runs again
 * on best before a candidate is blamed. A failure would be a goal or an excuse, so it must show again.
 */
export function* mayStand(results: Result[], rules: Rules): Asking<boolean> {
  if (mayNeedNoMaker(results, rules)) return false;
  const suite = new Suite(rules, 'trial', rules.baseline.snapshot);
  for (const result of results.filter(({ passed }) => !passed)) {
    const failed = subjectsOf(result, result.tests?.filter(isFailing) ?? []);
    const subjects = failed.length > 0 ? failed : [{ check: result.name }];
    if (failing(subjects, yield* suite.rerun(subjects, 'tests', results)).length < subjects.length) return false;
  }
  return true;
}

function mayNeedNoMaker(results: Result[], { contract: { prove, guessed, metric } }: Rules): boolean {
  const goals = results.filter(({ role }) => role === 'check');
  if (prove || guessed || goals.some(({ passed }) => !passed)) return false;
  return goals.length > 0 || !metric;
}
