import type { Answer } from '../events.ts';
import { isCleared, takeGateId, unvouched, waitingGates, withAnswer } from '../gates.ts';
import type { Attempt, LoopState } from '../state.ts';
import { changeProposal } from './actions.ts';
import { amendmentsOf, lineage } from './lineage.ts';

/** The state once a human has answered a gate. One to a gate that does not wait changes nothing, but for a yes to taking an attempt. */
export function answer(before: LoopState, given: Answer): LoopState {
  const gate = waitingGates(before).find(({ id }) => id === given.gate);
  const isToTake = before.attempts.some(({ candidate }) => candidate && takeGateId(candidate.snapshot) === given.gate);
  if (!gate) return isToTake && given.approved ? withAnswer(before, given) : before;
  const state = withAnswer(before, given);
  if (given.approved || 'run' in gate || 'parts' in gate) return state;

  const why = given.why ?? 'no reason was given';
  if ('snapshot' in gate)
    return moveBack(state, `A human rejected this, and it is undone: ${gate.summary}. Why: ${why}`);
  const text = `it was cut short and may have taken effect. A human went on without: ${why}`;
  const rejected = { ok: false, text: `a human rejected it: ${why}` };
  return changeProposal(state, gate, ({ starts }) => ({
    result: starts > 0 ? { ok: false, cut: true, text } : rejected,
  }));
}

/** Best moves back to before the gated work, and all that is built on that work is revoked. */
function moveBack(state: LoopState, text: string): LoopState {
  const needsNoGate = ({ n, assessment, confirmation, candidate }: Attempt): boolean =>
    amendmentsOf(state, n).length + unvouched(state, confirmation?.best, candidate?.snapshot).length === 0 &&
    assessment?.tier !== 'T3' &&
    state.contract.risk !== 'T3';
  const held = lineage(state, state.best.attempt);
  const back = held.slice(1).find((attempt) => {
    const point = { attempt: attempt.n, snapshot: attempt.candidate?.snapshot ?? '' };
    return attempt.verdict === 'promoted' && (needsNoGate(attempt) || isCleared(state, point));
  });
  const { baseline } = state;
  const start = { attempt: back?.n ?? 0, snapshot: back?.candidate?.snapshot ?? baseline.snapshot };
  const scores = back ? back.confirmation?.best : baseline.scores;
  return {
    ...state,
    start,
    best: { ...start, scores, held: back ? back.holdoutResult?.scores : baseline.held },
    noise: { ...state.noise, latest: scores?.metric?.samples.at(-1) ?? 0 },
    revoked: [...state.revoked, ...held.slice(0, back && held.indexOf(back)).map(({ n }) => n)],
    notes: [...state.notes, text],
  };
}
