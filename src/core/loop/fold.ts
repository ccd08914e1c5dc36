import { foldTurn, update } from '../attempts.ts';
import type { Entry, Made } from '../events.ts';
import { withoutOutage } from '../outage.ts';
import { attemptAt, type LoopState } from '../state.ts';
import { withNewBaseline } from '../verdict/baseline.ts';
import { isAmong } from '../verdict/flaky.ts';
import { higher, startingTier } from '../verdict/risk.ts';
import { changeProposal } from './actions.ts';
import { answer } from './answer.ts';
import { isUnedited, mayDispute } from './idle.ts';
import { withVerdict } from './judged.ts';
import { withReading } from './target.ts';
import { withoutVetoOfDisputed, withReview } from './vetoes.ts';

export function foldLoop(before: LoopState, event: Entry): LoopState | undefined {
  const state = learn(before, event);
  switch (event.type) {
    case 'baselined':
      return { ...state, renamings: event.renamings };
    case 'remeasured':
      return state.best.snapshot === state.baseline.snapshot
        ? withoutOpenResults(withNewBaseline(state, event))
        : state;
    case 'reframed': {
      if (state.attempts.length > 0 || state.begun.length > 0) return state;
      const { contract, contractHash, scores } = event;
      const risk = higher(state.risk, startingTier(contract));
      const measured = { baseline: { ...state.baseline, scores }, best: { ...state.best, scores } };
      return { ...state, ...measured, contract, contractHash, risk };
    }
    case 'advised':
      return { ...state, advice: { n: event.n, advice: event.advice } };
    case 'raced':
      return state.race || event.first !== state.attempts.length + 1
        ? state
        : { ...state, race: { first: event.first, last: event.last } };
    case 'merged': {
      const unmeasured = {
        trial: undefined,
        confirmation: undefined,
        planting: undefined,
        holdoutResult: undefined,
        assessment: undefined,
        takenBack: undefined,
      };
      const merged = { start: event.onto, candidate: event.candidate, merge: { conflicts: [] } };
      return update(state, event.n, { ...unmeasured, ...merged });
    }
    case 'clashed':
      return update(state, event.n, { merge: { conflicts: event.conflicts } });
    case 'measured':
      return update(state, event.n, { trial: event.trial, ...(event.candidate && { candidate: event.candidate }) });
    case 'trimmed': {
      const { n, candidate } = event;
      const attempt = attemptAt(state, n);
      const isMeasured = attempt?.candidate?.withoutNewTests === candidate.withoutNewTests;
      return update(
        withoutOldPass(state, { candidate, reply: attempt?.reply ?? {} }),
        n,
        isMeasured ? { candidate } : { candidate, trial: undefined },
      );
    }
    case 'made':
      return foldTurn(
        withoutDisputedVeto(withoutOldPass(withoutVetoOfDisputed(state, event.candidate), event), event),
        event,
      );
    case 'confirmed':
      return update(state, event.n, { confirmation: event.confirmation });
    case 'planted':
      return update(state, event.n, { planting: event.planting });
    case 'resampled':
      return withReading(state, event);
    case 'held':
      return update(state, event.n, { holdoutResult: event.holdoutResult });
    case 'acting':
      return changeProposal(state, event, ({ starts }) => ({ starts: starts + 1 }));
    case 'acted':
      return changeProposal(state, event, () => ({ result: event.result }));
    case 'assessed': {
      const { tier, reasons } = event.assessment;
      const raised = tier >= state.risk && { risk: tier, riskReasons: reasons.slice(0, 10) };
      return { ...update(state, event.n, { assessment: event.assessment }), ...raised };
    }
    case 'reverted':
      return update(state, event.n, { takenBack: event.takenBack });
    case 'reviewed':
      return withReview(withoutOutage(state, 'checker'), event.snapshot, event.review);
    case 'unreviewed':
      return { ...state, unreviewed: { ...state.unreviewed, [event.snapshot]: event.why } };
    case 'answered':
      return answer(state, event.answer);
    case 'judged':
      return withVerdict(state, event.n, event.verdict, event.summary);
    case 'resumed':
      return foldTurn(state.end ? { ...state, halted: undefined } : state, event);
    default:
      return foldTurn(state, event);
  }
}

/** A checker that passed these files as a step on the way has not judged a reason why they are the whole. */
function withoutOldPass(state: LoopState, { candidate, reply }: Pick<Made, 'candidate' | 'reply'>): LoopState {
  const { [candidate?.snapshot ?? '']: old, ...reviews } = state.reviews;
  const isStale = old?.passed && state.contract.sentence && (reply.no_test || reply.unrelated);
  return isStale ? { ...state, reviews } : state;
}

/** In a plan, a maker may answer a veto of the unchanged files with its reason. The checker hears that once. */
function withoutDisputedVeto(state: LoopState, { candidate, reply }: Made): LoopState {
  const { [state.baseline.snapshot]: _, ...reviews } = state.reviews;
  const isDispute = isUnedited(candidate, state.baseline) && reply.no_test !== undefined;
  return isDispute && mayDispute(state) ? { ...state, reviews } : state;
}

/** They were found against the old baseline. */
function withoutOpenResults(state: LoopState): LoopState {
  return state.attempts.reduce((all, { n }) => update(all, n, { trial: undefined, confirmation: undefined }), state);
}

function learn(before: LoopState, event: Entry): LoopState {
  const state =
    'memoryHolds' in event ? { ...before, baseline: { ...before.baseline, remembered: undefined } } : before;
  if (!('flaky' in event || 'noise' in event)) return state;
  const flaky = [...state.flaky];
  for (const found of event.flaky ?? []) if (!isAmong(flaky, found)) flaky.push(found);
  return { ...state, flaky, noise: event.noise ?? state.noise };
}
