import { tried } from './errors.ts';
import { readText, sha256, writeAtomic } from './files.ts';

/** Keeps a value that can be made again. It counts only for the same `key`. */
export function writeCache(file: string, value: unknown, key = ''): void {
  writeAtomic(file, JSON.stringify({ value, sum: sha256(JSON.stringify([key, value])) }));
}

/** Undefined where the file is missing, damaged, or was written for another `key`. */
export function readCache<T>(file: string, key = ''): T | undefined {
  const kept = tried(() => JSON.parse(readText(file) ?? ''));
  return kept?.sum === sha256(JSON.stringify([key, kept?.value])) ? kept.value : undefined;
}
