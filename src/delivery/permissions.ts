import fs from 'node:fs';
import path from 'node:path';
import type { FilesDelivery, Permissions } from '../core/delivery.ts';
import type { Snapshot } from '../core/events.ts';
import { codeOf } from '../system/errors.ts';
import { list, lstat, parents } from '../system/files.ts';
import { EXECUTABLE, LINK } from '../workspace/import.ts';
import type { Blob, Difference, Store } from '../workspace/store.ts';
import { isFolder } from './files.ts';

// A snapshot knows only the exec bit. Owners, modes and empty folders are read from the disk, and kept in the delivery.

/** Low, since a moved file that is taken for a new one may stop being private. */
const PERCENT_ALIKE = 20;
/** The user may not, or the disk has no such thing. */
const NOT_ALLOWED = ['EPERM', 'EINVAL', 'ENOTSUP', 'ENOSYS'];

/** By path. A folder's ends in a slash. */
export type Remembered = Map<string, Partial<Permissions>>;

/** What the changes would lose of the user's files, and what moved files bring along. */
export async function notePermissions(
  store: Store,
  root: string,
  { before, after, changes }: { before: Snapshot; after: Snapshot; changes: Difference[] },
): Promise<Pick<FilesDelivery, 'permissions' | 'folders'>> {
  const foldersIn = (file: string): string[] =>
    isFolder(root, file) ? [file, ...list(path.join(root, file)).flatMap((name) => foldersIn(`${file}/${name}`))] : [];
  const added = changes.filter((change) => !change.before).map((change) => change.path);
  const deleted = changes.filter((change) => !change.after).map((change) => change.path);
  const displaced = added.flatMap(foldersIn);
  const emptied = new Set(deleted.flatMap(parents));

  const sources = new Map<string, string>();
  for (const change of changes) {
    if (change.before && change.before.mode !== change.after?.mode) sources.set(change.path, change.path);
  }
  for (const folder of [...emptied, ...displaced]) sources.set(`${folder}/`, folder);
  const staying = new Set(deleted.length > 0 ? [...(await store.files(after)).keys()].flatMap(parents) : []);
  const origins = added.length > 0 ? await store.origins(before, after, PERCENT_ALIKE) : new Map();
  addRewritten(root, origins, added, deleted);
  for (const [file, origin] of origins) {
    sources.set(file, origin);
    // A folder that goes with its files has moved too.
    const old = parents(origin).reverse();
    for (const [i, folder] of parents(file).reverse().entries()) {
      const source = old[i];
      if (source && emptied.has(source) && !staying.has(source) && !isFolder(root, folder))
        sources.set(`${folder}/`, source);
    }
  }
  const permissions = [...sources].flatMap(([file, source]) => {
    const stat = lstat(path.join(root, source));
    return stat ? { path: file, mode: stat.mode, uid: stat.uid, gid: stat.gid } : [];
  });
  const folders = [...new Set([...added.flatMap(parents), ...displaced])].filter((one) => isFolder(root, one));
  return { permissions, folders };
}

/** A file that was moved and wholly rewritten is known by its name. A private one, also by being the only one left. */
function addRewritten(root: string, origins: Map<string, string>, added: string[], deleted: string[]): void {
  const unclaimed = (): string[] => {
    const claimed = new Set(origins.values());
    return deleted.filter((file) => !claimed.has(file));
  };
  const unknown = (): string[] => added.filter((file) => !origins.has(file));
  const byName = new Map(unclaimed().map((file) => [path.basename(file), file]));
  for (const file of unknown()) {
    const namesake = byName.get(path.basename(file));
    if (namesake) origins.set(file, namesake);
  }
  const secret = unclaimed().find((file) => ((lstat(path.join(root, file))?.mode ?? 0o004) & 0o004) === 0);
  const [only, ...others] = unknown();
  if (secret && only && others.length === 0) origins.set(only, secret);
}

export function rememberedIn({ modes = [], permissions = [] }: FilesDelivery): Remembered {
  const all = [...modes.map(([file, mode]) => ({ path: file, mode })), ...permissions];
  return new Map(all.map((one) => [one.path, one]));
}

/** What a file gets: what it has now, else what it had, else what anything new in that folder gets. */
export function permissionsOf(
  blob: Blob,
  now: fs.Stats | undefined,
  had: Partial<Permissions> | undefined,
  folder: string,
): Partial<Permissions> {
  const present = now?.isDirectory() ? undefined : now;
  const { uid, gid } = present ?? (had?.uid === undefined ? defaultsIn(folder) : had);
  if (blob.mode === LINK) return { uid, gid };
  const isExecutable = blob.mode === EXECUTABLE;
  const [current, earlier] = [present?.mode, had?.mode].map((mode) => (isOfFile(mode) ? mode : undefined));
  // Setting or clearing the exec bits loses which of them there were.
  const isRestored = current && earlier && withExec(earlier, Boolean(current & 0o100)) === current;
  const mode = isRestored ? earlier : (current ?? earlier);
  return { uid, gid, mode: mode && withExec(mode, isExecutable) };
}

/** Root works in another user's folder on that user's behalf. */
export function defaultsIn(folder: string): Partial<Permissions> {
  const { uid, gid } = fs.statSync(folder);
  return process.getuid?.() === 0 && uid !== 0 ? { uid, gid } : {};
}

/** Sets all that this user may set. False if the owner or the group is not the one wanted. */
export function setPermissions(file: string, { uid, gid, mode }: Partial<Permissions>): boolean {
  const now = fs.lstatSync(file);
  const hasGroup = gid === undefined || gid === now.gid || tried(() => fs.lchownSync(file, -1, gid));
  const hasOwner = uid === undefined || uid === now.uid || tried(() => fs.lchownSync(file, uid, -1));
  // What was meant for one group must not go to another.
  const withheld = hasGroup ? 0 : 0o2070 & ~(((mode ?? 0) & 0o007) << 3);
  if (mode !== undefined) tried(() => fs.chmodSync(file, mode & 0o7777 & ~withheld));
  return hasGroup && hasOwner;
}

function tried(change: () => void): boolean {
  try {
    change();
    return true;
  } catch (error) {
    if (NOT_ALLOWED.includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}

function isOfFile(mode = 0): boolean {
  return (mode & fs.constants.S_IFMT) === fs.constants.S_IFREG;
}

function withExec(mode: number, isExecutable: boolean): number {
  if (Boolean(mode & 0o100) === isExecutable) return mode;
  const plain = mode & (fs.constants.S_IFMT | 0o666);
  return isExecutable ? plain | 0o100 | ((plain & 0o044) >> 2) : plain;
}
