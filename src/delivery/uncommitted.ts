import type { Snapshot } from '../core/events.ts';
import { PawlError } from '../system/errors.ts';
import { orNothing } from '../system/git.ts';
import type { Edit } from '../workspace/import.ts';
import { lineByLine } from '../workspace/merge.ts';
import type { Difference, Store } from '../workspace/store.ts';

// A merge onto the last commit leaves out what the user has not committed. But the maker saw that, and may have
// moved or copied it.

const PERCENT_ALIKE = 50;
const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
/** A shorter line may be the same by chance, unless its whole file is like one of the user's. */
const TELLING_LENGTH = 20;
/** Anyone who needs a module writes the same line. */
const IMPORT =
  /^(import |from \S+ import |use \S+;|using \S+;|#include |package \S+$|(const|let|var) [^=]+= require\()/;

/** The two ends of a run's work, as if the user's uncommitted files and edits had stayed where they were. */
export interface Sifted {
  base: Snapshot;
  best: Snapshot;
  /** New files that are nothing but an uncommitted one. */
  omitted: string[];
  /** New files that are like an uncommitted one. */
  derived: Set<string>;
}

export async function sift(store: Store, head: Snapshot, base: Snapshot, best: Snapshot): Promise<Sifted> {
  const sifted: Sifted = { base, best, omitted: [], derived: new Set() };
  const own = byPath(await uncommitted(store, head, base));
  if (own.size === 0) return sifted;
  const work = byPath(await store.diff(base, best));
  const alone = (changes: Difference[]): Promise<Snapshot> =>
    store.write(
      undefined,
      changes.map(({ path, after }) => ({ path, blob: after })),
    );
  const added = [...work.values()].filter((change) => !change.before);
  const origins = await store.origins(await alone([...own.values()]), await alone(added), PERCENT_ALIKE);

  const toBase: Edit[] = [];
  const toBest: Edit[] = [];
  for (const [file, origin] of origins) {
    const { before: committed, after: mine } = own.get(origin) ?? {};
    const made = work.get(file)?.after;
    sifted.derived.add(file);
    if (committed) {
      const { blob, clashes } = await lineByLine(store, mine, made, committed);
      if (clashes) continue;
      toBest.push({ path: file, blob });
      if (work.has(origin) && !work.get(origin)?.after) toBase.push({ path: origin, blob: committed });
    } else if (made?.id === mine?.id) {
      toBest.push({ path: file, blob: undefined });
      sifted.omitted.push(file);
    }
  }
  return { ...sifted, base: await store.write(base, toBase), best: await store.write(best, toBest) };
}

/** Refuses a `result` that still has a file or a line which only the user's uncommitted work had. */
export async function requireNoneLeft(
  store: Store,
  [head, base, result]: [Snapshot, Snapshot, Snapshot],
  derived: Set<string>,
): Promise<void> {
  const blobs = new Set((await uncommitted(store, head, base)).map(({ after }) => after?.id));
  if (blobs.size === 0) return;
  const copy = (await store.diff(head, result)).find(({ after }) => blobs.has(after?.id));
  if (copy) throw refusal(copy.path);

  const own = new Set((await addedLines(store, head, base)).map(({ text }) => text));
  const isTelling = ({ text, file }: Line): boolean =>
    !IMPORT.test(text) && (derived.has(file) ? /[\p{L}\d]/u.test(text) : text.length >= TELLING_LENGTH);
  for (const line of await addedLines(store, head, result)) {
    if (!own.has(line.text) || !isTelling(line)) continue;
    const isCommitted = await store.git(['grep', '-qF', '-f', '-', head], { input: line.text }).catch(orNothing);
    if (!isCommitted) throw refusal(line.file);
    own.delete(line.text);
  }
}

/** The files whose contents are in no file of the commit. */
async function uncommitted(store: Store, head: Snapshot, base: Snapshot): Promise<Difference[]> {
  const known = new Set([EMPTY_BLOB, ...Array.from((await store.files(head)).values(), ({ id }) => id)]);
  return (await store.diff(head, base)).filter(({ after }) => after && !known.has(after.id));
}

interface Line {
  file: string;
  text: string;
}

async function addedLines(store: Store, from: Snapshot, to: Snapshot): Promise<Line[]> {
  const patch = await store.git(['diff-tree', '-r', '-p', '-M', '--unified=0', '--output-indicator-new=>', from, to]);
  let file = '';
  return String(patch)
    .split('\n')
    .flatMap((line) => {
      file = line.match(/^\+\+\+ "?b\/(.*?)"?\t?$/)?.[1] ?? file;
      return line.startsWith('>') ? { file, text: line.slice(1).trim() } : [];
    });
}

function byPath(changes: Difference[]): Map<string, Difference> {
  return new Map(changes.map((change) => [change.path, change]));
}

function refusal(file: string): PawlError {
  return new PawlError(
    `Nothing was changed: on the branch, ${file} would hold text that you have not committed.`,
    'Commit the work that the run started from, or apply to your files: pawl apply',
  );
}
