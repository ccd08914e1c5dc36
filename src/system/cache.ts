import { readText, sha256, writeAtomic } from './files.ts';

/** Keeps a value that can be made again. It counts only for the same `key`. */
export function writeCache(file: string, value: unknown, key = ''): void {
  writeAtomic(file, JSON.stringify({ value, sum: sha256(JSON.stringify([key, value])) }));
}

/** Undefined where the file is missing, damaged, or was written for another `key`. */
export function readCache<T>(file: string, key = ''): T | undefined {
  try {
    const { value, sum } = JSON.parse(readText(file) ?? '');
    return sum === sha256(JSON.stringify([key, value])) ? value : undefined;
  } catch {
    return undefined;
  }
}
