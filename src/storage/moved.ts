import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../system/errors.ts';
import { list, lstat, pathsIn, readText, remove, writeAtomic } from '../system/files.ts';
import { tryLock } from '../system/lock.ts';
import { quoted } from '../system/quote.ts';
import { writerOf } from './journal.ts';

// A project's state is filed under its path. This is how it follows a project that is renamed or moved.

/** Names the project's new path. The user writes it after a move to another disk, and Pawl once it has followed. */
const MOVED_TO = 'moved-to';
const SHOWN = 3;

/** The state of a project whose own folder is no more. */
export interface Orphan {
  root: string;
  folder: string;
}

export function orphansIn(home: string): Orphan[] {
  return recorded(home).filter(({ root }) => !fs.existsSync(root));
}

/** What a rename keeps and no copy has. An inode alone is used again, so it takes the folder's birth too. */
export function identityOf(root: string): string {
  const stat = fs.statSync(root, { bigint: true, throwIfNoEntry: false });
  return stat?.birthtimeNs ? `${stat.ino} ${stat.birthtimeNs}` : '';
}

export function hasMoved(folder: string): boolean {
  return lstat(path.join(folder, MOVED_TO)) !== undefined;
}

/** The folder that has the runs of `root`: `own`, to which they are first brought if the project has moved. */
export function followMove(home: string, root: string, own: string): string {
  const former = formerOf(home, root, own);
  if (!former) return own;
  // A working run has its paths open, so its state is used where it lies.
  if (pathsIn(former.folder, 'runs').some(writerOf)) return former.folder;
  try {
    const lock = tryLock(path.join(home, 'move.lock'));
    try {
      if (lock && formerOf(home, root, own)) bring(former, root, own);
    } finally {
      lock?.release();
    }
  } catch (error) {
    // A state folder that cannot be written can still be read.
    if (!['EROFS', 'EACCES', 'EPERM', 'ENOSPC'].includes(codeOf(error) ?? '')) throw error;
  }
  return lstat(former.folder) ? former.folder : own;
}

/** For a project without runs: how to claim those that may be its own. */
export function strayRuns(home: string, root: string): string[] {
  const isNamesake = (orphan: Orphan): number => Number(path.basename(orphan.root) === path.basename(root));
  const latest = ({ folder }: Orphan): string => list(path.join(folder, 'runs')).sort().at(-1) ?? '';
  return orphansIn(home)
    .filter(latest)
    .sort((a, b) => isNamesake(b) - isNamesake(a) || latest(b).localeCompare(latest(a)))
    .slice(0, SHOWN)
    .map((orphan) => `If this project was at ${orphan.root}, this brings its runs here: ${claim(orphan, root)}`);
}

function claim({ folder }: Orphan, root: string): string {
  return `printf %s ${quoted(root)} > ${quoted(path.join(folder, MOVED_TO))}`;
}

function formerOf(home: string, root: string, own: string): Orphan | undefined {
  if (pathsIn(own, 'runs').length > 0) return undefined;
  const identity = identityOf(root);
  return recorded(home).find(({ root: old, folder }) => {
    const isSame = identity !== '' && readText(path.join(folder, 'identity')) === identity;
    if (folder === own || !(isSame || readText(path.join(folder, MOVED_TO)) === root)) return false;
    // The old path may have been left as a link to the new one.
    return !fs.existsSync(old) || fs.realpathSync(old) === root;
  });
}

/** The rename comes last but for the record of it, so a kill leaves the whole to be done again. */
function bring({ root: old, folder }: Orphan, root: string, own: string): void {
  writeAtomic(path.join(folder, MOVED_TO), root);
  const areas = [folder, ...pathsIn(folder).filter((area) => path.basename(area).startsWith('held-'))];
  for (const slot of areas.flatMap((area) => pathsIn(area, 'slots'))) {
    // What `setup` made may hold its own path.
    remove(path.join(slot, 'setup.json'));
    // A copy has the project's name, and may hold a maker's unread work.
    for (const role of pathsIn(slot).filter((file) => lstat(`${file}.index`))) {
      const copy = path.join(role, path.basename(old));
      if (lstat(copy)) fs.renameSync(copy, path.join(role, path.basename(root)));
    }
  }
  // It has no run, but a preview may have left copies there.
  remove(own);
  fs.renameSync(folder, own);
  writeAtomic(path.join(own, 'root'), root);
  writeAtomic(path.join(own, 'identity'), identityOf(root));
}

function recorded(home: string): Orphan[] {
  return pathsIn(home, 'projects').flatMap((folder) => {
    const root = readText(path.join(folder, 'root'));
    return root ? { root, folder } : [];
  });
}
