import type fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { readCache, writeCache } from '../system/cache.ts';
import { PawlError } from '../system/errors.ts';
import { lstat, readText, remove, writeAtomic } from '../system/files.ts';
import { packCache } from './history/packs.ts';
import { STAGING } from './ignore.ts';
import type { Edit } from './import.ts';
import type { Store } from './store.ts';
import { Survey } from './survey.ts';

/** The coarsest clock of any file system. Within it, a second change may leave a file's times as they were. */
export const SETTLING_MS = 2000;

/** The last snapshot of a folder, and how each of its files looked. */
interface Memory {
  snapshot: Snapshot;
  /** Null for a file that had changed too lately to be trusted. */
  stamps: [file: string, stamp: string | null][];
}

/**
 * A snapshot of a whole folder, read byte by byte: no index of the user's is trusted. `tracked` paths count even if
 * ignored. For a run's baseline, files that look as they did the last time are not read again.
 */
export async function snapshotFolder(
  store: Store,
  dir: string,
  skip: string[],
  tracked: Iterable<string> = [],
  isBaseline = false,
): Promise<{ snapshot: Snapshot; survey: Survey }> {
  if (isBaseline) requireWhole(dir);
  const known = isBaseline ? recall(store) : undefined;
  const unseen = new Map(known?.stamps);
  const settled = Date.now() - SETTLING_MS;
  const stamps: Memory['stamps'] = [];
  const edits: Edit[] = [];
  const survey = new Survey(dir, skip).track(tracked);
  survey.onFile = (file, stat) => {
    const stamp = stampOf(stat);
    if (unseen.get(file) !== stamp) edits.push({ path: file, file: path.join(dir, file) });
    unseen.delete(file);
    stamps.push([file, stat.ctimeMs <= settled ? stamp : null]);
  };
  await survey.all();
  for (const file of unseen.keys()) edits.push({ path: file, blob: undefined });

  const snapshot = await store.write(known?.snapshot, edits);
  if (known && edits.length === 0) store.hold(snapshot);
  else if (isBaseline) remember(store, { snapshot, stamps });
  return { snapshot, survey };
}

/** Half of a delivery is nothing to build on. */
export function requireWhole(dir: string): void {
  if (!lstat(path.join(dir, STAGING))) return;
  throw new PawlError(
    'An apply or undo is under way or was cut short, so your files may be half changed.',
    `Repeat that command. To keep the files as they are, delete each folder named ${STAGING}.`,
  );
}

/** No edit leaves a file's change time as it was. */
function stampOf({ size, ino, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}

function remember(store: Store, memory: Memory): void {
  writeAtomic(path.join(store.dir, 'refs/recalled'), `${memory.snapshot}\n`);
  writeCache(path.join(store.dir, 'recalled.json'), memory, memory.snapshot);
}

/** A memory counts only while the ref keeps its snapshot in the store. */
function recall(store: Store): Memory | undefined {
  return readCache(path.join(store.dir, 'recalled.json'), readText(path.join(store.dir, 'refs/recalled'))?.trim());
}

/** Lets go of the last snapshot and history, so that removing their runs removes their files too. */
export function forgetFolder(store: Store): void {
  remove(packCache(store));
  remove(path.join(store.dir, 'refs/recalled'));
  remove(path.join(store.dir, 'recalled.json'));
}
