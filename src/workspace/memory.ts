import path from 'node:path';
import { lstat, pathsIn, readText, remove, writeAtomic } from '../system/files.ts';
import type { Store } from './store.ts';

// What earlier commands found out. Each is a ref in the store that belongs to no run, so `gc` frees it.

const MAX_KEPT = 40;

export function recallId(store: Store, key: string): string | undefined {
  return readText(path.join(folderOf(store), key))?.match(/^[\da-f]{40}/)?.[0];
}

export function keepId(store: Store, key: string, id: string): void {
  writeAtomic(path.join(folderOf(store), key), `${id}\n`);
  const timeOf = (file: string): number => lstat(file)?.mtimeMs ?? 0;
  const newestFirst = pathsIn(folderOf(store)).sort((a, b) => timeOf(b) - timeOf(a));
  for (const old of newestFirst.slice(MAX_KEPT)) remove(old);
}

export function forgetIds(store: Store): void {
  remove(folderOf(store));
}

function folderOf(store: Store): string {
  return path.join(store.dir, 'refs/runs/checked');
}
