import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { readCache, writeCache } from '../../system/cache.ts';
import { succeeds } from '../../system/errors.ts';
import { emptyFolder, linkOrCopy, list, lstat, remove } from '../../system/files.ts';
import { orNothing } from '../../system/git.ts';
import { allObjects, type Pack, packObjects } from '../reuse.ts';
import type { Store } from '../store.ts';
import { asLines, tipsOf } from './history.ts';
import type { Source } from './source.ts';

/** Each run with new commits adds a pack and its index, and git slows down with many. */
const MAX_FILES = 60;
const RECORD = 'packed.json';

/** The packs of the last run, and the objects that they are whole from. */
interface Packed {
  files: string[];
  tips: string[];
}

export function packCache(store: Store): string {
  return path.join(store.dir, 'history');
}

/**
 * Fills `objects` with what the refs lead to, and no more. They are Pawl's own, so no `git gc` of the user's removes
 * them. Runs share them by hard links, and only what is new since the last run is read.
 */
export async function copyObjects(source: Source, store: Store, objects: string): Promise<void> {
  const cache = packCache(store);
  const packs = path.join(objects, 'pack');
  const tips = tipsOf(source);

  const addTo = async (known: Packed): Promise<Packed | undefined> => {
    emptyFolder(packs);
    // Another run may be clearing the cache.
    if (!succeeds(() => linkFiles(cache, packs, known.files))) return undefined;
    const old = new Set(known.tips);
    if (tips.every((tip) => old.has(tip))) return known;
    await pack(source, objects, [...tips, ...known.tips.map((tip) => `^${tip}`)]);
    return { files: list(packs), tips };
  };
  const known = readCache<Packed>(path.join(cache, RECORD), keyOf(source, cache));
  // A commit of the last run may be gone from the repository.
  const grown = known && known.files.length < MAX_FILES ? await addTo(known).catch(orNothing) : undefined;
  const packed = grown ?? (await addTo({ files: [], tips: [] }));
  if (packed && packed !== known) keep(packed, packs, cache, source);
}

/**
 * `pack` is the store's copy of some of a history's objects. Where those are most of it, as in a shallow clone or beside
 * large files, the history takes a hard link to that pack in place of its own copy.
 */
export async function sharePack(source: Source, store: Store, objects: string, pack: Pack): Promise<void> {
  const packs = path.join(objects, 'pack');
  const stored = path.join(store.dir, 'objects/pack');
  const old = list(packs);
  const shared = [`${pack.name}.pack`, `${pack.name}.idx`];
  const bytes = (dir: string, names: string[]): number =>
    names.reduce((sum, name) => sum + (sizeOf(dir, name) ?? 0), 0);
  if (bytes(packs, old) > 2 * bytes(stored, shared)) return;

  const env = { GIT_OBJECT_DIRECTORY: objects };
  const rest = await allObjects(store, env);
  for (const id of pack.ids) rest.delete(id);
  const name = await packObjects(store, [...rest], packs, env);
  if (old.includes(`${name}.pack`) || old.some((one) => shared.includes(one))) return;
  linkFiles(stored, packs, shared);
  for (const one of old) remove(path.join(packs, one));
  keep({ files: list(packs), tips: tipsOf(source) }, packs, packCache(store), source);
}

function keep(packed: Packed, packs: string, cache: string, source: Source): void {
  fs.mkdirSync(cache, { recursive: true });
  for (const name of packsIn(cache)) if (sizeOf(cache, name) !== sizeOf(packs, name)) remove(path.join(cache, name));
  const present = packsIn(cache);
  const fresh = packed.files.filter((name) => !present.includes(name));
  if (succeeds(() => linkFiles(packs, cache, fresh)))
    writeCache(path.join(cache, RECORD), packed, keyOf(source, cache));
}

/** A shallow or partial clone may have more behind the same refs by now, and a pack may have been cut short. */
function keyOf({ shallow, fetched }: Source, cache: string): string {
  return JSON.stringify([shallow, fetched, packsIn(cache).map((name) => sizeOf(cache, name))]);
}

function packsIn(cache: string): string[] {
  return list(cache).filter((name) => name.startsWith('pack-'));
}

function sizeOf(dir: string, name: string): number | undefined {
  return lstat(path.join(dir, name))?.size;
}

function linkFiles(from: string, to: string, names: string[]): void {
  for (const name of names) linkOrCopy(path.join(from, name), path.join(to, name));
}

/** Git writes its drafts among the objects, so it is given `objects` as the repository's, with the real ones behind. */
async function pack(source: Source, objects: string, revisions: string[]): Promise<void> {
  const alternates = path.join(objects, 'info/alternates');
  fs.mkdirSync(path.dirname(alternates), { recursive: true });
  fs.writeFileSync(alternates, source.objects);
  // What a partial clone lacks stays missing, and is not fetched.
  const options = ['--quiet', '--revs', '--non-empty', '--window=0', '--delta-base-offset', '--missing=allow-any'];
  try {
    // What is packed already is copied as it is. Only a loose object is compressed again.
    const args = ['pack-objects', ...options, '--compression=1', path.join(objects, 'pack/pack')];
    await source.git(args, asLines(revisions), { GIT_OBJECT_DIRECTORY: objects });
  } finally {
    remove(alternates);
  }
}

/** A commit as git stores it, without the cost of a process. `file` is its path among the objects. */
export function looseCommit(text: string): { id: string; file: string; content: Buffer } {
  const bytes = Buffer.from(`commit ${Buffer.byteLength(text)}\0${text}`);
  const id = createHash('sha1').update(bytes).digest('hex');
  return { id, file: `${id.slice(0, 2)}/${id.slice(2)}`, content: deflateSync(bytes) };
}

/** Stores a commit, and returns its id. */
export function writeCommit(objects: string, text: string): string {
  const { id, file, content } = looseCommit(text);
  fs.mkdirSync(path.join(objects, path.dirname(file)), { recursive: true });
  fs.writeFileSync(path.join(objects, file), content);
  return id;
}
