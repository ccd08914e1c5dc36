import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { parents, remove } from '../system/files.ts';
import { orNothing } from '../system/git.ts';
import { mergeHunks } from './hunks.ts';
import { type Edit, LINK } from './import.ts';
import type { Blob, Store } from './store.ts';
import { unpack } from './unpack.ts';

export type Merged = { snapshot: Snapshot } | { conflicts: string[] };

/** One file's merge. With `clashes`, the blob has `ours` wherever the two disagree. */
export interface MergedFile {
  blob: Blob | undefined;
  clashes: boolean;
}

/** Merges a file that both sides have changed. A side that lacks it is undefined. */
export type FileMerge = (store: Store, base?: Blob, ours?: Blob, theirs?: Blob) => Promise<MergedFile>;

/** `ours` with the changes that lead from `base` to `theirs`, or the paths where the two disagree. */
export async function merge(
  store: Store,
  base: Snapshot,
  ours: Snapshot,
  theirs: Snapshot,
  how: FileMerge = likeGit,
): Promise<Merged> {
  const { edits, conflicts } = await mergeEdits(store, base, ours, theirs, how);
  return conflicts.length > 0 ? { conflicts } : { snapshot: await store.write(ours, edits) };
}

/** The edits to `ours` that can be made, even where there are conflicts. */
export async function mergeEdits(
  store: Store,
  base: Snapshot,
  ours: Snapshot,
  theirs: Snapshot,
  how: FileMerge,
): Promise<{ edits: Edit[]; conflicts: string[] }> {
  const [mine, wanted] = await Promise.all([store.diff(base, ours), store.diff(base, theirs)]);
  const changed = new Map(mine.map((change) => [change.path, change.after]));
  const folders = new Set(mine.filter((change) => change.after).flatMap((change) => parents(change.path)));
  const edits: Edit[] = [];
  const conflicts: string[] = [];

  for (const { path: file, before, after } of wanted) {
    const current = changed.get(file);
    if (changed.has(file) && current?.id === after?.id && current?.mode === after?.mode) continue;
    if (after && (folders.has(file) || parents(file).some((folder) => changed.get(folder)))) conflicts.push(file);
    else if (!changed.has(file)) edits.push({ path: file, blob: after });
    else {
      const { blob, clashes } = await how(store, before, current, after);
      edits.push({ path: file, blob });
      if (clashes) conflicts.push(file);
    }
  }
  return { edits, conflicts };
}

/** Changes to lines that follow one another are a conflict. */
export const likeGit: FileMerge = async (store, base, ours, theirs) => {
  const blob = base && ours && theirs && (await mergeFile(store, base, ours, theirs));
  return { blob: blob ?? ours, clashes: !blob };
};

/** Only changes to the very same lines are a conflict. */
export const lineByLine: FileMerge = async (store, base, ours, theirs) => {
  // An exec bit alone does not keep a file, least of all on a disk that sets it on every file.
  if (!theirs && ours?.id === base?.id) return { blob: undefined, clashes: false };
  const plain = await likeGit(store, base, ours, theirs);
  if (!plain.clashes || !base || !ours || !theirs || hasLink(base, ours, theirs)) return plain;
  const merged = await mergeHunks(store, base, ours, theirs);
  return merged ? { blob: await store.put(merged.text, modeOf(base, ours, theirs)), clashes: merged.clashes } : plain;
};

async function mergeFile(store: Store, base: Blob, ours: Blob, theirs: Blob): Promise<Blob | undefined> {
  if (hasLink(base, ours, theirs)) return undefined;
  const mode = modeOf(base, ours, theirs);
  if (ours.id === base.id || theirs.id === base.id) return { mode, id: ours.id === base.id ? theirs.id : ours.id };

  const folder = fs.mkdtempSync(path.join(store.dir, 'merge-'));
  try {
    const fileOf = (side: number): string => path.join(folder, String(side));
    const batches = [ours, base, theirs].map((blob, i) => ({ blob, open: () => fs.openSync(fileOf(i), 'w') }));
    await unpack(store, batches);
    const isMerged = await store.git(['merge-file', fileOf(0), fileOf(1), fileOf(2)]).catch(orNothing);
    return isMerged && { mode, id: String(await store.git(['hash-object', '-w', fileOf(0)])).trim() };
  } finally {
    remove(folder);
  }
}

function hasLink(...sides: Blob[]): boolean {
  return sides.some((side) => side.mode === LINK);
}

function modeOf(base: Blob, ours: Blob, theirs: Blob): string {
  return ours.mode === base.mode ? theirs.mode : ours.mode;
}
