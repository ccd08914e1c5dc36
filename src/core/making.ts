import type { Entry, Event } from './events.ts';
import { withOutage, withoutOutage } from './outage.ts';
import { awaited, racerOf } from './race.ts';
import { addTurn, charge, NOTHING } from './spend.ts';
import { type Making, makingOf, type State } from './state.ts';

type Of<Type> = Entry<Extract<Event, { type: Type }>>;

/** The state after an event of an agent's turn. */
export function foldMaking(state: State, event: Of<'began' | 'spent' | 'missed' | 'made'>): State {
  const making = makingOf(state, event.n ?? 0);
  switch (event.type) {
    case 'began': {
      const { n, brief, maker, start, plan, base, at: since } = event;
      if (!awaited(state).includes(n)) return state;
      const left = making?.start.snapshot === start.snapshot ? making.left : undefined;
      return withMaking(state, { n, brief, maker, start, plan, base, since, left, usage: making?.usage ?? NOTHING });
    }
    case 'spent': {
      const charged = { ...state, spend: charge(state.spend, event.role, event.usage) };
      if (!making || event.role !== 'maker') return charged;
      return withMaking(charged, { ...making, usage: addTurn(making.usage, event.usage) });
    }
    case 'missed': {
      const idle = making ? withMaking(state, { ...making, left: event.left ?? making.left, isMissed: true }) : state;
      return withOutage(idle, event.seat, event.ending);
    }
    case 'made':
      return awaited(state).includes(event.n) ? handIn(state, event, making) : state;
  }
}

function withMaking(state: State, making: Making): State {
  const others = state.begun.filter(({ n }) => n !== making.n);
  return { ...state, begun: [...others, making].sort((a, b) => a.n - b.n) };
}

function handIn(state: State, { type: _, at, ...made }: Of<'made'>, making: Making | undefined): State {
  const { spend, contract, race } = state;
  const advice = state.advice?.n === (race?.first ?? made.n) ? state.advice.advice : undefined;
  const attempt = { start: state.start, maker: racerOf(state, made.n), usage: NOTHING, ...making, ...made, advice };
  const place = state.attempts.findLastIndex(({ n }) => n < made.n) + 1;
  // In step mode no process of Pawl's runs during the maker's turn, so no clock has counted it.
  const ms = spend.ms + (contract.mode === 'step' ? Math.max(0, at - (making?.since ?? at)) : 0);
  return {
    ...withoutOutage(state, attempt.maker),
    begun: state.begun.filter((other) => other !== making),
    attempts: state.attempts.toSpliced(place, 0, attempt),
    spend: { ...spend, ms },
  };
}
