import type { Candidate, End, Event, Outcome, Verdict } from './events.ts';
import type { Need } from './verdict/ladder.ts';

/** Work for the driver. Equal keys are the same work, which is never under way twice. */
export type Step = { key: string } & (
  | { kind: 'baseline' | 'reframe' | 'resample' | 'discover' }
  | { kind: 'item' | 'join' | 'rejoin'; id: string }
  | { kind: 'consult' | 'probe' | 'stop' | Need; n: number }
  | { kind: 'make'; n: number; maker: number }
  | { kind: 'wait'; n: number; until: number; why: string }
  | { kind: 'act'; n: number; index: number }
  | { kind: 'merge'; n: number; candidate: Candidate }
  | { kind: 'record'; event: Event }
);

export function verdictOn(n: number, verdict: Verdict, summary: string): Step {
  return { key: `judge-${n}`, kind: 'record', event: { type: 'judged', n, verdict, summary } };
}

export function end(outcome: Outcome, reason: string, more?: Pick<End, 'hint' | 'gate'>): Step {
  return { key: 'end', kind: 'record', event: { type: 'ended', outcome, reason, ...more } };
}
