import { amendmentsOf, lineage } from '../core/loop/lineage.ts';
import { attemptAt, type LoopState } from '../core/state.ts';
import { amenderOf, sourceOf, wasRejected } from '../core/taking.ts';
import type { Assessment } from '../core/verdict/risk.ts';
import { meetsGoal } from '../core/verdict/scores.ts';
import { clip, some } from '../core/words.ts';
import { atMost, present } from '../text/rows.ts';

const SHOWN = 10;

/** What is wrong with the attempt that `withTaken` has put in the place of best. It names nothing of the holdouts. */
export function faultsOf(taken: LoopState, { signs }: Assessment): string[] {
  const { attempt: n, snapshot, scores } = taken.best;
  const { verdict, summary = '' } = attemptAt(taken, n) ?? {};
  const source = sourceOf(taken, snapshot);
  const review = taken.reviews[snapshot];
  const isRepeat = source?.verdict && source.n !== n;
  const isSound = source?.verdict === 'promoted';
  const unchecked = source?.confirmation?.best ? [] : (source?.candidate?.extended ?? []);
  return present([
    !verdict && 'It has no verdict yet, and may break anything.',
    verdict && verdict !== 'promoted' && `Its verdict is ${verdict}: ${clip(summary, 600)}`,
    isRepeat &&
      !isSound &&
      `In attempt ${source.n} these files were ${source.verdict}: ${clip(source.summary ?? '', 600)}`,
    isSound && !meetsGoal(scores) && 'It does not meet the goal.',
    wasRejected(taken, snapshot) && 'It holds work that a human has rejected.',
    ...(review?.passed === false ? review.findings.filter(({ blocking }) => blocking) : []).map(
      ({ text }) => !summary.includes(text) && `The checker vetoed it: ${clip(text, 600)}`,
    ),
    !review && (taken.checker !== undefined || taken.risk >= 'T2') && 'No checker has seen it.',
    !source?.holdoutResult && taken.contract.holdouts.length > 0 && 'The holdouts never ran on it.',
    ...atMost(signs, SHOWN).map((sign) => `A suspicious change: ${sign}`),
    unchecked.length > 0 &&
      `It adds to ${some(unchecked)}, and nothing has shown that the old tests there can still fail.`,
    ...amendmentsOf(taken, amenderOf(taken)).map(({ paths, why }) => `It amends ${some(paths)}: ${clip(why, 300)}`),
    ...atMost(droppedLines(taken), SHOWN),
  ]);
}

/** The refused attempts that it repairs may have lost edits too. */
function droppedLines(taken: LoopState): string[] {
  const held = lineage(taken, taken.best.attempt).filter(({ verdict }, i) => i === 0 || verdict !== 'promoted');
  // A frozen path may be a holdout's.
  const hides = taken.contract.holdouts.length > 0;
  return held.flatMap(({ n, candidate }) => {
    const ignored = (candidate?.ignoredWork ?? []).map((path) => `${path}: the project ignores it`);
    const dropped = (candidate?.dropped ?? []).map(({ path, kind, why }) =>
      hides && kind === 'frozen' ? 'a frozen file' : `${clip(path, 200)}: ${why}`,
    );
    return [...dropped, ...ignored].map((what) => `Dropped from attempt ${n}: its edit to ${what}`);
  });
}
