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
export interface WithoutUncommitted {
  base: Snapshot;
  best: Snapshot;
  /** New files that are nothing but an uncommitted one. */
  omitted: string[];
  /** New files that are like an uncommitted one. */
  derived: Set<string>;
}

type Ends = [Snapshot, Snapshot, Snapshot];

interface Likeness {
  /** How much of one file's text makes a copy. */
  share: number;
  derived?: WithoutUncommitted['derived'];
}

export async function leaveOutUncommitted(
  store: Store,
  head: Snapshot,
  base: Snapshot,
  best: Snapshot,
): Promise<WithoutUncommitted> {
  const filtered: WithoutUncommitted = { base, best, omitted: [], derived: new Set() };
  const own = byPath(await uncommitted(store, head, base));
  if (own.size === 0) return filtered;
  const work = byPath(await store.diff(base, best));
  const added = [...work.values()].filter((change) => !change.before);
  const editOf = ({ path, after }: Difference): Edit => ({ path, blob: after });
  const alone = (changes: Difference[]): Promise<Snapshot> => store.write(undefined, changes.map(editOf));
  const origins = await store.origins(await alone([...own.values()]), await alone(added), PERCENT_ALIKE);

  const toBase: Edit[] = [];
  const toBest: Edit[] = [];
  for (const [file, origin] of origins) {
    const { before: committed, after: mine } = own.get(origin) ?? {};
    const made = work.get(file)?.after;
    filtered.derived.add(file);
    if (committed) {
      const { blob, clashes } = await lineByLine(store, mine, made, committed);
      if (clashes) continue;
      toBest.push({ path: file, blob });
      if (work.has(origin) && !work.get(origin)?.after) toBase.push({ path: origin, blob: committed });
    } else if (made?.id === mine?.id) {
      toBest.push({ path: file, blob: undefined });
      filtered.omitted.push(file);
    }
  }
  return { ...filtered, base: await store.write(base, toBase), best: await store.write(best, toBest) };
}

/** The file of `result` that holds text which `base` has and `head` has not, or all of such a file. */
export async function copiedInto(
  store: Store,
  [head, base, result]: Ends,
  { share, derived = new Set() }: Likeness,
): Promise<string | undefined> {
  const blobs = new Set((await uncommitted(store, head, base)).map(({ after }) => after?.id));
  if (blobs.size === 0) return undefined;
  const copy = (await store.diff(head, result)).find(({ after }) => blobs.has(after?.id));
  if (copy) return copy.path;

  const made = new Map<string, string>();
  for (const [file, lines] of await addedLines(store, [head, result])) for (const line of lines) made.set(line, file);
  // Logs and data that lie about would cost more than all the rest, and no work holds a large share of them.
  const settings = share === 0 || derived.size > 0 ? [] : ['-c', 'core.bigFileThreshold=1m'];
  for (const own of (await addedLines(store, [head, base], settings)).values()) {
    const copied = own.filter((line) => made.has(line));
    if (copied.join('').length < share * own.join('').length) continue;
    for (const line of copied) {
      const file = made.get(line) ?? '';
      if (line.length < TELLING_LENGTH && !derived.has(file)) continue;
      if (!(await store.git(['grep', '-qF', '-f', '-', head], { input: line }).catch(orNothing))) return file;
    }
  }
  return undefined;
}

/** Less than half is no copy: a maker writes the lines that the user's notes ask for, and the same idioms as they. */
export async function requireNoneLeft(store: Store, ends: Ends, derived: Set<string>): Promise<void> {
  const file = await copiedInto(store, ends, { share: 0.5, derived });
  if (file === undefined) return;
  throw new PawlError(
    `Nothing was changed: on the branch, ${file} would hold text that you have not committed.`,
    'Commit the work that the run started from, or apply to your files: pawl apply. To commit that text too, add --force.',
  );
}

/** The files whose contents are in no file of the commit. */
async function uncommitted(store: Store, head: Snapshot, base: Snapshot): Promise<Difference[]> {
  const known = new Set([EMPTY_BLOB, ...Array.from((await store.files(head)).values(), ({ id }) => id)]);
  return (await store.diff(head, base)).filter(({ after }) => after && !known.has(after.id));
}

/** By file, the added lines that say something. */
async function addedLines(store: Store, ends: Snapshot[], settings: string[] = []): Promise<Map<string, string[]>> {
  const patch = await store.git([...settings, 'diff-tree', '-r', '-p', '-M', '--output-indicator-new=>', ...ends]);
  const [, ...parts] = String(patch).split(/\n\+\+\+ "?b\//);
  const added = new Map<string, string[]>();
  for (const [name = '', ...rows] of parts.map((part) => part.split('\n'))) {
    const lines = rows.filter((row) => /^>.*[\p{L}\d]/u.test(row)).map((row) => row.slice(1).trim());
    const telling = lines.filter((line) => !IMPORT.test(line));
    added.set(name.replace(/"?\t?$/, ''), telling);
  }
  return added;
}

function byPath(changes: Difference[]): Map<string, Difference> {
  return new Map(changes.map((change) => [change.path, change]));
}
