import path from 'node:path';
import type { Snapshot } from '../../core/events.ts';
import { isDocumentation, isTest } from '../kinds.ts';
import type { Blob, Difference, Store } from '../store.ts';
import { cluesOf, type Marked } from './clues.ts';
import { fileScores } from './files.ts';
import { ranked, type Test, type TestSource } from './single-tests.ts';
import { Sources } from './sources.ts';

const MAX_CHANGES = 50;
const MAX_NEARBY = 200;
const MAX_TEXT = 300_000;
const MAX_LINE = 300;

/** Reading the paths of a large tree is the slow part, and best seldom changes. */
const listings = new WeakMap<Store, { snapshot: Snapshot; blobs: Map<string, Blob>; sources: Sources }>();

/**
 * Guesses which tests a change may break, the likeliest first, each with those that a runner cannot part from it. It searches
 * them for the words of the change, and a rare word counts for more, so it also tells tests apart that all import one index file.
 */
export async function relatedTests(
  store: Store,
  { from, to }: { from: Snapshot; to: Snapshot },
  tests: Test[],
  only?: string[],
): Promise<string[][]> {
  const names = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  const differences = await store.diff(from, to);
  const changed = differences.filter(({ path: file }) => (only ? only.includes(file) : !isDocumentation(file)));
  if (changed.length === 0 || names.length === 0) return [];
  const few = changed.slice(0, MAX_CHANGES);
  const [{ blobs, sources }, changes] = await Promise.all([listingOf(store, from), markedLines(store, from, to, few)]);
  const now = new Map(differences.map(({ path: file, after }) => [file, after]));
  const added = new Sources(now);
  const filesOf = new Map(names.map((name) => [name, [...new Set([...sources.of(name), ...added.of(name)])]]));
  const testPaths = [...new Set([...filesOf.values()].flat())];
  const nearPaths = nearest(few, blobs.keys());
  const texts = await textsOf(store, [...testPaths, ...nearPaths], (file) => now.get(file) ?? blobs.get(file));

  const nearby = nearPaths.map((file) => ({ path: file, lines: linesOf(texts.get(file) ?? '') }));
  const clues = cluesOf(changes, nearby);
  const scores = fileScores(new Map(testPaths.map((file) => [file, texts.get(file) ?? ''])), clues, changed);
  const sourceOf = (file: string): TestSource => ({
    path: file,
    lines: linesOf(texts.get(file) ?? ''),
    score: scores.get(file) ?? 0,
    change: changes.find((one) => one.path === file),
  });
  return ranked(tests, new Map([...filesOf].map(([name, files]) => [name, files.map(sourceOf)])), clues);
}

async function listingOf(store: Store, snapshot: Snapshot): Promise<{ blobs: Map<string, Blob>; sources: Sources }> {
  const known = listings.get(store);
  if (known?.snapshot === snapshot) return known;
  const blobs = await store.files(snapshot);
  const listing = { snapshot, blobs, sources: new Sources(blobs) };
  listings.set(store, listing);
  return listing;
}

/** Each changed file with its old and its new lines, those that differ marked. */
async function markedLines(store: Store, from: Snapshot, to: Snapshot, changed: Difference[]): Promise<Marked[]> {
  const paths = changed.map(({ path: file }) => file);
  const args = ['--literal-pathspecs', 'diff-tree', '-r', '-p', '-U2000', '--no-renames', from, to, '--', ...paths];
  const patches = String(await store.git(args, { maxBytes: 10 * MAX_TEXT })).split(/^diff --git a\//m);
  return paths.map((file) => {
    const patch = patches.find((one) => one.startsWith(`${file} b/`)) ?? '';
    const rows = linesOf(patch.slice(patch.indexOf('\n@@')));
    const marks = rows.flatMap((row, index) => (/^[-+]/.test(row) ? index : []));
    return { path: file, lines: rows.map((row) => row.slice(1)), marks };
  });
}

/** The source files in the same language that lie closest to the changed ones. */
function nearest(changed: Difference[], files: Iterable<string>): string[] {
  const endings = [...new Set(changed.map(({ path: file }) => path.posix.extname(file)))].filter(Boolean);
  const alike = [...files].filter((file) => endings.some((ending) => file.endsWith(ending)));
  const found = new Set<string>();
  let folders = changed.map(({ path: file }) => file);
  while (folders.some(Boolean)) {
    folders = [...new Set(folders.map((folder) => folder.replace(/[^/]*\/?$/, '')))];
    for (const file of alike) {
      if (found.size >= MAX_NEARBY) return [...found];
      if (folders.some((folder) => file.startsWith(folder)) && !isTest(file)) found.add(file);
    }
  }
  return [...found];
}

async function textsOf(
  store: Store,
  files: string[],
  blobOf: (file: string) => Blob | undefined,
): Promise<Map<string, string>> {
  const present = files.filter(blobOf);
  const contents = await store.read(present.map(blobOf) as Blob[]);
  return new Map(present.map((file, index) => [file, contents[index]?.toString('latin1', 0, MAX_TEXT) ?? '']));
}

function linesOf(text: string): string[] {
  return text.split('\n').map((line) => line.slice(0, MAX_LINE));
}
