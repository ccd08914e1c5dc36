import type { Verdict } from '../events.ts';
import { type Attempt, attemptAt, type LoopState } from '../state.ts';
import type { Reply } from '../turn.ts';
import { meetsGoal } from '../verdict/scores.ts';
import { isRevoked } from './lineage.ts';
import { vetoOf } from './vetoes.ts';

// Under `keep: repair` the work in progress may be broken. Only best is held to never getting worse.

/** Of several that raced, the nearest to a promotion is repaired. */
const NEAREST_FIRST: Verdict[] = ['rejected', 'unconfirmed', 'no-gain', 'regressed', 'error'];

/** Where the next attempt starts, once one attempt or a whole race is `judged`. */
export function withRepair(state: LoopState, judged: Attempt[], isFresh: boolean): LoopState {
  const { contract, best, start, halted } = state;
  if (contract.keep !== 'repair' || halted || judged.some(({ verdict }) => verdict === 'promoted')) return state;
  const wasCutShort = judged.some(({ reply, ending }) => reply.blocked || ending.kind === 'interrupted');
  // Work that passes every check, and lacks only its proof or its reason, has nothing to go back from.
  const isSound = judged.some(({ verdict, trial }) => verdict === 'no-gain' && meetsGoal(trial?.scores));
  // A second veto may well be for another fault, so vetoed work is given up only before a stall.
  const isReworked = judged.some((one) => vetoOf(state, one)) && state.stale + 1 < (state.budget.stall ?? Infinity);
  const goesOn = isFresh || wasCutShort || isSound || isReworked;
  // Each idea for a metric is tried by itself.
  if (contract.metric || (start.snapshot !== best.snapshot && !goesOn)) {
    return { ...state, start: { attempt: best.attempt, snapshot: best.snapshot } };
  }
  const [next] = NEAREST_FIRST.flatMap((verdict) => judged.filter((one) => one.verdict === verdict && one.trial));
  const snapshot = next?.candidate?.snapshot;
  if (!next || !snapshot || snapshot === best.snapshot || isRevoked(state, next.n)) return state;
  return { ...state, start: { attempt: next.n, snapshot } };
}

/** Repairs have just been given up, and since the last news no attempt has started from best. */
export function isBackAtBest(state: LoopState): boolean {
  const { contract, attempts, start, best, stale } = state;
  const isRepair = (attempt: Attempt): boolean =>
    (attemptAt(state, attempt.start.attempt)?.verdict ?? 'promoted') !== 'promoted';
  const sinceNews = attempts.slice(-stale * (contract.candidates?.length ?? 1));
  return contract.keep === 'repair' && start.snapshot === best.snapshot && sinceNews.every(isRepair);
}

/** The reasons that go with work under repair, so that a maker need not give them twice. */
export function carriedReasons(state: LoopState): Reply {
  const { verdict, reply = {} } = attemptAt(state, state.start.attempt) ?? {};
  if (state.contract.keep !== 'repair' || verdict === 'promoted') return {};
  const { amend, no_test, unrelated } = reply;
  return { amend, no_test, unrelated };
}
