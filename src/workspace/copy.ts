import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { emptyFolder, isWithin, list, lstat, parents, remove, removeAndPrune } from '../system/files.ts';
import { fields } from '../system/git.ts';
import { folded, hasOtherCase, Spelling } from '../system/spelling.ts';
import { isStillEmpty } from './empty-folders.ts';
import { type GitView, writeGitView } from './history/git-folder.ts';
import { isBuildCache } from './ignore.ts';
import { SETTLING_MS } from './snapshot.ts';
import { differences, type Store } from './store.ts';

/** How a copy differs from the snapshot that it was last moved to. */
export interface DirtyFiles {
  /** Files that may have changed: git looks only at their size and times. */
  touched: string[];
  deleted: string[];
  /** A wholly new folder is one entry. */
  added: string[];
}

/** A scan that is still true, and the snapshot that it is against. */
export interface Known extends DirtyFiles {
  at: Snapshot;
}

/**
 * A lasting folder that is moved from snapshot to snapshot by the paths that differ.
 * Its index lies outside it, so nothing that runs inside can hide a change.
 */
export class Copy {
  constructor(
    private readonly store: Store,
    readonly dir: string,
    private readonly index: string,
    /** The project's empty folders, which are no change. */
    private readonly folders: string[] = [],
  ) {}

  /** False once a command has removed the folder, or put something else in its place. */
  exists(): boolean {
    return lstat(this.dir)?.isDirectory() === true;
  }

  async scan(): Promise<DirtyFiles> {
    const [changed, others] = await Promise.all([
      this.git(['diff-files', '-z', '--no-renames']).then(differences),
      this.git(['ls-files', '-z', '--others', '--directory']).then(fields),
    ]);
    const added = others
      .map((file) => file.replace(/\/$/, ''))
      .filter((file) => !isStillEmpty(this.dir, file, this.folders));
    const gone = changed.filter(({ after }) => !after || after.mode === '160000').map((change) => change.path);
    const deleted = new Set([...gone, ...(await this.respelled(added))]);
    const touched = changed.map((change) => change.path).filter((file) => !deleted.has(file));
    return { touched, deleted: [...deleted], added };
  }

  /** Leaves exactly the snapshot's files, and the paths in `spare`. */
  async moveTo(snapshot: Snapshot, spare: string[], known?: Known): Promise<void> {
    try {
      if (this.exists() && lstat(this.index)) return await this.patch(snapshot, spare, known);
    } catch {
      // Whatever a command or a kill did to this copy, a new one is free of it.
    }
    for (const file of [this.index, `${this.index}.lock`]) remove(file);
    emptyFolder(this.dir);
    await this.git(['read-tree', '--reset', '-u', snapshot]);
  }

  /** Gives the copy a new `.git` of its own. */
  async giveGit(view: GitView): Promise<void> {
    const dir = path.join(this.dir, '.git');
    await writeGitView(dir, this.store, view);
    fs.copyFileSync(this.index, path.join(dir, 'index'), fs.constants.COPYFILE_FICLONE);
  }

  /** Where the disk ignores case, git still finds a file under its old name after a rename of case alone. */
  private async respelled(added: string[]): Promise<string[]> {
    const suspects = new Set(added.filter((file) => hasOtherCase(this.dir, file)).map(folded));
    if (suspects.size === 0) return [];
    const spelling = new Spelling(this.dir);
    const isSuspect = (file: string): boolean => [...parents(file), file].some((above) => suspects.has(above));
    const tracked = fields(await this.git(['ls-files', '-z']));
    return tracked.filter((file) => isSuspect(folded(file)) && spelling.of(file) !== file);
  }

  private async patch(snapshot: Snapshot, spare: string[], known?: Known): Promise<void> {
    const settled = new Date(Date.now() - SETTLING_MS);
    const [dirt, changes] = await Promise.all([
      known ?? this.scan(),
      known
        ? this.store.diff(known.at, snapshot)
        : this.git(['diff-index', '--cached', '-z', '--no-renames', '-R', snapshot]).then(differences),
    ]);
    for (const file of dirt.added) this.sweep(file, spare);
    const write = new Set([...dirt.touched, ...dirt.deleted, ...changes.map((change) => change.path)]);
    for (const change of changes.filter(({ after }) => !after)) {
      removeAndPrune(this.dir, change.path);
      write.delete(change.path);
    }
    if (changes.length > 0) {
      const rows = changes.map(({ path, after }) => `${after?.mode ?? 0} ${after?.id ?? '0'.repeat(40)}\t${path}\0`);
      await this.git(['update-index', '-z', '--index-info'], rows.join(''));
    }
    if (write.size > 0) await this.git(['checkout-index', '-f', '-u', '-z', '--stdin'], `${[...write].join('\0')}\0`);
    // Git reads in full each file that is as young as the index, at every scan. This one has vouched for them.
    else if (!known && fs.statSync(this.index).mtime < settled) fs.utimesSync(this.index, settled, settled);
  }

  private sweep(file: string, spare: string[]): void {
    if (spare.includes(file)) return;
    const target = path.join(this.dir, file);
    const stat = lstat(target);
    if (!stat) throw new Error(`${file} has a name that cannot be read back`);
    // Cargo checks its own cache, and without it every attempt would compile every dependency.
    if (stat.isDirectory() && isBuildCache(this.dir, file, ['Cargo.toml'])) return;
    if (stat.isDirectory() && spare.some((kept) => isWithin(file, kept))) {
      for (const name of list(target)) this.sweep(`${file}/${name}`, spare);
    } else remove(target);
  }

  private git(args: string[], input?: string): Promise<Buffer> {
    return this.store.git(args, { cwd: this.dir, input, env: { GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: this.index } });
  }
}
