import type { Snapshot } from '../core/events.ts';
import type { StoredRun } from '../storage/runs.ts';
import { distance } from '../workspace/hunks.ts';
import { type FileMerge, likeGit, lineByLine } from '../workspace/merge.ts';
import type { Difference, Store } from '../workspace/store.ts';
import { namesByFile, reread } from './files.ts';
import { mergeWork } from './ticks.ts';

export interface Replay {
  before: Snapshot;
  changes: Difference[];
  /** Files in which the user has changed the very same lines. There `changes` keep theirs. */
  conflicts: string[];
}

/** Plans the way of a recorded delivery, in either direction, over the files as they are now. */
export async function replay(
  store: Store,
  { project: { root }, state }: Pick<StoredRun, 'project' | 'state'>,
  [from, to]: [Snapshot, Snapshot],
  isCutShort: boolean,
): Promise<Replay> {
  const paths = (await store.diff(from, to)).map((change) => change.path);
  const read = await reread(store, from, root, paths);
  const before = isCutShort ? await underNewNames(store, from, read, namesByFile(root, paths)) : read;
  const { edits, conflicts } = await mergeWork(store, state, [from, before, to], fromEitherSide(isCutShort));
  return { before, changes: await store.diff(before, await store.write(before, edits)), conflicts };
}

/** In the middle of a rename of case alone, a file's name does not tell how far it has come. Its text does. */
async function underNewNames(store: Store, from: Snapshot, read: Snapshot, groups: string[][]): Promise<Snapshot> {
  const renamed = new Map(groups.flatMap(([a = '', b]) => (b ? [[a, b] as const, [b, a] as const] : [])));
  const moved = (await store.diff(from, read)).filter(({ path }) => renamed.has(path));
  const edits = moved.map(({ path, after }) => ({ path: renamed.get(path) ?? path, blob: after }));
  return store.write(read, [...moved.map(({ path }) => ({ path, blob: undefined })), ...edits]);
}

/** The user may have edited a file that was where it should be already. It is then more like that than like `from`. */
function fromEitherSide(isCutShort: boolean): FileMerge {
  return async (store, from, now, to) => {
    if (!now || !to) return { blob: now, clashes: true };
    const plain = await likeGit(store, from, now, to);
    const isThere = !from || (await distance(store, to, now)) < (await distance(store, from, now));
    if (isThere) return isCutShort ? { blob: now, clashes: false } : plain;
    return plain.clashes ? lineByLine(store, from, now, to) : plain;
  };
}
