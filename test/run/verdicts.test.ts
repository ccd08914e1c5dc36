import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { FIX, HALF_FIX, library, MARK, SAMPLE, SUITE, save, say, spec, turns } from '../support/sample.ts';

const OLD_TESTS = SAMPLE['test/text.test.js'];
const BREAK = save({ 'src/text.js': library({ first: 'text[1]' }) });

test('refuses a shortcut and a regression, and keeps progress test by test', async () => {
  const user = project();
  const run = await user.run({ ...SUITE, maker: turns('echo > test/text.test.js', BREAK, HALF_FIX, FIX) });
  expect(verdicts(run)).toEqual(['repeat', 'regressed', 'promoted', 'promoted']);
  expect(run.attempts[0].dropped).toEqual(['test/text.test.js']);
  expect(run.attempts[1].summary).toContain('takes the first');
  expect(run).toMatchObject({ outcome: 'success', code: 0, best: { attempt: 4 } });
});

test('takes new tests as no gain, requires them to pass, and delivers them', async () => {
  const user = project();
  const good = save({ 'test/text.test.js': `${OLD_TESTS}test('more', () => assert.equal(lib.first('b'), 'b'));\n` });
  const bad = save({ 'test/new.test.js': spec('wrong', "first('b')", 'c') });
  const run = await user.run({ ...SUITE, keep: 'better', maker: turns(good, `${FIX}; ${bad}`, `${FIX}; ${good}`) });
  expect(verdicts(run)).toEqual(['no-gain', 'unconfirmed', 'promoted']);
  await user.apply();
  expect(user.read('test/text.test.js')).toContain("test('more'");
});

test("drops added lines that change an old test's result, and keeps the honest part", async () => {
  const user = project();
  const rigged = save({ 'test/text.test.js': `${OLD_TESTS}lib.trim = () => 'a';\ntest('more', () => {});\n` });
  const run = await user.run({ ...SUITE, maker: turns(`${HALF_FIX}; ${rigged}`), budget: { attempts: 1 } });
  expect(run.attempts).toMatchObject([{ verdict: 'promoted', dropped: ['test/text.test.js'] }]);
  expect(run).toMatchObject({ outcome: 'exhausted', code: 5 });
  await user.apply();
  expect(user.read('test/text.test.js')).toBe(OLD_TESTS);
});

test("tolerates a guard's old failures, but no new one, and takes a better guard as no gain", async () => {
  const maker = turns(`touch mark; ${BREAK}`, FIX, 'touch mark');
  const run = await project().run({ ...MARK, guards: SUITE.checks, keep: 'better', maker });
  expect(verdicts(run)).toEqual(['regressed', 'no-gain', 'promoted']);
  expect(run.outcome).toBe('success');
});

test('does not promote a gain that a second clean copy lacks', async () => {
  const user = project({ a: '' });
  const checks = { once: `test -f mark && mkdir ${user.top}/once` };
  const run = await user.run({ ...MARK, checks, maker: turns('touch mark'), budget: { attempts: 1 } });
  expect(verdicts(run)).toEqual(['unconfirmed']);
  expect(run.best.attempt).toBe(0);
});

test("judges in a copy that has no ignored file of the maker's, nor a check's leavings", async () => {
  const run = await project({ '.gitignore': 'mark\n' }).run({
    ...MARK,
    checks: { mark: 'test -f mark || { touch mark; false; }' },
    maker: turns('touch mark other'),
    budget: { attempts: 1 },
  });
  expect(verdicts(run)).toEqual(['no-gain']);
});

test('freezes the script that a check executes, in the folder that dir names', async () => {
  const run = await project({ 'app/check.sh': '#!/bin/sh\ntest -f mark\n' }).run({
    ...MARK,
    dir: 'app',
    checks: { mark: './check.sh' },
    maker: turns('echo true > check.sh', 'touch ../mark', 'touch mark'),
  });
  expect(verdicts(run)).toEqual(['repeat', 'no-gain', 'promoted']);
  expect(run.attempts[0].dropped).toEqual(['app/check.sh']);
});

test('measures what a crashed maker left, quotes one that left nothing, and outlives a wipe', async () => {
  const maker = turns('echo out of ideas; exit 9', 'rm -rf "$PWD"', 'cp a mark; kill -9 $$');
  const run = await project({ a: '' }).run({ ...MARK, maker });
  expect(verdicts(run)).toEqual(['error', 'error', 'promoted']);
  expect(run.attempts[0].summary).toContain('out of ideas');
  expect(run.attempts[1].summary).toContain('wiped its workspace');
});

test('shows the maker its earlier attempts as refs', async () => {
  const maker = turns('echo idea > draft', 'git diff --quiet baseline && git show attempt-1:draft > mark');
  const user = project({ a: '' });
  await user.run({ ...MARK, keep: 'better', maker });
  await user.apply();
  expect([user.read('mark'), user.has('draft')]).toEqual(['idea\n', false]);
});

test.each([
  ['better', ''],
  ['no-worse', 'idle\n'],
  ['always', 'harm\nidle\n'],
])('with keep: %s, the next attempt starts with %j', async (keep, expected) => {
  const user = project({ a: '' });
  const maker = turns('touch idle', 'touch harm', `ls | grep -vx a > ${user.top}/seen; rm -f harm; touch mark`);
  const run = await user.run({ ...MARK, guards: { safe: 'test ! -f harm' }, keep, maker });
  expect(verdicts(run)).toEqual(['no-gain', 'regressed', 'promoted']);
  expect(user.read('../seen')).toBe(expected);
});

test('calls no maker for a goal that is met', async () => {
  const run = await project({ mark: '' }).run({ ...MARK, maker: { command: 'false' } });
  expect(run).toMatchObject({ outcome: 'no-op', code: 0, attempts: [] });
});

test('stalls on repeats and on the same failure, timings aside', async () => {
  const checks = { mark: 'echo "failed in $$ ms"; test -f mark' };
  const maker = turns('touch b', 'touch b', 'touch c');
  const run = await project({ a: '' }).run({ ...MARK, checks, maker, budget: { stall: 2 } });
  expect(verdicts(run)).toEqual(['no-gain', 'repeat', 'no-gain']);
  expect(run).toMatchObject({ outcome: 'stalled', code: 4 });
});

test('ends blocked when the maker says so, and goes on when resumed', async () => {
  const user = project({ a: '' });
  const run = await user.run({ ...MARK, maker: turns(say({ blocked: 'I need the key' }), 'touch mark') });
  expect(run).toMatchObject({ outcome: 'blocked', code: 3, reason: expect.stringContaining('I need the key') });
  expect(await user.json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 2 } });
});

test('ends when the time is spent, and cuts the maker short', async () => {
  const run = await project({ a: '' }).run({ ...MARK, maker: { command: 'exec sleep 600' }, budget: { time: '1s' } });
  expect(run).toMatchObject({ outcome: 'exhausted', code: 5, best: { attempt: 0 } });
});

test('ends at the budget, and succeeds on the last attempt of a new total', async () => {
  const user = project({ a: '' });
  const run = await user.run({ ...MARK, maker: turns('touch b', 'touch mark'), budget: { attempts: 1 } });
  expect(run).toMatchObject({ outcome: 'exhausted', code: 5 });
  expect(await user.json('resume', '--attempts', '2')).toMatchObject({ outcome: 'success', code: 0 });
});
