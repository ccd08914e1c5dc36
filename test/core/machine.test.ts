import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fold } from '../../src/core/fold.ts';
import { next } from '../../src/core/next.ts';

const SEEDED = { seed: 11, numRuns: 400 };

const scores = (passed, signature) => ({ checks: [{ name: 'c', role: 'check', passed, ms: 1 }], signature });

/** What the world does with one attempt. */
const fate = fc.record({
  snapshot: fc.constantFrom('start', 'baseline', 'a', 'b', 'c', 'd', 'e', 'f'),
  fails: fc.boolean(),
  blocked: fc.constantFrom(undefined, undefined, undefined, undefined, 'no key'),
  trend: fc.constantFrom('worse', 'same', 'better'),
  passes: fc.constantFrom(false, false, true),
  signature: fc.constantFrom('x', 'y', 'z'),
  unconfirmedReason: fc.constantFrom(undefined, undefined, 'luck'),
});
const world = fc.record({
  fates: fc.array(fate, { minLength: 1, maxLength: 12 }),
  keep: fc.constantFrom('better', 'no-worse', 'always'),
  attempts: fc.integer({ min: 1, max: 12 }),
  stall: fc.integer({ min: 1, max: 4 }),
});

function eventsOf(step, state, fates) {
  const { n } = step;
  const { snapshot, fails, blocked, trend, passes, signature, unconfirmedReason } = fates[(n ?? 0) % fates.length];
  const left = snapshot === 'start' ? state.start.snapshot : snapshot;
  const candidate = { snapshot: left, withoutNewTests: left, raw: left, dropped: [], ignored: [] };
  const ending = fails ? { kind: 'failed', why: 'it crashed' } : { kind: 'done' };
  return {
    baseline: [{ type: 'baselined', scores: scores(false, 'base') }],
    make: [
      { type: 'began', n, maker: step.maker, start: state.start },
      { type: 'spent', n, role: 'maker', usage: { tokens: 10, cost: 1 } },
      { type: 'made', n, ending, reply: { blocked }, candidate },
    ],
    measure: [{ type: 'measured', n, trial: { trend, summary: trend, scores: scores(passes, signature) } }],
    confirm: [{ type: 'confirmed', n, confirmation: { unconfirmedReason, scores: scores(passes, signature) } }],
    assess: [{ type: 'assessed', n, assessment: { tier: 'T0', reasons: [], signs: [] } }],
    wait: [
      { type: 'waiting', wait: step },
      { type: 'waited', at: step.until },
    ],
    record: [step.event],
  }[step.kind];
}

/** Plays a run to its end. `disturb` may add to each step's events. */
function play({ fates, keep, attempts, stall }, disturb = (events, _state) => events, limits = {}) {
  const budget = { attempts, stall, timeMs: null, cost: null, tokens: null, waitMs: null, ...limits };
  let at = 0;
  let state = fold(undefined, {
    type: 'started',
    contract: { keep, budget, risk: 'T1', makers: [{}, {}], checks: [], holdouts: [], council: [], actions: [] },
    baseline: { snapshot: 'baseline' },
    at,
  });
  for (let [step] = next(state); step; [step] = next(state)) {
    for (const event of disturb(eventsOf(step, state, fates), state))
      state = fold(state, { at: state.now + 1000, ...event });
    expect(++at).toBeLessThan(1000);
  }
  return state;
}

const verdicts = (state) => state.attempts.map((attempt) => attempt.verdict);

test('every run ends within its budget, and best is the last confirmed gain', () => {
  const property = fc.property(world, (given) => {
    const state = play(given);
    const promoted = state.attempts.filter((attempt) => attempt.verdict === 'promoted');
    expect(state.attempts.length).toBeLessThanOrEqual(given.attempts);
    expect(state.best.attempt).toBe(promoted.at(-1)?.n ?? 0);
    for (const { trial, confirmation } of promoted)
      expect([trial.trend, confirmation.unconfirmedReason]).toEqual(['better', undefined]);
    expect(state.end.outcome === 'success').toBe(state.best.scores.checks[0].passed);
  });
  fc.assert(property, SEEDED);
});

test('no snapshot is measured twice', () => {
  const property = fc.property(world, (given) => {
    const measured = play(given).attempts.flatMap(({ trial, candidate }) => (trial ? candidate.snapshot : []));
    expect(new Set([...measured, 'baseline']).size).toBe(measured.length + 1);
  });
  fc.assert(property, SEEDED);
});

test('a kill after each step, and each result arriving twice, change no verdict and count nothing twice', () => {
  const shaken = (events) => {
    const last = events.at(-1);
    return last.type === 'ended' ? events : [...events, { type: 'resumed', budget: {} }, last];
  };
  const property = fc.property(world, (given) => {
    const [calm, rough] = [play(given), play(given, shaken)];
    expect([verdicts(rough), rough.end, rough.spend.cost]).toEqual([verdicts(calm), calm.end, calm.spend.cost]);
  });
  fc.assert(property, SEEDED);
});

test('where an attempt starts follows from keep', () => {
  const carried = { better: [], 'no-worse': ['no-gain'], always: ['no-gain', 'regressed', 'unconfirmed'] };
  const property = fc.property(world, (given) => {
    const { attempts } = play(given);
    for (const { n, start } of attempts) {
      const kept = attempts
        .slice(0, n - 1)
        .findLast(({ verdict }) => ['promoted', ...carried[given.keep]].includes(verdict));
      expect(start.attempt).toBe(kept?.n ?? 0);
    }
  });
  fc.assert(property, SEEDED);
});

const idle = { fates: [{ snapshot: 'start' }], keep: 'better', attempts: 10, stall: null };

test.each([
  [{ cost: 2.5 }, 3, '$2.50'],
  [{ tokens: 20 }, 2, '20 tokens'],
  [{ timeMs: 6000 }, 2, '6s'],
])('the budget %o ends the run', (limits, attempts, named) => {
  const state = play(idle, undefined, limits);
  expect([state.end.outcome, state.attempts.length]).toEqual(['exhausted', attempts]);
  expect(state.end.reason).toContain(named);
});

test('the night that a killed run lay there is not spent', () => {
  const state = play({ ...idle, attempts: 1 });
  const killed = { ...state, end: undefined, clock: 0 };
  expect(fold(killed, { type: 'resumed', budget: {}, at: 8 * 3_600_000 }).spend.ms).toBe(state.spend.ms);
});

test('resuming a stalled run gives it a fresh count', () => {
  const stalled = play({ ...idle, stall: 3 });
  expect(stalled.end.outcome).toBe('stalled');
  expect(next(fold(stalled, { type: 'resumed', budget: {}, at: 0 }))).toMatchObject([{ kind: 'make', n: 4 }]);
});

test('passing outages change no verdict, and no maker is called before its reset', () => {
  const outage = fc.record({ cause: fc.constantFrom('limit', 'server'), inMs: fc.option(fc.nat(9_000_000)) });
  const property = fc.property(world, fc.array(fc.option(outage, { freq: 2 }), { maxLength: 30 }), (given, outages) => {
    const due = [...outages];
    const resets = [0, 0];
    const rough = play(given, (events, state) => {
      const [{ type, maker }] = events;
      if (type !== 'began') return events;
      expect(state.now).toBeGreaterThanOrEqual(resets[maker]);
      const { cause, inMs } = due.pop() ?? {};
      if (!cause) return events;
      const until = inMs === null ? undefined : state.now + inMs;
      resets[maker] = until ?? 0;
      return [events[0], { type: 'missed', agentId: maker, ending: { kind: 'unavailable', cause, until } }];
    });
    const calm = play(given);
    expect([verdicts(rough), rough.end]).toEqual([verdicts(calm), calm.end]);
  });
  fc.assert(property, SEEDED);
});
