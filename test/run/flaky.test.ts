import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';

// Each file in `src` is the shell of one test. `$n` counts the suite's runs: 1 and 2 are the baseline's.
const SUITE = `#!/bin/sh
echo >> "$LOG"; n=$(wc -l < "$LOG"); code=0
echo "1..$(ls src | wc -l)"
for name in $(ls src); do
  if eval "$(cat src/$name)"; then echo "ok - $name$SUFFIX"; else echo "not ok - $name$SUFFIX"; code=1; fi
done
exit $code
`;
const TESTS = { run: './suite.sh', report: 'tap' };
const failsIn = (...runs) => `case $n in ${runs.join('|')}) false ;; esac`;
const inSource = (tests) => Object.fromEntries(Object.entries(tests).map(([name, text]) => [`src/${name}`, text]));

/** Runs a loop in which each of `edits` is one attempt, and adds how often the suite ran. */
async function loop(tests, edits, checks = { tests: TESTS }) {
  const user = project({ 'suite.sh': SUITE, ...inSource(tests) });
  user.env.LOG = `${user.top}/log`;
  const maker = turns(...edits.map((edit) => save(inSource(edit))));
  const run = await user.run({
    goal: 'Make the tests pass',
    checks,
    maker,
    keep: 'better',
    budget: { attempts: edits.length },
  });
  return { ...run, verdicts: verdicts(run), runs: user.read('../log').length };
}

test('where a runner cannot select, no gain costs one run, a regression four and a gain eight', async () => {
  const run = await loop({ goal: 'false', old: 'true' }, [{ goal: '! :' }, { old: 'false' }, { goal: 'true' }]);
  const reruns = 2 + 1 + 4 + 8;
  expect(run).toMatchObject({ verdicts: ['no-gain', 'regressed', 'promoted'], runs: reruns, flaky: [] });
});

test('one failure is forgiven after seven passes in a row, and the test is named', async () => {
  const run = await loop({ a: 'false', old: failsIn(3) }, [{ a: '! :' }]);
  expect(run).toMatchObject({ verdicts: ['no-gain'], runs: 2 + 2 + 7, flaky: ['old'] });
  expect(run.uncovered.join()).toMatch(/Flaky.*old/);
});

test('work that makes a steady test flaky is a regression, and an old flake of the same rhythm is not', async () => {
  const flickers = '[ $n -lt 3 ] || [ $((n % 2)) = 0 ]';
  const made = await loop({ goal: 'false', old: 'true' }, [{ goal: 'true', old: flickers }]);
  expect(made).toMatchObject({ verdicts: ['regressed'], attempts: [{ summary: '1 test now fails: old' }] });
  const found = await loop({ goal: 'false', old: flickers }, [{ goal: 'true' }]);
  expect(found).toMatchObject({ outcome: 'success', flaky: ['old'] });
});

test('what fails on best too is not blamed at once, but must pass once in ten', async () => {
  const outage = await loop({ goal: 'false', old: failsIn(3, 4, 5, 6, 7) }, [{ goal: 'true' }]);
  expect(outage).toMatchObject({ outcome: 'success', flaky: ['old'] });
  const forGood = await loop({ goal: 'false', old: '[ $n -lt 3 ]' }, [{ goal: 'true' }]);
  expect(forGood).toMatchObject({ verdicts: ['regressed'], runs: 2 + 10 + 1 });
});

test('a test that flickers on the baseline is known from the start, and is not the goal', async () => {
  const run = await loop({ goal: 'false', old: failsIn(1, 3, 4, 5, 6, 7) }, [{ goal: 'true' }]);
  expect(run).toMatchObject({ outcome: 'success', flaky: ['old'], attempts: [{ summary: '1 test now passes: goal' }] });
});

test('a lucky pass is no gain, not even six in a row', async () => {
  const run = await loop({ a: 'false' }, [{ a: failsIn(4) }, { a: failsIn(12) }, { a: 'true' }]);
  expect(run).toMatchObject({ verdicts: ['unconfirmed', 'unconfirmed', 'promoted'], runs: 20, flaky: ['a'] });
});

test('a true gain is kept beside a lucky one, even when the two turned the check green', async () => {
  const run = await loop({ a: 'false', lucky: '[ $n -ge 3 ] && [ $n != 6 ]' }, [{ a: 'true' }]);
  expect(run).toMatchObject({ verdicts: ['promoted'], outcome: 'exhausted' });
  expect(run.attempts[0].summary).toMatch(/flaky, and so no gain: lucky$/);
});

test('code that passes only in the copy where it has failed is a regression', async () => {
  const run = await loop({ goal: 'false', old: 'true' }, [{ goal: 'true', old: '[ -e warm ] || ! touch warm' }]);
  expect(run).toMatchObject({ verdicts: ['regressed'], flaky: [] });
});

test('a rerun has what an earlier check built', async () => {
  const checks = { build: 'touch built', tests: TESTS };
  const run = await loop({ goal: 'false', old: `[ -e built ] && ${failsIn(3)}` }, [{ goal: 'true' }], checks);
  expect(run).toMatchObject({ outcome: 'success', flaky: ['old'] });
});

test('tests whose names change on each run are still known', async () => {
  const checks = { tests: { ...TESTS, run: 'SUFFIX=" at $$" ./suite.sh' } };
  const run = await loop({ goal: 'false', old: 'true' }, [{ goal: 'true', old: 'false' }, { goal: 'true' }], checks);
  expect(run.verdicts).toEqual(['regressed', 'promoted']);
});

test('with times, only that many passes in a row are a pass', async () => {
  const checks = { tests: { ...TESTS, times: 5 } };
  const run = await loop({ a: failsIn(8) }, [{ a: '[ $((n % 4)) != 0 ]' }, { a: 'true' }], checks);
  expect(run).toMatchObject({ verdicts: ['no-gain', 'promoted'], outcome: 'success' });
  expect(run.attempts[0].summary).toMatch(/in run \d of 5/);
});
