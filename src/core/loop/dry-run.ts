import type { Made } from '../events.ts';
import { named, type Result } from '../results.ts';
import { type Attempt, attemptAt, type LoopState } from '../state.ts';
import { NOT_LOOKED } from '../stretches.ts';
import type { Facts, Observed } from '../verdict/facts.ts';
import type { Judgement } from '../verdict/ladder.ts';
import { isFailing } from '../verdict/scores.ts';
import { advance, factsOf } from './advance.ts';
import { foldLoop } from './fold.ts';

// A dry run takes an attempt that is not handed in through the real verdict, on a state that no journal holds.

/** What a dry run may find out. It asks no holdout and no checker, and carries out no action. */
export type Stage = 'measure' | 'confirm' | 'plant' | 'assess';

const BUSY_PORT = /EADDRINUSE|(address|port)( \d+)?( is| was)? already (in use|allocated)/i;

export class DryRun {
  private state: LoopState;

  constructor(
    state: LoopState,
    readonly n: number,
    made: Made,
  ) {
    const { contract, best } = state;
    const flaky = state.flaky.filter(({ check }) => !named(contract.holdouts, { name: check }));
    const open = { ...state, contract: { ...contract, holdouts: [] }, best: { ...best, held: undefined }, flaky };
    this.state = foldLoop(open, { type: 'made', n, ...made, proposals: undefined, at: state.now }) as LoopState;
  }

  /** The stage that is due, or the verdict, or nothing where the rest is not for a dry run to do. */
  next(): Stage | Judgement | undefined {
    const step = advance(this.state, attemptAt(this.state, this.n) as Attempt);
    if (step.kind === 'record' && step.event.type === 'judged') return step.event;
    if (step.kind === 'revert') {
      // It changes no verdict, so no maker waits for it.
      this.learn({ type: 'reverted', n: this.n, takenBack: NOT_LOOKED });
      return this.next();
    }
    if (step.kind === 'measure') return this.facts().trial?.screen ? undefined : 'measure';
    return step.kind === 'confirm' || step.kind === 'plant' || step.kind === 'assess' ? step.kind : undefined;
  }

  facts(): Facts {
    return { ...factsOf(this.state, this.n), skipsLive: isOnlyScreened(this.state) };
  }

  learn(event: Observed): void {
    this.state = foldLoop(this.state, { ...event, at: this.state.now }) as LoopState;
  }
}

/** A maker that still works would disturb a metric's samples, and a live check's result must not stand. */
export function isOnlyScreened({ contract }: LoopState): boolean {
  return contract.metric !== undefined || contract.checks.some(({ live }) => live);
}

/** All that a stage's result depends on within one attempt. */
export function dependenciesOf(stage: Stage, { rules, best, candidate, attempt }: Facts): unknown[] {
  const { amend, no_test, unrelated } = attempt?.reply ?? {};
  const reasons = stage === 'confirm' || stage === 'plant' ? [amend, no_test, unrelated] : [amend];
  const { raw, dropped, ignored, ignoredWork, unignored, ...kept } = candidate;
  return [
    stage,
    rules.contract.checks,
    best.snapshot,
    best.scores?.evidence,
    rules.baseline.isRemeasured,
    kept,
    reasons.map(Boolean),
  ];
}

/** A result that rewrites the candidate depends on the edits that were left out too. */
export function fits(event: Observed, { candidate }: Facts): boolean {
  return !('candidate' in event && event.candidate) || event.candidate.raw === candidate.raw;
}

/** A server of the maker's, or of a rival's, may hold a port that a check needs. It ends with its turn. */
export function lacksPort(results: Result[]): boolean {
  const texts = ({ output, tests = [] }: Result): string[] => [
    output,
    ...tests.filter(isFailing).map(({ message = '' }) => message),
  ];
  return results.some((result) => !result.passed && texts(result).some((text) => BUSY_PORT.test(text)));
}

/** Whether the real verdict takes it over. A gain is always confirmed anew, and a refusal gets no second toss. */
export function stands(event: Observed): boolean {
  if (event.type === 'measured') return !event.trial.screen || event.trial.trend !== 'same';
  return event.type !== 'confirmed' || event.confirmation.unconfirmedReason !== undefined;
}
