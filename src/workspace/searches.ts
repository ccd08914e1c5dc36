import path from 'node:path';
import { readCache, writeCache } from '../system/cache.ts';
import { orNothing } from '../system/git.ts';
import type { Store } from './store.ts';

// A search of a snapshot reads all of it. A snapshot never changes, so the last answer of each search is kept.

export function searchCache(store: Store): string {
  return path.join(store.dir, 'searches');
}

/** `key` holds the snapshot, and all else that the answer depends on. */
export async function search<T>(store: Store, name: string, key: string[], find: () => Promise<T>): Promise<T> {
  const record = path.join(searchCache(store), `${name}.json`);
  const known = readCache<T>(record, JSON.stringify(key));
  if (known !== undefined) return known;
  const found = await find();
  writeCache(record, found, JSON.stringify(key));
  return found;
}

/** The distinct lines that `git grep` prints for a snapshot among `args`. A failure gives none, and is not kept. */
export async function grep(store: Store, name: string, args: string[]): Promise<string[]> {
  const noMatch = (error: Error): string => {
    if (error.message !== 'git grep exited with 1') throw error;
    return '';
  };
  const find = async (): Promise<string[]> => {
    const output = await store.git(['grep', ...args]).catch(noMatch);
    return [...new Set(String(output).split('\n'))].filter(Boolean);
  };
  return (await search(store, name, args, find).catch(orNothing)) ?? [];
}
