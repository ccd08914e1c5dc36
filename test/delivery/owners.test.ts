import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../support/project.ts';
import { finished, text } from './finished.ts';

const isRoot = process.getuid() === 0;
const canMount = isRoot && spawnSync('unshare', ['-m', 'mount', '--version']).status === 0;

/** Each path with its mode, and as root with its owner. */
function permissions(user) {
  const files = fs.readdirSync(user.dir, { recursive: true }).filter((file) => !file.startsWith('.git'));
  const of = ({ mode, uid, gid }) => `${(mode & 0o777).toString(8)}${isRoot ? ` ${uid}:${gid}` : ''}`;
  return Object.fromEntries(files.map((file) => [file, of(fs.lstatSync(path.join(user.dir, file)))]));
}

test('owners, modes, empty folders and hard links survive apply and undo', async () => {
  const files = { key: 'k\n', 'vault/note': 'n\n', 'old/gone': 'g\n', 'src/a': 'a\n', tool: 't\n', twin: 'w\n' };
  const before = `mkdir empty hole; chmod 600 key; chmod 700 vault old hole; chmod 744 tool
    ln notes ../outside; ln twin other; ${isRoot ? 'chown -R 1234:4321 notes key vault old src hole' : ''}`;
  const also = `mv key moved; echo more >> moved; mv vault safe; rm -r old; mkdir empty src/new; chmod -x tool
    echo e > empty/file; echo h > hole; echo new > src/new/b; echo alone >> twin`;
  const user = await finished({ files, before, also });
  const had = permissions(user);

  await user.apply();
  const now = permissions(user);
  expect([now.notes, now.moved, now.safe, now['safe/note']]).toEqual([
    had.notes,
    had.key,
    had.vault,
    had['vault/note'],
  ]);
  expect([now['src/new'], now['src/new/b']]).toEqual([had.src, had['src/a']]);
  // The link inside the project is cut, since only one of its names was to change.
  expect([user.read('../outside'), user.read('other')]).toEqual([text('maker', 'old'), 'w\n']);

  expect((await user.json('undo', '--yes')).code).toBe(0);
  expect(permissions(user)).toEqual(had);
  expect(user.read('../outside')).toBe(text('old', 'old'));
});

test.runIf(canMount)('writes onto another file system, and into a file that is mounted', async () => {
  const user = await finished({ files: { 'data/old': 'precious\n' }, also: 'mv data/old data/new' });
  const pawl = (command) => `"${process.execPath}" "${CLI}" ${command} --yes > /dev/null; ls -A data; head -1 ../real`;
  user.write({
    '../mounted.sh': `set -e; mount -t tmpfs tmpfs data; echo precious > data/old
      cp notes ../real; mount --bind ../real notes; ${pawl('apply')}; ${pawl('undo')}`,
  });
  expect(user.sh('unshare -m sh ../mounted.sh')).toBe('new\nmaker\nold\nold\n');
});
