import { spentBudgets } from '../budget.ts';
import { answerTo, blockAt, isRejected, workGate } from '../gates.ts';
import { isLastReview, mendsDebt } from '../list/plan.ts';
import { nameOf, spread, targetText } from '../metric.ts';
import { withFreeAgent } from '../outage.ts';
import type { LoopState, State } from '../state.ts';
import { end, type Step } from '../step.ts';
import { isStillRed } from '../verdict/red.ts';
import { allPass, meetsGoal, openChecks, progress, type Scores } from '../verdict/scores.ts';
import { waiverText } from '../verdict/sentence.ts';
import { clip, count } from '../words.ts';
import { advance, needsReview } from './advance.ts';
import { isIdle } from './idle.ts';
import { nextInRace, opening } from './race.ts';
import { isBackAtBest } from './repair.ts';
import { metricStep } from './target.ts';
import { owesTest } from './vetoes.ts';

export function nextInLoop(state: LoopState): Step[] {
  const { race, best } = state;
  const racing = race && best.scores ? nextInRace(state, race, isDone(state)) : [];
  return racing.length > 0 ? racing : [withFreeAgent(state, wanted(state))];
}

function wanted(state: LoopState): Step {
  const { scores } = state.best;
  if (!scores) return { key: 'baseline', kind: 'baseline' };
  const last = state.attempts.at(-1);
  // A guessed check that is green shows nothing of the goal.
  if (!last && state.contract.guessed && openChecks(scores).length === 0) return { key: 'reframe', kind: 'reframe' };
  if (last && !last.verdict && !state.race) return advance(state, last);
  const over = metricStep(state) ?? ending(state, scores);
  if (over) return over;
  const n = state.attempts.length + 1;
  if (wantsAdvice(state) && state.advice?.n !== n) return { key: `consult-${n}`, kind: 'consult', n };
  return opening(state, n);
}

/** Best meets the whole goal, unless a checker that has yet to see it says no. */
export function isDone(state: State): boolean {
  const { kind, best, contract, reviews } = state;
  if (kind !== 'loop' || reviews[best.snapshot]?.passed === false || owesTest(state)) return false;
  const isEmpty = isIdle(state) && !isRejected(state, best.snapshot);
  // An open box says that there is work to do.
  if (contract.item?.task && !isLastReview(contract.item) && best.attempt === 0 && !isEmpty) return false;
  // The tasks have their proofs, so only a repair of the whole needs one.
  const isAsWorked = isLastReview(contract.item) && best.attempt === 0 && !mendsDebt(state);
  const scores = best.scores && (isEmpty || isAsWorked) ? { ...best.scores, proofs: undefined } : best.scores;
  return meetsGoal(scores) && (allPass(best.held) || isStillRed(scores, state.baseline));
}

/** The council is asked when something broke, and when one failure has come twice. A race with a gain needs none. */
function wantsAdvice({ contract, attempts, stale, begun }: LoopState): boolean {
  const verdicts = attempts.slice(-(contract.candidates?.length ?? 1)).map(({ verdict }) => verdict);
  const isInTrouble = verdicts.some((verdict) => verdict === 'regressed' || (stale > 0 && verdict !== 'error'));
  return contract.council.length > 0 && begun.length === 0 && isInTrouble && !verdicts.includes('promoted');
}

/** Success comes first, so that it counts even on the last allowed attempt. */
function ending(state: LoopState, best: Scores): Step | undefined {
  if (isDone(state)) return endWithGoalMet(state, best);
  if (state.halted) return end('blocked', `A halting guard failed, and a human should look: ${state.halted}`);
  if (state.blockedReason) return end('blocked', `The maker needs your help: ${state.blockedReason}`);
  if (state.contract.item?.task?.hasParts && state.attempts[0]?.verdict === 'repeat')
    return end('no-op', 'It is only the heading of the tasks under it.');
  if (state.budget.stall !== null && state.stale >= state.budget.stall && !isBackAtBest(state)) {
    const last = state.attempts.at(-1)?.summary;
    const tries = count(state.stale, state.contract.candidates ? 'race' : 'attempt');
    return end('stalled', `${tries} in a row brought nothing new. The last: ${last}`);
  }
  const limits = spentBudgets(state).map(({ limit }) => limit);
  const { metric } = state.contract;
  const open = metric && metric.target === undefined ? ` The run was open-ended: ${nameOf(metric)} has no target.` : '';
  return limits.length > 0 ? end('exhausted', `The budget of ${limits.join(' and ')} is spent.${open}`) : undefined;
}

function endWithGoalMet(state: LoopState, best: Scores): Step {
  const n = state.best.attempt;
  if (needsReview(state)) return { key: `review-${n}`, kind: 'review', n };
  const gate = workGate(state, state.best);
  const answer = gate && answerTo(state, gate.id);
  if (gate && !answer) return blockAt(gate, 'The goal is met, and a gate waits.');
  if (gate && !answer?.approved)
    return end('blocked', 'The work that this run starts from was rejected. Start a new run.');

  if (n === 0 && state.contract.item?.task) return end('no-op', whyNoEdit(state));
  const met = achieved(state, best);
  const review = state.reviews[state.best.snapshot];
  const reviewer = review?.bySubAgent ? 'sub-agent' : 'checker';
  const { rubric, guessed } = state.contract;
  if (n === 0) {
    const measured = met || !rubric ? `The baseline already ${met || 'keeps every guard'}, twice over.` : '';
    return end(
      'no-op',
      `${measured}${rubric ? ` The ${reviewer} finds that it meets the rubric as it is.` : ''}`.trim(),
    );
  }
  const { waiver, unrelated } = best;
  const notes = [
    met || best.checks.length > 0
      ? `Attempt ${n} ${met || 'breaks nothing'} in two clean copies.`
      : `Attempt ${n} had no check to pass.`,
    waiver && `It ${waiverText(waiver)}.`,
    unrelated &&
      `Tests that failed before still fail, and the maker says why they are not the goal: "${clip(unrelated, 300)}".`,
    review && `The ${reviewer} passed it.`,
    gate && 'A human approved it.',
    guessed && !unrelated && "The project's failing tests were taken as the goal.",
  ];
  return end('success', notes.filter(Boolean).join(' '));
}

function whyNoEdit({ contract, reviews, best }: LoopState): string {
  const isJudged = reviews[best.snapshot] !== undefined;
  if (!isLastReview(contract.item)) return `${isJudged ? 'The checker' : 'A human'} agrees that it needs no edit.`;
  return isJudged
    ? 'The checker finds that the whole meets the plan.'
    : 'No check objects, and no checker has read it.';
}

function achieved({ contract: { metric, holdouts } }: LoopState, best: Scores): string {
  const met = [
    best.checks.some((check) => check.role === 'check') && `passes ${progress(best)} checks`,
    holdouts.length > 0 && `passes ${count(holdouts.length, 'holdout')}`,
    best.proofs?.length && `has ${count(best.proofs.length, 'proof')}`,
    metric && best.metric && `has ${targetText(metric)}, with ${spread(best.metric.samples, metric.unit)},`,
  ];
  return met.filter(Boolean).join(' and ').replace(/,$/, '');
}
