import { expect, test } from 'vitest';
import { compare } from '../../src/core/verdict/compare.ts';
import { renamingsBetween, withNamesOf, withSteadyNames } from '../../src/core/verdict/renaming.ts';

/** One run, in which a name that starts with `!` fails. */
function run(...names) {
  const tests = names.map((name) => ({
    id: `f > ${name.replace('!', '')}`,
    status: name.startsWith('!') ? 'fail' : 'pass',
    file: 'f',
  }));
  return { name: 'suite', role: 'check', passed: false, exit: 1, ms: 1, output: '', formats: ['junit'], tests };
}

const lost = (before, after) => compare([before], [after]).losses.map(({ test, kind }) => `${test} ${kind}`);
const idsOf = ({ tests }) => tests.map(({ id }) => id);

test.each([
  ['rule=a.Rounding@1b6d3586', 'rule=a.Rounding@4554f'],
  ['<Rule object at 0x7f3a2c1b9d60>', '<Rule object at 0x7f00aa0b1e20>'],
  ['GET 127.0.0.1:41873/a', 'GET 127.0.0.1:9021/a'],
  ['reads /tmp/a-Xk29fQ/in.txt', 'reads /tmp/a-pQ8zzL/in.txt'],
  ['serves app.3f2a9c1d.js', 'serves app.00417265.js'],
])('%s is still the same test as %s', (one, other) => {
  expect(lost(run(one, 'adds'), run('adds', other))).toEqual([]);
  expect(lost(run(one), run(`!${other}`))).toEqual([`f > ${one} fails`]);
  expect(lost(run(one, other), run(other))).toEqual([`f > ${one} missing`]);
  expect(idsOf(withNamesOf([run(one)], [run(other, one)])[0])).toEqual(idsOf(run(other, one)));
});

test('a test stands in for one other at most, and an ordinary number is part of a name', () => {
  expect(lost(run('Rule@aaaaaa', 'Rule@bbbbbb'), run('Rule@cccccc'))).toEqual(['f > Rule@bbbbbb missing']);
  expect(lost(run('answers 404'), run('answers 500'))).toEqual(['f > answers 404 missing']);
});

test('a name that changes in any other way costs the others of its file nothing', () => {
  const known = renamingsBetween([run('greets Ann now', 'greets me now')], [run('greets Bob now', 'greets me now')]);
  expect(withSteadyNames(run('greets a stranger now', 'greets me now', '!greets Cy now'), known).tests).toMatchObject([
    { id: 'f > greets a stranger now' },
    { id: 'f > greets me now' },
    { id: 'f > greets … now', message: 'f > greets Cy now\n' },
  ]);
  expect(renamingsBetween([run('a', 'b')], [run('b', 'a')])).toEqual([]);
});

test('an older run still knows such tests by their place', () => {
  expect(idsOf(withSteadyNames(run('x', 'y'), [{ check: 'suite', file: 'f' }]))).toEqual(['f > test 1', 'f > test 2']);
});

test('the retries of a test that now passes are not lost, but a namesake is', () => {
  expect(lost(run('!a', '!a #2', 'a #3'), run('a'))).toEqual([]);
  expect(lost(run('a', 'a #2'), run('a'))).toEqual(['f > a #2 missing']);
  expect(lost(run('!a', 'a #2'), run('!a'))).toEqual(['f > a #2 missing']);
});
