import fs from 'node:fs';
import path from 'node:path';
import { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Unpack } from 'tar';
import { parseObject } from '../agents/json.ts';
import { clip } from '../core/words.ts';
import { explained, messageOf, PawlError } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import {
  BUNDLE_FORMAT,
  hashesIn,
  LIMITS,
  MANIFEST,
  MAX_BYTES,
  MAX_FILES,
  manifestSchema,
  unsound,
} from './manifest.ts';

/** All that a bundle may hold. So it cannot bring a store's settings, a lock or a message. */
const PLACES =
  /^(manifest\.json|report\.md|snapshots\.pack|carried\/.+|runs\/[\d-]+\/(holdouts\/.+|(items\/\d+\/)?(journal\.jsonl|evidence\/[\da-f]{64})))$/s;
const FOLDERS = /^(carried|runs)(\/|$)/;
const MAX_DEPTH = 64;
/** Journals and evidence are read whole. */
const MAX_RECORD_BYTES = 400 * 1024 ** 2;

/** Unpacks a bundle into an empty folder, and gives its run's id and its files' hashes. */
export async function unpack(file: string, dir: string): Promise<{ run: string; files: Record<string, string> }> {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new PawlError(`There is no file ${file}.`, 'Name a bundle, or a run of this project with --run ID.');
  }
  await extract(file, dir).catch((error: unknown) => {
    const known = explained(error);
    throw known instanceof PawlError ? known : unsound(`it is no whole bundle (${clip(messageOf(error), 200)})`);
  });
  const json = parseObject(readText(path.join(dir, MANIFEST)) ?? '');
  if (typeof json?.format === 'number' && json.format > BUNDLE_FORMAT)
    throw new PawlError(`${file} has a later format.`, 'Upgrade Pawl.');
  const manifest = manifestSchema.safeParse(json).data;
  if (!manifest) throw unsound(`its ${MANIFEST} is missing or malformed`);
  return manifest;
}

export async function requireListed(dir: string, files: Record<string, string>): Promise<void> {
  const present = await hashesIn(dir);
  for (const name of new Set([...Object.keys(files), ...present.keys()])) {
    if (!present.has(name)) throw unsound(`${clip(name, 200)} was removed`);
    if (files[name] !== present.get(name)) throw unsound(`${clip(name, 200)} was altered or added`);
  }
}

async function extract(file: string, dir: string): Promise<void> {
  const refusal = new AbortController();
  const refuse = (why: string): void => refusal.abort(unsound(why));
  let [bytes, count] = [0, 0];
  const filter = (given: string, entry: { size: number; type?: string }): boolean => {
    const name = given.replace(/^\.\//, '');
    [bytes, count] = [bytes + entry.size, count + 1];
    const isPlaced =
      entry.type === 'File' ? PLACES.test(name) : entry.type === 'Directory' && (!name || FOLDERS.test(name));
    const isHuge = entry.size > MAX_RECORD_BYTES && /^(runs\/|manifest)/.test(name);
    if (!isPlaced || name.split('/').includes('..')) refuse(`it holds ${clip(name, 200)}, which no bundle does`);
    if (isHuge) refuse(`${clip(name, 200)} is larger than the limit of 400 MB`);
    if (name.split('/').length > MAX_DEPTH) refuse(`a path is deeper than the limit of ${MAX_DEPTH} levels`);
    if (bytes > MAX_BYTES || count > MAX_FILES) refuse(`it is larger than the limit of ${LIMITS}`);
    return entry.type === 'File' && !refusal.signal.aborted;
  };
  // Padding and headers unpack to nothing, and so need a bound of their own.
  // No generator: behind one, `pipeline` waits for ever if the files were all written before the input ended.
  let read = 0;
  const bounded = new Transform({
    transform(chunk: Buffer, _, done) {
      read += chunk.length;
      const isPadded = read > bytes + (count + 1) * 8192 + 1024 ** 2;
      done(isPadded ? unsound('it is padded beyond its files') : null, chunk);
    },
  });
  const options = { cwd: dir, filter, strict: true, preserveOwner: false, keep: true };
  const { signal } = refusal;
  await pipeline(fs.createReadStream(file), createGunzip(), bounded, new Unpack(options), { signal }).catch(
    (error: unknown) => Promise.reject(signal.reason ?? error),
  );
  signal.throwIfAborted();
}
