import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, list, lstat, parents, readText, rebased, remove, removeAndPrune } from '../system/files.ts';
import { runProcess } from '../system/process.ts';

/** Tools write these inside dependency folders all the time. They are not copied, and not a change. */
const SCRATCH = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '__pycache__']);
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

const originals = new WeakMap<Supply, string>();

/**
 * Gives `dir` a real copy of each supply, since a link would let commands harm the original.
 * A copy stays from one use to the next, for as long as `ledger` shows that neither side has changed.
 * With `relocate`, what led into the original project leads into `dir`, so a workspace package is the candidate's.
 */
export async function provide(dir: string, supplies: Supply[], ledger: string, relocate: boolean): Promise<void> {
  const known = new Set(readText(ledger)?.split('\n'));
  const stamps: string[] = [];
  for (const supply of supplies) {
    const source = fs.realpathSync(path.join(supply.root, supply.path));
    const target = path.join(dir, supply.path);
    if (!originals.has(supply)) originals.set(supply, fingerprint(source));
    const stamp = (): string => `${originals.get(supply)} ${fingerprint(target)} ${relocate}`;
    let current = stamp();
    if (!known.has(current)) {
      remove(target);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      const moves: Move[] = [
        [source, target],
        [supply.root, dir],
      ];
      await copy(source, target, relocate ? moves : [], await clone(source, target));
      current = stamp();
    }
    stamps.push(current);
  }
  if (stamps.some((stamp) => !known.has(stamp))) fs.writeFileSync(ledger, stamps.join('\n'));
}

/** A candidate may have removed a package, or put a file or a link where its folder was. */
export function hasRoom(dir: string, file: string): boolean {
  if (parents(file).some((folder) => lstat(path.join(dir, folder))?.isDirectory() === false)) return false;
  if (!file.endsWith('/node_modules')) return true;
  if (list(path.join(dir, path.dirname(file))).some((name) => name !== 'node_modules')) return true;
  removeAndPrune(dir, file);
  return false;
}

/** No edit leaves a file's change time as it was. */
function fingerprint(top: string): string {
  const hash = createHash('sha1');
  const visit = (file: string): void => {
    const stat = lstat(file);
    hash.update(stat?.isDirectory() ? `${file}\n` : `${file} ${stat?.size} ${stat?.ctimeMs} ${stat?.ino}\n`);
    if (stat?.isDirectory()) for (const name of list(file)) if (!SCRATCH.has(name)) visit(`${file}/${name}`);
  };
  visit(top);
  return hash.digest('hex');
}

type Move = [from: string, to: string];

/** Node does not clone files on APFS, where the system's `cp` does. False if nothing was cloned. */
async function clone(source: string, target: string): Promise<boolean> {
  if (process.platform !== 'darwin') return false;
  const { code } = await runProcess({ argv: ['cp', '-cR', source, target], cwd: '/', env: process.env });
  if (code !== 0) remove(target);
  return code === 0;
}

/** Where the target `isCloned`, its files and folders are there already, and only the differences are left to make. */
async function copy(source: string, target: string, moves: Move[], isCloned: boolean): Promise<void> {
  const stat = fs.lstatSync(source);
  if (isCloned && !stat.isDirectory() && !stat.isFile()) remove(target);
  if (stat.isDirectory()) {
    if (isCloned) fs.chmodSync(target, stat.mode | 0o700);
    else fs.mkdirSync(target);
    for (const name of list(source)) {
      if (!SCRATCH.has(name)) await copy(`${source}/${name}`, `${target}/${name}`, moves, isCloned);
      else if (isCloned) remove(`${target}/${name}`);
    }
    // Lets the display and Ctrl-C through during a long copy.
    await new Promise(setImmediate);
  } else if (stat.isSymbolicLink() && moves.length === 0) {
    fs.symlinkSync(fs.readlinkSync(source), target);
  } else if (stat.isSymbolicLink()) {
    const leadsTo = path.resolve(path.dirname(source), fs.readlinkSync(source));
    const [from, to] = moves.find(([folder]) => isWithin(folder, leadsTo)) ?? [];
    const inCopy = from && to && rebased(leadsTo, from, to);
    fs.symlinkSync(inCopy ? path.relative(path.dirname(target), inCopy) || '.' : leadsTo, target);
  } else if (stat.isFile()) {
    if (!isCloned) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
    if (moves.length > 0 && stat.size < MAX_LAUNCHER_BYTES && NAMES_ITS_ROOT.test(source)) rewrite(target, moves);
    fs.utimesSync(target, stat.atime, stat.mtime);
  }
}

function rewrite(file: string, moves: Move[]): void {
  const text = fs.readFileSync(file, 'utf8');
  const sources = moves.map(([from]) => from.replace(/[^\w/]/g, '\\$&'));
  const pattern = new RegExp(`(?<![\\w.-])(${sources.join('|')})(?![\\w.-])`, 'g');
  const moved = text.replace(pattern, (found) => new Map(moves).get(found) ?? found);
  if (moved === text || text.includes('\0')) return;
  const { mode } = fs.statSync(file);
  fs.rmSync(file);
  fs.writeFileSync(file, moved, { mode });
}
