import type { Entry, Event } from './events.ts';
import { awaited, racerOf } from './loop/race.ts';
import { withOutage, withoutOutage } from './outage.ts';
import { addTurn, NOTHING } from './spend.ts';
import { type Attempt, attemptAt, type OpenAttempt, openAttemptAt, type TurnState } from './state.ts';

type Made = Entry<Extract<Event, { type: 'made' }>>;

/** What a loop and an audit share: agents that take turns, and miss them. */
export function foldTurn<S extends TurnState>(state: S, event: Entry): S | undefined {
  const open = 'n' in event ? openAttemptAt(state, event.n ?? 0) : undefined;
  switch (event.type) {
    case 'began': {
      const { n, brief, maker, start, plan, base, at: since } = event;
      if (!awaited(state).includes(n)) return state;
      const left = open?.start.snapshot === start.snapshot ? open.left : undefined;
      return withOpenAttempt(state, { n, brief, maker, start, plan, base, since, left, usage: open?.usage ?? NOTHING });
    }
    case 'spent':
      if (!open || event.role !== 'maker') return state;
      return withOpenAttempt(state, { ...open, usage: addTurn(open.usage, event.usage) });
    case 'missed': {
      const idle = open ? withOpenAttempt(state, { ...open, left: event.left ?? open.left, isMissed: true }) : state;
      return withOutage(idle, event.agentId, event.ending);
    }
    case 'made':
      return awaited(state).includes(event.n) ? handIn(state, event, open) : state;
    case 'ended':
    case 'stopped':
      // Whoever goes on may have mended the cause, so every agent gets a new try.
      return { ...state, outages: {}, idleSince: undefined };
    case 'resumed':
      // A human has seen the ending, so its cause no longer counts. After a mere kill, it does.
      return { ...state, idleSince: undefined, ...(state.end && { stale: 0, blockedReason: undefined }) };
    default:
      return undefined;
  }
}

/** A result that comes after the verdict changes nothing. */
export function update<S extends TurnState>(state: S, n: number, change: Partial<Attempt>): S {
  const attempt = attemptAt(state, n);
  if (!attempt || attempt.verdict) return state;
  return { ...state, attempts: state.attempts.with(state.attempts.lastIndexOf(attempt), { ...attempt, ...change }) };
}

/** Counts judged attempts towards a stall, and notes why a maker gave up. */
export function counted<S extends TurnState>(state: S, isFresh: boolean, judged: Attempt[]): S {
  const blockedReason = judged.find(({ reply }) => reply.blocked)?.reply.blocked;
  return { ...state, stale: isFresh ? 0 : state.stale + 1, blockedReason };
}

function withOpenAttempt<S extends TurnState>(state: S, open: OpenAttempt): S {
  const others = state.begun.filter(({ n }) => n !== open.n);
  return { ...state, begun: [...others, open].sort((a, b) => a.n - b.n) };
}

function handIn<S extends TurnState>(state: S, { type: _, at, ...made }: Made, open: OpenAttempt | undefined): S {
  const { spend, contract, race } = state;
  const advice = state.advice?.n === (race?.first ?? made.n) ? state.advice.advice : undefined;
  const attempt = { start: state.start, maker: racerOf(state, made.n), usage: NOTHING, ...open, ...made, advice };
  const place = state.attempts.findLastIndex(({ n }) => n < made.n) + 1;
  // In step mode no process of Pawl's runs during the maker's turn, so no clock has counted it.
  const ms = spend.ms + (contract.mode === 'step' ? Math.max(0, at - (open?.since ?? at)) : 0);
  return {
    ...withoutOutage(state, attempt.maker),
    begun: state.begun.filter((other) => other !== open),
    attempts: state.attempts.toSpliced(place, 0, attempt),
    spend: { ...spend, ms },
  };
}
