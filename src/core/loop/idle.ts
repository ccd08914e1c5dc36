import type { Candidate } from '../events.ts';
import { isFreeTask } from '../list/plan.ts';
import type { Attempt, State } from '../state.ts';

/** The maker has left the files as they were, but for what it may have noted in the plan. */
export function isUnedited(candidate: Candidate | undefined, { snapshot, plan }: State['baseline']): boolean {
  return candidate?.snapshot === snapshot && candidate.dropped.every(({ path }) => path === plan?.file);
}

/** The checker has vetoed a plan's files as they are, and has heard no reason why they need no edit. */
export function mayDispute({ baseline, reviews, attempts = [], vetoTests }: State): boolean {
  const { plan, snapshot } = baseline;
  const hasSaidWhy = attempts.some(({ candidate, reply }) => isUnedited(candidate, baseline) && reply.no_test);
  return plan !== undefined && reviews?.[snapshot]?.passed === false && !hasSaidWhy && !vetoTests;
}

/** A task's maker has ended its turn with no edit, and so says that the task needs none. */
export function isIdle(state: State): boolean {
  const { attempts = [], best, baseline, contract, race, begun } = state;
  if (!isFreeTask(state) || contract.item?.task?.hasParts || best.attempt > 0 || race || begun?.length) return false;
  const isEmpty = ({ verdict, candidate, ending, reply, proposals = [] }: Attempt): boolean =>
    verdict === 'repeat' &&
    isUnedited(candidate, baseline) &&
    ending.kind === 'done' &&
    !reply.blocked &&
    proposals.length === 0;
  return attempts.length > 0 && attempts.slice(-(contract.candidates?.length ?? 1)).every(isEmpty);
}
