import { foldAudit } from './audit/fold.ts';
import { foldDelivery } from './delivery.ts';
import type { Entry } from './events.ts';
import { foldList } from './list/fold.ts';
import { foldLoop } from './loop/fold.ts';
import { charge } from './spend.ts';
import { initial, type State } from './state.ts';

/** The state after one more event. What all runs share comes last, so a machine sees the state that the event met. */
export function fold(before: State | undefined, event: Entry): State {
  if (event.type === 'started') return initial(event);
  if (!before) throw new Error(`A journal must open with "started", not "${event.type}"`);
  const state = confine(tick(afterJump(before, event), event), event);
  const own = foldOwn(state, event);
  const after = foldShared(own ?? state, event) ?? own;
  if (!after) throw new Error(`No event of this ${state.kind} is called "${event.type}"`);
  return after;
}

function foldOwn(state: State, event: Entry): State | undefined {
  if (state.kind === 'loop') return foldLoop(state, event);
  return state.kind === 'list' ? foldList(state, event) : foldAudit(state, event);
}

function foldShared(state: State, event: Entry): State | undefined {
  switch (event.type) {
    case 'baselined': {
      const { scores, held, sampleMs, rewritten, remembered } = event;
      const baseline = { ...state.baseline, scores, held, sampleMs, rewritten, remembered };
      return { ...state, baseline, best: { ...state.best, scores, held } };
    }
    case 'previewed':
      return { ...state, preview: event.preview };
    case 'spent':
      return { ...state, spend: charge(state.spend, event.role, event.usage) };
    case 'sent':
      return { ...state, dispatched: { ...state.dispatched, [event.key]: event.id } };
    case 'returned': {
      const { [event.key]: _, ...dispatched } = state.dispatched;
      return { ...state, dispatched };
    }
    case 'refused':
      return { ...state, refusedHosts: [...new Set(state.refusedHosts).add(event.host)] };
    case 'called':
      return { ...state, caller: event.caller };
    case 'waiting':
      return { ...state, wait: event.wait };
    case 'waited':
      return { ...state, wait: undefined };
    case 'answered':
      return state;
    case 'began':
      return { ...state, notesRead: Math.max(state.notesRead ?? 0, event.notes ?? state.notes.length) };
    case 'steered':
      return { ...state, notes: [...state.notes, event.text] };
    case 'ended': {
      const { outcome, reason, hint, gate } = event;
      return { ...state, wait: undefined, clock: undefined, end: { outcome, reason, hint, gate } };
    }
    case 'resumed': {
      const named = event.checker && { checker: event.checker, checkerNamed: true };
      return { ...state, ...named, end: undefined, clock: event.at, budget: { ...state.budget, ...event.budget } };
    }
    case 'stopped':
      return { ...state, wait: undefined, clock: undefined };
    case 'applying':
    case 'applied':
    case 'pushed':
    case 'undoing':
    case 'undone':
      return { ...state, ...foldDelivery(state, event) };
    default:
      return undefined;
  }
}

/** Time counts between the events of a working run, so not while it lies stopped or killed. */
function tick(state: State, event: Entry): State {
  if (state.clock === undefined || event.type === 'resumed' || event.message) return { ...state, now: event.at };
  const ms = state.spend.ms + Math.max(0, event.at - state.clock);
  return { ...state, now: event.at, clock: event.at, spend: { ...state.spend, ms } };
}

function afterJump(state: State, { jump }: Entry): State {
  if (!jump) return state;
  const clock = state.clock && state.clock + jump;
  return state.idleSince ? { ...state, clock, idleSince: state.idleSince + jump } : { ...state, clock };
}

function confine(state: State, { confined }: Entry): State {
  return !confined || (state.confined && 'problem' in state.confined) ? state : { ...state, confined };
}
