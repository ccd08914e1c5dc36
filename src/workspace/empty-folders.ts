import fs from 'node:fs';
import path from 'node:path';
import { readCache, writeCache } from '../system/cache.ts';
import { entriesIn, isWithin, list, lstat, parents } from '../system/files.ts';
import type { Survey } from './survey.ts';

const MAX_FOLDERS = 500;
const MAX_DEPTH = 3;
/** Programs write into these, and expect to find them. An empty `dist` would pass for a build. */
const WRITTEN_INTO = /(^|\/)\.?(te?mp|logs?|cache|run|var|pids|uploads|reports|(test-)?results)$/;

/** Records the project's folders that hold no file of a snapshot, and that copies get all the same. */
export function keepEmptyFolders(runFolder: string, { root, folders, files, excluded }: Survey, skip: string[]): void {
  const filled = new Set(files.map((file) => file.slice(0, file.lastIndexOf('/') + 1)));
  // A folder that holds only a holdout would tell of it.
  const above = new Set([...filled, ...skip, ...excluded.dependency].flatMap(parents));
  const emptyIn = (folder: string, depth: number): string[] => {
    const entries = entriesIn(path.join(root, folder));
    const inner = entries.filter((entry) => entry.isDirectory() && depth < MAX_DEPTH);
    const isPlain = entries.length === inner.length && inner.length < 10;
    if (!isPlain && !WRITTEN_INTO.test(folder)) return [];
    const below = inner.slice(0, 50).flatMap(({ name }) => emptyIn(`${folder}/${name}`, depth + 1));
    return entries.length === 0 || WRITTEN_INTO.test(folder) ? [folder, ...below] : below;
  };
  const ignored = excluded.ignored.filter((file) => lstat(path.join(root, file))?.isDirectory());
  const found = [...folders.filter((folder) => !above.has(folder)), ...ignored.flatMap((one) => emptyIn(one, 0))];
  const shown = found.filter((folder) => !skip.some((file) => isWithin(file, folder)));
  if (shown.length > 0) writeCache(path.join(runFolder, 'folders.json'), shown.slice(0, MAX_FOLDERS));
}

export function emptyFoldersIn(runFolder: string): string[] {
  return readCache(path.join(runFolder, 'folders.json')) ?? [];
}

/** A candidate may have put a file or a link in the way. */
export function makeFolders(dir: string, folders: string[]): void {
  for (const folder of folders) {
    const isFree = [...parents(folder), folder].every((one) => lstat(path.join(dir, one))?.isDirectory() !== false);
    if (isFree) fs.mkdirSync(path.join(dir, folder), { recursive: true });
  }
}

/** Whether a path of a copy is no more than `makeFolders` made. */
export function isStillEmpty(dir: string, file: string, folders: string[]): boolean {
  if (!folders.some((folder) => isWithin(file, folder)) || !lstat(path.join(dir, file))?.isDirectory()) return false;
  return list(path.join(dir, file)).every((name) => isStillEmpty(dir, `${file}/${name}`, folders));
}
