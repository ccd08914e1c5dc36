import { applyCommand } from '../core/delivery.ts';
import type { Snapshot } from '../core/events.ts';
import { some } from '../core/words.ts';
import { scannerOf } from '../storage/secrets.ts';
import { PawlError } from '../system/errors.ts';
import { leaksIn, placesOf } from '../workspace/leaks.ts';
import type { Blob, Store } from '../workspace/store.ts';
import { recorded } from './delivered.ts';
import { Withheld } from './remote.ts';
import type { Chosen } from './take.ts';
import { copiedInto } from './uncommitted.ts';

/** Refuses `work` that holds a key which the remote's files, `theirs`, do not have yet. */
export async function requireNoSecret(stored: Chosen, store: Store, theirs: Snapshot, work: Snapshot): Promise<void> {
  const { project, state } = stored;
  const scanner = scannerOf(project, state);
  const changed = (await store.diff(theirs, work)).flatMap(({ path, after }): [string, Blob][] =>
    after ? [[path, after]] : [],
  );
  const keys = (await leaksIn(store, changed, scanner)).filter(({ isKey }) => isKey);
  if (keys.length === 0) return;
  const old = new Set((await leaksIn(store, [...(await store.files(theirs))], scanner)).map(({ id }) => id));
  const places = placesOf(keys.filter(({ id }) => !old.has(id)));
  if (places.length === 0) return;
  throw new Withheld(
    `The work is kept here and not pushed, since it holds a secret: ${some(places, 10)}.`,
    `Take the work with ${applyCommand(recorded(stored), state.run)}, remove the secret if it is real, and commit and push that yourself.`,
  );
}

/**
 * A merge leaves out what the user has not pushed. But the maker saw it, and may have moved or copied it.
 * `theirs` is what the remote has, `start` what the run started from, and `work` what would be pushed.
 */
export async function requireNoCopy(store: Store, theirs: Snapshot, start: Snapshot, work: Snapshot): Promise<void> {
  // A push cannot be taken back, so one line is enough.
  const file = await copiedInto(store, [theirs, start, work], { share: 0 });
  if (file === undefined) return;
  throw new PawlError(
    `Nothing was pushed: ${file} would hold text from work that you have not pushed.`,
    'Push that work first, or use pawl apply --branch NAME, read the branch, and push it yourself.',
  );
}
