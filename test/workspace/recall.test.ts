import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { grep } from '../../src/workspace/searches.ts';
import { SETTLING_MS, snapshotFolder } from '../../src/workspace/snapshot.ts';
import { Store } from '../../src/workspace/store.ts';
import { project } from '../support/project.ts';

/** A project whose files are old enough to be trusted, and have been seen once. */
async function seen(others = {}) {
  const user = project({ a: '1', b: '2', 'dir/c': '3', '.gitignore': '', ...others });
  await sleep(SETTLING_MS + 50);
  const store = new Store(user.state, 'run');
  const take = async (mayRecall) => (await snapshotFolder(store, user.dir, [], [], mayRecall)).snapshot;
  return { user, store, take, first: await take(true) };
}

test.each([
  ['an edit that keeps size and time', 'cp -p a ../old; printf 9 > a; touch -r ../old a'],
  ['a removal', 'rm a dir/c'],
  ['a new file', 'echo 4 > dir/d'],
  ['a swap', 'mv a x; mv b a; mv x b'],
  ['a file and a folder that change places', 'rm -r a dir; mkdir a; echo 1 > a/b; echo 2 > dir'],
  ['a new mode', 'chmod +x a'],
  ['a link', 'ln -sf b a'],
  ['a file that is now ignored', 'echo b > .gitignore'],
])('a later baseline sees %s', async (_, change) => {
  const { user, take, first } = await seen();
  user.sh(change);
  const later = await take(true);
  expect(later).not.toBe(first);
  expect(later).toBe(await take(false));
});

test('a large folder keeps its memory over a few edits, and each is seen, by a search too', async () => {
  const many = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`many/${i}`, '']));
  const { user, store, take, first } = await seen(many);
  const holding = (snapshot) => grep(store, 'digits', ['-h', '[1-9]', snapshot, '--', 'a']);
  expect(await holding(first)).toEqual(['1']);
  for (const digit of ['8', '9', '1']) {
    user.sh(`cp -p a ../old; printf ${digit} > a; touch -r ../old a`);
    expect(await holding(await take(true))).toEqual([digit]);
  }
  expect(await take(true)).toBe(first);
  user.sh('rm b');
  expect(await take(true)).toBe(await take(false));
  expect(fs.readFileSync(path.join(store.dir, 'refs/recalled'), 'utf8')).toBe(`${first}\n`);
});

test('writes nothing for an unchanged folder, and keeps its snapshot for the new run', async () => {
  const { user, store, first } = await seen();
  const objects = () => fs.readdirSync(path.join(store.dir, 'objects'), { recursive: true });
  const before = objects();
  const next = new Store(user.state, 'next');
  expect((await snapshotFolder(next, user.dir, [], [], true)).snapshot).toBe(first);
  expect(objects()).toEqual(before);
  expect(String(await next.git(['for-each-ref', 'refs/runs/next']))).toContain(first);
});

test('does not trust a memory whose snapshot is no longer kept', async () => {
  const { store, take, first } = await seen();
  store.forget();
  fs.rmSync(path.join(store.dir, 'refs/recalled'));
  await store.git(['prune']);
  expect(await take(true)).toBe(first);
  expect((await store.files(first)).size).toBe(4);
});
