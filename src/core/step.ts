import type { Candidate, Event, Outcome, Trial, Verdict } from './events.ts';

/** Work for the driver. Equal keys are the same work, which is never under way twice. */
export type Step = { key: string } & (
  | { kind: 'baseline' | 'reframe' | 'discover' }
  | { kind: 'item' | 'join' | 'rejoin'; id: string }
  | { kind: 'consult' | 'review' | 'probe'; n: number }
  | { kind: 'make'; n: number; maker: number }
  | { kind: 'stop'; n: number }
  | { kind: 'wait'; n: number; until: number; why: string }
  | { kind: 'measure'; n: number; candidate: Candidate; screen: boolean }
  | { kind: 'act'; n: number; index: number }
  | { kind: 'confirm'; n: number; candidate: Candidate; trial: Trial }
  | { kind: 'hold' | 'assess' | 'merge'; n: number; candidate: Candidate }
  | { kind: 'record'; event: Event }
);

export function verdictOn(n: number, verdict: Verdict, summary: string): Step {
  return { key: `judge-${n}`, kind: 'record', event: { type: 'judged', n, verdict, summary } };
}

export function end(outcome: Outcome, reason: string): Step {
  return { key: 'end', kind: 'record', event: { type: 'ended', outcome, reason } };
}

export function block(reason: string, hint: string | undefined): Step {
  return { key: 'end', kind: 'record', event: { type: 'ended', outcome: 'blocked', reason, hint } };
}
