import fs from 'node:fs';
import { expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { MARK } from '../support/sample.ts';
import { holding, never, stage } from '../system/sandbox/stage.ts';

const FILES = { 'source.txt': 'source' };
const LOOP = { ...MARK, maker: { command: 'touch mark' } };
const sandboxed = needs('bwrap');

test('an unknown mode is exit 2', async () => {
  expect(await stage(FILES, { variables: { PAWL_SANDBOX: 'yes' } }).run(LOOP)).toMatchObject({ code: 2 });
});

sandboxed('doctor says whether there are overlays', async () => {
  expect((await stage(FILES).pawl('doctor')).stdout).toContain('bubblewrap, with overlays');
  expect((await stage(FILES, { kind: 'no overlays' }).pawl('doctor')).stdout).toContain('bubblewrap, without overlays');
});

sandboxed('no worktree of the repository sees another', async () => {
  const { top, dir, sh, succeeds } = stage(FILES);
  sh('git worktree add -q ../one && git worktree add -q ../two');
  const blindTo = (...others) => holding('git status', ...others.map((other) => never(`ls ${other}/source.txt`)));
  await succeeds(blindTo(dir, `${top}/two`), `${top}/one`);
  await succeeds(blindTo(`${top}/one`, `${top}/two`));
});

sandboxed('one check can be cut off the network', async () => {
  const { succeeds } = stage(FILES);
  const isOutside = `test "$(readlink /proc/self/ns/net)" = '${fs.readlinkSync('/proc/self/ns/net')}'`;
  const checks = { ...MARK.checks, open: isOutside, cut: { run: `! ${isOutside}`, network: false } };
  await succeeds({ ...LOOP, checks });
});

sandboxed('checks find what setup downloaded into a cache', async () => {
  const { succeeds, has } = stage(FILES, { home: { '.cargo/registry/old': '' } });
  const setup = 'mkdir -p ~/go && touch ~/go/module ~/.cargo/crate';
  await succeeds({ ...holding('ls ~/go/module ~/.cargo/crate ~/.cargo/registry/old'), setup });
  expect(['../home/go', '../home/.cargo/crate'].filter(has)).toEqual([]);
});

for (const kind of ['overlays', 'no overlays']) {
  sandboxed(`a cache that a variable has moved lasts from check to check, in private, with ${kind}`, async () => {
    const { top, env, succeeds, has } = stage(FILES, { kind });
    write(top, { 'cache/old': '' });
    env.GOCACHE = `${top}/cache`;
    await succeeds({ ...LOOP, checks: { writes: 'touch $GOCACHE/new', reads: 'ls $GOCACHE/new mark' } });
    expect(has('../cache/new')).toBe(false);
  });
}

sandboxed('without overlays, a command may write a program under /tmp and then run it', async () => {
  const { succeeds } = stage(FILES, { kind: 'no overlays' });
  const folder = fs.mkdtempSync('/tmp/pawl-test-');
  write(folder, { echo: 'old' });
  const loop = holding(`mkdir -p ${folder}`, `cp /bin/echo ${folder}/echo`, `${folder}/echo built`);
  await succeeds(loop).finally(() => fs.rmSync(folder, { recursive: true }));
});
