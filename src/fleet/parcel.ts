import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { remove } from '../system/files.ts';
import type { Store } from '../workspace/store.ts';
import { seal, unseal } from './seal.ts';

// A parcel is a commit. Its one file is a sealed letter, and its parents are the snapshots that the letter speaks of.
// Snapshots have no parents of their own, so this is what lets git see what the other side has, and send the rest.

/** All that Temporal carries of a parcel. */
export interface Ticket {
  ref: string;
  commit: string;
  key: string;
}

const STAMP = 'Pawl <pawl@localhost> 0 +0000';
const SNAPSHOT = /^tree \w{40}\nauthor (Pawl <pawl@localhost> 0 \+0000)\ncommitter \1\n\nSnapshot\n$/;

/** Writes a parcel into the store, and has `send` take it away. */
export async function wrap(
  store: Store,
  { ref, letter, snapshots }: { ref: string; letter: object; snapshots: Snapshot[] },
  send: (ticket: Ticket) => Promise<void>,
): Promise<Ticket> {
  const { sealed, key } = seal(letter);
  const blob = await store.put(sealed, '100644');
  const tree = String(await store.git(['mktree'], { input: `100644 blob ${blob.id}\tletter\n` })).trim();
  const parents = [...new Set(snapshots)].map((snapshot) => `parent ${snapshot}\n`).join('');
  const input = `tree ${tree}\n${parents}author ${STAMP}\ncommitter ${STAMP}\n\nParcel\n`;
  const commit = String(await store.git(['hash-object', '-t', 'commit', '-w', '--stdin'], { input })).trim();
  const ticket = { ref, commit, key };
  await send(ticket).finally(() => discard(store, blob.id));
  return ticket;
}

/** Opens a parcel that has been fetched. Git has by then checked each object against its id. */
export async function unwrap<Letter>(
  store: Store,
  { commit, key }: Ticket,
): Promise<{ letter: Letter; snapshots: Snapshot[] }> {
  const ids = await store.git(['rev-parse', `${commit}:letter`, `${commit}^@`]);
  const [blob = '', ...snapshots] = String(ids).trim().split('\n');
  const [sealed, ...commits] = await store.read([blob, ...snapshots].map((id) => ({ id, mode: '' })));
  discard(store, blob);
  const odd = snapshots.find((_, i) => !SNAPSHOT.test(String(commits[i])));
  if (odd) throw new Error(`${odd} is not the id that its files give`);
  return { letter: unseal<Letter>(sealed ?? Buffer.alloc(0), key), snapshots };
}

/** Letters are many, and of no use once they are sent or read. */
function discard(store: Store, blob: string): void {
  remove(path.join(store.dir, 'objects', blob.slice(0, 2), blob.slice(2)));
}
