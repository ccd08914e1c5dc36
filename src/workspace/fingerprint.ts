import { createHash } from 'node:crypto';
import { list, lstat } from '../system/files.ts';

/** Tools write these inside dependency folders all the time. They are not copied, and not a change. */
export const SCRATCH = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '__pycache__']);

/** No edit leaves a file's change time as it was. */
export function fingerprint(top: string, omitted?: string): string {
  const hash = createHash('sha1');
  const visit = (file: string): void => {
    if (file === omitted) return;
    const stat = lstat(file);
    hash.update(stat?.isDirectory() ? `${file}\n` : `${file} ${stat?.size} ${stat?.ctimeMs} ${stat?.ino}\n`);
    if (stat?.isDirectory()) for (const name of list(file)) if (!SCRATCH.has(name)) visit(`${file}/${name}`);
  };
  visit(top);
  return hash.digest('hex');
}
