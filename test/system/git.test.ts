import os from 'node:os';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { git } from '../../src/system/git.ts';

test('output waits for a reader that begins after git has ended', async () => {
  let taken = '';
  const consume = async (chunks) => {
    await delay(300);
    taken = await text(chunks);
  };
  await git(['--version'], { cwd: os.tmpdir(), consume });
  expect(taken).toMatch(/^git version/);
});
