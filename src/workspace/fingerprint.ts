import { createHash } from 'node:crypto';
import { list, lstat } from '../system/files.ts';

/** Tools write these inside dependency folders all the time. They are not copied, and not a change. */
export const SCRATCH = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '__pycache__']);

/** A folder's state, wherever it lies. Its paths are from the folder, and begin with a slash. */
export interface Inventory {
  hash: string;
  /** The files that were to be left out of the hash. */
  apart: string[];
  caches: string[];
}

/** No edit leaves a file's change time as it was. */
export function fingerprint(top: string, omitted?: string): string {
  return inventory(top, () => false, omitted).hash;
}

export function inventory(top: string, isApart: (file: string) => boolean, omitted?: string): Inventory {
  const hash = createHash('sha1');
  const [apart, caches]: [string[], string[]] = [[], []];
  const visit = (file: string): void => {
    if (top + file === omitted) return;
    const stat = lstat(top + file);
    if (stat?.isDirectory()) {
      hash.update(`${file}\n`);
      for (const name of list(top + file)) {
        if (SCRATCH.has(name)) caches.push(`${file}/${name}`);
        else visit(`${file}/${name}`);
      }
    } else if (stat?.isFile() && isApart(top + file)) apart.push(file);
    else hash.update(`${file} ${stat?.size} ${stat?.ctimeMs} ${stat?.ino}\n`);
  };
  visit('');
  return { hash: hash.digest('hex'), apart, caches };
}
