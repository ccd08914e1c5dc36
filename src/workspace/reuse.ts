import os from 'node:os';
import path from 'node:path';
import { orNothing } from '../system/git.ts';
import type { Env } from '../system/process.ts';
import { asLines } from './history/history.ts';
import { type Edit, quote } from './import.ts';
import type { Blob, Store } from './store.ts';

/** Git would compress a file that it takes for large, only to tell its id. */
const HASH = ['-c', 'core.bigFileThreshold=2g', 'hash-object', '--no-filters', '--stdin-paths'];
const MAX_HASHERS = 4;
/** Fewer files are not worth a further process. */
const LEAST_SHARE = 2000;
const LIST = ['cat-file', '--buffer', '--batch-check=%(objectname)'];

/** A folder of git objects that may have many of a project's files. */
export interface Supplier {
  objects: string;
  /** Hears of what the store has copied from it. */
  onCopied?(pack: Pack): Promise<void>;
}

export interface Pack {
  name: string;
  ids: string[];
}

/**
 * The same edits, with a stored blob in place of each file that git has already, since to copy an object costs far less
 * than to compress the file. Each id comes from the bytes on disk and from no index, so a filter or a hidden edit only
 * means that git lacks the object. The store gets its own copy of those objects, and of no other.
 */
export async function reusing(store: Store, edits: Edit[], supplying: Promise<Supplier | undefined>): Promise<Edit[]> {
  const [blobs, stored, supplier] = await Promise.all([blobsOf(store, edits), allObjects(store), supplying]);
  const wanted = [...new Set(Array.from(blobs.values(), ({ id }) => id))].filter((id) => !stored.has(id));
  // Whatever is wrong with the project's objects, the files are still there to be read.
  const pack = supplier && wanted.length > 0 ? await copyFrom(supplier, store, wanted).catch(orNothing) : undefined;
  if (pack) await supplier?.onCopied?.(pack).catch(orNothing);
  for (const id of pack?.ids ?? []) stored.add(id);
  return edits.map((edit) => {
    const blob = blobs.get(edit.path);
    return blob && stored.has(blob.id) ? { path: edit.path, blob } : edit;
  });
}

export async function allObjects(store: Store, env?: Env): Promise<Set<string>> {
  return new Set(idsIn(await store.git([...LIST, '--batch-all-objects', '--unordered'], { env })));
}

/** Writes a pack of exactly these objects into `folder`, and returns its name. */
export async function packObjects(store: Store, ids: string[], folder: string, env: Env): Promise<string> {
  const args = ['pack-objects', '--quiet', '--window=0', '--delta-base-offset', path.join(folder, 'pack')];
  return `pack-${String(await store.git(args, { env, input: asLines(ids) })).trim()}`;
}

/** What the plain files would be stored as. None if one cannot be read, which storing it will explain. */
async function blobsOf(store: Store, edits: Edit[]): Promise<Map<string, Blob>> {
  const files = edits.flatMap((edit) => ('file' in edit && edit.mode ? { ...edit, mode: edit.mode } : []));
  const share = Math.max(LEAST_SHARE, Math.ceil(files.length / Math.min(os.availableParallelism(), MAX_HASHERS)));
  const hash = (_: unknown, i: number): Promise<string[] | undefined> => {
    const input = asLines(files.slice(i * share, (i + 1) * share).map(({ file }) => quote(path.resolve(file))));
    return store.git(HASH, { input, env: { GIT_FLUSH: '0' } }).then(idsIn, orNothing);
  };
  const shares = await Promise.all(Array.from({ length: Math.ceil(files.length / share) }, hash));
  const ids = shares.flatMap((one) => one ?? []);
  if (ids.length !== files.length) return new Map();
  return new Map(files.map(({ path, mode }, i) => [path, { mode, id: ids[i] as string }]));
}

/** These two commands alone see the supplier, and have no remote from which to fetch what a partial clone lacks. */
async function copyFrom({ objects }: Supplier, store: Store, wanted: string[]): Promise<Pack | undefined> {
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
  const ids = idsIn(await store.git(LIST, { env, input: asLines(wanted) }));
  if (ids.length === 0) return undefined;
  return { ids, name: await packObjects(store, ids, path.join(store.dir, 'objects/pack'), env) };
}

function idsIn(output: Buffer): string[] {
  return output.toString().match(/^[\da-f]{40}$/gm) ?? [];
}
