import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allowance } from '../../src/core/budget.ts';
import { fold } from '../../src/core/fold.ts';
import { waitingGates } from '../../src/core/gates.ts';
import { isRevoked, lineage, startOf } from '../../src/core/loop/lineage.ts';
import { next } from '../../src/core/next.ts';
import { attemptAt, openAttemptAt, turnStart } from '../../src/core/state.ts';

const SEEDED = { seed: 23, numRuns: 300 };
const JUDGING = ['measure', 'confirm', 'hold', 'assess', 'review', 'merge'];

// A snapshot is its letters. Each of a to f makes one check pass, x and y change nothing, z breaks a guard, and h a
// halting one. The letter m is an amendment.
const CHECKS = [...'abcdef'];
const union = (...snapshots) => ['0', ...new Set(snapshots.join('').replaceAll('0', ''))].sort().join('');
const gainsOf = (snapshot) => CHECKS.filter((name) => snapshot.includes(name));
const candidateOf = (snapshot) => ({
  snapshot,
  withoutNewTests: snapshot,
  raw: snapshot,
  dropped: [],
  ignored: [],
  amended: snapshot.includes('m') ? ['m'] : undefined,
});
const scoresOf = (snapshot) => ({
  checks: CHECKS.map((name) => ({ name, role: 'check', passed: snapshot.includes(name) })),
  signature: gainsOf(snapshot).join(),
});

function trialOf(snapshot, best) {
  const isWorse = /[zh]/.test(snapshot) || gainsOf(best).some((name) => !snapshot.includes(name));
  const trend = isWorse ? 'worse' : gainsOf(snapshot).length > gainsOf(best).length ? 'better' : 'same';
  return { trend, summary: trend, halts: snapshot.includes('h'), scores: scoresOf(snapshot) };
}

/** What a step records as it starts, and what as it ends. */
function eventsOf(step, state, fate, outage) {
  const { n, maker } = step;
  const candidate = attemptAt(state, n)?.candidate;
  const made = (ending, snapshot) => ({
    type: 'made',
    n,
    ending,
    reply: { blocked: fate.blocked },
    candidate: snapshot && candidateOf(snapshot),
  });
  const scores = candidate && scoresOf(candidate.snapshot);
  switch (step.kind) {
    case 'baseline':
      return [[], [{ type: 'baselined', scores: scoresOf('0') }]];
    case 'make': {
      const start = startOf(state, n);
      const work = union(turnStart({ ...state, start }, n), fate.edits);
      const ending = outage && { kind: 'unavailable', cause: 'limit', why: 'limit', until: state.now + outage };
      const last = ending ? { type: 'missed', n, agentId: maker, ending, left: work } : made({ kind: 'done' }, work);
      const spent = { type: 'spent', n, role: 'maker', usage: { tokens: 10, cost: 1 } };
      return [[{ type: 'began', n, maker, start }], [spent, last]];
    }
    case 'stop':
      return [[], [made({ kind: 'interrupted' }, openAttemptAt(state, n)?.left)]];
    case 'wait':
      return [[{ type: 'waiting', wait: step }], [{ type: 'waited', at: step.until }]];
    case 'merge': {
      if (fate.clashes) return [[], [{ type: 'clashed', n, conflicts: ['file'] }]];
      const { attempt, snapshot } = state.best;
      const own = [...candidate.snapshot].filter((edit) => !attemptAt(state, n).start.snapshot.includes(edit));
      return [
        [],
        [{ type: 'merged', n, onto: { attempt, snapshot }, candidate: candidateOf(union(snapshot, ...own)) }],
      ];
    }
    case 'measure':
      return [[], [{ type: 'measured', n, trial: trialOf(candidate.snapshot, state.best.snapshot) }]];
    case 'confirm':
      return [
        [],
        [{ type: 'confirmed', n, confirmation: { unconfirmedReason: fate.unconfirmedReason, scores, best: scores } }],
      ];
    case 'assess':
      return [[], [{ type: 'assessed', n, assessment: { tier: 'T0', reasons: [], signs: [] } }]];
    case 'consult':
      return [[], [{ type: 'advised', n, advice: [] }]];
    default:
      return [[step.event], []];
  }
}

function started({ size, attempts = null, stall = null, keep = 'better', limits = {}, more = {} }) {
  const budget = { attempts, stall, timeMs: null, cost: null, tokens: null, waitMs: null, ...limits };
  const candidates = Array.from({ length: size }, (_, lane) => lane % 2);
  const none = { checks: [], holdouts: [], council: [], actions: [] };
  const contract = { keep, budget, risk: 'T1', makers: [{}, {}], candidates, ...none, ...more };
  return fold(undefined, { type: 'started', contract, baseline: { snapshot: '0' }, at: 0 });
}

/**
 * Drives a run to its end, as the driver does. `order` picks which step under way ends next, and `troubles` says what
 * befalls the run then. `watch` sees each step as it starts. Every run must keep the invariants that are checked here.
 */
function play(world, { from = started(world), watch = (_step, _state, _underWay) => {} } = {}) {
  const { fates, order = [0], troubles = [], outages = [] } = world;
  const due = [...outages];
  const underWay = new Map();
  let state = from;
  const record = (event) => {
    const before = state;
    state = fold(state, { ...event, at: Math.max(state.now + 1000, event.at ?? 0) });
    const gains = gainsOf(state.best.snapshot);
    const isSound =
      (event.type === 'answered' || gainsOf(before.best.snapshot).every((gain) => gains.includes(gain))) &&
      !/[zh]/.test(state.best.snapshot) &&
      before.attempts.every(({ n, verdict }) => !verdict || attemptAt(state, n).verdict === verdict) &&
      (event.type !== 'judged' || !attemptAt(before, event.n).verdict) &&
      state.attempts.length <= Math.max(before.attempts.length, state.budget.attempts ?? Infinity);
    if (!isSound) expect.fail(`Unsound after ${JSON.stringify(event)}`);
  };

  for (let turn = 0; !state.end; turn++) {
    if (turn > 2000) expect.fail('It does not end');
    const steps = next(state).filter(({ key }) => !underWay.has(key));
    for (const step of steps) {
      watch(step, state, underWay);
      if (step.kind === 'stop') underWay.delete(`make-${step.n}`);
      const fate = fates[((step.n ?? 1) - 1) % fates.length];
      const [first, last] = eventsOf(step, state, fate, step.kind === 'make' && due.shift());
      first.forEach(record);
      underWay.set(step.key, { step, last });
    }
    const all = [...underWay.values()];
    if (all.length === 0) expect.fail('It stands still without an ending');
    if (all.filter(({ step }) => JUDGING.includes(step.kind)).length > 1) expect.fail('Two are judged at once');
    if (state.end) break;

    const { step, last } = all.at(order[turn % order.length] % all.length);
    underWay.delete(step.key);
    last.forEach(record);
    const trouble = troubles[turn];
    if (trouble === 'twice' && last.length > 0) record(last.at(-1));
    const [gate] = trouble === 'reject' ? waitingGates(state) : [];
    if (gate) record({ type: 'answered', answer: { gate: gate.id, approved: false } });
    if (trouble === 'kill' || typeof trouble === 'number') {
      underWay.clear();
      record({ type: 'resumed', budget: trouble === 'kill' ? {} : { attempts: trouble } });
    }
  }
  return state;
}

const resumed = (state, budget = {}) => fold(state, { type: 'resumed', budget, at: state.now });
const verdicts = (state) => state.attempts.map(({ verdict }) => verdict);
const editing = (...edits) => edits.map((one) => ({ edits: one }));

const letters = (from) => fc.subarray([...from], { maxLength: 3 }).map((picked) => picked.join(''));
const rarely = (value) => fc.constantFrom(undefined, undefined, undefined, undefined, undefined, value);
const list = (one, maxLength, minLength = 0) => fc.array(one, { minLength, maxLength, size: 'max' });
const chance = {
  size: fc.integer({ min: 2, max: 5 }),
  order: list(fc.nat(59), 20, 1),
  troubles: list(
    rarely('kill').chain((kill) => (kill ? fc.constant(kill) : rarely('twice'))),
    60,
  ),
  outages: list(fc.constantFrom(0, 0, 3000, 60_000, 3_600_000), 12),
};
const wild = {
  ...chance,
  fates: list(
    fc.record({
      edits: fc.oneof({ arbitrary: letters('abcdefxyz'), weight: 15 }, fc.constant('h'), fc.constant('abcdef')),
      clashes: rarely(true),
      unconfirmedReason: rarely('luck'),
      blocked: rarely('no key'),
    }),
    12,
    1,
  ),
  keep: fc.constantFrom('better', 'no-worse', 'always'),
  attempts: fc.integer({ min: 1, max: 14 }),
  stall: fc.integer({ min: 1, max: 4 }),
  limits: fc.record({ cost: fc.option(fc.integer({ min: 1, max: 15 }), { freq: 2 }) }),
};

test('every run ends within its budget, each attempt has one verdict, and best holds every promotion', () => {
  const seen = new Set();
  const property = fc.property(fc.record(wild), (world) => {
    const state = play(world);
    const { attempts, best, end, halted } = state;
    seen.add(end.outcome);
    expect(attempts.length).toBeLessThanOrEqual(world.attempts);
    expect(new Set(attempts.map(({ n }) => n)).size).toBe(attempts.length);
    if (!halted) expect(verdicts(state)).not.toContain(undefined);
    expect(lineage(state, best.attempt)).toEqual(
      expect.arrayContaining(attempts.filter(({ verdict }) => verdict === 'promoted')),
    );
    expect(end.outcome === 'success').toBe(gainsOf(best.snapshot).length === CHECKS.length);
  });
  fc.assert(property, SEEDED);
  expect([...seen].sort()).toEqual(['blocked', 'exhausted', 'stalled', 'success']);
});

test('no attempt is handed in beyond a budget that changes in mid-race, and a greater one fills the gaps', () => {
  const troubles = list(fc.option(fc.integer({ min: 1, max: 9 }), { freq: 2 }), 12);
  const world = fc.record({ ...chance, troubles, attempts: fc.integer({ min: 2, max: 9 }) });
  const property = fc.property(world, (given) => {
    const fates = editing('x', 'a', 'z', 'b');
    const first = play({ ...given, fates });
    expect(first.end.outcome).toBe('exhausted');
    const second = play({ fates }, { from: resumed(first, { attempts: 12 }) });
    expect(second.attempts.map(({ n }) => n)).toEqual(Array.from({ length: 12 }, (_, i) => i + 1));
    expect([second.race, second.begun, gainsOf(second.best.snapshot)]).toEqual([undefined, [], ['a', 'b']]);
  });
  fc.assert(property, SEEDED);
});

test('independent gains add up in one race, whatever the order, the kills and the outages', () => {
  const world = fc.record({ ...chance, edits: list(letters('abcdexyz'), 5, 5) });
  const property = fc.property(world, ({ edits, ...given }) => {
    const state = play({ ...given, fates: editing(...edits), attempts: given.size });
    const sound = edits.slice(0, given.size).filter((one) => !one.includes('z'));
    expect(gainsOf(state.best.snapshot)).toEqual(gainsOf(sound.join()));
    for (const { merge, trial, summary, start } of state.attempts)
      expect(summary.startsWith(`merged onto attempt ${start.attempt}: `)).toBe(Boolean(merge && trial));
  });
  fc.assert(property, SEEDED);
});

test('work that a human rejects in mid-race never comes back into best', () => {
  let rejections = 0;
  const fates = list(fc.record({ edits: letters('abcdefmx'), clashes: rarely(true) }), 12, 1);
  const troubles = list(fc.constantFrom('reject', undefined, undefined), 150);
  const property = fc.property(fc.record({ ...wild, fates, troubles }), (world) => {
    const state = play(world);
    rejections += state.answers.length;
    expect(isRevoked(state, state.best.attempt)).toBe(false);
    expect(state.best.scores).toEqual(scoresOf(state.best.snapshot));
    expect(verdicts(state)).not.toContain(undefined);
  });
  fc.assert(property, SEEDED);
  expect(rejections).toBeGreaterThan(50);
});

test('of gains that conflict, the greatest is kept, though it comes last', () => {
  const fates = ['a', 'bcd', 'ef'].map((edits) => ({ edits, clashes: true }));
  const property = fc.property(chance.order, chance.troubles, (order, troubles) => {
    expect(verdicts(play({ size: 3, attempts: 3, fates, order, troubles }))).toEqual([
      'no-gain',
      'promoted',
      'no-gain',
    ]);
  });
  fc.assert(property, SEEDED);
});

test('the goal stops the makers that still work', () => {
  const stopped = [];
  const watch = ({ kind, n }) => kind === 'stop' && stopped.push(n);
  // The youngest step ends first, so the last maker's work is judged before any other is handed in.
  const state = play({ size: 3, fates: editing('a', 'b', 'abcdef'), order: [-1] }, { watch });
  expect([state.end.outcome, stopped, state.spend.cost]).toEqual(['success', [1, 2], 1]);
  expect(state.attempts[0].summary).toBe('attempt 3 met the goal first');
});

test('a halting guard that failed always ends the run', () => {
  const property = fc.property(fc.record(wild), (world) => {
    let hasFailed = false;
    const watch = ({ kind, n }, state) => {
      hasFailed ||= kind === 'measure' && attemptAt(state, n).candidate.snapshot.includes('h');
    };
    const { end } = play({ ...world, troubles: [] }, { watch });
    expect(end.reason.includes('A halting guard failed')).toBe(hasFailed);
  });
  fc.assert(property, SEEDED);
});

test("no maker is called before its reset, though a rival's turn with that agent ends well", () => {
  const property = fc.property(fc.record(wild), (world) => {
    const resets = [0, 0];
    const watch = ({ kind, maker }, state) => {
      for (const agentId of [0, 1]) resets[agentId] = Math.max(resets[agentId], state.outages[agentId]?.retry ?? 0);
      if (kind === 'make') expect(state.now).toBeGreaterThanOrEqual(resets[maker]);
    };
    play({ ...world, troubles: [] }, { watch });
  });
  fc.assert(property, SEEDED);
});

test('a spent budget costs no attempt to a maker that an outage holds up, and its work is kept', () => {
  const fates = editing('a', 'b');
  const first = play({ size: 2, fates, outages: [0, 60_000], limits: { cost: 2 } });
  expect([first.end.outcome, verdicts(first)]).toEqual(['exhausted', ['promoted']]);
  const second = play({ fates: editing('') }, { from: resumed(first, { cost: null, attempts: 2 }) });
  expect([verdicts(second), second.best.snapshot]).toEqual([['promoted', 'promoted'], '0ab']);
});

test('a timed metric is measured only when no maker works', () => {
  const more = { metric: { source: 'time', direction: 'lower' } };
  const property = fc.property(fc.record({ ...wild, more: fc.constant(more) }), (world) => {
    const watch = ({ kind }, _state, underWay) => {
      if (kind !== 'measure' && kind !== 'confirm') return;
      expect([...underWay.values()].map(({ step }) => step.kind)).not.toContain('make');
    };
    play(world, { watch });
  });
  fc.assert(property, SEEDED);
});

test('a race counts as one towards a stall, so the council is heard before it', () => {
  const asked = [];
  const watch = ({ kind, n }) => kind === 'consult' && asked.push(n);
  const state = play({ size: 4, stall: 3, fates: editing(''), more: { council: [{}] } }, { watch });
  expect([state.attempts.length, asked]).toEqual([12, [5, 9]]);
  expect(state.end.reason).toMatch(/^3 races in a row/);
});

test.each([
  [['z', 'x'], [3]],
  [['a', 'z'], []],
])('after a race with the edits %j, the council is asked before the attempts %j', (edits, expected) => {
  const asked = [];
  const watch = ({ kind, n }) => kind === 'consult' && asked.push(n);
  play({ size: 2, attempts: 4, fates: editing(...edits), more: { council: [{}] } }, { watch });
  expect(asked).toEqual(expected);
});

test.each([
  ['a', 'exhausted'],
  ['x', 'blocked'],
])('a plea beside a rival that edits %s ends as %s', (edits, outcome) => {
  expect(play({ size: 2, attempts: 2, fates: [{ edits: '', blocked: 'no key' }, { edits }] }).end.outcome).toBe(
    outcome,
  );
});

test('makers that race share what is left of the money', () => {
  const shares = [];
  const watch = ({ kind }, state) => kind === 'make' && shares.push(allowance(state, 'maker').costLeft);
  play({ size: 4, attempts: 6, fates: editing('x'), limits: { cost: 12 } }, { watch });
  expect(shares).toEqual([3, 3, 3, 3, 4, 4]);
});
