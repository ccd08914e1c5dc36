import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { readCache, writeCache } from '../system/cache.ts';
import { PawlError } from '../system/errors.ts';
import { lstat, readText, remove, writeAtomic } from '../system/files.ts';
import { packCache } from './history/packs.ts';
import { STAGING } from './ignore.ts';
import { type Edit, fileMode } from './import.ts';
import { reusing, type Supplier } from './reuse.ts';
import { searchCache } from './searches.ts';
import { OldStamps, type PackedStamps, Stamps } from './stamps.ts';
import type { Store } from './store.ts';
import { Survey } from './survey.ts';

/** The coarsest clock of any file system. Within it, a second change may leave a file's times as they were. */
export const SETTLING_MS = 2000;

/** For each file of a folder, how many bytes may be read again before it is cheaper to write the memory anew. */
const SLACK_BYTES = 20;
/** What reading a file costs beside its bytes. */
const OPENING_BYTES = 4096;
/** Below this, the processes that copy git's objects cost more than they save. */
const REUSE_BYTES = 2 * 1024 ** 2;

/** A recent snapshot of a folder, and how each of its files looked. */
interface Memory {
  snapshot: Snapshot;
  tree?: string;
  stamps: PackedStamps;
}

/** A folder whose files are listed, and not yet read. */
export interface Listed {
  survey: Survey;
  /** The file that changed last. */
  newest?: string;
  store(supplier?: Promise<Supplier | undefined>): Promise<Snapshot>;
}

export async function snapshotFolder(
  ...args: Parameters<typeof listFolder>
): Promise<{ snapshot: Snapshot; survey: Survey }> {
  const { survey, store } = await listFolder(...args);
  return { snapshot: await store(), survey };
}

/**
 * Begins a snapshot of a whole folder, read byte by byte: no index of the user's is trusted. `tracked` paths count even
 * if ignored. For a run's baseline, files that look as they did the last time are not read again.
 */
export async function listFolder(
  store: Store,
  dir: string,
  skip: string[],
  tracked: Iterable<string> = [],
  isBaseline = false,
): Promise<Listed> {
  if (isBaseline) requireWhole(dir);
  const known = isBaseline ? recall(store) : undefined;
  if (known?.tree) store.knowTree(known.snapshot, known.tree);
  const old = new OldStamps(known?.stamps);
  const stamps = new Stamps(Date.now() - SETTLING_MS);
  const edits: Edit[] = [];
  let bytes = 0;
  let newest: { file: string; at: number } | undefined;
  const survey = new Survey(dir, skip).track(tracked);
  survey.onFile = (file, stat) => {
    stamps.add(file, stat);
    if (!newest || stat.ctimeMs > newest.at) newest = { file, at: stat.ctimeMs };
    if (old.strike(file, stat)) return;
    edits.push({ path: file, file: `${dir}/${file}`, mode: stat.isFile() ? fileMode(stat) : undefined });
    bytes += stat.size;
  };
  await survey.all();
  for (const file of old.rest()) edits.push({ path: file, blob: undefined });

  const cost = bytes + edits.length * OPENING_BYTES;
  const write: Listed['store'] = async (supplier) => {
    const cheapest = supplier && cost > REUSE_BYTES ? await reusing(store, edits, supplier) : edits;
    const snapshot = await store.write(known?.snapshot, cheapest);
    if (known && edits.length === 0) store.hold(snapshot);
    const isStale = !known || cost > survey.files.length * SLACK_BYTES;
    if (isBaseline && isStale) remember(store, { snapshot, tree: await store.treeOf(snapshot), stamps: stamps.pack() });
    return snapshot;
  };
  return { survey, newest: newest?.file, store: write };
}

/** Half of a delivery is nothing to build on. */
export function requireWhole(dir: string): void {
  if (!lstat(path.join(dir, STAGING))) return;
  throw new PawlError(
    'An apply or undo is under way or was cut short, so your files may be half changed.',
    `Repeat that command. To keep the files as they are, delete each folder named ${STAGING}.`,
  );
}

function remember(store: Store, memory: Memory): void {
  writeAtomic(path.join(store.dir, 'refs/recalled'), `${memory.snapshot}\n`);
  writeCache(path.join(store.dir, 'recalled.json'), memory, keyOf(memory.snapshot));
}

/** A memory counts only while the ref keeps its snapshot in the store. */
function recall(store: Store): Memory | undefined {
  const kept = readText(path.join(store.dir, 'refs/recalled'))?.trim();
  return readCache(path.join(store.dir, 'recalled.json'), keyOf(kept));
}

/** An older release wrote the stamps in another form. */
function keyOf(snapshot = ''): string {
  return `packed ${snapshot}`;
}

/** Lets go of the last snapshot and history, so that removing their runs removes their files too. */
export function forgetFolder(store: Store): void {
  remove(packCache(store));
  remove(searchCache(store));
  remove(path.join(store.dir, 'refs/recalled'));
  remove(path.join(store.dir, 'recalled.json'));
}
