import { expect, test } from 'vitest';
import { flakesIn, needsRerun, settle } from '../../src/core/verdict/flaky.ts';
import { reproduced } from '../../src/core/verdict/reproduced.ts';

const plain = (passed, more = {}) => ({ name: 'suite', role: 'check', passed, exit: 0, ms: 1, output: '', ...more });

/** One run, from a letter for each test: upper case passes. */
function run(letters, more = {}) {
  const status = (letter) => (letter < 'a' ? 'pass' : 'fail');
  const tests = [...letters].map((letter) => ({ id: letter.toLowerCase(), status: status(letter), file: 'f' }));
  return plain(letters === letters.toUpperCase(), { tests, ...more });
}

/** How many runs it takes to give up on a result that never changes. */
function patience(before, now, known = []) {
  const runs = [now];
  while (needsRerun(runs, [before], known)) runs.push(now);
  return runs.length;
}

test('three failures are enough for blame, or ten of something known to be flaky', () => {
  const known = [{ check: 'suite', test: 'a' }];
  expect(patience(run('AB'), run('aB'))).toBe(3);
  expect(patience(run('AB'), run('aB'), known)).toBe(10);
  expect(patience(run('AB'), run('ab'), known)).toBe(3);
  expect(patience(plain(true), plain(false))).toBe(3);
  expect(patience(plain(true), plain(false), [{ check: 'suite' }])).toBe(10);
  expect(patience(run('AB'), run('AB', { passed: false }))).toBe(3);
});

test('old failures, time-outs, broken streaks and diagnostics are not run again', () => {
  const counted = (errors) => plain(false, { diagnostics: [{ tool: 'tsc', errors, warnings: 0, blocking: 0 }] });
  expect(patience(run('Ab'), run('Ab'))).toBe(1);
  expect(patience(plain(false), plain(false))).toBe(1);
  expect(patience(plain(true), plain(false, { cut: 'time' }))).toBe(1);
  expect(patience(run('A', { times: 5 }), run('a', { times: 5 }))).toBe(1);
  expect(patience(counted(1), counted(2))).toBe(1);
});

test('a check whose tests fail in turns runs on until it passes as a whole', () => {
  const best = [run('AB')];
  expect(needsRerun([run('aB'), run('Ab')], best, [])).toBe(true);
  expect(settle([run('aB'), run('Ab'), run('AB')], best)).toEqual(run('AB'));
});

test('one pass keeps what passed, and a gain needs every run', () => {
  expect(settle([run('aBc'), run('ABC')], [run('Abc')])).toMatchObject({ passed: false, tests: run('ABc').tests });
  expect(settle([plain(false), plain(true)], [plain(true)]).passed).toBe(true);
  expect(settle([plain(false), plain(true)], [plain(false)]).passed).toBe(false);
});

test('a second measurement takes back the gains that it lacks, and nothing else', () => {
  const held = (best, first, second) => reproduced([run(best)], [run(first)], [run(second)]);
  expect(held('ab', 'AB', 'Ab')).toEqual([run('Ab')]);
  expect(held('aB', 'AB', 'Ab')).toEqual([run('AB')]);
  expect(held('ab', 'Ab', 'AB')).toEqual([run('Ab')]);
});

test('the flaky test is named, or the check where there is none', () => {
  expect(flakesIn([run('ABc'), run('aBc')])).toEqual([{ check: 'suite', test: 'a' }]);
  expect(flakesIn([plain(true), plain(false)])).toEqual([{ check: 'suite' }]);
  expect(flakesIn([run('A', { times: 3 }), run('a', { times: 3 })])).toEqual([]);
});

test('an error outside any test is run again, and one run without it clears the work', () => {
  const withError = (letters, file) => {
    const { tests } = run(letters);
    return plain(false, { tests: [...tests, { id: 'hook', status: 'error', file }] });
  };
  expect(patience(run('AB'), withError('AB', 'f'))).toBe(3);
  expect(patience(run('Ab'), withError('Ab'))).toBe(3);
  expect(patience(run('AB'), withError('AB', 'a new file'))).toBe(2);
  expect(patience(withError('A', 'f'), withError('A', 'f'))).toBe(1);
  expect(patience(run('Ab'), run('AB', { passed: false }))).toBe(2);

  const runs = [withError('ABc', 'f'), run('ABc')];
  expect(needsRerun(runs, [run('Abc')], [])).toBe(false);
  expect(settle(runs, [run('Abc')])).toEqual(run('ABc'));
  expect(flakesIn(runs)).toEqual([{ check: 'suite', test: 'hook' }]);
});
