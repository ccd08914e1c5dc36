import fs from 'node:fs';
import path from 'node:path';
import type { Permissions } from '../core/delivery.ts';
import { succeeds } from '../system/errors.ts';
import { foldersAbove, lstat, remove } from '../system/files.ts';
import { STAGING } from '../workspace/ignore.ts';
import { EXECUTABLE, LINK } from '../workspace/import.ts';
import type { Blob, Difference, Store } from '../workspace/store.ts';
import { unpack } from '../workspace/unpack.ts';
import { permissionsOf, type Remembered, setPermissions } from './permissions.ts';

/** A new file that is ready to be renamed into place. */
export interface Staged {
  change: Difference;
  file: string;
  permissions: Partial<Permissions>;
  /** False where this user could not give it its owner or group. */
  isOwned: boolean;
}

/** Writes each new file into the nearest folder above its target, which is on the same disk whatever is mounted. */
export async function stage(
  store: Store,
  root: string,
  changes: Difference[],
  remembered: Remembered,
): Promise<Staged[]> {
  const deleted = new Map(changes.flatMap(({ path, before, after }) => (before && !after ? [[before.id, path]] : [])));
  const writes = changes.flatMap((change, i) => {
    if (!change.after) return [];
    const folder = path.join(root, foldersAbove(root, change.path).at(-1) ?? '');
    fs.mkdirSync(path.join(folder, STAGING), { recursive: true });
    const now = change.before && lstat(path.join(root, change.path));
    const permissions = permissionsOf(change.after, now, remembered.get(change.path), folder);
    return { change, blob: change.after, file: path.join(folder, STAGING, String(i)), permissions };
  });

  const links = writes.filter(({ blob }) => blob.mode === LINK);
  const targets = await store.read(links.map(({ blob }) => blob));
  for (const [i, { file }] of links.entries()) fs.symlinkSync(targets[i] ?? '', file);
  const fresh = writes.filter(({ change, blob, file, permissions }) => {
    const origin = change.before ? undefined : deleted.get(blob.id);
    const isMoved = origin && linkMoved(path.join(root, origin), file, permissions) && deleted.delete(blob.id);
    return blob.mode !== LINK && !isMoved;
  });
  await unpack(
    store,
    fresh.map(({ blob, file, permissions }) => ({
      blob,
      open: () => fs.openSync(file, 'wx', newFileMode(blob, permissions)),
    })),
  );
  return writes.map((write) => ({ ...write, isOwned: setPermissions(write.file, write.permissions) }));
}

/** A file that only moves stays the very same file, with its other names and attributes. */
function linkMoved(origin: string, file: string, { mode, uid, gid }: Partial<Permissions>): boolean {
  const stat = lstat(origin);
  if (!stat?.isFile() || stat.mode !== mode || stat.uid !== uid || stat.gid !== gid) return false;
  return succeeds(() => fs.linkSync(origin, file));
}

/** A private file is never open to others, not even while it is written. */
function newFileMode(blob: Blob, { mode }: Partial<Permissions>): number {
  return (blob.mode === EXECUTABLE ? 0o777 : 0o666) & (mode === undefined ? 0o777 : 0o700);
}

/** Removes what was staged for these paths, but for the project's own staging folder. */
export function unstage(root: string, files: string[]): void {
  const folders = new Set(files.flatMap((file) => foldersAbove(root, file)));
  for (const folder of folders) remove(path.join(root, folder, STAGING));
}
