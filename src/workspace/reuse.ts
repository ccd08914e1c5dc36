import path from 'node:path';
import { orNothing } from '../system/git.ts';
import type { Env } from '../system/process.ts';
import { asLines } from './history/history.ts';
import { blobOf, type Edit } from './import.ts';
import type { Store } from './store.ts';

/** How many files are read before other work gets a turn. */
const TURN = 200;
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
  const [hashed, stored, supplier] = await Promise.all([asBlobs(edits), allObjects(store), supplying]);
  const idOf = (edit?: Edit): string | undefined => (edit && 'blob' in edit ? edit.blob?.id : undefined);
  const wanted = [...new Set(hashed.flatMap((edit) => idOf(edit) ?? []))].filter((id) => !stored.has(id));
  // Whatever is wrong with the project's objects, the files are still there to be read.
  const pack = supplier && wanted.length > 0 ? await copyFrom(supplier, store, wanted).catch(orNothing) : undefined;
  if (pack) await supplier?.onCopied?.(pack).catch(orNothing);
  for (const id of pack?.ids ?? []) stored.add(id);
  return edits.map((edit, i) => (stored.has(idOf(hashed[i]) ?? '') ? (hashed[i] as Edit) : edit));
}

export async function allObjects(store: Store, env?: Env): Promise<Set<string>> {
  return new Set(idsIn(await store.git([...LIST, '--batch-all-objects', '--unordered'], { env })));
}

/** Writes a pack of exactly these objects into `folder`, and returns its name. */
export async function packObjects(store: Store, ids: string[], folder: string, env: Env): Promise<string> {
  const args = ['pack-objects', '--quiet', '--window=0', '--delta-base-offset', path.join(folder, 'pack')];
  return `pack-${String(await store.git(args, { env, input: asLines(ids) })).trim()}`;
}

async function asBlobs(edits: Edit[]): Promise<Edit[]> {
  const hashed: Edit[] = [];
  for (const edit of edits) {
    if (hashed.length % TURN === 0) await new Promise(setImmediate);
    hashed.push('file' in edit ? { path: edit.path, blob: blobOf(edit) } : edit);
  }
  return hashed;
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
