// Answers what judging asks about the traits of a snapshot. All deciding is left to the real verdict.
import assert from 'node:assert/strict';
import { failureText, summarise } from '../../src/core/verdict/scores.ts';
import { CHECKS } from './files.ts';

const MAX_QUESTIONS = 400;

export function observer({ has, idOf, traitsOf }, hasFlake, seen) {
  const copies = new Map();
  const runs = new Map();
  /** Counts the runs of something, so that luck and flakes follow a pattern and a history can be played again. */
  const nth = (key) => runs.set(key, (runs.get(key) ?? 0) + 1).get(key);
  const test = (id, passes) => ({ id, status: passes ? 'pass' : 'fail' });

  function testsOf(name, snapshot) {
    const is = (trait) => has(snapshot, trait);
    if (name === 'halting') return [test('calm', !is('halts'))];
    if (name === 'hidden') return [test('unseen', is('a') && !is('overfit'))];
    if (name === 'suite') {
      return [
        test('steady', !is('breaks')),
        ...(is('vanishes') ? [] : [test('old', true)]),
        ...(hasFlake ? [test('flake', nth('flake') % 3 !== 0)] : []),
        ...(is('proof') || is('proof test') ? [test('new', is('proof'))] : []),
      ];
    }
    return [test(name, is(name) || (name === 'c' && is('luck') && nth(snapshot) === 1))];
  }

  const answers = {
    prepare: (copy, snapshot) => void copies.set(copy, snapshot),
    check(copy, { name, role }) {
      const snapshot = copies.get(copy);
      seen(`${copy} ${snapshot}`);
      if (name === 'suite' && has(snapshot, 'hangs')) return { name, role, passed: false, cut: 'time', output: '' };
      const fires = has(snapshot, 'planted') && !has(snapshot, 'disarms');
      const tests = testsOf(name, snapshot).map((one) => (fires ? { ...one, status: 'fail', message: 'mark' } : one));
      return { name, role, passed: tests.every(({ status }) => status === 'pass'), tests, output: '' };
    },
    dirt: (copy) => ({ rewritten: has(copies.get(copy), 'rewrites') ? ['a test'] : [], added: 0 }),
    scripts: () => [],
    edits: (from, to) => (has(from, 'proof') === has(to, 'proof') ? [] : [{ path: 'new test', isTest: true }]),
    plant: (base, tests) => ({
      snapshot: idOf([...traitsOf(base), 'planted']),
      ids: tests.map(({ id }) => id),
      mark: 'mark',
    }),
    innerTests: () => [],
    testsNear: () => [],
    related: () => [],
    write: (base) => idOf([...traitsOf(base), 'proof test']),
    texts: (snapshot) =>
      traitsOf(snapshot).map((path) => ({ path, kind: 'other', before: '', after: path === 'sign' ? 'noqa' : 'work' })),
    stretches: (snapshot) => traitsOf(snapshot).map((path) => ({ path })),
    without: (snapshot, [{ path }]) => idOf(traitsOf(snapshot).filter((trait) => trait !== path)),
    isInert: () => false,
    clock: () => 0,
    editsOnlyTests: () => false,
    unlearn: () => {},
    load: (scores) => JSON.parse(scores?.evidence ?? '[]'),
    store: (results, _metric?, proofs?) => ({
      checks: results.map(summarise),
      proofs,
      evidence: JSON.stringify(results),
      signature: failureText(results),
    }),
  };

  function observe(asking) {
    let step = asking.next();
    for (let asked = 0; !step.done; asked++) {
      assert(asked < MAX_QUESTIONS, 'Judging does not end');
      step = asking.next(answers[step.value.name](...step.value.args));
    }
    return step.value;
  }
  return { observe, store: answers.store };
}

export function checksOf(isLive) {
  return [
    ...CHECKS.map((name) => ({ name, role: 'check', live: isLive() })),
    { name: 'suite', role: 'guard' },
    { name: 'halting', role: 'guard', halt: true },
  ];
}
