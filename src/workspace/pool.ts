import fs from 'node:fs';
import { emptyFolder, linkOrCopy, list, lstat, readText, remove, sha256 } from '../system/files.ts';
import { fingerprint, SCRATCH } from './fingerprint.ts';

export interface Original {
  source: string;
  /** Its fingerprint. */
  stamp: string;
  /** A path in it that no copy gets. */
  omitted?: string;
}

/** The clock of a disk may lag by a tick. */
const LAG_MS = 20;

/** The last use of each pool. Probes prepare their copies side by side. */
const turns = new Map<string, Promise<unknown>>();

/**
 * Lends the one real copy of a dependency folder, to whose files all the copies have hard links. A command that writes
 * through a link changes the pool, so the pool first gets a new file for each that differs from the original. The
 * changed one then belongs only to copies that have not been prepared since.
 */
export function withPool(pool: string, original: Original, use: () => Promise<void>): Promise<void> {
  const lendOnce = async (): Promise<void> => {
    // The user may have installed something since the run began.
    const source = fingerprint(original.source, original.omitted);
    const stamp = (): string => `${source} ${fingerprint(pool)}`;
    if (readText(`${pool}.stamp`) !== stamp()) await restore(pool, original);
    await use();
    // A new link moves a file's change time too.
    fs.writeFileSync(`${pool}.next`, stamp());
  };
  const lend = async (): Promise<void> => {
    const began = Date.now();
    await lendOnce();
    // A maker may be at work, and the new stamps would vouch for what it wrote meanwhile. It has no link to a new pool.
    if (isWrittenSince(pool, began)) {
      remove(pool);
      await lendOnce();
    }
    fs.renameSync(`${pool}.next`, `${pool}.stamp`);
  };
  const turn = (turns.get(pool) ?? Promise.resolve()).then(lend, lend);
  turns.set(pool, turn);
  return turn;
}

/** The pool's file for an original. A pool has no folders, which would take room of their own. */
function pooledAs(pool: string, source: string): string {
  return `${pool}/${sha256(source).slice(0, 20)}`;
}

/** Makes `target` the pool's file for `source`, unless it is that already. */
export function linkTo(pool: string, source: string, target: string, stat: fs.Stats): void {
  const pooled = pooledAs(pool, source);
  // The original may have gained it just now.
  if (!lstat(pooled)) copyFile(source, pooled, stat);
  const present = lstat(target);
  if (present?.ino === fs.lstatSync(pooled).ino) return;
  if (present) remove(target);
  linkOrCopy(pooled, target);
}

/** Leaves a folder with nothing that `source` lacks, and returns the names to put there. */
export function matchFolder(source: string, target: string, omitted?: string): string[] {
  const names = namesIn(source, omitted);
  if (lstat(target)?.isDirectory()) {
    const wanted = new Set(names);
    fs.chmodSync(target, fs.lstatSync(source).mode | 0o700);
    for (const name of list(target)) if (!wanted.has(name)) remove(`${target}/${name}`);
  } else {
    remove(target);
    fs.mkdirSync(target);
  }
  return names;
}

export function copyFile(source: string, target: string, { atime, mtime }: fs.Stats): void {
  remove(target);
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(target, atime, mtime);
}

function isWrittenSince(pool: string, time: number): boolean {
  return list(pool).some((name) => {
    const { mtimeMs } = fs.lstatSync(`${pool}/${name}`);
    return mtimeMs > time - LAG_MS && mtimeMs < Date.now() + LAG_MS;
  });
}

function namesIn(source: string, omitted?: string): string[] {
  return list(source).filter((name) => !SCRATCH.has(name) && `${source}/${name}` !== omitted);
}

async function restore(pool: string, { source: top, omitted }: Original): Promise<void> {
  if (!lstat(pool)?.isDirectory()) emptyFolder(pool);
  const unwanted = new Set(list(pool).map((name) => `${pool}/${name}`));
  const visit = async (source: string): Promise<void> => {
    const stat = fs.lstatSync(source);
    if (stat.isDirectory()) {
      for (const name of namesIn(source, omitted)) await visit(`${source}/${name}`);
      // Lets the display and Ctrl-C through during a long copy.
      await new Promise(setImmediate);
    } else if (stat.isFile()) {
      const pooled = pooledAs(pool, source);
      unwanted.delete(pooled);
      if (!isSame(source, stat, pooled)) copyFile(source, pooled, stat);
    }
  };
  await visit(top);
  for (const file of unwanted) remove(file);
}

function isSame(source: string, { size, mode, mtimeMs }: fs.Stats, pooled: string): boolean {
  const stat = lstat(pooled);
  if (stat?.size !== size || stat.mode !== mode || Math.abs(stat.mtimeMs - mtimeMs) > 2) return false;
  // Node reads no larger file at once.
  return size < 1024 ** 3 && fs.readFileSync(source).equals(fs.readFileSync(pooled));
}
