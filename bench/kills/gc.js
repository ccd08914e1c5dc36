import assert from 'node:assert/strict';
import { requireSame } from './same.js';

/** Of four runs, two may go. One is still to be applied, and one to be resumed. */
export const GC = {
  name: 'gc',
  async prepare(user) {
    await user.begin({});
    const run = async (command) => {
      const loop = { checks: { mark: 'test -f mark' }, maker: { command }, budget: { attempts: 1 } };
      return (await user.json(...user.loop(loop))).run;
    };
    await run('for n in $(seq 150); do echo $n > a$n; done');
    user.unapplied = await run('echo best > mark');
    await run('for n in $(seq 50); do echo b$n > b$n; done');
    await run('[ $PAWL_ATTEMPT = 1 ] || echo late > mark');
  },
  async play(pawl, user) {
    const { code, said, runs, removed } = await pawl('gc', '--yes');
    assert.equal(code, 0, said);
    user.left = runs.map(({ run }) => run).filter((run) => !removed.includes(run));
  },
  async hurt(user, { before }) {
    requireSame(await user.files(), before, 'The project has changed');
    assert.match((await user.json('diff', '--run', user.unapplied)).patch, /\+best/);
  },
  async look(user) {
    const kept = await user.sh(`cd "$PAWL_HOME"/projects/*; ls runs slots/*
      cd store.git; git fsck --connectivity-only --no-dangling 2> /dev/null
      git cat-file --batch-all-objects --batch-check; find objects -type f | wc -l`);
    const { outcome, best } = await user.json('resume', '--attempts', '2');
    const applied = await user.json('apply', '--run', user.unapplied, '--yes');
    return { left: user.left, kept: kept.split('\n'), outcome, best, applied, files: await user.files() };
  },
};
