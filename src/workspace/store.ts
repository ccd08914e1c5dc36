import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { codeOf, PawlError } from '../system/errors.ts';
import { writeExactly } from '../system/exact-folder.ts';
import { remove, writeAtomic } from '../system/files.ts';
import { DamagedStore, fields, type GitCall, GitError, git } from '../system/git.ts';
import { holder } from '../system/lock.ts';
import { type Edit, importStream } from './import.ts';

/** Switches off all that would let git change a file's bytes. */
export const VERBATIM = '* -text -eol -filter -ident -working-tree-encoding\n';

/** More than this would not fit a command line. */
const MAX_PATHS = 2000;
const KEPT_DIFFS = 8;

/** Git's words for an object that is lost or garbled. */
const DAMAGE =
  /object file .* is empty|is corrupt|bad (tree )?object|inflate: |unable to (read|unpack) (tree |sha1 file|[\da-f]{40})|packfile .*(too small|does not match|cannot be)|index file .*\.idx/;

const CONFIG = `[core]
repositoryformatversion = 0
filemode = true
symlinks = true
ignorecase = false
protectNTFS = false
quotePath = false
trustctime = true
compression = 1
bigFileThreshold = 8m
fsync = objects,reference
fsyncMethod = batch
attributesFile = /dev/null
[gc]
auto = 0
`;

/** A snapshot's id follows from its tree, so these hold for every store. */
const trees = new Map<Snapshot, string>();

export interface Blob {
  mode: string;
  id: string;
}

/** One path that differs between two snapshots. A side that lacks it is undefined. */
export interface Difference {
  path: string;
  before?: Blob;
  after?: Blob;
}

/** A difference as people and programs are told of it. This shape is public. */
export interface ChangedFile {
  path: string;
  change: 'added' | 'modified' | 'deleted';
}

export function changedFile({ path, before, after }: Difference): ChangedFile {
  return { path, change: before && after ? 'modified' : after ? 'added' : 'deleted' };
}

/**
 * A project's private git store. A snapshot is a commit with no parent and a fixed date and author,
 * so its id follows from its files alone.
 */
export class Store {
  readonly dir: string;
  /** The stages of a verdict, and the moves of the copies, ask for the same few. The oldest comes first. */
  private readonly diffs = new Map<string, Buffer>();
  private lastListing?: { snapshot: Snapshot; output: Buffer };

  constructor(
    projectFolder: string,
    private readonly run: string,
  ) {
    this.dir = path.join(projectFolder, 'store.git');
    if (!fs.existsSync(this.dir)) create(this.dir);
    // An object that seems to be here already may be about to go.
    const collector = holder(this.gcLock);
    if (collector) throw new PawlError(`pawl gc is at work here, as process ${collector}.`, 'Try again in a moment.');
  }

  get gcLock(): string {
    return path.join(this.dir, 'gc.lock');
  }

  git(args: string[], call: Partial<GitCall> = {}): Promise<Buffer> {
    return git(args, { cwd: this.dir, ...call, env: { GIT_DIR: this.dir, ...call.env } }).catch((error: unknown) => {
      throw error instanceof GitError && DAMAGE.test(error.message) ? new DamagedStore(this.dir, error.message) : error;
    });
  }

  /** A new snapshot: `base` with some paths changed. Its cost follows the edits, not the tree. */
  async write(base: Snapshot | undefined, edits: Edit[]): Promise<Snapshot> {
    if (base && edits.length === 0) return base;
    const input = importStream(`refs/runs/${this.run}/${randomUUID()}`, base && (await this.treeOf(base)), edits);
    const output = await this.git(['fast-import', '--quiet', '--done', '--depth=0'], { input, finishes: true });
    const [tree = '', snapshot = ''] = output.toString().match(/[\da-f]{40}/g) ?? [];
    trees.set(snapshot, tree);
    return snapshot;
  }

  async diff(from: Snapshot, to: Snapshot): Promise<Difference[]> {
    if (from === to) return [];
    const output = this.diffs.get(from + to) ?? (await this.git(['diff-tree', '-r', '-z', '--no-renames', from, to]));
    this.diffs.set(from + to, output);
    for (const old of [...this.diffs.keys()].slice(0, -KEPT_DIFFS)) this.diffs.delete(old);
    return differences(output);
  }

  /** The files of `to` that git takes for moved or copied, each with the path in `from` that it came from. */
  async origins(from: Snapshot, to: Snapshot, percentAlike: number): Promise<Map<string, string>> {
    const args = ['diff-tree', '-r', '-z', '--name-status', `-C${percentAlike}%`, '--diff-filter=CR', from, to];
    const rows = String(await this.git(args)).matchAll(/\w+\0([^\0]+)\0([^\0]+)\0/g);
    return new Map(Array.from(rows, ([, origin = '', file = '']) => [file, origin]));
  }

  /** The start of a patch, for reading. */
  async patch(from: Snapshot, to: Snapshot, maxBytes?: number): Promise<Buffer> {
    return this.git(['diff-tree', '-r', '-p', '-M', from, to], { maxBytes });
  }

  /** The text diff of some paths, or of all. */
  async patchOf(from: Snapshot, to: Snapshot, paths: string[] = []): Promise<Buffer> {
    const only = paths.length > MAX_PATHS ? [] : paths;
    return this.git(['--literal-pathspecs', 'diff-tree', '-r', '-p', '-M', from, to, '--', ...only]);
  }

  async files(snapshot: Snapshot): Promise<Map<string, Blob>> {
    const known = this.lastListing?.snapshot === snapshot ? this.lastListing.output : undefined;
    const output = known ?? (await this.git(['ls-tree', '-r', '-z', snapshot]));
    this.lastListing = { snapshot, output };
    const rows = fields(output);
    return new Map(rows.map((row) => [row.slice(53), { mode: row.slice(0, 6), id: row.slice(12, 52) }]));
  }

  async put(content: string | Buffer, mode: string): Promise<Blob> {
    return { mode, id: (await this.git(['hash-object', '-w', '--stdin'], { input: [content] })).toString().trim() };
  }

  /** Several blobs through one process. */
  async read(blobs: Blob[]): Promise<Buffer[]> {
    if (blobs.length === 0) return [];
    const input = blobs.map((blob) => `${blob.id}\n`).join('');
    const output = await this.git(['cat-file', '--batch=%(objectsize)'], { input });
    let offset = 0;
    return blobs.map(({ id }) => {
      const start = output.indexOf('\n', offset) + 1;
      const end = start + Number(output.toString('latin1', offset, start));
      if (Number.isNaN(end)) throw new DamagedStore(this.dir, `${id} is missing`);
      offset = end + 1;
      return output.subarray(start, end);
    });
  }

  /** Keeps a snapshot that another run wrote for as long as this one. */
  hold(snapshot: Snapshot): void {
    writeAtomic(path.join(this.dir, 'refs/runs', this.run, snapshot), `${snapshot}\n`);
  }

  /** Lets go of the snapshots of a run that never was. */
  forget(): void {
    remove(path.join(this.dir, 'refs/runs', this.run));
  }

  /** Spares `treeOf` a process. */
  knowTree(snapshot: Snapshot, tree: string): void {
    trees.set(snapshot, tree);
  }

  async treeOf(snapshot: Snapshot): Promise<string> {
    const tree = trees.get(snapshot) ?? (await this.git(['rev-parse', `${snapshot}^{tree}`])).toString().trim();
    trees.set(snapshot, tree);
    return tree;
  }
}

/** Reads git's raw diff format. */
export function differences(output: Buffer): Difference[] {
  const rows = output.toString().matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g);
  const blob = (mode = '', id = ''): Blob | undefined => (Number(mode) === 0 ? undefined : { mode, id });
  return Array.from(rows, (row) => ({ path: row[5] ?? '', before: blob(row[1], row[3]), after: blob(row[2], row[4]) }));
}

/** Writes the few files that make a folder a git directory. `git init` costs a process and copies templates. */
export function writeGitFolder(dir: string, files: Record<string, string | Buffer>): void {
  // Git would make `pack` itself, but does not say why when a full disk refuses that.
  const folders = { 'objects/info/': '', 'objects/pack/': '', 'refs/heads/': '' };
  writeExactly(dir, { ...folders, HEAD: 'ref: refs/heads/main\n', 'info/attributes': VERBATIM, ...files });
}

function create(dir: string): void {
  const draft = `${dir}.${randomUUID()}`;
  try {
    writeGitFolder(draft, { config: CONFIG });
    fs.renameSync(draft, dir);
  } catch (error) {
    // Another run may have been quicker.
    if (codeOf(error) !== 'ENOTEMPTY' && codeOf(error) !== 'EEXIST') throw error;
  } finally {
    remove(draft);
  }
}
