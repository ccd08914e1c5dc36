import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { expectRefusal, finished } from './finished.ts';

const leaving = (file) => ({ goal: 'Add it', checks: { it: `test -f ${file}` }, maker: { command: `touch ${file}` } });

test('knows the latest run and the last apply after the clock is set back, and beside a damaged run', async () => {
  const user = await finished();
  const { run: first } = await user.json('status');
  user.write({ '../clock.cjs': 'const { now } = Date; Date.now = () => now() - 3_600_000;' });
  const earlier = `--require ${user.top}/clock.cjs`;
  user.env.NODE_OPTIONS = earlier;
  const { run: second } = await user.run(leaving('second'));
  delete user.env.NODE_OPTIONS;
  expect(await user.json('apply', '--yes')).toMatchObject({ run: second });
  user.env.NODE_OPTIONS = earlier;
  await user.json('apply', '--run', first, '--yes');

  user.sh(`sed -i.old 2s/event/evenx/ "$PAWL_HOME"/projects/*/runs/${second}/journal.jsonl`);
  expect(await user.json('undo', '--yes')).toMatchObject({ code: 0, run: first });
  await expectRefusal(user, ['undo'], second);
});

test('an undo on the wrong branch is not used up', async () => {
  const user = await finished();
  await user.apply();
  user.sh('git checkout -qb work; git add -A; git commit -qm work; git checkout -q main');
  await expectRefusal(user, ['undo'], 'is not in your files');
  user.sh('git checkout -q work');
  await user.json('undo', '--yes');
  expect(user.has('mark')).toBe(false);
});

test('rebuilds a damaged cache, and names damaged snapshots with a cure that works', async () => {
  const user = await finished();
  user.sh('cd "$PAWL_HOME"/projects/*/store.git; head -c 70 recalled.json > cut; mv cut recalled.json');
  expect((await user.run(leaving('second'))).outcome).toBe('success');

  user.sh('cd "$PAWL_HOME"/projects/*/store.git; for f in $(find objects -type f); do rm -f $f; touch $f; done');
  await expectRefusal(user, ['apply'], 'are damaged');
  const { error } = await user.run(leaving('third'));
  user.sh(error.hint.slice(error.hint.indexOf('mv ')));
  expect((await user.run(leaving('third'))).outcome).toBe('success');
});

test('a renamed project keeps its runs, and a copy is only told of those whose project is gone', async () => {
  const user = await finished();
  const at = (folder, ...args) => user.start(args, `${user.top}/${folder}`).ended;
  user.sh('cp -R . ../copy');
  expect((await at('copy', 'status')).stderr).toMatch(/no run yet.*\nStart one.*\n$/);

  user.sh('mv ../project ../renamed');
  const { stdout } = await at('copy', 'gc');
  expect(stdout).toContain('unapplied work of 1 run');
  expect(stdout).not.toContain('Delete');
  expect((await at('renamed', 'apply', '--branch', 'fix', '--yes')).code).toBe(0);

  // As a move to another disk leaves it.
  const outside = (script) => execFileSync('sh', ['-c', script], { cwd: user.top });
  outside('rm -r renamed');
  outside((await at('copy', 'status')).stderr.match(/printf .*/)[0]);
  expect((await at('copy', 'apply', '--yes')).code).toBe(0);
  expect(user.has('../copy/mark')).toBe(true);
});
