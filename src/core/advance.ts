import type { Candidate, Confirmation, Trial, Verdict } from './events.ts';
import { actionGate, answerTo, blockAt, isGradedFirst, isRejected, isRevoked } from './gates.ts';
import { isOutdated } from './lineage.ts';
import { allPass, meetsGoal, type Standing } from './standing.ts';
import { type Attempt, attemptAt, type State } from './state.ts';
import { type Step, verdictOn } from './step.ts';
import { some } from './words.ts';

type Judgement = [Verdict, summary: string];

/** The next step of an attempt that is handed in. It gets the first verdict that applies. */
export function advance(state: State, best: Standing, attempt: Attempt): Step {
  const outcome = tryOut(state, best, attempt);
  if (!Array.isArray(outcome)) return outcome;
  const [verdict, summary] = outcome;
  // What was measured is then not the maker's work alone.
  const isMerged = attempt.merge?.conflicts.length === 0 && attempt.trial !== undefined;
  return verdictOn(attempt.n, verdict, isMerged ? `merged onto attempt ${attempt.start.attempt}: ${summary}` : summary);
}

/** Whether work that meets the goal, or is to be delivered, must pass the checker. */
export function needsChecker({ risk, contract, checker, checkerNamed }: State): boolean {
  return risk >= 'T2' || checkerNamed || (contract.guessed && checker !== undefined);
}

/** Best holds work, of this run or of the one that it starts from, which the checker must see and has not. */
export function owesReview(state: State): boolean {
  const { best, baseline, reviews } = state;
  const isOwed = best.attempt > 0 ? needsChecker(state) : (baseline.earlier?.risk ?? 'T0') >= 'T2';
  return isOwed && !state.list && !reviews[best.snapshot];
}

function tryOut(state: State, best: Standing, attempt: Attempt): Step | Judgement {
  const { n, candidate, trial, ending, proposals = [] } = attempt;
  if (isRevoked(state, attempt)) return ['rejected', 'it builds on work that a human has rejected'];
  if (candidate && isRejected(state, candidate.snapshot)) return ['repeat', 'a human has rejected these same files'];
  const leftNothing = !candidate || candidate.snapshot === attempt.start.snapshot;
  if (leftNothing && !attempt.merge && 'why' in ending && proposals.length === 0) return ['error', ending.why];
  const nothing = whyNothing(attempt);
  const repeat = leftNothing ? nothing : judgedBefore(state, candidate);
  // The world may have changed where the files have not.
  const isLive = state.contract.checks.some((check) => check.live);
  if (!candidate || (repeat && !isLive && !trial && proposals.length === 0)) return ['repeat', repeat ?? nothing];
  if (isOutdated(state, n)) {
    const { conflicts = [] } = attempt.merge ?? {};
    if (conflicts.length === 0) return { key: `merge-${n}`, kind: 'merge', n, candidate };
    return ['no-gain', `attempt ${state.best.attempt} is best, and the two conflict in ${some(conflicts)}`];
  }

  // Live checks read back what the actions did, so they come after them.
  const isScreen = isLive && dueAction(state, attempt) >= 0;
  if (!trial || (trial.screen && trial.trend === 'same' && !isScreen)) {
    return { key: `${isScreen ? 'screen' : 'measure'}-${n}`, kind: 'measure', n, candidate, screen: isScreen };
  }
  if (trial.trend === 'invalid') return ['error', trial.summary];
  if (trial.trend === 'worse') return ['regressed', trial.summary];
  const action = nextAction(state, attempt, candidate);
  if (action) return action;

  // Where only a holdout or a rubric is unmet, no visible check has anything left to gain. Nor does a proof show yet.
  const mayProve = best.proofs !== undefined && (candidate.hasTests || candidate.isDocs || best.proofs.length > 0);
  if (trial.trend === 'same' && !meetsGoal(best) && !mayProve) {
    return repeat && state.contract.mode !== 'ops'
      ? ['repeat', repeat]
      : ['no-gain', best.proofs?.length === 0 ? noProof(trial, 'it adds no test') : trial.summary];
  }
  return bearOut(state, best, attempt, candidate, trial);
}

function bearOut(state: State, best: Standing, attempt: Attempt, candidate: Candidate, trial: Trial): Step | Judgement {
  const { n, confirmation, holding } = attempt;
  if (!confirmation) return { key: `confirm-${n}`, kind: 'confirm', n, candidate, trial };
  if (confirmation.lostProof) return ['regressed', `the proof is lost: ${some(best.proofs ?? [])}`];
  if (confirmation.doubt) return ['unconfirmed', confirmation.doubt];
  const standing = confirmation.best ?? trial.standing;
  const isMet = meetsGoal(standing);
  const firstProofs = best.proofs?.length === 0 ? (standing.proofs ?? []) : [];
  if (trial.trend === 'same' && firstProofs.length === 0 && !isMet) {
    return [
      'no-gain',
      standing.proofs?.length === 0 ? noProof(trial, 'its tests pass without its work too') : trial.summary,
    ];
  }

  // A summary goes into the brief, so it says no more of the holdouts than yes or no.
  if (state.contract.holdouts.length > 0 && !holding) return { key: `hold-${n}`, kind: 'hold', n, candidate };
  if (holding?.worse) return ['rejected', 'a hidden check that passed before now fails'];
  if (isMet && !allPass(holding?.standing)) return ['rejected', 'the visible goal is met, but a hidden check fails'];
  return (
    secondLook(state, attempt, candidate, isMet) ?? ['promoted', gainText(state, trial, confirmation, firstProofs)]
  );
}

/** The checker is asked before a promotion that meets the goal or shows a new sign. */
function secondLook(
  state: State,
  { n, assessment }: Attempt,
  candidate: Candidate,
  isMet: boolean,
): Step | Judgement | undefined {
  if (!assessment) return { key: `assess-${n}`, kind: 'assess', n, candidate };
  const seen = attemptAt(state, state.best.attempt)?.assessment?.signs ?? [];
  if (!(isMet && needsChecker(state)) && assessment.signs.every((sign) => seen.includes(sign))) return undefined;
  return checked(state, n, candidate);
}

function checked(state: State, n: number, candidate: Candidate): Step | Judgement | undefined {
  const review = state.reviews[candidate.snapshot];
  if (!review) return { key: `review-${n}`, kind: 'review', n };
  return review.passed
    ? undefined
    : ['rejected', `the checker says no: ${review.findings[0]?.text ?? 'it gave no finding'}`];
}

function dueAction({ contract }: State, { proposals = [] }: Attempt): number {
  // The actions of an ops loop are one job, which stops at the first that fails.
  if (contract.mode === 'ops' && proposals.some(({ result }) => result?.ok === false)) return -1;
  return proposals.findIndex((proposal) => !proposal.result);
}

function nextAction(state: State, attempt: Attempt, candidate: Candidate): Step | Judgement | undefined {
  const { n, proposals = [], assessment } = attempt;
  const index = dueAction(state, attempt);
  const proposal = proposals[index];
  if (!proposal) return undefined;
  // An action can deliver the candidate, so its tier must be known by now.
  if (!assessment) return { key: `assess-${n}`, kind: 'assess', n, candidate };
  const ungraded = isGradedFirst(state, attempt) && checked(state, n, candidate);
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

function judgedBefore(state: State, { snapshot, bare }: Candidate): string | undefined {
  if (snapshot === state.baseline.snapshot) return 'the same files as the baseline';
  // The same files with `amend` are measured with their tests, and so anew.
  const twin = state.attempts.find(
    (one) => one.candidate?.snapshot === snapshot && one.candidate.bare === bare && isSettled(one),
  );
  return twin && `the same files as attempt ${twin.n}`;
}

/** What only lost a race was never found wanting. */
function isSettled({ verdict, trial }: Attempt): boolean {
  return verdict === 'no-gain' ? trial?.trend === 'same' : verdict !== undefined;
}

function noProof({ standing, summary }: Trial, why: string): string {
  return `${meetsGoal(standing) ? '' : `${summary}; `}there is no proof, since ${why}`;
}

function gainText(
  { best }: State,
  { trend, summary, gone = [] }: Trial,
  { lucky = [] }: Confirmation,
  proofs: string[],
): string {
  const parts = [
    trend === 'better' && summary,
    proofs.length > 0 && `proved by ${some(proofs)}`,
    gone.length > 0 && `gone with its amendments: ${some(gone)}`,
    lucky.length > 0 && `flaky, and so no gain: ${some(lucky)}`,
  ];
  return (
    parts.filter(Boolean).join('; ') || (allPass(best.held) ? 'the checker passes it' : 'the hidden checks now pass')
  );
}
