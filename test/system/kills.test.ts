import { spawn, spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { finished } from '../delivery/finished.ts';
import { lacking, long } from '../support/needs.ts';
import { CHECKOUT, CLI, project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { isAlive, until } from './alive.ts';

const onLinux = process.platform === 'linux' ? test : lacking('Linux');

long(onLinux)('a seeded share of the kills bench finds no fault', () => {
  const args = ['bench/kills.js', '10', '--only', '^(run|list|action|apply|undo),.* off'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: CHECKOUT, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^Kills of a live command +10 /m);
});

onLinux('git, and what git has started, ends with Pawl', async () => {
  const user = project({ '.gitattributes': 'a filter=slow\n', a: '' });
  user.sh(`git config filter.slow.smudge 'echo $$ > ~/draft; mv ~/draft ~/pid; exec sleep 600'`);
  const { child, ended } = user.start(['run', user.loop({ ...MARK, from: 'HEAD', maker: { command: 'true' } }), '-y']);
  await until(() => user.has('../home/pid'));
  const filter = user.read('../home/pid');
  expect(isAlive(filter)).toBe(true);
  child.kill('SIGKILL');
  await ended;
  await until(() => !isAlive(filter));
});

test("a kill of Pawl's whole process group leaves no lock in the user's repository", async () => {
  const user = await finished();
  // Git calls this while it holds the branch's lock.
  const hook = '#!/bin/sh\n[ "$1" != prepared ] || { touch ~/locked; until [ -f ~/go ]; do sleep 0.05; done; }\n';
  user.write({ '.git/hooks/reference-transaction': hook });
  const args = [CLI, 'apply', '--branch', 'work', '--yes'];
  const child = spawn(process.execPath, args, { cwd: user.dir, env: user.env, detached: true, stdio: 'ignore' });
  await until(() => user.has('../home/locked'));
  process.kill(-child.pid, 'SIGKILL');
  user.sh('touch ~/go');
  await until(() => user.has('.git/refs/heads/work'));
  expect(await user.json('apply', '--branch', 'work', '--yes')).toMatchObject({ code: 0 });
  expect(user.sh('find .git -name "*.lock"; git ls-tree --name-only work')).toBe('mark\nnotes\n');
});
