import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scriptedModel } from '../support/model.ts';
import { long, needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { FIX, library, quoted, SAMPLE, SUITE, save } from '../support/sample.ts';
import { GREEN, MEND, PROOF } from './prove-sample.ts';

const GOAL = 'Handle an empty text';
const UNTESTED = { 'package.json': '{ "scripts": { "test": "node --test" } }', 'src/text.js': library() };
const oneLiner = (maker, ...flags) => ['run', GOAL, '--agent-command', maker, '--attempts', '1', ...flags];

/** A project in which `--checker claude` passes whatever it is asked. */
async function reviewed(files) {
  const user = project(files);
  Object.assign(user.env, await scriptedModel('claude', user.home, [{ answer: { verdict: 'pass', findings: [] } }]));
  return user;
}

needs('claude')('on a green suite, the goal needs a proof', async () => {
  const user = await reviewed(GREEN);
  const run = await user.json(...oneLiner(`${MEND}; ${PROOF}`, '--checker', 'claude', '--yes'));
  expect(run).toMatchObject({ outcome: 'success', basis: 'judged' });
  expect((await user.pawl('show', '1', '--brief')).stdout).toMatch(
    /a test that fails without your change[\s\S]*tests \(a guard/,
  );
});

needs('claude')('a test script that finds no tests has no failures to be the goal', async () => {
  const user = await reviewed(UNTESTED);
  const run = await user.json(...oneLiner(`${MEND}; ${PROOF}`, '--checker', 'claude', '--yes'));
  expect(run).toMatchObject({ outcome: 'success', basis: 'judged' });
});

test('--prove without a checker is not ready', async () => {
  const run = await project(GREEN).json(...oneLiner(MEND, '--prove', '--yes'));
  expect(run).toMatchObject({ code: 2, error: { message: expect.stringContaining('needs a checker') } });
});

long()('under --yes, a red suite is the goal, and the outcome says so', async () => {
  const run = await project().json(...oneLiner(FIX, '--yes'));
  expect(run).toMatchObject({ outcome: 'success', basis: 'verified' });
  expect(run.reason).toContain('failing tests were taken as the goal');
});

needs('claude', 'tmux')('on a terminal, a no makes the failures a guard', async () => {
  const user = await reviewed(SAMPLE);
  const work = save({ 'src/text.js': library({ shout: 'text', trim: 'text', first: "text[0] ?? ''" }) });
  user.write({ '../maker.sh': `${work}; ${PROOF}` });
  const words = [process.execPath, CLI, ...oneLiner(`sh '${user.top}/maker.sh'`, '--checker', 'claude')];
  const options = { cwd: user.dir, env: { ...user.env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', path.join(user.top, 'tmux'), ...args], options);
  const shows = (text) => expect.poll(() => tmux('capture-pane', '-p'), { timeout: 60_000 }).toMatch(text);
  tmux('new-session', '-d', '-x', '120', '-y', '120', `${words.map(quoted).join(' ')}; echo "exit $?"; cat`);
  onTestFinished(() => void tmux('kill-server'));

  await shows(/shouts[\s\S]*Are these failures the goal\?/);
  tmux('send-keys', 'Down', 'Enter');
  await shows('Start the run?');
  tmux('send-keys', 'Enter');
  await shows('exit 0');
  expect(await user.json('status')).toMatchObject({ outcome: 'success', basis: 'judged' });
});

test('a metric needs no guard where the test script finds no tests', async () => {
  const user = project({ ...UNTESTED, size: '9' });
  const run = await user.json(
    ...oneLiner('echo 1 > size', '--metric', 'cat size', '--lower', '--target', '1', '--yes'),
  );
  expect(run).toMatchObject({ outcome: 'success', best: { metric: 1 } });
});

test('a no-op suggests prove', async () => {
  const { code, stdout } = await project(GREEN).pawl(...oneLiner(MEND, '--check', SUITE.checks.tests, '--yes'));
  expect(code).toBe(0);
  expect(stdout).toMatch(/no-op[\s\S]*--prove/);
});
