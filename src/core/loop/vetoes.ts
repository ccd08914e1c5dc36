import type { Attempt, LoopState } from '../state.ts';
import type { Review } from '../verdict/review.ts';

/** The checker's veto of an attempt's files. */
export function vetoOf({ reviews }: LoopState, { candidate }: Attempt): Review | undefined {
  const review = candidate && reviews[candidate.snapshot];
  return review?.passed === false ? review : undefined;
}
