import { counted, update } from '../attempts.ts';
import type { Verdict } from '../events.ts';
import { type Attempt, attemptAt, type LoopState, type Race } from '../state.ts';
import { isOutdated, isRevoked } from './lineage.ts';
import { withRepair } from './repair.ts';
import { isNewVeto, vetoOf } from './vetoes.ts';

/** The state once an attempt has its verdict: what is best, and where the next one starts. */
export function withVerdict(state: LoopState, n: number, verdict: Verdict, summary: string): LoopState {
  const attempt = attemptAt(state, n);
  if (!attempt || attempt.verdict) return state;
  const decided = decide(state, attempt, verdict, summary);
  const isFresh = isNew(state, attempt, verdict);
  if (state.race) return tally(decided, state.race, isFresh);
  return counted(withRepair(decided, [{ ...attempt, verdict }], isFresh), isFresh, [attempt]);
}

function decide(state: LoopState, attempt: Attempt, verdict: Verdict, summary: string): LoopState {
  const { n, candidate, trial, confirmation, holdoutResult } = attempt;
  const isHalting = trial?.halts || confirmation?.halts;
  const judged = {
    ...update(state, n, { verdict, summary }),
    signatures: [...state.signatures, signatureOf(attempt)],
    halted: isHalting ? summary : undefined,
  };
  if (!candidate || !trial || isHalting || isRevoked(state, n) || isOutdated(state, n)) return judged;

  const point = { attempt: n, snapshot: candidate.snapshot };
  if (verdict === 'promoted') {
    const scores = confirmation?.best ?? trial.scores;
    const noise = { ...state.noise, latest: scores.metric?.samples.at(-1) ?? 0 };
    return { ...judged, noise, start: point, best: { ...point, scores, held: holdoutResult?.scores } };
  }
  const { keep } = state.contract;
  if (keep === 'repair') return judged;
  const isKept = verdict === 'rejected' || keep === 'always' || (keep === 'no-worse' && verdict === 'no-gain');
  return isKept ? { ...judged, start: point } : judged;
}

/** A race counts as one when it comes to ending the run: what one maker gains outweighs another's stall, or call for help. */
function tally(state: LoopState, race: Race, hasNews: boolean): LoopState {
  const { attempts } = state;
  const isFresh = race.isFresh || hasNews;
  const rivals = attempts.slice(race.first - 1);
  if (attempts.length < race.last || rivals.some(({ verdict }) => !verdict)) {
    return { ...state, race: { ...race, isFresh } };
  }
  const promoted = rivals.filter(({ verdict }) => verdict === 'promoted');
  return counted(
    withRepair({ ...state, race: undefined }, rivals, isFresh),
    isFresh,
    promoted.length > 0 ? promoted : rivals,
  );
}

function isNew(state: LoopState, attempt: Attempt, verdict: Verdict): boolean {
  if (verdict === 'promoted' || attempt.proposals?.some((proposal) => proposal.result?.ok)) return true;
  if (verdict === 'repeat' || verdict === 'error') return false;

  const veto = verdict === 'rejected' && vetoOf(state, attempt);
  return veto ? isNewVeto(state, attempt, veto) : !state.signatures.includes(signatureOf(attempt));
}

function signatureOf({ trial, confirmation, holdoutResult }: Attempt): string {
  // A first try at a proof is news, though no check has moved.
  const triedProof = confirmation?.best?.proofs !== undefined;
  // More may have failed than a part showed, so the same failures in the whole suite may be progress.
  const { isPartial = false } = trial ?? {};
  return [(confirmation ?? trial)?.scores.signature, holdoutResult?.scores.signature, triedProof, isPartial].join();
}
