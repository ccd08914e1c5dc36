import { nextRound } from './audit/next.ts';
import { nextItems } from './list/next.ts';
import { nextInLoop } from './loop/next.ts';
import { withFreeAgent } from './outage.ts';
import type { State } from './state.ts';
import type { Step } from './step.ts';

/** What to do now. Nothing, once the run has ended. */
export function next(state: State): Step[] {
  if (state.end) return [];
  if (state.kind === 'list') return nextItems(state);
  return state.kind === 'loop' ? nextInLoop(state) : [withFreeAgent(state, nextRound(state))];
}
