import type { Event } from '../core/events.ts';
import type { LoopState } from '../core/state.ts';
import type { Opinion } from '../core/verdict/effects.ts';
import type { Facts } from '../core/verdict/facts.ts';
import { lacksProof } from '../core/verdict/scores.ts';
import type { Context } from '../run/context.ts';
import { review } from '../run/steps/review.ts';
import { after } from './baseline.ts';

/** Asks the checker about a judged change, as about a run's first attempt. */
export async function opinionOn(facts: Facts, base: LoopState, context: Context): Promise<Opinion> {
  const { candidate, trial, confirmation, planting, assessment, takenBack } = facts;
  const n = 1;
  const made = { type: 'made', n, ending: { kind: 'done' }, reply: {}, output: '', candidate } as const;
  // With an empty list of proofs, it would be told that the goal is not due yet.
  const best = lacksProof(confirmation?.best) ? undefined : confirmation?.best;
  const events: (Event | undefined)[] = [
    made,
    trial && { type: 'measured', n, trial },
    confirmation && { type: 'confirmed', n, confirmation: { ...confirmation, best } },
    planting && { type: 'planted', n, planting },
    assessment && { type: 'assessed', n, assessment },
    takenBack && { type: 'reverted', n, takenBack },
  ];
  const guessed = { ...base, contract: { ...base.contract, guessed: true } };
  const state = events.reduce((before, event) => (event ? after(before, event) : before), guessed);

  let opinion = silence('it gave no answer');
  await review(n, state, context, (event) => {
    if (event.type === 'missed') opinion = silence(event.ending.why);
    if (event.type === 'ended') opinion = silence(event.reason.replace(/^.*? attempt 1: /, ''));
    if (event.type === 'reviewed')
      opinion = { verdict: event.review.passed ? 'pass' : 'fail', findings: event.review.findings };
  });
  return context.scrub(opinion);
}

function silence(why: string): Opinion {
  return { verdict: 'none', findings: [{ text: why, blocking: false }] };
}
