import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isNearlyFull, lstat, pathsIn, remove } from '../system/files.ts';
import { holder, tryLock } from '../system/lock.ts';

/** A folder is this old before it counts as left behind, since its lock comes a moment after it. */
const YOUNG_MS = 60_000;

/** Lends an empty, private folder in Pawl's state folder, where a temporary one might be too small. */
export async function withScratch<T>(home: string, use: (dir: string) => Promise<T>): Promise<T> {
  const top = newScratch(home);
  const lock = tryLock(path.join(top, 'lock'));
  try {
    fs.mkdirSync(path.join(top, 'work'));
    return await use(path.join(top, 'work'));
  } finally {
    lock?.release();
    remove(top);
  }
}

/** A run can still be bundled and verified when its state folder is full or read-only. */
function newScratch(home: string): string {
  try {
    for (const left of leftScratch(home)) remove(left);
    fs.mkdirSync(path.join(home, 'scratch'), { recursive: true, mode: 0o700 });
    if (!isNearlyFull(home)) return fs.mkdtempSync(path.join(home, 'scratch/'));
  } catch {
    // If the temporary folder fails too, it says why.
  }
  return fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-scratch-')));
}

/** What killed commands have left. */
export function leftScratch(home: string): string[] {
  const folders = pathsIn(path.join(home, 'scratch'));
  return folders.filter((folder) => isOlder(folder, YOUNG_MS) && !holder(path.join(folder, 'lock')));
}

export function isOlder(file: string, ms: number): boolean {
  return (lstat(file)?.mtimeMs ?? Infinity) < Date.now() - ms;
}
