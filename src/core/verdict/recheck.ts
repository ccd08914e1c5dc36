import type { Snapshot } from '../events.ts';
import { lowered, settled } from '../metric.ts';
import { attemptAt, type LoopState } from '../state.ts';
import { candidateAt, type Facts, type Rules } from './facts.ts';
import { holdouts, type Judgement, judge, noRegression, OBSERVERS, type Stage } from './ladder.ts';
import type { Asking } from './observe.ts';
import { sample } from './sampling.ts';
import { allPass, meetsGoal } from './scores.ts';

// The same verdict on files that are no attempt: a merge, a tick's working tree, a run that someone verifies.

/** Judges to the end, and journals nothing. `objection` is absent where every stage lets the files through. */
export function* judgeNow(given: Facts, stages: Stage[]): Asking<Facts & { objection?: Judgement }> {
  for (let facts = given; ; ) {
    const answer = judge(facts, stages);
    if (typeof answer !== 'string') return { ...facts, objection: answer.verdict === 'promoted' ? undefined : answer };
    if (answer === 'review') throw new Error('Only a run can ask a checker');
    facts = { ...facts, ...(yield* OBSERVERS[answer](facts, 0)) };
  }
}

/** The facts for comparing a snapshot with a run's best, new tests included. */
export function againstRun(state: LoopState, snapshot: Snapshot): Facts {
  const { best, contract } = state;
  const scores = attemptAt(state, best.attempt)?.confirmation?.scores ?? best.scores;
  // Another item's amendments may have taken a test away, and have their own gate.
  return { rules: state, best: { ...best, scores }, candidate: candidateAt(snapshot), amends: Boolean(contract.item) };
}

/** How a snapshot is worse than a run's best, by that run's checks. */
export function* lossAgainst(snapshot: Snapshot, state: LoopState, sameAs?: Snapshot): Asking<string | undefined> {
  return (yield* judgeNow({ ...againstRun(state, snapshot), sameAs }, [noRegression, holdouts])).objection?.summary;
}

/** Whether the baseline meets its goal, by one measurement. None meets a goal that needs a proof or a rubric. */
export function* lookAt(rules: Rules): Asking<Facts & { isMet: boolean; objection?: Judgement }> {
  const { metric, prove, rubric } = rules.contract;
  const { snapshot } = rules.baseline;
  const goal: Stage = ({ trial }) =>
    meetsGoal(trial?.scores) && !prove && !rubric ? undefined : { verdict: 'no-gain', summary: 'it is not met' };
  const facts = { rules, best: { snapshot }, candidate: candidateAt(snapshot) };
  const found = yield* judgeNow(facts, [noRegression, goal, holdouts]);
  const isGreen = !found.objection && allPass(found.holdoutResult?.scores);
  if (!isGreen || metric?.target === undefined) return { ...found, isMet: isGreen && !metric };
  const { score, label } = yield* sample(snapshot, 0, {});
  const known = settled(metric, label);
  return { ...found, isMet: lowered(known, score) <= lowered(known, metric.target) };
}
