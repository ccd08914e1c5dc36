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

/** A scan that is still true. */
interface Known extends DirtyFiles {
  /** Files older than this cannot change without showing it. */
  settled: Date;
}

/** Git matches every path of the index against each name that it is given. */
const FEW_PATHS = 10;

/**
 * A lasting folder that is moved from snapshot to snapshot by the paths that differ.
 * Its index lies outside it, so nothing that runs inside can hide a change.
 */
export class Copy {
  /** What the last move left. */
  private held?: { snapshot: Snapshot; spare: string[] };
  private known?: Promise<Known | undefined>;
  /** Work that nobody has asked for yet. It never fails, and all else waits for it. */
  private ahead: Promise<unknown> = Promise.resolve();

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

  /** Always looks anew. The next move goes by what it found, unless `forget` comes between. */
  scan(): Promise<DirtyFiles> {
    const scan = this.ahead.then(() => this.look());
    this.known = scan.catch(() => undefined);
    return scan;
  }

  /** Something may have written to the copy. */
  forget(): void {
    this.known = undefined;
  }

  /** Leaves exactly the snapshot's files, and the paths in `spare`. */
  async moveTo(snapshot: Snapshot, spare: string[]): Promise<void> {
    await this.ahead;
    const known = await this.known;
    const from = this.held?.snapshot;
    this.known = this.held = undefined;
    // Whatever a command or a kill did to this copy, a new one is free of it.
    if (this.isMade()) await this.patch(snapshot, spare, known, from).catch(() => this.make(snapshot));
    else await this.make(snapshot);
    this.held = { snapshot, spare };
  }

  /** Writes out a copy that has no folder yet, and so nothing to lose. If that fails, the next move meets the cause. */
  makeAhead(snapshot: Snapshot, signal: AbortSignal): void {
    if (lstat(this.dir) || signal.aborted) return;
    const clean = (): Known => {
      this.held = { snapshot, spare: [] };
      return { touched: [], deleted: [], added: [], settled: new Date(0) };
    };
    this.known = this.make(snapshot, signal).then(clean, () => undefined);
    this.ahead = this.known;
  }

  /** Finds what commands have done to the copy, and removes what they added. A scan that still holds is enough. */
  cleanAhead(signal: AbortSignal): void {
    const spare = this.held?.spare;
    const clean = async (known?: Known): Promise<Known | undefined> => {
      const dirt = known ?? (this.isMade() ? await this.look() : undefined);
      if (!dirt || !spare || signal.aborted) return dirt;
      return { ...dirt, added: dirt.added.flatMap((file) => this.sweep(file, spare)) };
    };
    const cleaning = Promise.all([this.known, this.ahead]).then(([known]) => clean(known));
    this.known = cleaning.catch(() => undefined);
    this.ahead = this.known;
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

  private async look(): Promise<Known> {
    const settled = new Date(Date.now() - SETTLING_MS);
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
    return { touched, deleted: [...deleted], added, settled };
  }

  private async patch(snapshot: Snapshot, spare: string[], known?: Known, from?: Snapshot): Promise<void> {
    const [dirt, changes] = await Promise.all([
      known ?? this.look(),
      known && from
        ? this.store.diff(from, snapshot)
        : this.git(['diff-index', '--cached', '-z', '--no-renames', '-R', snapshot]).then(differences),
    ]);
    for (const file of dirt.added) this.sweep(file, spare);
    const write = new Set([...dirt.touched, ...dirt.deleted, ...changes.map((change) => change.path)]);
    const removed = changes.filter(({ after }) => !after);
    for (const change of removed) {
      removeAndPrune(this.dir, change.path);
      write.delete(change.path);
    }
    const paths = [...write].map((file) => `${file}\0`).join('');
    if (changes.length > 0 && removed.length === 0 && write.size <= FEW_PATHS) {
      // One process, which writes the index once.
      const options = ['--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'];
      await this.git(['--literal-pathspecs', 'checkout', ...options, snapshot], paths);
      return;
    }
    if (changes.length > 0) {
      const rows = changes.map(({ path, after }) => `${after?.mode ?? 0} ${after?.id ?? '0'.repeat(40)}\t${path}\0`);
      await this.git(['update-index', '-z', '--index-info'], rows.join(''));
    }
    if (write.size > 0) await this.git(['checkout-index', '-f', '-u', '-z', '--stdin'], paths);
    // Git reads in full each file that is as young as the index, at every scan. This one has vouched for them.
    else if (fs.statSync(this.index).mtime < dirt.settled) fs.utimesSync(this.index, dirt.settled, dirt.settled);
  }

  /** Removes a path that no snapshot has, and returns what had to stay of it. */
  private sweep(file: string, spare: string[]): string[] {
    if (spare.includes(file)) return [file];
    const target = path.join(this.dir, file);
    const stat = lstat(target);
    if (!stat) throw new Error(`${file} has a name that cannot be read back`);
    // Cargo checks its own cache, and without it every attempt would compile every dependency.
    if (stat.isDirectory() && isBuildCache(this.dir, file, ['Cargo.toml'])) return [file];
    if (stat.isDirectory() && spare.some((kept) => isWithin(file, kept))) {
      for (const name of list(target)) this.sweep(`${file}/${name}`, spare);
      return [file];
    }
    remove(target);
    return [];
  }

  private isMade(): boolean {
    return this.exists() && lstat(this.index) !== undefined;
  }

  /** The index comes last, so a copy that was cut short has none, and is made anew. */
  private async make(snapshot: Snapshot, signal?: AbortSignal): Promise<void> {
    const draft = `${this.index}.${signal ? 'ahead' : 'new'}`;
    for (const file of [this.index, `${this.index}.lock`, draft, `${draft}.lock`]) remove(file);
    emptyFolder(this.dir);
    const env = { GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: draft };
    await this.store.git(['read-tree', '--reset', '-u', snapshot], { cwd: this.dir, env, signal });
    signal?.throwIfAborted();
    fs.renameSync(draft, this.index);
  }

  private git(args: string[], input?: string): Promise<Buffer> {
    return this.store.git(args, { cwd: this.dir, input, env: { GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: this.index } });
  }
}
