import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { holder, tryLock } from '../../src/system/lock.ts';
import { temporary } from '../support/folder.ts';
import { CHECKOUT } from '../support/project.ts';

/** Processes that each try the lock once, and stay. Returns those that got it. */
async function race(folder, takers, prelude = '') {
  const outfile = path.join(temporary(), 'lock.cjs');
  await build({ entryPoints: [path.join(CHECKOUT, 'src/system/lock.ts')], bundle: true, platform: 'node', outfile });
  const script = 'process.send(!!require(process.argv[1]).tryLock(process.argv[2])); process.on("message", () => {})';
  const tries = Array.from({ length: takers }, async () => {
    const child = spawn(process.execPath, ['-e', prelude + script, outfile, folder], {
      stdio: ['ignore', 1, 2, 'ipc'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const [won] = await once(child, 'message');
    return won ? [child] : [];
  });
  return (await Promise.all(tries)).flat();
}

test('a released lock can be taken again, and a stale release frees nothing', () => {
  const folder = temporary();
  const first = tryLock(folder);
  expect(tryLock(folder)).toBeUndefined();
  first.release();
  expect(tryLock(folder)).toBeDefined();
  first.release();
  expect(holder(folder)).toBe(process.pid);
});

test('a suspended holder keeps the lock, and of those who race for a dead one, one wins', async () => {
  const folder = temporary();
  const [first] = await race(folder, 1);
  first.kill('SIGSTOP');
  expect(tryLock(folder)).toBeUndefined();
  first.kill('SIGKILL');
  await once(first, 'exit');
  const winners = await race(folder, 5);
  expect(winners.map(({ pid }) => pid)).toEqual([holder(folder)]);
});

test("a later process with the holder's id is not the holder", () => {
  const folder = temporary();
  fs.symlinkSync(`${process.pid},long ago,`, path.join(folder, '1'));
  expect(tryLock(folder)).toBeDefined();
});

test('on a Mac whose sandbox refuses ps, a holder keeps the lock until it dies', async () => {
  const folder = temporary();
  const mac = 'Object.defineProperty(process, "platform", { value: "darwin" });';
  const refused = `${mac} process.env.PATH = "/absent";`;
  for (const [holding, taking] of [
    [refused, mac],
    [mac, refused],
  ]) {
    const [first] = await race(folder, 1, holding);
    first.kill('SIGSTOP');
    expect([await race(folder, 1, taking), await race(folder, 1, refused)]).toEqual([[], []]);
    first.kill('SIGKILL');
    await once(first, 'exit');
  }
  expect(await race(folder, 3, refused)).toHaveLength(1);
});
