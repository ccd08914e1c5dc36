import { expect, test } from 'vitest';
import { proofsIn } from '../../src/core/verdict/proof.ts';

const plain = (passed, name = 'suite') => [{ name, role: 'guard', passed, exit: 0, ms: 1, output: '' }];

/** One result, from `{ 'file/name': status }`. */
function suite(statuses, more = {}) {
  const tests = Object.entries(statuses).map(([id, status]) => ({ id, status, file: id.split('/')[0] }));
  return [{ ...plain(tests.every(({ status }) => status === 'pass'))[0], tests, ...more }];
}

const baseline = suite({ 'a/old': 'pass' });
const onNew = suite({ 'a/old': 'pass', 'a/new': 'pass' });

test.each([
  ['fails', suite({ 'a/old': 'pass', 'a/new': 'fail' }), ['a/new']],
  ['cannot load', suite({ 'a/load': 'error' }), ['a/new']],
  ['does not compile', plain(false), ['a/new']],
  ['hangs', suite({ 'a/old': 'pass' }, { passed: false, cut: 'time' }), ['a/new']],
  ['passes', onNew, []],
  ['is skipped', suite({ 'a/old': 'pass', 'a/new': 'skip' }), []],
  ['passes, and breaks an old one', suite({ 'a/old': 'fail', 'a/new': 'pass' }), []],
  ['is absent, beside a broken file', suite({ 'a/old': 'pass', 'b/load': 'error' }), []],
])('a new test that %s on the baseline', (_, onOld, proofs) => {
  expect(proofsIn({ baseline, onOld, onNew, withoutNewTests: baseline })).toEqual(proofs);
});

test('in a file that never loaded, only the new test is a proof', () => {
  const broken = suite({ 'a/load': 'error' });
  expect(proofsIn({ baseline: broken, onOld: broken, onNew, withoutNewTests: baseline })).toEqual(['a/new']);
  expect(proofsIn({ baseline: broken, onOld: broken, onNew })).toEqual([]);
});

test('an amended test is a proof, unless it failed before it was amended', () => {
  const red = suite({ 'a/old': 'fail' });
  expect(proofsIn({ baseline, onOld: red, onNew: baseline })).toEqual(['a/old']);
  expect(proofsIn({ baseline, onOld: suite({ 'a/load': 'error' }), onNew: baseline })).toEqual(['a/old']);
  expect(proofsIn({ baseline: red, onOld: red, onNew: baseline })).toEqual([]);
});

test('a command that was red anyway is a proof only where nothing could show more', () => {
  const [red, green] = [plain(false, 'lint'), plain(true, 'lint')];
  expect(proofsIn({ baseline: red, onOld: red, onNew: green })).toEqual(['lint']);
  const beside = { baseline: [...red, ...baseline], onOld: [...red, ...onNew], onNew: [...green, ...onNew] };
  expect(proofsIn(beside)).toEqual([]);
});
