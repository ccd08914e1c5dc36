import fs from 'node:fs';
import path from 'node:path';
import {
  isWithin,
  list,
  lstat,
  parents,
  readText,
  real,
  rebased,
  remove,
  removeAndPrune,
  sha256,
} from '../system/files.ts';
import { runProcess } from '../system/process.ts';
import { fingerprint, type Inventory, inventory } from './fingerprint.ts';
import { copyFile, linkTo, matchFolder, type Original, withPool } from './pool.ts';
import { ledgerOf, markUsed, restoreCaches, shelveCaches, spareHolder } from './spare.ts';

/** Files in which installers write absolute paths: launchers, and Python's editable installs. */
const NAMES_ITS_ROOT = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/(__editable__|_editable_)[^/]*$|\/pyvenv\.cfg$/;
const MAX_LAUNCHER_BYTES = 1024 ** 2;

/** Something that copies get and snapshots do not: a dependency folder, a carried file, what `setup` made. */
export interface Supply {
  path: string;
  /** The folder that has the original at `path`. */
  root: string;
  /** It must be a real copy, where Pawl can see what a command did to it. */
  watched?: boolean;
}

/** The folder in which copies share the files of some supplies. */
export interface Sharing {
  folder: string;
  isShared(supply: Supply): boolean;
}

type Move = [from: string, to: string];
type Stamper = (folder: string, found?: Inventory) => string;

const originals = new WeakMap<Supply, Original>();

/**
 * Gives `dir` a copy of each supply, since a link to the original would let commands harm it.
 * A copy stays from one use to the next, for as long as `ledger` shows that neither side has changed.
 * With `relocate`, what led into the original project leads into `dir`, so a workspace package is the candidate's.
 */
export async function provide(
  dir: string,
  supplies: Supply[],
  ledger: string,
  relocate: boolean,
  sharing?: Sharing,
): Promise<void> {
  markUsed(dir);
  const known = stampsIn(ledger);
  const moveOf = ({ root, path: file }: Supply): Move => [fs.realpathSync(path.join(root, file)), path.join(dir, file)];
  const siblings = supplies.filter((supply) => isWithin('..', supply.path)).map(moveOf);
  const stamps: string[] = [];
  for (const supply of supplies) {
    const [source, target] = moveOf(supply);
    const original = originalOf(supply, source);
    const moves: Move[] = relocate ? [[source, target], [supply.root, dir], ...siblings] : [];
    const stampOf: Stamper = (folder, { hash, apart } = inventory(folder, isLauncher)) => {
      const launchers = sha256(apart.map((file) => file + fingerprint(folder + file)).join());
      return `${original.stamp} ${hash} ${launchers} ${sha256(folder)} ${relocate} ${siblings.length}`;
    };
    const shared = sharing?.isShared(supply) ? sharing : undefined;
    const taken = shared && takeSpare(dir, supply.path, stampOf);
    for (const file of taken?.apart ?? []) await copy(source + file, target + file, moves, () => {});
    let stamp = stampOf(target, taken);
    if (!taken && !known.has(stamp)) {
      fs.mkdirSync(path.dirname(target), { recursive: true });
      const fill = async (put: PutFile): Promise<void> => {
        await copy(source, target, moves, put, original.omitted);
        stamp = stampOf(target);
      };
      if (await clone(source, target)) await fill(() => {});
      else if (shared) {
        const pool = path.join(shared.folder, sha256(source).slice(0, 12));
        await withPool(pool, original, () => fill((from, to, stat) => linkTo(pool, from, to, stat)));
      } else await fill(copyFile);
    }
    stamps.push(stamp);
  }
  if (stamps.some((stamp) => !known.has(stamp))) fs.writeFileSync(ledger, stamps.join('\n'));
}

/** Gives a copy that lacks the folder `file` another copy's. If no command has changed that, the answer is what it holds. */
function takeSpare(dir: string, file: string, stampOf: Stamper): Inventory | undefined {
  const target = path.join(dir, file);
  const holder = list(target).length === 0 ? spareHolder(dir, file) : undefined;
  if (!holder) return undefined;
  const folder = path.join(holder, file);
  const found = inventory(folder, isLauncher);
  const isClean = stampsIn(ledgerOf(holder)).has(stampOf(folder, found));
  shelveCaches(holder, file, found.caches);
  remove(target);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.renameSync(folder, target);
  if (isClean) restoreCaches(dir, file);
  return isClean ? found : undefined;
}

function stampsIn(ledger: string): Set<string> {
  return new Set(readText(ledger)?.split('\n'));
}

function isLauncher(file: string): boolean {
  return NAMES_ITS_ROOT.test(file);
}

/** The state of a supply's original. It is looked at once, whoever asks. */
export function stampOfSupply(supply: Supply): string {
  const file = path.join(supply.root, supply.path);
  return originalOf(supply, real(file) ?? file).stamp;
}

function originalOf(supply: Supply, source: string): Original {
  // Through a sibling's `.git`, a command could reach the user's repository.
  const omitted = isWithin('..', supply.path) ? `${source}/.git` : undefined;
  const original = originals.get(supply) ?? { source, omitted, stamp: fingerprint(source, omitted) };
  originals.set(supply, original);
  return original;
}

/** A candidate may have removed a package, or put a file or a link where its folder was. */
export function hasRoom(dir: string, file: string): boolean {
  if (parents(file).some((folder) => lstat(path.join(dir, folder))?.isDirectory() === false)) return false;
  if (!file.endsWith('/node_modules')) return true;
  if (list(path.join(dir, path.dirname(file))).some((name) => name !== 'node_modules')) return true;
  removeAndPrune(dir, file);
  return false;
}

/** Node does not clone files on APFS, where the system's `cp` does. False if nothing was cloned. */
async function clone(source: string, target: string): Promise<boolean> {
  if (process.platform !== 'darwin') return false;
  remove(target);
  const { code } = await runProcess({ argv: ['cp', '-cR', source, target], cwd: '/', env: process.env });
  if (code !== 0) remove(target);
  return code === 0;
}

type PutFile = (source: string, target: string, stat: fs.Stats) => void;

/** Makes `target` like `source`, whatever is there already. */
async function copy(source: string, target: string, moves: Move[], put: PutFile, omitted?: string): Promise<void> {
  const stat = lstat(source);
  // The user may have uninstalled it since it was listed.
  if (!stat) return remove(target);
  if (stat.isDirectory()) {
    for (const name of matchFolder(source, target, omitted))
      await copy(`${source}/${name}`, `${target}/${name}`, moves, put);
    // Lets the display and Ctrl-C through during a long copy.
    await new Promise(setImmediate);
  } else if (stat.isFile()) {
    const mayMove = moves.length > 0 && stat.size < MAX_LAUNCHER_BYTES && isLauncher(source);
    const moved = mayMove ? movedText(source, moves) : undefined;
    if (moved === undefined) return put(source, target, stat);
    remove(target);
    fs.writeFileSync(target, moved, { mode: stat.mode });
    fs.utimesSync(target, stat.atime, stat.mtime);
  } else {
    remove(target);
    if (stat.isSymbolicLink()) fs.symlinkSync(movedLink(source, target, moves), target);
  }
}

function movedLink(source: string, target: string, moves: Move[]): string {
  if (moves.length === 0) return fs.readlinkSync(source);
  const leadsTo = path.resolve(path.dirname(source), fs.readlinkSync(source));
  const [from, to] = moves.find(([folder]) => isWithin(folder, leadsTo)) ?? [];
  const inCopy = from && to && rebased(leadsTo, from, to);
  return inCopy ? path.relative(path.dirname(target), inCopy) || '.' : leadsTo;
}

/** Undefined if the file names none of the folders. */
function movedText(file: string, moves: Move[]): string | undefined {
  const text = fs.readFileSync(file, 'utf8');
  const sources = moves.map(([from]) => from.replace(/[^\w/]/g, '\\$&'));
  const pattern = new RegExp(`(?<![\\w.-])(${sources.join('|')})(?![\\w.-])`, 'g');
  const moved = text.replace(pattern, (found) => new Map(moves).get(found) ?? found);
  return moved === text || text.includes('\0') ? undefined : moved;
}
