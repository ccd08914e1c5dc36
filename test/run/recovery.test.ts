import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { lacking, long } from '../support/needs.ts';
import { CLI, project, verdicts } from '../support/project.ts';
import { MARK, turns } from '../support/sample.ts';
import { isAlive, until } from '../system/alive.ts';

const hang = (user) => `echo $$ > ${user.top}/draft; mv ${user.top}/draft ${user.top}/pid; exec sleep 600`;

/** Runs a loop until one of its commands hangs, kills Pawl, and waits for that command to go. */
async function killed(user, loop) {
  const { child, ended } = user.start(['run', user.loop(loop), '--yes']);
  await until(() => user.has('../pid'));
  child.kill('SIGKILL');
  await ended;
  await until(() => !isAlive(user.read('../pid')));
}

test('a kill ends the maker, and its half-done edit outlasts another run', async () => {
  const user = project({ a: '' });
  await killed(user, { ...MARK, maker: { command: `echo half > mark; ${hang(user)}` } });
  const { run } = await user.json('status');
  await user.run({ ...MARK, maker: turns('echo other > mark') });

  const resumed = await user.json('resume', '--run', run);
  expect(resumed).toMatchObject({ outcome: 'success', spend: { attempts: 1 } });
  expect((await user.pawl('diff', '--run', run)).stdout).toContain('+half');
});

test('a turn that was killed before any edit is no attempt', async () => {
  const user = project({ a: '' });
  await killed(user, {
    ...MARK,
    maker: { command: `if [ -f ${user.top}/pid ]; then touch mark; else ${hang(user)}; fi` },
  });
  expect(verdicts(await user.json('resume'))).toEqual(['promoted']);
});

test('a kill during a check does not call the maker again', async () => {
  const user = project({ a: '' });
  const checks = { mark: `test -f mark || exit 1; test -f ${user.top}/pid && exit; ${hang(user)}` };
  await killed(user, { ...MARK, checks, maker: { command: `echo called >> ${user.top}/calls; touch mark` } });
  expect(verdicts(await user.json('resume'))).toEqual(['promoted']);
  expect(user.read('../calls')).toBe('called\n');
});

long()('measures what a hung maker left, and blames a candidate that hangs a check', async () => {
  const run = await project({ a: '' }).run({
    ...MARK,
    checks: { mark: 'if test -f slow; then exec sleep 600; fi; test -f mark' },
    maker: turns('touch slow', 'rm slow; touch mark; exec sleep 600'),
    budget: { 'attempt-time': '2s', 'check-time': '2s' },
  });
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(run.attempts[0].summary).toContain('check-time');
});

const canMount = spawnSync('unshare', ['-rm', 'sh', '-c', 'mount -t tmpfs none /tmp']).status === 0;
const withSmallDisk = canMount ? test : lacking('a mount namespace');

withSmallDisk("a full disk stops the run in plain words, and loses none of the maker's work", () => {
  const user = project({ a: '' });
  const command = `echo called >> ${user.top}/calls; touch mark; cat /dev/zero > ${user.state}/filler; true`;
  const script = `mkdir "$PAWL_HOME"; mount -t tmpfs -o size=8m,mode=700 none "$PAWL_HOME"
    "$0" "$1" run "$2" --yes >&2; echo "exit $?" >&2
    rm "$PAWL_HOME/filler"; "$0" "$1" resume --json`;
  const args = ['-rm', 'sh', '-c', script, process.execPath, CLI, user.loop({ ...MARK, maker: { command } })];
  const { stdout, stderr } = spawnSync('unshare', args, { cwd: user.dir, env: user.env, encoding: 'utf8' });
  expect(stderr).toMatch(/The disk is full.*exit 2/s);
  expect(verdicts(JSON.parse(stdout))).toEqual(['promoted']);
  expect(user.read('../calls')).toBe('called\n');
});

test.each([
  ['sleep', 8],
  ['a clock that is set back', -8],
])('%s neither spends working time nor gives it back', async (_, hours) => {
  const p = project({});
  const jumped = `require('fs').existsSync(${JSON.stringify(`${p.top}/jumped`)})`;
  p.write({ '../clock.cjs': `const { now } = Date; Date.now = () => now() + (${jumped} ? ${hours} * 3600e3 : 0);` });
  p.env.NODE_OPTIONS = `--require ${p.top}/clock.cjs`;
  const maker = turns(`touch ${p.top}/jumped other; sleep 1`, 'touch mark');
  const run = await p.run({ ...MARK, maker, budget: { time: '1h' } });
  expect(run.outcome).toBe('success');
  expect(run.spend.seconds).toBeGreaterThanOrEqual(1);
});
