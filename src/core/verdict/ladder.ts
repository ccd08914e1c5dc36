import type { Verdict } from '../events.ts';
import { isLastReview } from '../list/plan.ts';
import { some } from '../words.ts';
import { assess } from './assessing.ts';
import { compare, describe, withoutRemovedTests } from './compare.ts';
import type { Facts, Observed } from './facts.ts';
import { measure } from './first-copy.ts';
import { type Asking, ask } from './observe.ts';
import { canPlant, disarmedText, plant } from './planted.ts';
import { type Lack, lackOf } from './proof.ts';
import { isStillRed } from './red.ts';
import { doubtingMemory } from './remembered.ts';
import { reviewerOf } from './review.ts';
import { allPass, meetsGoal, type Scores } from './scores.ts';
import { confirm } from './second-copy.ts';
import { mayBeShown, needsShowing, waiverText } from './sentence.ts';
import { Suite } from './suite.ts';
import { canTakeBack, revert } from './untested.ts';
import { heldToTests } from './veto-tests.ts';

const NO_PROOF: Record<Lack, string> = {
  'no-test': 'it adds no test',
  'not-run': 'the checks did not run its new tests',
  'not-failing': 'its tests pass without its work too',
};

export interface Judgement {
  verdict: Verdict;
  summary: string;
}

/** What a stage must know before it can decide. */
export type Need = keyof typeof OBSERVERS | 'review';

/** It gives a verdict, says what it needs, or lets the candidate through to the next. */
export type Stage = (facts: Facts) => Judgement | Need | undefined;

/** How each need is met. A review takes an agent, and is the loop's to arrange. */
export const OBSERVERS = {
  measure: doubtingMemory(measure, gainsNothing),
  confirm: doubtingMemory(confirmWithVetoTests, gainsNothing),
  plant,
  hold,
  assess,
  revert,
};

const LADDER: Stage[] = [
  noRegression,
  mayGain,
  secondCopy,
  gain,
  canFail,
  holdouts,
  holdoutsPass,
  signs,
  untested,
  checker,
];

/** The one verdict on a candidate: that of the first stage which objects. */
export function judge(facts: Facts, stages = LADDER): Judgement | Need {
  for (const stage of stages) {
    const answer = stage(facts);
    if (answer) return answer;
  }
  return { verdict: 'promoted', summary: gainText(facts) };
}

function gainsNothing(facts: Facts): boolean {
  const answer = judge(facts, [noRegression, mayGain, secondCopy, gain]);
  return typeof answer !== 'string' && answer.verdict === 'no-gain';
}

export function noRegression({ trial, skipsLive }: Facts): ReturnType<Stage> {
  if (!trial || (trial.screen && trial.trend === 'same' && !skipsLive)) return 'measure';
  if (trial.trend === 'invalid') return { verdict: 'error', summary: trial.summary };
  return trial.trend === 'worse' ? { verdict: 'regressed', summary: trial.summary } : undefined;
}

/** Where only a holdout or a rubric is unmet, no visible check has anything left to gain. Nor does a proof show yet. */
export function mayGain(facts: Facts): Judgement | undefined {
  if (facts.trial?.trend !== 'same' || meetsGoal(facts.best.scores)) return undefined;
  return needsShowing(facts) && mayBeShown(facts) ? undefined : noGain(facts);
}

function secondCopy({ best, confirmation }: Facts): ReturnType<Stage> {
  if (!confirmation) return 'confirm';
  if (confirmation.lostProof)
    return { verdict: 'regressed', summary: `the proof is lost: ${some(best.scores?.proofs ?? [])}` };
  const summary = confirmation.unconfirmedReason;
  return summary ? { verdict: confirmation.isVetoed ? 'rejected' : 'unconfirmed', summary } : undefined;
}

function gain(facts: Facts): ReturnType<Stage> {
  const scores = scoresOf(facts);
  if (facts.trial?.trend !== 'same' || firstProofs(facts).length > 0 || meetsGoal(scores)) return undefined;
  return noGain(facts);
}

export function canFail(facts: Facts): ReturnType<Stage> {
  const { planting } = facts;
  if (!planting) return canPlant(facts) ? 'plant' : undefined;
  return planting.disarmed.length > 0 ? { verdict: 'unconfirmed', summary: disarmedText(planting) } : undefined;
}

/** An attempt's summary goes into a brief, so it says no more of the holdouts than yes or no. */
export function holdouts({ rules, holdoutResult, attempt }: Facts): ReturnType<Stage> {
  if (!holdoutResult) return rules.contract.holdouts.length > 0 ? 'hold' : undefined;
  const summary = (!attempt && holdoutResult.lost) || 'a hidden check that passed before now fails';
  return holdoutResult.worse ? { verdict: 'rejected', summary } : undefined;
}

function holdoutsPass(facts: Facts): ReturnType<Stage> {
  const scores = scoresOf(facts);
  if (!meetsGoal(scores) || isStillRed(scores, facts.rules.baseline) || allPass(facts.holdoutResult?.scores))
    return undefined;
  return { verdict: 'rejected', summary: 'the visible goal is met, but a hidden check fails' };
}

export function signs({ assessment }: Facts): ReturnType<Stage> {
  return assessment ? undefined : 'assess';
}

/** It objects to nothing, and only work that meets the goal pays for it. */
function untested(facts: Facts): ReturnType<Stage> {
  return !facts.takenBack && meetsGoal(scoresOf(facts)) && canTakeBack(facts) ? 'revert' : undefined;
}

/** The checker is asked before a promotion that meets the goal or shows a new sign. */
function checker(facts: Facts): ReturnType<Stage> {
  const { attempt, assessment, best } = facts;
  const hasNewSign = assessment?.signs.some((sign) => !best.signs?.includes(sign));
  return hasNewSign || (attempt?.needsChecker && meetsGoal(scoresOf(facts))) ? review(facts) : undefined;
}

export function review({ review: given }: Facts): ReturnType<Stage> {
  if (!given) return 'review';
  const summary = `${reviewerOf(given).toLowerCase()} says no: ${given.findings[0]?.text ?? 'it gave no finding'}`;
  return given.passed ? undefined : { verdict: 'rejected', summary };
}

function confirmWithVetoTests(facts: Facts, n: number): Asking<Observed> {
  return heldToTests(facts, n, confirm(facts, n));
}

/** Asks the holdouts, in the only copy that has their files. It has none of the new tests, which could disarm them. */
function* hold({ rules, best, candidate, attempt, amends }: Facts, n: number): Asking<Observed> {
  const before = yield* ask('load', best.held);
  const suite = new Suite(rules, 'holdout', candidate.withoutNewTests);
  // No amendment of a maker's reaches a holdout. Another item's work may.
  const allowsRemovals = amends && !attempt;
  const { results, flaky } = yield* suite.run(before, { amends: allowsRemovals });
  const owed = allowsRemovals ? withoutRemovedTests(before, results).kept : before;
  const lost = describe(compare(owed, results).losses, results);
  const isTampered =
    attempt !== undefined &&
    !lost &&
    ((yield* suite.rewritten()).length > 0 || (yield* ask('scripts', 'holdout', candidate.withoutNewTests)).length > 0);
  const holdoutResult = { worse: lost !== '' || isTampered, scores: yield* ask('store', results) };
  return { type: 'held', n, flaky, holdoutResult: attempt ? holdoutResult : { ...holdoutResult, lost } };
}

/** How the candidate would stand as best. */
function scoresOf({ trial, confirmation }: Facts): Scores | undefined {
  return confirmation?.best ?? trial?.scores;
}

function firstProofs(facts: Facts): string[] {
  return facts.best.scores?.proofs?.length ? [] : (scoresOf(facts)?.proofs ?? []);
}

function noGain(facts: Facts): Judgement {
  const { trial } = facts;
  const scores = scoresOf(facts);
  if (scores?.red?.length && isLastReview(facts.rules.contract.item))
    return { verdict: 'no-gain', summary: `the plan's own tests do not all pass: ${some(scores.red)}` };
  const whyNoProof = needsShowing(facts) && !scores?.proofs?.length && !scores?.waiver && NO_PROOF[lackOf(facts)];
  const open = whyNoProof && meetsGoal(trial?.scores) ? '' : trial?.summary;
  const summary = [open, whyNoProof && `there is no proof, since ${whyNoProof}`].filter(Boolean).join('; ');
  return { verdict: 'no-gain', summary };
}

function gainText(facts: Facts): string {
  const { trend, summary, gone = [] } = facts.trial ?? {};
  const { lucky = [] } = facts.confirmation ?? {};
  const { waiver, unrelated } = scoresOf(facts) ?? {};
  const proofs = firstProofs(facts);
  const parts = [
    trend === 'better' && summary,
    proofs.length > 0 && `proved by ${some(proofs)}`,
    waiver && `it ${waiverText(waiver)}`,
    unrelated && 'the old failures are left, as unrelated',
    gone.length > 0 && `gone with its amendments: ${some(gone)}`,
    lucky.length > 0 && `flaky, and so no gain: ${some(lucky)}`,
  ];
  const otherwise = allPass(facts.best.held)
    ? `${reviewerOf(facts.review ?? {}).toLowerCase()} passes it`
    : 'the hidden checks now pass';
  return parts.filter(Boolean).join('; ') || otherwise;
}
