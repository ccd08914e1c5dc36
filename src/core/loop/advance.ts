import type { Candidate, Snapshot } from '../events.ts';
import { actionGate, answerTo, blockAt, isGradedFirst, isRejected } from '../gates.ts';
import { isLastReview } from '../list/plan.ts';
import { type Attempt, attemptAt, type LoopState, type State } from '../state.ts';
import { type Step, verdictOn } from '../step.ts';
import type { Facts } from '../verdict/facts.ts';
import { type Judgement, judge, mayGain, type Need, noRegression, review, signs } from '../verdict/ladder.ts';
import { allPass, meetsGoal } from '../verdict/scores.ts';
import { some } from '../words.ts';
import { isIdle } from './idle.ts';
import { amendsBest, isOutdated, isRevoked, testBaseOf } from './lineage.ts';

/** So many attempts back, a failure counts as seen lately. */
const RECENT = 20;
const RECENT_SEEDS = 3;

type Next = Step | Judgement | Need;

/** The next step of an attempt that is handed in. */
export function advance(state: LoopState, attempt: Attempt): Step {
  const { n, merge, trial, start } = attempt;
  const next = nextFor(state, attempt);
  if (typeof next === 'string') {
    return { key: `${next === 'measure' && isScreened(state, attempt) ? 'screen' : next}-${n}`, kind: next, n };
  }
  if ('kind' in next) return next;
  // What was measured is then not the maker's work alone.
  const isMerged = merge?.conflicts.length === 0 && trial !== undefined;
  return verdictOn(n, next.verdict, isMerged ? `merged onto attempt ${start.attempt}: ${next.summary}` : next.summary);
}

/** What the verdict on attempt `n` rests on. It has a candidate. */
export function factsOf(state: LoopState, n: number): Facts {
  const attempt = attemptAt(state, n) as Attempt & { candidate: Candidate };
  const ofBest = attemptAt(state, state.best.attempt);
  return {
    ...attempt,
    rules: state,
    best: { ...state.best, withoutNewTests: ofBest?.candidate?.withoutNewTests, signs: ofBest?.assessment?.signs },
    attempt: {
      testBase: testBaseOf(state, n),
      needsChecker: awaitsChecker(state, attempt.candidate.snapshot),
      reply: attempt.reply,
      earlier: state.attempts.slice(-RECENT).flatMap(({ verdict, trial }) => (verdict && trial?.scores) || []),
      seeds: tellingSeeds(state),
    },
    amends: amendsBest(state, n),
    skipsLive: isScreened(state, attempt),
    vetoTests: state.vetoTests,
    review: state.reviews[attempt.candidate.snapshot],
  };
}

function tellingSeeds({ attempts }: LoopState): string[] {
  const seeds = attempts.flatMap(({ verdict, trial }) =>
    verdict && trial?.same?.holds === false ? trial.same.seed : [],
  );
  return [...new Set(seeds)].slice(-RECENT_SEEDS);
}

/** Whether work that meets the goal, or is to be delivered, is put to the checker. */
export function needsChecker(state: State): boolean {
  return restsOnChecker(state) || state.contract.checkerByDefault === true;
}

/** Whether the checker's silence blocks the run. Else the user's own checks verify the work, and it is a second opinion. */
export function restsOnChecker({ risk, contract, checker, checkerNamed }: State): boolean {
  return risk >= 'T2' || checkerNamed || (contract.guessed && checker !== undefined);
}

function awaitsChecker(state: LoopState, snapshot: Snapshot): boolean {
  return restsOnChecker(state) || (needsChecker(state) && state.unreviewed?.[snapshot] === undefined);
}

/** Best holds work, of this run or of the one that it starts from, which the checker must see and has not. */
export function needsReview(state: State): boolean {
  if (state.kind !== 'loop') return false;
  const { best, baseline, contract, reviews } = state;
  const mayMeetRubric =
    contract.rubric !== undefined && !contract.item?.task && meetsGoal(best.scores) && allPass(best.held);
  const mayNeedNoWork = awaitsChecker(state, best.snapshot) && (isIdle(state) || isLastReview(contract.item));
  const isOwedAsItIs = mayMeetRubric || mayNeedNoWork || (baseline.earlier?.risk ?? 'T0') >= 'T2';
  const isOwed = best.attempt > 0 ? awaitsChecker(state, best.snapshot) : isOwedAsItIs;
  return isOwed && !reviews[best.snapshot];
}

/** Around the verdict stands what only a run has: its history, its races and its actions. */
function nextFor(state: LoopState, attempt: Attempt): Next {
  const { n, candidate, trial, ending, proposals = [] } = attempt;
  const repeats = (summary: string): Judgement => ({ verdict: 'repeat', summary });
  if (isRevoked(state, n)) return { verdict: 'rejected', summary: 'it builds on work that a human has rejected' };
  if (candidate && isRejected(state, candidate.snapshot)) return repeats('a human has rejected these same files');
  const leftNothing = !candidate || candidate.snapshot === attempt.start.snapshot;
  if (leftNothing && !attempt.merge && 'why' in ending && proposals.length === 0)
    return { verdict: 'error', summary: ending.why };
  const nothing = whyNothing(attempt);
  const repeat = saysMore(state, attempt) ? undefined : leftNothing ? nothing : judgedBefore(state, candidate);
  // The world may have changed where the files have not.
  if (!candidate || (repeat && !isLive(state) && !trial && proposals.length === 0)) return repeats(repeat ?? nothing);
  if (isOutdated(state, n)) {
    const { conflicts = [] } = attempt.merge ?? {};
    if (conflicts.length === 0) return { key: `merge-${n}`, kind: 'merge', n, candidate };
    const summary = `attempt ${state.best.attempt} is best, and the two conflict in ${some(conflicts)}`;
    return { verdict: 'no-gain', summary };
  }

  const facts = factsOf(state, n);
  const gainsNothing = (): boolean => state.contract.mode !== 'ops' && mayGain(facts) !== undefined;
  return (
    noRegression(facts) ??
    nextAction(state, attempt, facts) ??
    (repeat && gainsNothing() ? repeats(repeat) : judge(facts))
  );
}

function isLive({ contract }: LoopState): boolean {
  return contract.checks.some((check) => check.live);
}

/** Live checks read back what the actions did, so they come after them. */
function isScreened(state: LoopState, attempt: Attempt): boolean {
  return isLive(state) && dueAction(state, attempt) >= 0;
}

function dueAction({ contract }: LoopState, { proposals = [] }: Attempt): number {
  // The actions of an ops loop are one job, which stops at the first that fails.
  if (contract.mode === 'ops' && proposals.some(({ result }) => result?.ok === false)) return -1;
  return proposals.findIndex((proposal) => !proposal.result);
}

function nextAction(state: LoopState, attempt: Attempt, facts: Facts): Next | undefined {
  const { n, proposals = [] } = attempt;
  const index = dueAction(state, attempt);
  const proposal = proposals[index];
  if (!proposal) return undefined;
  // An action can deliver the candidate, so its tier must be known by now.
  const ungraded = signs(facts) ?? (isGradedFirst(state, attempt) && review(facts));
  if (ungraded) return ungraded;
  const gate = actionGate(state, n, index, proposal);
  if (gate && !answerTo(state, gate.id)?.approved) return blockAt(gate, 'A gate waits.');
  return { key: `act-${n}-${index}-${proposal.starts}`, kind: 'act', n, index };
}

function whyNothing({ merge, start, candidate, ending }: Attempt): string {
  if (merge) return `attempt ${start.attempt} already holds its edits`;
  if (candidate?.dropped.length) return 'every edit was dropped';
  if (candidate?.ignoredWork?.length) return 'the project ignores every file that it wrote';
  if (ending.kind === 'interrupted') return 'the maker was stopped before it changed anything';
  const denied = ending.kind === 'done' && ending.denied?.length ? `, and was refused ${some(ending.denied)}` : '';
  return `the maker changed nothing${denied}`;
}

function judgedBefore(state: LoopState, { snapshot, withoutNewTests }: Candidate): string | undefined {
  if (snapshot === state.baseline.snapshot) return 'the same files as the baseline';
  // The same files with `amend` are measured with their tests, and so anew.
  const twin = state.attempts.find(
    (one) =>
      one.candidate?.snapshot === snapshot && one.candidate.withoutNewTests === withoutNewTests && isSettled(one),
  );
  return twin && `the same files as attempt ${twin.n}`;
}

/** Files that were refused are judged anew once the maker gives the reason that they lacked. */
function saysMore({ contract, baseline, attempts }: LoopState, { candidate, reply }: Attempt): boolean {
  if (!candidate || candidate.snapshot === baseline.snapshot) return false;
  const twins = attempts.filter((one) => one.candidate?.snapshot === candidate.snapshot && isSettled(one));
  const keys = contract.sentence ? (['amend', 'no_test', 'unrelated'] as const) : (['amend'] as const);
  if (candidate.disputed && twins.every((twin) => !twin.candidate?.disputed)) return true;
  return keys.some((key) => reply[key] && twins.every((twin) => !twin.reply[key]));
}

/** What only lost a race was never found wanting. */
function isSettled({ verdict, trial }: Attempt): boolean {
  return verdict === 'no-gain' ? trial?.trend === 'same' : verdict !== undefined;
}
