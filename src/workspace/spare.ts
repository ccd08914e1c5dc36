import { AsyncLocalStorage } from 'node:async_hooks';
import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../system/errors.ts';
import { emptyFolder, list, lstat, real, remove, sha256 } from '../system/files.ts';

// Even with all its files shared, a dependency folder takes room. So one that is not in use moves to the copy that needs it.

/** Each attempt needs these, so they are the last to give. */
const BUSIEST = ['trial', 'maker'];

interface Work {
  isOver: boolean;
}

const current = new AsyncLocalStorage<Work>();
/** For each copy's folder, the work that it was last prepared for. */
const users = new Map<string, Work>();

/** Once `use` has ended, the copies that it prepared may lose their dependencies. Any other is kept whole. */
export function usingCopies<T>(use: () => Promise<T>): Promise<T> {
  const work = { isOver: false };
  return current.run(work, use).finally(() => Object.assign(work, { isOver: true }));
}

export function markUsed(dir: string): void {
  users.set(dir, current.getStore() ?? { isOver: false });
}

/** Another copy of the slot that has the folder `file`, and no need of it. Copies lie at `SLOT/ROLE/PROJECT`. */
export function spareHolder(dir: string, file: string): string | undefined {
  const slot = path.resolve(dir, '../..');
  const roles = list(slot).flatMap((name) => name.match(/^(.+)\.supplies$/)?.[1] ?? []);
  // Other copies are filled from that of `setup`, and in a claimed slot an agent may be at work between two commands.
  const kept = ['setup', ...(lstat(path.join(slot, 'claim')) ? ['maker', 'checker'] : [])];
  return roles
    .filter((role) => !kept.includes(role))
    .sort((a, b) => BUSIEST.indexOf(a) - BUSIEST.indexOf(b))
    .map((role) => path.join(slot, role, path.basename(dir)))
    .filter((other) => users.get(other)?.isOver !== false)
    .find((other) => {
      const folder = path.join(other, file);
      // A command may have left a link on the way, which could lead to the user's own.
      const isInPlace = real(folder) === path.join(real(slot) ?? slot, path.relative(slot, folder));
      return isInPlace && folder !== path.join(dir, file) && list(folder).length > 0;
    });
}

/** The record of what a copy's supplies were like when it got them. */
export function ledgerOf(dir: string): string {
  return `${path.dirname(dir)}.supplies`;
}

/** What tools have cached in a folder stays with its copy: a maker's must not reach a check, nor a holdout's a maker. */
export function shelveCaches(dir: string, file: string, caches: string[]): void {
  const shelf = shelfOf(dir, file);
  emptyFolder(shelf);
  for (const cache of caches) {
    const place = path.join(dir, file, cache);
    tried(() => fs.renameSync(place, path.join(shelf, encodeURIComponent(cache))));
    remove(place);
  }
}

export function restoreCaches(dir: string, file: string): void {
  const shelf = shelfOf(dir, file);
  for (const name of list(shelf))
    tried(() => fs.renameSync(path.join(shelf, name), path.join(dir, file, decodeURIComponent(name))));
}

function shelfOf(dir: string, file: string): string {
  return path.join(`${path.dirname(dir)}.caches`, sha256(file).slice(0, 12));
}
