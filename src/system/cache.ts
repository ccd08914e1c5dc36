import fs from 'node:fs';
import path from 'node:path';
import { tried } from './errors.ts';
import { readText, replaceFile, sha256 } from './files.ts';

const [HEAD, TAIL] = ['{"value":'.length, ',"sum":""}'.length + 64];

/** Keeps a value that can be made again. It counts only for the same `key`. */
export function writeCache(file: string, value: unknown, key = ''): void {
  const json = JSON.stringify(value);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // The sum tells a torn file, so nobody waits for the disk.
  replaceFile(file, `{"value":${json}${tailOf(json, key)}`, undefined, false);
}

/** Undefined where the file is missing, damaged, or was written for another `key`. */
export function readCache<T>(file: string, key = ''): T | undefined {
  const text = tried(() => readText(file)) ?? '';
  const json = text.slice(HEAD, -TAIL);
  return text.endsWith(tailOf(json, key)) ? tried(() => JSON.parse(json)) : undefined;
}

function tailOf(json: string, key: string): string {
  return `,"sum":"${sha256(`[${JSON.stringify(key)},${json}]`)}"}`;
}
