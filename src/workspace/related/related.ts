import path from 'node:path';
import type { Snapshot } from '../../core/events.ts';
import { isDocumentation, isTest } from '../kinds.ts';
import type { Blob, Difference, Store } from '../store.ts';
import { type Clues, cluesOf, type Marked, partsOf, stemOf, wordsOf } from './clues.ts';
import { Sources } from './sources.ts';

const MAX_CHANGES = 50;
const MAX_NEARBY = 200;
const MAX_TEXT = 300_000;
const MAX_LINE = 300;

/** Beside the words inside a test file, what its name and its place count for. */
const WEIGHTS = { changed: 1000, stem: 10, name: 1 };

interface TestFile {
  path: string;
  length: number;
  /** How often it has each clue. */
  counts: Map<string, number>;
  nameParts: Set<string>;
}

/** Reading the paths of a large tree is the slow part, and best seldom changes. */
const listings = new WeakMap<Store, { snapshot: Snapshot; blobs: Map<string, Blob>; sources: Sources }>();

/**
 * Guesses which test files a change may break, the likeliest first. It searches them for the words of the change, and
 * a rare word counts for more, so it also tells tests apart that all import one index file. `names` are the runner's.
 */
export async function relatedTests(
  store: Store,
  { from, to }: { from: Snapshot; to: Snapshot },
  names: string[],
  only?: string[],
): Promise<string[]> {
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
  const tests = testPaths.map((file) => testFileOf(file, texts.get(file) ?? '', clues));
  const scores = scoresOf(tests, clues, changed);
  const scoreOf = (name: string): number =>
    Math.max(0, ...(filesOf.get(name) ?? []).map((one) => scores.get(one) ?? 0));
  return names
    .map((name) => ({ name, score: scoreOf(name) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ name }) => name);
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

function testFileOf(file: string, text: string, clues: Clues): TestFile {
  const counts = new Map<string, number>();
  for (const word of wordsOf(text)) if (clues.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return { path: file, length: text.length, counts, nameParts: new Set(partsOf(file.replace(/\.\w+$/, ''))) };
}

function scoresOf(tests: TestFile[], clues: Clues, changed: Difference[]): Map<string, number> {
  const scores = new Map<string, number>();
  const usualLength = tests.reduce((sum, { length }) => sum + length, 1) / tests.length;
  /** Shares out a clue's weight. The fewer files have it, the more each gets. */
  const credit = (weight: number, strengthIn: (test: TestFile) => number): void => {
    const holders = tests.filter((test) => strengthIn(test) > 0);
    const rarity = Math.log((tests.length + 1) / holders.length) ** 2;
    for (const test of holders)
      scores.set(test.path, (scores.get(test.path) ?? 0) + weight * rarity * strengthIn(test));
  };
  for (const [word, weight] of clues) {
    credit(weight, ({ counts, length }) => saturated(counts.get(word) ?? 0, length / usualLength));
    const parts = partsOf(word);
    for (const part of parts) credit((WEIGHTS.name * weight) / parts.length, (test) => +test.nameParts.has(part));
  }
  const paths = new Set(changed.map(({ path: file }) => file));
  const stems = new Set([...paths].map(subjectOf));
  credit(WEIGHTS.changed, (test) => +(paths.has(test.path) && isTest(test.path)));
  credit(WEIGHTS.stem, (test) => +stems.has(subjectOf(test.path)));
  return scores;
}

/** The tenth mention says less than the first, and one in a long file less than one in a short file. */
function saturated(count: number, relativeLength: number): number {
  return count / (count + 0.5 + 1.5 * relativeLength);
}

/** The same for `date-time.ts` and `test_date_time.py`. */
function subjectOf(file: string): string {
  return partsOf(stemOf(file))
    .filter((part) => part !== 'test' && part !== 'spec')
    .join('');
}
