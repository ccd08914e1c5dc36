import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { CHECKOUT, CLI, project } from '../support/project.ts';
import { MARK, quoted, say } from '../support/sample.ts';
import { withBubblewrap } from '../support/unconfined.ts';
import { located } from '../system/sandbox/stage.ts';

const LOOP = { ...MARK, maker: { command: 'touch mark "$HOME/called"' } };
const CHECKER = { command: `touch "$HOME/called"; ${say({ verdict: 'pass', findings: [] })}` };
const saying = (text) => `#!/bin/sh\necho 'bwrap: ${text}' >&2\nexit 1\n`;
const sandboxed = needs('bwrap');

/** A project with default settings, on a machine whose bubblewrap is this script. */
function machine(bwrap = '', variables = {}) {
  const launcher = withBubblewrap(bwrap);
  return { ...project({}, { launcher, variables: { PAWL_SANDBOX: undefined, ...variables } }), launcher };
}

for (const [system, bwrap, cure] of [
  ['no package', '', /Install.*\s.*bubblewrap/],
  ["Ubuntu's rule", saying('setting up uid map: Permission denied'), /userns,.*\n.*apparmor_parser -r/],
  ['a container', saying('No permissions to create a new namespace'), /docker run .*seccomp=unconfined/],
  ['no namespaces', saying('Creating new namespace failed: limit exceeded (ENOSPC)'), /max_user_namespaces=/],
  ['a sandbox that leaks', '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n', /let a command out/],
]) {
  sandboxed(`with ${system}, --yes starts no maker, and the cure is named`, async () => {
    const { pawl, loop, has } = machine(bwrap, { container: 'docker' });
    expect(await pawl('run', loop(LOOP), '--yes')).toMatchObject({ code: 2, stderr: expect.stringMatching(cure) });
    expect(has('../home/called')).toBe(false);
  });
}

test('without consent, what starts no agent works, and a checker in step mode waits for the user', async () => {
  const { json, loop, has, env } = machine();
  const preview = await json('preview', loop({ ...LOOP, network: false }));
  expect(preview.weaknesses.join()).toMatch(/No sandbox.*starts no agent.*"network: false" is not enforced/);
  expect(await json('doctor')).toMatchObject({ code: 0 });

  expect(await json('start', loop({ ...MARK, checker: CHECKER }))).toMatchObject({ code: 0 });
  fs.writeFileSync(path.join((await json('begin')).workspace, 'mark'), '');
  expect(await json('evaluate')).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('no sandbox') });
  expect(has('../home/called')).toBe(false);
  env.PAWL_SANDBOX = 'off';
  expect(await json('resume')).toMatchObject({ outcome: 'success' });
});

test('neither resume nor the checker of an apply starts without consent', async () => {
  const { json, run, has, env } = machine('', { PAWL_SANDBOX: 'off' });
  const checks = { ...MARK.checks, never: 'false' };
  await run({ ...MARK, checks, maker: { command: 'touch mark' }, checker: CHECKER, budget: { attempts: 1 } });
  env.PAWL_SANDBOX = undefined;
  for (const command of ['resume', 'apply'])
    expect((await json(command, '--yes')).error.message).toContain('no sandbox');
  expect(has('../home/called')).toBe(false);
});

test('the bundled example needs no sandbox', () => {
  const { launcher, env } = machine();
  const [program, ...args] = [...launcher, process.execPath, `${CHECKOUT}examples/start.js`];
  expect(execFileSync(program, args, { env, encoding: 'utf8' })).toMatch(/success[\s\S]*No sandbox/);
});

needs('tmux')('a human is asked once, after the cure, and can take the answer back', async () => {
  const { top, dir, env, launcher, loop, run, sh, pawl } = machine();
  const command = [...launcher, process.execPath, CLI, 'run', loop(LOOP)].map(quoted).join(' ');
  const options = { cwd: dir, env: { ...env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', path.join(top, 'tmux'), ...args], options);
  const shows = (text) => expect.poll(() => tmux('capture-pane', '-pJ'), { timeout: 60_000 }).toMatch(text);
  tmux('new-session', '-d', '-x', '100', '-y', '90', `CLAUDECODE=1 ${command}; ${command}; cat`);
  onTestFinished(() => void tmux('kill-server'));
  await shows(/Only the user may[\s\S]*To get one[\s\S]*Let agents run without a sandbox/);
  tmux('send-keys', 'y');
  await shows(/To take back +rm [\s\S]*Start the run\?/);
  tmux('send-keys', 'n');

  expect(await run(LOOP)).toMatchObject({ outcome: 'success', sandbox: 'none' });
  sh((await pawl('doctor')).stdout.match(/ rm .*/)[0]);
  expect(await run(LOOP)).toMatchObject({ code: 2 });
});

sandboxed('one resume without a sandbox marks the whole run, wherever it is shown', async () => {
  const { json, pawl, run, env, write } = project({}, { variables: { PAWL_SANDBOX: 'auto' } });
  // Consent changes nothing where a sandbox works.
  write({ '../state/allow-unconfined': '' });
  const checks = { a: 'test -f 1', b: 'test -f 2', c: 'test -f 3' };
  const first = await run({
    goal: 'Count',
    checks,
    maker: { command: 'touch $PAWL_ATTEMPT' },
    budget: { attempts: 1 },
  });
  expect(first).toMatchObject({ outcome: 'exhausted', sandbox: 'bubblewrap' });
  expect((await pawl('status')).stdout).toContain('untouched');

  env.PAWL_SANDBOX = 'off';
  await json('resume', '--attempts', '2');
  env.PAWL_SANDBOX = 'auto';
  expect(await json('resume', '--attempts', '3')).toMatchObject({ outcome: 'success', sandbox: 'none' });
  for (const view of ['status', 'report']) {
    const { stdout } = await pawl(view);
    expect(stdout).toContain('No sandbox');
    expect(stdout).not.toContain('untouched');
  }
});

sandboxed("a bubblewrap that is not on PATH is found: the system's, and Codex's", async () => {
  const usual = project({ '../bin/bwrap': saying('broken') }, { variables: { PAWL_SANDBOX: 'auto' } });
  usual.sh(`ln -s ${located('git')} ${located('touch')} ../bin`);
  usual.env.PATH = `${usual.top}/bin`;
  expect(await usual.run(LOOP)).toMatchObject({ outcome: 'success', sandbox: 'bubblewrap' });

  const { top, write, sh, env, run } = machine();
  const resources = `${top}/@openai/codex-linux-${process.arch}/vendor/any/codex-resources`;
  write({ '../@openai/codex/bin/codex.js': '#!/bin/sh\n' });
  sh(`mkdir -p ../bin ${resources}; ln -s ../@openai/codex/bin/codex.js ../bin/codex`);
  fs.copyFileSync(located('bwrap'), `${resources}/bwrap`);
  env.PATH = `${top}/bin:${env.PATH}`;
  expect(await run(LOOP)).toMatchObject({ outcome: 'success', sandbox: 'bubblewrap' });
});
