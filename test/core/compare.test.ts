import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare, describe } from '../../src/core/verdict/compare.ts';
import { disturbance, whyUnconfirmed } from '../../src/core/verdict/reproduced.ts';
import { failureText } from '../../src/core/verdict/scores.ts';

const SEEDED = { seed: 7, numRuns: 500 };

/** One check's result, from `{ 'file/name': status }`. */
function suite(statuses, more = {}) {
  const tests = Object.entries(statuses).map(([id, status]) => ({ id, status, file: id.split('/')[0] }));
  const passed = tests.some((t) => t.status === 'pass') && tests.every((t) => !['fail', 'error'].includes(t.status));
  return [{ name: 'suite', role: 'check', passed, exit: passed ? 0 : 1, ms: 1, output: '', tests, ...more }];
}
const plain = (passed, more = {}) => [{ name: 'suite', role: 'check', passed, exit: 1, ms: 1, output: '', ...more }];

function trend(before, after) {
  const { gains, losses } = compare(before, after);
  return losses.length > 0 ? 'worse' : gains.length > 0 ? 'better' : 'same';
}

const statuses = fc.dictionary(
  fc.constantFrom('a/1', 'a/2', 'b/1', 'b/2', 'c/1'),
  fc.constantFrom('pass', 'fail', 'skip', 'todo', 'error'),
);

test('a result is never better or worse than itself', () => {
  fc.assert(
    fc.property(statuses, (some) => trend(suite(some), suite(some)) === 'same'),
    SEEDED,
  );
});

test('unless it is worse, every test that passed still passes and every test that ran still reports', () => {
  const property = fc.property(statuses, statuses, (before, changes) => {
    const after = { ...before, ...changes };
    if (trend(suite(before), suite(after)) === 'worse') return;
    for (const [id, status] of Object.entries(before)) {
      if (status === 'pass') expect(after[id]).toBe('pass');
      if (status === 'fail') expect(['pass', 'fail', 'error']).toContain(after[id]);
    }
  });
  fc.assert(property, SEEDED);
});

test('a guard never yields a gain', () => {
  const guard = (some) => suite(some, { role: 'guard' });
  fc.assert(
    fc.property(statuses, statuses, (a, b) => compare(guard(a), guard(b)).gains.length === 0),
    SEEDED,
  );
});

test.each([
  ['a failing test passes', { 'a/1': 'fail', 'a/2': 'fail' }, { 'a/1': 'pass', 'a/2': 'fail' }, 'better'],
  ['one is mended and one broken', { 'a/1': 'fail', 'a/2': 'pass' }, { 'a/1': 'pass', 'a/2': 'fail' }, 'worse'],
  ['a failing test vanishes', { 'a/1': 'fail', 'a/2': 'pass' }, { 'a/2': 'pass' }, 'worse'],
  ['a failing test is skipped', { 'a/1': 'fail', 'a/2': 'pass' }, { 'a/1': 'skip', 'a/2': 'pass' }, 'worse'],
  ['a passing test merely appears', { 'a/1': 'fail' }, { 'a/1': 'fail', 'a/2': 'pass' }, 'same'],
  ['a file loads, and a test in it passes', { 'a/load': 'error' }, { 'a/1': 'pass', 'a/2': 'fail' }, 'better'],
  ['a file loads, and its tests fail', { 'a/load': 'error' }, { 'a/1': 'fail' }, 'same'],
  ['a parent gives way to its subtests', { 'a/p': 'fail' }, { 'a/p > 1': 'pass' }, 'better'],
  ['a load error vanishes with its file', { 'a/load': 'error', 'b/1': 'pass' }, { 'b/1': 'pass' }, 'worse'],
])('%s', (_, before, after, expected) => {
  expect(trend(suite(before), suite(after))).toBe(expected);
});

test('a check that has reported tests cannot pass on its exit code alone', () => {
  expect(trend(suite({ 'a/1': 'fail' }), plain(true))).toBe('worse');
});

test('a red check that begins to hang is worse', () => {
  expect(trend(plain(false), plain(false, { cut: 'time' }))).toBe('worse');
});

test('a guard tolerates its old failures and no new one', () => {
  const guard = (some) => suite(some, { role: 'guard' });
  expect(trend(guard({ 'a/1': 'fail' }), guard({ 'a/1': 'fail' }))).toBe('same');
  expect(trend(guard({ 'a/1': 'fail' }), guard({ 'a/1': 'fail', 'a/2': 'fail' }))).toBe('worse');
});

test('a description names the tests, and the check only where it has none', () => {
  const after = suite({ 'a/1': 'fail' });
  const { losses } = compare(suite({ 'a/1': 'pass', 'a/2': 'pass' }), after);
  expect(describe(losses, after)).toBe('1 test now fails: a/1; 1 test no longer reports: a/2');
  const red = plain(false, { why: 'exit code 1' });
  expect(describe(compare(plain(true), red).losses, red)).toBe('check "suite" now fails (exit code 1)');
});

test('a confirmation needs the gain again, and the new tests passing', () => {
  const trial = suite({ 'a/1': 'pass' });
  expect(whyUnconfirmed(suite({ 'a/1': 'fail' }), trial, suite({ 'a/1': 'pass', 'b/1': 'pass' }))).toBeUndefined();
  expect(whyUnconfirmed(suite({ 'a/1': 'fail' }), trial, suite({ 'a/1': 'pass', 'b/1': 'fail' }))).toMatch(
    /1 new test did not pass: b\/1/,
  );
  expect(whyUnconfirmed(suite({ 'a/1': 'fail' }), trial, suite({ 'a/1': 'skip' }))).toMatch(/second clean copy/);
  expect(whyUnconfirmed(plain(false), plain(true), plain(false), true)).toMatch(/second clean copy/);
});

test('new tests that heal or harm an old one are noticed', () => {
  expect(disturbance(suite({ 'a/1': 'fail' }), suite({ 'a/1': 'pass' }), [])).toEqual({ healed: true, harmed: false });
  expect(disturbance(suite({ 'a/1': 'pass' }), suite({ 'a/2': 'pass' }), [])).toEqual({ healed: false, harmed: true });
});

test('two failures are the same whatever their timings, and differ by their values', () => {
  const text = (output) => failureText(plain(false, { output }));
  expect(text('got 4 at a.js:3:1 (12 ms)\n10:04:59')).toBe(text('got 4 at a.js:9:2 (1.5s)\n10:05:03'));
  expect(text('got 4')).not.toBe(text('got 5'));
});

test('a Go package with no tests that builds again has lost nothing, since Go reports one that stops early', () => {
  const result = (formats, ...tests) => ({ name: 'tests', role: 'check', passed: tests.length === 1, formats, tests });
  const [passing, unbuilt] = [
    { id: 'a > T', file: 'a', status: 'pass' },
    { id: 'b', file: 'b', status: 'error' },
  ];
  const lost = (formats) => compare([result(formats, passing, unbuilt)], [result(formats, passing)]).losses.length;
  expect([lost(['go']), lost(['node'])]).toEqual([0, 1]);
});
