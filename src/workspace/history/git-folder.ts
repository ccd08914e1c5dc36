import path from 'node:path';
import type { Snapshot } from '../../core/events.ts';
import { type Store, writeGitFolder } from '../store.ts';
import { asLines, type StoredHistory, SYMBOLIC } from './history.ts';
import { looseCommit } from './packs.ts';
import type { Staging } from './staging.ts';

const CONFIG = '[core]\nrepositoryformatversion = 0\nfilemode = true\n[gc]\nauto = 0\n';
/** In a form that a linter of commit messages accepts. */
const MESSAGE = 'chore: add the work so far\n';

interface Refs {
  packed: string;
  symbolic: [ref: string, target: string][];
}

/** A project may have thousands of tags, and each attempt prepares several copies. */
const listed = new WeakMap<StoredHistory, Refs>();

export interface GitView {
  snapshot: Snapshot;
  /** Pawl's own, which win over the project's refs of the same name. */
  branches: Record<string, Snapshot>;
  exclude: string;
  history?: StoredHistory;
  staging?: Staging;
}

/** Leaves a copy's `.git` as new, and without an index. It borrows objects of Pawl's, and none of the project's. */
export async function writeGitView(dir: string, store: Store, view: GitView): Promise<void> {
  const { snapshot, branches, exclude, history, staging } = view;
  const taken = Object.keys(branches).flatMap((name) => [`refs/heads/${name}`, `refs/tags/${name}`]);
  const own = Object.entries(branches).map(([name, id]) => `${id} refs/heads/${name}`);

  const needsCommit = history && snapshot !== history.committed && staging !== 'staged';
  const commit = needsCommit ? looseCommit(commitOn(history, await store.treeOf(snapshot))) : undefined;
  const head = commit?.id ?? history?.head ?? snapshot;
  const branch = history ? history.branch : 'refs/heads/main';
  const hasBranch = branch !== undefined && !taken.includes(branch);
  const isAttached = hasBranch && staging !== 'detached';
  if (hasBranch) own.push(`${isAttached ? head : history?.head} ${branch}`);

  const { packed = '', symbolic = [] } = history ? refsOf(history, taken) : {};
  writeGitFolder(dir, {
    HEAD: `${isAttached ? SYMBOLIC + branch : head}\n`,
    config: CONFIG + (history?.config ?? ''),
    'info/exclude': exclude,
    'objects/info/alternates': asLines([path.join(store.dir, 'objects'), history?.objects ?? []].flat()),
    'packed-refs': packed + asLines(own),
    ...(history?.shallow && { shallow: history.shallow }),
    ...(commit && { [`objects/${commit.file}`]: commit.content }),
    ...Object.fromEntries(symbolic.map(([ref, target]) => [ref, `${target}\n`])),
  });
}

/** The project's refs, but for its own branch and those that are `taken`. */
function refsOf(history: StoredHistory, taken: string[]): Refs {
  const shadowed = taken.filter((ref) => ref in history.refs);
  const known = shadowed.length === 0 ? listed.get(history) : undefined;
  if (known) return known;
  const all = Object.entries(history.refs).filter(([ref]) => ref !== history.branch && !shadowed.includes(ref));
  const refs = {
    packed: asLines(all.flatMap(([ref, id]) => (id.startsWith(SYMBOLIC) ? [] : `${id} ${ref}`))),
    symbolic: all.filter(([, id]) => id.startsWith(SYMBOLIC)),
  };
  if (shadowed.length === 0) listed.set(history, refs);
  return refs;
}

/** Its id follows from the snapshot, so every copy of a run has the same. */
function commitOn({ head, time }: StoredHistory, tree: string): string {
  const stamp = `Pawl <pawl@localhost> ${time} +0000`;
  return `tree ${tree}\nparent ${head}\nauthor ${stamp}\ncommitter ${stamp}\n\n${MESSAGE}`;
}
