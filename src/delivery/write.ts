import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { codeOf, PawlError } from '../system/errors.ts';
import { emptyFolder, foldersAbove, list, lstat, parents, prune, remove } from '../system/files.ts';
import { folded, Spelling } from '../system/spelling.ts';
import { STAGING } from '../workspace/ignore.ts';
import type { Difference, Store } from '../workspace/store.ts';
import { isFolder } from './files.ts';
import { canOverwrite, linkedFiles, mendOverwritten, overwrite } from './overwrite.ts';
import { defaultsIn, type Remembered, setPermissions } from './permissions.ts';
import { type Staged, stage, unstage } from './stage.ts';

/** What is known of the user's own files. A temporary checkout needs none of it. */
export interface WriteOptions {
  /** The files as they are now. */
  from?: Snapshot;
  remembered?: Remembered;
  /** Folders that stay, even when they are empty. */
  folders?: Set<string>;
  /** All of the delivery's changes, of which a kill may have left only some to do. */
  whole?: Difference[];
}

/**
 * Stages every new file first, so that a full disk changes nothing. Then it renames them into place, and only then
 * deletes. The project's own staging folder is there from first to last, as the sign that it may be half changed.
 */
export async function writeChanges(
  store: Store,
  root: string,
  changes: Difference[],
  options: WriteOptions = {},
): Promise<void> {
  const { from, remembered = new Map(), folders, whole = changes } = options;
  const deleted = changes.filter((change) => !change.after).map((change) => change.path);
  const written = changes.filter((change) => change.after).map((change) => change.path);
  const marker = path.join(root, STAGING);
  let isWhole = !lstat(marker);
  try {
    if (changes.length > 0) emptyFolder(marker);
    unstage(root, written);
    const linked = from ? await linkedFiles(store, root, from, changes) : new Set();
    const staged = await stage(store, root, changes, remembered);
    isWhole = false;
    respellFolders(root, whole);

    const going = new Set(deleted.map(folded));
    const swaps = new Set(staged.filter(({ change }) => !change.before && obstacleTo(root, change.path)));
    // What must make way for a file of its name may have moved, so it goes when all else is in place.
    for (const one of [...staged.filter((other) => !swaps.has(other)), ...swaps]) {
      const { change, file, permissions, isOwned } = one;
      const obstacle = !change.before && obstacleTo(root, change.path);
      if (obstacle) clear(root, obstacle, going);
      makeFolder(root, path.dirname(change.path), remembered);
      const isInPlace = (linked.has(change.path) || !isOwned) && canOverwrite(root, change);
      if (!isInPlace && renamed(root, one)) continue;
      // That frees just the room which the new text needs.
      remove(file);
      await overwrite(store, root, change);
      setPermissions(path.join(root, change.path), permissions);
    }

    unstage(root, written);
    const spelling = new Spelling(root);
    const present = new Set(written.flatMap((file) => [...parents(file), file]));
    for (const file of deleted) {
      const name = foldersAbove(root, file).length === parents(file).length && spelling.of(file);
      if (name && !present.has(name)) fs.unlinkSync(path.join(root, name));
    }
    // A kill may have come between a file and its folder, so this goes by the whole.
    for (const change of whole) if (!change.after) prune(root, change.path, folders);
    isWhole = true;
  } catch (error) {
    unstage(root, written);
    throw codeOf(error) === 'EBUSY' ? mounted(error) : error;
  } finally {
    if (isWhole) remove(marker);
  }
}

/** After a kill, leaves each changed path whole and under its name, so that they can be read. */
export async function mendCutShort(store: Store, root: string, changes: Difference[]): Promise<void> {
  const files = changes.map((change) => change.path);
  for (const folder of new Set(files.flatMap(parents))) {
    const target = path.join(root, folder);
    if (lstat(target + STAGING) && !new Spelling(root).of(folder)) fs.renameSync(target + STAGING, target);
  }
  unstage(root, files);
  await mendOverwritten(store, root);
}

/** Makes a folder and those above it, each as it was. */
export function makeFolder(root: string, folder: string, remembered: Remembered): void {
  for (const one of [...parents(folder), folder]) {
    const target = path.join(root, one);
    if (isFolder(root, one)) continue;
    // Under its name it is never without its owner and mode.
    const draft = path.join(path.dirname(target), STAGING, 'folder');
    const isFirst = fs.mkdirSync(path.dirname(draft), { recursive: true });
    emptyFolder(draft);
    setPermissions(draft, remembered.get(`${one}/`) ?? defaultsIn(path.dirname(target)));
    fs.renameSync(draft, target);
    if (isFirst) remove(path.dirname(draft));
  }
}

/** False for a file that is mounted, and can be written in place. */
function renamed(root: string, { change, file }: Staged): boolean {
  try {
    fs.renameSync(file, path.join(root, change.path));
    return true;
  } catch (error) {
    if (codeOf(error) === 'EBUSY' && canOverwrite(root, change)) return false;
    throw error;
  }
}

/** It removes only files that are `going` anyway, and empty folders. */
function clear(root: string, file: string, going: Set<string>): void {
  const target = path.join(root, file);
  if (isFolder(root, file)) {
    for (const name of list(target)) clear(root, `${file}/${name}`, going);
    fs.rmdirSync(target);
  } else if (going.delete(folded(file))) fs.unlinkSync(target);
  else {
    throw new PawlError(
      `${file} is taken: by a file that came just now, or by one whose name differs only in case.`,
      'Try again, or take the work on a branch: pawl apply --branch NAME',
    );
  }
}

/** What stands where a new file, or a folder above it, must be. */
function obstacleTo(root: string, file: string): string | undefined {
  const first = parents(file)[foldersAbove(root, file).length] ?? file;
  return lstat(path.join(root, first)) && new Spelling(root).of(first);
}

/** Where the disk ignores case, a folder whose files move to another spelling of it is renamed, with all that it holds. */
function respellFolders(root: string, changes: Difference[]): void {
  const emptied = new Set(changes.flatMap(({ path, after }) => (after ? [] : parents(folded(path)))));
  const spelling = new Spelling(root);
  const folders = new Set(changes.flatMap(({ path, after }) => (after ? foldersAbove(root, path) : [])));
  const renames = [...folders].map((folder) => ({ folder, old: path.basename(spelling.of(folder) ?? folder) }));
  for (const { folder, old } of renames) {
    if (old === path.basename(folder) || !emptied.has(folded(folder))) continue;
    // Linux takes a rename of case alone for no change, so it goes by way of another name.
    const target = path.join(root, folder);
    fs.renameSync(path.join(path.dirname(target), old), target + STAGING);
    fs.renameSync(target + STAGING, target);
  }
}

function mounted(error: unknown): PawlError {
  const { path: file, dest = file } = error as { path?: string; dest?: string };
  return new PawlError(
    `${dest} is a mount point, and cannot be removed or replaced.`,
    'Unmount it and try again, or take the work on a branch: pawl apply --branch NAME',
  );
}
