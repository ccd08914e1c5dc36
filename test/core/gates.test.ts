import { expect, test } from 'vitest';
import { fold } from '../../src/core/fold.ts';
import { isCleared, waitingGates } from '../../src/core/gates.ts';
import { next } from '../../src/core/next.ts';

const scores = (passed) => ({ checks: [{ name: 'c', role: 'check', passed }], signature: String(passed) });
const after = (state, ...events) => events.reduce((now, event) => fold(now, { at: 0, ...event }), state);
const answered = (gate, approved) => ({ type: 'answered', answer: { gate, approved } });

const START = after(
  undefined,
  {
    type: 'started',
    run: 'run',
    contract: { risk: 'T1', checks: [], holdouts: [], council: [], actions: [], budget: {} },
    baseline: { snapshot: 'baseline' },
  },
  { type: 'baselined', scores: scores(false) },
);

function promoted(n, { amended, tier = 'T0', passed = false } = {}) {
  return [
    { type: 'made', n, ending: { kind: 'done' }, reply: {}, candidate: { snapshot: `s${n}`, amended } },
    { type: 'measured', n, trial: { trend: 'better', scores: scores(passed) } },
    { type: 'confirmed', n, confirmation: { scores: scores(passed), best: scores(passed) } },
    { type: 'assessed', n, assessment: { tier, reasons: [], signs: [] } },
    { type: 'judged', n, verdict: 'promoted', summary: '' },
  ];
}

test('a rejection goes back to the last best from before the gated work', () => {
  const state = after(START, ...promoted(1), ...promoted(2, { amended: ['Makefile'] }), ...promoted(3));
  expect(waitingGates(state)).toMatchObject([{ id: 'w-s3' }]);
  expect(after(state, answered('w-s3', false))).toMatchObject({ best: { attempt: 1 }, revoked: [3, 2] });
});

test('a rejection keeps what was approved before, and the tier', () => {
  const approved = after(START, ...promoted(1, { tier: 'T3' }), answered('w-s1', true));
  const state = after(approved, ...promoted(2, { tier: 'T3' }), answered('w-s2', false));
  expect(state).toMatchObject({ risk: 'T3', best: { attempt: 1 } });
  expect(isCleared(state, state.best)).toBe(true);
});

test('an answer that comes early, late or twice changes nothing', () => {
  const state = after(START, answered('w-s1', true), ...promoted(1, { amended: ['Makefile'] }));
  expect(isCleared(state, state.best)).toBe(false);
  expect(after(state, answered('w-s1', true), answered('w-s1', false)).best.attempt).toBe(1);
  expect(after(state, ...promoted(2), answered('w-s1', true)).answers).toEqual([]);
});

test('a checker that resume names is asked, even at T1', () => {
  const state = after(START, ...promoted(1, { amended: ['Makefile'], passed: true }));
  expect(next(state)).toMatchObject([{ event: { outcome: 'blocked', gate: 'w-s1' } }]);
  expect(next(after(state, { type: 'resumed', checker: { agent: 'codex' } }))).toMatchObject([{ kind: 'review' }]);
});
