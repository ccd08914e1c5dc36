import { masked, type Scanner } from '../system/secrets/scanner.ts';
import type { Found } from '../system/secrets/shapes.ts';
import type { Blob, Store } from './store.ts';

const READ_BYTES = 8 * 1024 ** 2;
/** A large file is searched in pieces, which share enough for no key to be cut in two. */
const OVERLAP_BYTES = 64 * 1024;

/** A secret in a file. */
export interface Leak extends Pick<Found, 'id' | 'source' | 'isKey'> {
  /** The file and the line, in words that may be shown. */
  place: string;
}

/** The secrets in some files of a store, binary or not, and in their names. */
export async function leaksIn(store: Store, files: [string, Blob][], scanner: Scanner): Promise<Leak[]> {
  const leaks: Leak[][] = [];
  for (const group of await grouped(store, files)) {
    const contents = await store.read(group.map(([, blob]) => blob));
    for (const [i, [name]] of group.entries()) leaks.push(leaksInFile(name, contents[i] as Buffer, scanner));
  }
  return leaks.flat();
}

/** The first place of each secret in one file. */
export function leaksInFile(name: string, bytes: Buffer, scanner: Scanner): Leak[] {
  const inName = scanner.find(name);
  const shown = masked(name, inName);
  const leaks = new Map<string, Leak>();
  const add = ({ id, source, isKey }: Found, place: string): void => {
    if (!leaks.has(id)) leaks.set(id, { id, source, isKey, place });
  };
  for (const found of inName) add(found, `the name of ${shown}`);
  const isBinary = bytes.subarray(0, 8000).includes(0);
  let firstLine = 1;
  for (let start = 0; start < bytes.length; start += READ_BYTES) {
    const text = bytes.toString('utf8', start, start + READ_BYTES + OVERLAP_BYTES);
    let [line, at] = [firstLine, 0];
    for (const found of scanner.find(text)) {
      [line, at] = [line + lineEnds(text.slice(at, found.from)), found.from];
      add(found, isBinary ? shown : `${shown}:${line}`);
    }
    if (start + READ_BYTES < bytes.length) firstLine += lineEnds(bytes.toString('latin1', start, start + READ_BYTES));
  }
  return [...leaks.values()];
}

/** "config.ini:3 ($DATABASE_URL)", with one source for each place. */
export function placesOf(leaks: Leak[]): string[] {
  const sources = new Map<string, string>();
  for (const { place, source } of leaks) if (!sources.has(place)) sources.set(place, source);
  return Array.from(sources, ([place, source]) => `${place} (${source})`);
}

function lineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** In groups that are read at once, so that memory follows the largest file and not the project. */
async function grouped(store: Store, files: [string, Blob][]): Promise<[string, Blob][][]> {
  const input = files.map(([, { id }]) => `${id}\n`).join('');
  const sizes = String(await store.git(['cat-file', '--batch-check=%(objectsize)'], { input })).split('\n');
  const groups: [string, Blob][][] = [];
  let bytes = Infinity;
  for (const [i, file] of files.entries()) {
    bytes += Number(sizes[i]);
    if (bytes > READ_BYTES) {
      groups.push([]);
      bytes = Number(sizes[i]);
    }
    groups.at(-1)?.push(file);
  }
  return groups;
}
