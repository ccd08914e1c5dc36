// One seeded history of a machine. It does what the driver does, but one event at a time, so that trouble can come between any two.
import assert from 'node:assert/strict';
import { fold } from '../../src/core/fold.ts';
import { waitingGates } from '../../src/core/gates.ts';
import { next } from '../../src/core/next.ts';
import { attemptAt, isFinal } from '../../src/core/state.ts';

const MAX_EVENTS = 5000;
/** These count each time, so they come with an id, by which the journal takes them once. */
const COUNTED = ['spent', 'missed', 'acting', 'ended'];

export function dice(seed) {
  let last = Math.imul(seed, 0x9e3779b1);
  const random = () => {
    last = (Math.imul(last, 1664525) + 1013904223) >>> 0;
    return last / 2 ** 32;
  };
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  return { pick, odds: (share) => random() < share };
}

/**
 * Plays a world through storms of kills, answers and repeats, and then in a calm, where honest work must succeed.
 * The world does the steps, and checks its promises after each event. `seen` collects the kinds of thing that happened.
 */
export function play(world, { pick, odds }, seen) {
  const underWay = new Map();
  /** On a fleet, a worker's step outlives the driver. Its result comes late, when its key is next due. */
  const dispatched = new Map();
  const journal: string[] = [];
  const results: object[] = [];
  let state = fold(undefined, { type: 'started', run: '20260101-000000', ...world.start, at: 0 });
  const first = state;

  function record(event) {
    const before = state;
    const entry = { ...event, at: Math.max(state.now + 1000, event.at ?? 0) };
    assert(journal.push(JSON.stringify(entry)) < MAX_EVENTS, 'The run does not end');
    state = fold(state, entry);
    seen([event.type, event.verdict ?? event.outcome].filter(Boolean).join(' '));
    keepsRecord(before, state);
    world.check(before, entry, state);
  }

  function startSteps() {
    for (const step of next(state)) {
      if (underWay.has(step.key)) continue;
      if (step.kind === 'stop') underWay.delete(`make-${step.n}`);
      const key = step.kind === 'stop' ? `make-${step.n}` : step.key === 'end' ? [...dispatched.keys()][0] : step.key;
      if (dispatched.has(key)) {
        seen('late result');
        underWay.set(step.key, dispatched.get(key));
        dispatched.delete(key);
        continue;
      }
      const others = [...underWay.values()].map((work) => work.step);
      const events = step.kind === 'record' ? [step.event].values() : world.perform(step, state, others);
      underWay.set(step.key, { step, events });
      // The driver records these before it does anything else.
      if (step.kind === 'record' || step.kind === 'item') record(events.next().value);
    }
  }

  function kill() {
    seen('kill');
    for (const work of underWay.values()) if (world.outlives?.(work.step)) dispatched.set(work.step.key, work);
    underWay.clear();
    const reread = journal.map((line) => JSON.parse(line)).reduce(fold, first);
    assert.equal(JSON.stringify(reread), JSON.stringify(state), 'The journal does not give the state back');
    state = reread;
    if (odds(0.3)) answerOne();
    if (!state.end) record({ type: 'resumed', budget: odds(0.2) ? { attempts: pick(1, 3, 6, 12) } : {} });
    startSteps();
  }

  function answerOne(approved = odds(0.6)) {
    const gate = pick(...waitingGates(state));
    if (!gate) return;
    seen(approved ? 'approval' : 'rejection');
    world.hear(gate, approved, state);
    record({ type: 'answered', answer: { gate: gate.id, approved } });
  }

  function repeatOld() {
    const old = pick(...results.filter((event) => isPast(state, event)));
    if (!old) return;
    seen('repeat');
    record(old);
  }

  function work() {
    startSteps();
    while (underWay.size > 0) {
      const [key, { events }] = pick(...underWay);
      const { value: event, done } = events.next();
      if (done) {
        underWay.delete(key);
        startSteps();
      } else {
        record(event);
        if (!COUNTED.includes(event.type)) results.push(event);
        if (!COUNTED.includes(event.type) && odds(0.05)) record(event);
      }
      if (world.isCalm) continue;
      if (odds(0.1)) answerOne();
      if (odds(0.05)) repeatOld();
      if (odds(0.04)) kill();
    }
    assert(state.end?.reason, 'The run stands still without an ending');
  }

  work();
  for (let round = 0; round < 3 && !isFinal(state); round++) {
    answerOne();
    record({ type: 'resumed', budget: odds(0.5) ? { attempts: (state.attempts?.length ?? 0) + 4, cost: null } : {} });
    work();
  }
  world.isCalm = true;
  for (let round = 0; !isFinal(state); round++) {
    assert(round < 20, `Honest work is blocked: ${state.end.reason}`);
    answerOne(true);
    for (const event of world.mend?.(state) ?? []) record(event);
    record({ type: 'resumed', budget: { attempts: null, cost: null, timeMs: null } });
    work();
  }
}

/** It tells of an attempt that has its verdict, or of a run that its item has no more. */
function isPast(state, { type, n, run }) {
  if (run) return type !== 'opened' && !state.list.items.some((item) => item.run === run);
  return type !== 'advised' && attemptAt(state, n)?.verdict !== undefined;
}

/** What holds for every machine. */
function keepsRecord(before, state) {
  assert.equal(state.contract, before.contract, 'The contract changed');
  assert(state.risk >= before.risk, 'The tier fell');
  assert(state.spend.tokens >= before.spend.tokens && state.spend.ms >= before.spend.ms, 'Spend was forgotten');
  if (isFinal(before)) assert.deepEqual([state.end, state.best], [before.end, before.best], 'A final run changed');
  if (state.attempts === before.attempts) return;
  assert.equal(new Set(state.attempts.map(({ n }) => n)).size, state.attempts.length, 'An attempt counts twice');
  for (const old of before.attempts) {
    assert(attemptAt(state, old.n), 'An attempt was lost');
    if (old.verdict) assert.equal(attemptAt(state, old.n), old, 'A judged attempt changed');
  }
}
