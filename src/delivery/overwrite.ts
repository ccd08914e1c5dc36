import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { succeeds } from '../system/errors.ts';
import { lstat, readText, remove, writeAtomic } from '../system/files.ts';
import { STAGING } from '../workspace/ignore.ts';
import type { Blob, Difference, Store } from '../workspace/store.ts';
import { unpack } from '../workspace/unpack.ts';

// A rename would cut a hard link, take a file from its owner, or fail on a file that is mounted. Such a file is
// written in place. That is not atomic, so a note says which one may be half written.

const NOTE = `${STAGING}/overwriting`;

export function canOverwrite(root: string, { path: file, before, after }: Difference): boolean {
  const stat = lstat(path.join(root, file));
  if (!stat?.isFile() || !before || !after || !(stat.mode & 0o222)) return false;
  const mayChmod = [0, stat.uid].includes(process.getuid?.() ?? 0);
  if (before.mode !== after.mode && !(mayChmod && after.mode.startsWith('100'))) return false;
  return succeeds(() => fs.closeSync(fs.openSync(path.join(root, file), 'r+')));
}

/** The changed files whose hard links can stay: no other name in `from` would get a text that is not meant for it. */
export async function linkedFiles(
  store: Store,
  root: string,
  from: Snapshot,
  changes: Difference[],
): Promise<Set<string>> {
  const inodeOf = (file: string): string | undefined => {
    const stat = lstat(path.join(root, file));
    return stat?.isFile() && stat.nlink > 1 ? `${stat.dev} ${stat.ino}` : undefined;
  };
  const linked = changes.filter((change) => change.before && change.after && inodeOf(change.path));
  if (linked.length === 0) return new Set();
  const wanted = new Map(changes.map((change) => [change.path, JSON.stringify(change.after)]));
  const textsByInode = new Map<string | undefined, Set<string | undefined>>();
  for (const file of (await store.files(from)).keys()) {
    const inode = inodeOf(file);
    if (inode)
      textsByInode.set(inode, (textsByInode.get(inode) ?? new Set<string | undefined>()).add(wanted.get(file)));
  }
  return new Set(linked.map((change) => change.path).filter((file) => textsByInode.get(inodeOf(file))?.size === 1));
}

export async function overwrite(store: Store, root: string, change: Difference): Promise<void> {
  writeAtomic(path.join(root, NOTE), JSON.stringify(change));
  try {
    if (change.after) await fill(store, path.join(root, change.path), change.after);
  } catch (error) {
    await mendOverwritten(store, root);
    throw error;
  }
  remove(path.join(root, NOTE));
}

/** Gives a half-written file its old text back, for which there was room. One that the user has edited stays. */
export async function mendOverwritten(store: Store, root: string): Promise<void> {
  const { path: name = '', before, after }: Partial<Difference> = JSON.parse(readText(path.join(root, NOTE)) || '{}');
  const file = path.join(root, name);
  if (before && after && lstat(file)?.isFile()) {
    const part = fs.readFileSync(file);
    const texts = await store.read([before, after]);
    if (texts.some((text) => part.equals(text.subarray(0, part.length)))) await fill(store, file, before);
  }
  remove(path.join(root, NOTE));
}

/** Without `O_CREAT`, which a shared folder may refuse for another user's file. */
function fill(store: Store, file: string, blob: Blob): Promise<void> {
  const { O_WRONLY, O_TRUNC, O_NOFOLLOW } = fs.constants;
  return unpack(store, [{ blob, open: () => fs.openSync(file, O_WRONLY | O_TRUNC | O_NOFOLLOW) }]);
}
