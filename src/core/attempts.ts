import type { Entry, Event } from './events.ts';
import { awaited, racerOf } from './loop/race.ts';
import { withOutage, withoutOutage } from './outage.ts';
import { addTurn, NOTHING } from './spend.ts';
import { type Attempt, attemptAt, type OpenAttempt, openAttemptAt, type TurnState } from './state.ts';

type Made = Entry<Extract<Event, { type: 'made' }>>;

/** What a loop and an audit share: agents that take turns, and miss them. */
export function foldTurn<S extends TurnState>(state: S, event: Entry): S | undefined {
  const openAttempt = 'n' in event ? openAttemptAt(state, event.n ?? 0) : undefined;
  switch (event.type) {
    case 'began': {
      const { n, brief, maker, start, plan, base, at: since } = event;
      if (!awaited(state).includes(n)) return state;
      const left = openAttempt?.start.snapshot === start.snapshot ? openAttempt.left : undefined;
      return withOpenAttempt(state, {
        n,
        brief,
        maker,
        start,
        plan,
        base,
        since,
        left,
        usage: openAttempt?.usage ?? NOTHING,
      });
    }
    case 'spent':
      if (!openAttempt || event.role !== 'maker') return state;
      return withOpenAttempt(state, { ...openAttempt, usage: addTurn(openAttempt.usage, event.usage) });
    case 'missed': {
      const idle = openAttempt
        ? withOpenAttempt(state, { ...openAttempt, left: event.left ?? openAttempt.left, isMissed: true })
        : state;
      return withOutage(idle, event.agentId, event.ending);
    }
    case 'made':
      return awaited(state).includes(event.n) ? handIn(state, event, openAttempt) : state;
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

/** Counts judged attempts towards a stall, and hears their makers out. */
export function counted<S extends TurnState>(state: S, isFresh: boolean, heard: Attempt[]): S {
  const blockedReason = heard.find(({ reply }) => reply.blocked)?.reply.blocked;
  return { ...state, stale: isFresh ? 0 : state.stale + 1, blockedReason };
}

function withOpenAttempt<S extends TurnState>(state: S, openAttempt: OpenAttempt): S {
  const others = state.begun.filter(({ n }) => n !== openAttempt.n);
  return { ...state, begun: [...others, openAttempt].sort((a, b) => a.n - b.n) };
}

function handIn<S extends TurnState>(
  state: S,
  { type: _, at, ...made }: Made,
  openAttempt: OpenAttempt | undefined,
): S {
  const { spend, contract, race } = state;
  const advice = state.advice?.n === (race?.first ?? made.n) ? state.advice.advice : undefined;
  const attempt = {
    start: state.start,
    maker: racerOf(state, made.n),
    usage: NOTHING,
    ...openAttempt,
    ...made,
    advice,
  };
  const place = state.attempts.findLastIndex(({ n }) => n < made.n) + 1;
  // In step mode no process of Pawl's runs during the maker's turn, so no clock has counted it.
  const ms = spend.ms + (contract.mode === 'step' ? Math.max(0, at - (openAttempt?.since ?? at)) : 0);
  return {
    ...withoutOutage(state, attempt.maker),
    begun: state.begun.filter((other) => other !== openAttempt),
    attempts: state.attempts.toSpliced(place, 0, attempt),
    spend: { ...spend, ms },
  };
}
