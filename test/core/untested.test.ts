import { expect, test } from 'vitest';
import { placesOf } from '../../src/core/stretches.ts';
import { revert } from '../../src/core/verdict/untested.ts';

const STRETCHES = ['a', 'b', 'c', 'd'].map((path) => ({ path, lines: [3, 5] }));
const resultOf = (name, status, ms) => ({
  name,
  role: 'check',
  passed: status === 'pass',
  ms,
  tests: Array.from({ length: 100 }, (_, i) => ({ id: `t${i}`, file: `f${i}`, status: i === 0 ? status : 'pass' })),
});

/** Takes back four changes, of which a test notices "a". Each run takes `runMs` on the clock. */
function takeBack({ suiteMs, runMs, rerunMs = 0 }) {
  const scores = (status) => [resultOf('tests', status, suiteMs), { ...resultOf('world', 'pass', 0), builds: true }];
  const checks = [
    { name: 'world', live: true },
    { name: 'tests', times: 1 },
  ];
  const facts = {
    rules: { contract: { checks }, baseline: { scores: scores('fail') }, flaky: [], renamings: [] },
    candidate: {},
    confirmation: { scores: scores('pass'), rerunMs },
  };
  const ran = new Set();
  let [now, held, limitMs] = [0, '', Infinity];
  const answers = {
    clock: () => now,
    load: (given) => given,
    stretches: () => STRETCHES,
    edits: () => [],
    related: () => [],
    without: (_, [{ path }]) => path,
    prepare: (_, snapshot, limit = Infinity) => ([held, limitMs] = [snapshot, limit]),
    dirt: () => ({ rewritten: [], added: 0 }),
    check(_, { name }) {
      now += Math.min(runMs, limitMs);
      ran.add(name);
      return { ...resultOf(name, held === 'a' ? 'fail' : 'pass', runMs), isPartial: true };
    },
  };
  const asking = revert(facts, 1);
  let step = asking.next();
  while (!step.done) step = asking.next(answers[step.value.name](...step.value.args));
  const { untested, untried } = step.value.takenBack;
  return { untested: placesOf(untested).join(' '), untried: placesOf(untried).join(' '), ran: [...ran], ms: now };
}

test.each([
  [{ suiteMs: 1000, runMs: 100 }, 'b:3-5 c:3-5 d:3-5', ''],
  [{ suiteMs: 1000, runMs: 5000 }, 'b:3-5', 'c:3-5 d:3-5'],
  [{ suiteMs: 100_000, runMs: 5000 }, 'b:3-5 c:3-5 d:3-5', ''],
  [{ suiteMs: 100_000, runMs: 5000, rerunMs: 45_000 }, '', 'b:3-5 c:3-5 d:3-5'],
])('shares half a suite or 15 seconds with the reruns, and runs no live check: %o', (times, untested, untried) => {
  expect(takeBack(times)).toMatchObject({ untested, untried, ran: ['tests'] });
});

test('half of a fix that never ends is cut short', () => {
  expect(takeBack({ suiteMs: 1000, runMs: Infinity })).toMatchObject({ untried: 'b:3-5 c:3-5 d:3-5', ms: 30_000 });
});
