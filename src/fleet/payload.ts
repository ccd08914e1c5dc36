import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { remove } from '../system/files.ts';
import { orNothing } from '../system/git.ts';
import type { Store } from '../workspace/store.ts';
import { seal, unseal } from './seal.ts';

// A payload is a commit. Its one file is sealed: a body, and a pack of the snapshots that the body speaks of.
// Its parent is the base: a baseline without its secrets, and all that travels in the clear. Git sends that once,
// and the pack holds only what the base lacks.

/** All that Temporal carries of a payload. */
export interface Ticket {
  ref: string;
  commit: string;
  key: string;
}

interface Opened<Body> {
  /** A job's input, or a reply. */
  body: Body;
  snapshots: Snapshot[];
}

interface Payload extends Opened<object> {
  ref: string;
  /** A new base. Without one, the store's last serves. */
  base?: Snapshot;
}

const BASE = 'refs/fleet/clear';
const STAMP = 'Pawl <pawl@localhost> 0 +0000';
const SNAPSHOT = /^tree \w{40}\nauthor (Pawl <pawl@localhost> 0 \+0000)\ncommitter \1\n\nSnapshot\n$/;

/** The base of the last payload that came or went, if there was one. */
export async function lastBase(store: Store): Promise<Snapshot[]> {
  const id = await store.git(['rev-parse', '--verify', '--quiet', BASE]).catch(orNothing);
  return id ? [String(id).trim()] : [];
}

/** Writes a payload into the store, and has `send` take it away. */
export async function wrap(
  store: Store,
  { ref, body, snapshots, base }: Payload,
  send: (ticket: Ticket) => Promise<void>,
): Promise<Ticket> {
  // With the last base beside it, git sends only what differs in a new one.
  const bases = [...new Set([...(base ? [base] : []), ...(await lastBase(store))])];
  const pack = await store.git(['pack-objects', '--quiet', '--revs', '--stdout'], { input: beyond(bases, snapshots) });
  const { sealed, key } = seal({ body, snapshots }, pack);
  const blob = await store.put(sealed, '100644');
  const tree = String(await store.git(['mktree'], { input: `100644 blob ${blob.id}\tbody\n` })).trim();
  const parents = bases.map((one) => `parent ${one}\n`).join('');
  const input = `tree ${tree}\n${parents}author ${STAMP}\ncommitter ${STAMP}\n\nPayload\n`;
  const commit = String(await store.git(['hash-object', '-t', 'commit', '-w', '--stdin'], { input })).trim();
  const ticket = { ref, commit, key };
  await send(ticket).finally(() => discard(store, blob.id));
  if (base) await store.git(['update-ref', BASE, base]);
  return ticket;
}

/** Opens a payload that has been fetched, and puts its snapshots into the store. Git checks each object against its id. */
export async function unwrap<Body>(store: Store, { commit, key }: Ticket): Promise<Opened<Body>> {
  const ids = await store.git(['rev-parse', `${commit}:body`, `${commit}^@`]);
  const [blob = '', ...bases] = String(ids).trim().split('\n');
  const [sealed = Buffer.alloc(0)] = await store.read([{ id: blob, mode: '' }]);
  discard(store, blob);
  const { value, pack } = unseal<Opened<Body>>(sealed, key);
  const { snapshots } = value;

  await store.git(['unpack-objects', '-q'], { input: [pack] });
  await store.git(['rev-list', '--objects', '--quiet', '--stdin'], { input: beyond(bases, snapshots) });
  const commits = await store.read(snapshots.map((id) => ({ id, mode: '' })));
  const odd = snapshots.find((_, i) => !SNAPSHOT.test(String(commits[i])));
  if (odd) throw new Error(`${odd} is not the id that its files give`);
  const [base] = bases;
  if (base && !(await lastBase(store)).includes(base)) await store.git(['update-ref', BASE, base]);
  return value;
}

/** Git's words for all that the snapshots hold and the bases lack. */
function beyond(bases: Snapshot[], snapshots: Snapshot[]): string {
  return [...new Set(snapshots), ...bases.map((base) => `^${base}^{tree}`), ''].join('\n');
}

/** Payloads are many, and of no use once they are sent or read. */
function discard(store: Store, blob: string): void {
  remove(path.join(store.dir, 'objects', blob.slice(0, 2), blob.slice(2)));
}
