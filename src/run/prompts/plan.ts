import { isLastReview } from '../../core/list/plan.ts';
import type { Result, TestResult } from '../../core/results.ts';
import type { LoopState } from '../../core/state.ts';
import { isFailing, type Scores } from '../../core/verdict/scores.ts';
import { some } from '../../core/words.ts';
import { bytes, type Shrinkable, share, shorten, titled } from './fit.ts';

// What the maker and the checker of a task are told of its plan.

export const MAX_PLAN_SHOWN = 100_000;
const MARK = '(The task of this run begins here.)';

/** The plan as a quotation. Of a long one, its beginning, its end and what is near the task remain. */
export function planOf({ baseline: { plan } }: LoopState): Shrinkable {
  if (!plan) return () => '';
  const quoted = (text: string): Shrinkable => {
    const all = text.trim() ? text.trim().replace(/^/gm, '> ') : '';
    return (maxBytes) => shorten(all, maxBytes);
  };
  const mark: Shrinkable = (maxBytes) => (plan.after && bytes(MARK) <= maxBytes ? MARK : '');
  return titled('# The whole plan', (maxBytes) => share([quoted(plan.before), mark, quoted(plan.after)], maxBytes));
}

/** The failures that earlier tasks have left on purpose. `show` puts them into words. */
export function redOf(
  { baseline, contract }: LoopState,
  results: Result[],
  show: (tests: TestResult[], results: Result[]) => Shrinkable,
): Shrinkable {
  const red = baseline.plan?.red;
  if (!red) return () => '';
  const duty = isLastReview(contract.item)
    ? 'No task is left, so make them pass.'
    : 'Make those pass that belong to your task. The others may stay red.';
  const lead = `${duty} They are the plan's own tests: ${some(red.names, 6)}`;
  // An open check shows its own failures.
  const failed = results.filter(({ passed, role }) => !passed && role === 'guard');
  const failures = show(
    failed.flatMap(({ tests = [] }) => tests.filter(isFailing)),
    failed,
  );
  return titled('# What earlier tasks left failing', (maxBytes) => share([() => lead, failures], maxBytes));
}

const WHOLE =
  'This is the last review. Each task was judged alone, and the diff below is that of them all. Read it against the whole ' +
  'plan. Veto it for what the plan asks and the work lacks, for parts that do not fit together, and for a test that one ' +
  'task wrote and a later one weakened. A maker will mend what you find. Pawl itself has ticked the boxes.';

const EMPTY =
  'This time the maker changed nothing. Pass that only if the task needs no edit: it is a checkpoint that the ' +
  'evidence bears out, or a commit, which Pawl leaves to the user, or it is done already. If it asks for anything that ' +
  'the folder lacks, veto it and say what.';

/** What the checker of a task must decide, beyond the usual. `isUnchanged`: no attempt of this run is judged. */
export function planAims({ baseline: { plan }, contract }: LoopState, scores?: Scores, isUnchanged = false): string[] {
  if (!plan) return [];
  if (isLastReview(contract.item)) return [WHOLE];
  const owed = plan.red?.names ?? [];
  const red = scores?.red ?? owed;
  const [left, added] = [red.filter((name) => owed.includes(name)), red.filter((name) => !owed.includes(name))];
  return [
    isUnchanged ? EMPTY : 'Judge this task alone. What the plan leaves to later tasks is no fault yet.',
    added.length > 0 &&
      'It leaves tests failing that did not fail before. Veto it unless the plan has a later task make them pass, and they fail for want of that work.',
    left.length > 0 &&
      'Tests that an earlier task wrote to fail still fail. Veto it if this task was to make them pass.',
  ].filter((line) => typeof line === 'string');
}
