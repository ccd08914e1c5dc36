import type { Snapshot } from '../core/events.ts';
import { some } from '../core/words.ts';
import { scannerOf } from '../engine/secrets.ts';
import type { StoredRun } from '../journal/runs.ts';
import { PawlError } from '../system/errors.ts';
import { orNothing } from '../system/git.ts';
import { leaksIn, placesOf } from '../workspace/leaks.ts';
import type { Blob, Store } from '../workspace/store.ts';
import { Withheld } from './remote.ts';

/** A shorter line may be the same by chance. */
const TELLING_LENGTH = 20;
const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

/** Refuses `work` that holds a key which the remote's files, `open`, do not have yet. */
export async function requireNoSecret(stored: StoredRun, store: Store, open: Snapshot, work: Snapshot): Promise<void> {
  const { project, state } = stored;
  const scanner = scannerOf(project, state);
  const changed = (await store.diff(open, work)).flatMap(({ path, after }): [string, Blob][] =>
    after ? [[path, after]] : [],
  );
  const keys = (await leaksIn(store, changed, scanner)).filter(({ isKey }) => isKey);
  if (keys.length === 0) return;
  const old = new Set((await leaksIn(store, [...(await store.files(open))], scanner)).map(({ id }) => id));
  const places = placesOf(keys.filter(({ id }) => !old.has(id)));
  if (places.length === 0) return;
  throw new Withheld(
    `The work is kept here and not pushed, since it holds a secret: ${some(places, 10)}.`,
    `Take the work with pawl apply --run ${state.run}, remove the secret if it is real, and commit and push that yourself.`,
  );
}

/**
 * A merge leaves out what the user has not pushed. But the maker saw it, and may have moved or copied it.
 * `open` is what the remote has, `start` what the run started from, and `work` what would be pushed.
 */
export async function requireNoCopy(store: Store, open: Snapshot, start: Snapshot, work: Snapshot): Promise<void> {
  const [own, pushed, known] = await Promise.all([store.diff(open, start), store.diff(open, work), store.files(open)]);
  const blobs = new Set(own.map(({ after }) => after?.id));
  for (const id of [undefined, EMPTY_BLOB, ...Array.from(known.values(), (blob) => blob.id)]) blobs.delete(id);
  const copy = pushed.find(({ after }) => blobs.has(after?.id));
  if (copy) throw refusal(copy.path);

  const lines = await addedLines(store, open, start);
  for (const [line, file] of await addedLines(store, open, work)) {
    if (!lines.has(line)) continue;
    const isOpen = await store.git(['grep', '-qF', '-f', '-', open], { input: line }).catch(orNothing);
    if (!isOpen) throw refusal(file);
  }
}

/** Each telling line that a change adds, with its file. */
async function addedLines(store: Store, from: Snapshot, to: Snapshot): Promise<Map<string, string>> {
  const added = new Map<string, string>();
  let file = '';
  for (const line of String(await store.patchOf(from, to)).split('\n')) {
    const text = line.slice(1).trim();
    if (/^\+\+\+ "?b\//.test(line)) file = text.slice(text.indexOf('/') + 1);
    else if (line.startsWith('+') && text.length >= TELLING_LENGTH) added.set(text, file);
  }
  return added;
}

function refusal(file: string): PawlError {
  return new PawlError(
    `Nothing was pushed: ${file} would hold text from work that you have not pushed.`,
    'Push that work first, or use pawl apply --branch NAME, read the branch, and push it yourself.',
  );
}
