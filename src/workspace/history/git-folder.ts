import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../../core/events.ts';
import { remove } from '../../system/files.ts';
import { type Store, writeGitFolder } from '../store.ts';
import { asLines, type StoredHistory, SYMBOLIC } from './history.ts';
import { writeCommit } from './packs.ts';

const CONFIG = '[core]\nrepositoryformatversion = 0\nfilemode = true\n[gc]\nauto = 0\n';
/** In a form that a linter of commit messages accepts. */
const MESSAGE = 'chore: add the work so far\n';

export interface GitView {
  snapshot: Snapshot;
  /** Pawl's own, which win over the project's refs of the same name. */
  branches: Record<string, Snapshot>;
  exclude: string;
  history?: StoredHistory;
  /** The snapshot is only in the index, and not in a commit of its own. */
  isStaged?: boolean;
}

/** Writes a copy's `.git` anew, but for its index. It borrows objects of Pawl's, and none of the project's. */
export async function writeGitView(dir: string, store: Store, view: GitView): Promise<void> {
  const { snapshot, branches, exclude, history, isStaged } = view;
  const isTaken = (ref: string): boolean => Object.hasOwn(branches, ref.replace(/^refs\/(heads|tags)\//, ''));
  const refs = new Map(Object.entries(history?.refs ?? {}).filter(([ref]) => !isTaken(ref)));
  for (const [name, id] of Object.entries(branches)) refs.set(`refs/heads/${name}`, id);

  remove(dir);
  const needsCommit = history && snapshot !== history.committed && !isStaged;
  const head = needsCommit ? await commitOn(history, snapshot, store, dir) : (history?.head ?? snapshot);
  const branch = history ? history.branch : 'refs/heads/main';
  const isAttached = branch !== undefined && !isTaken(branch);
  if (isAttached) refs.set(branch, head);

  const isSymbolic = ([, id]: [string, string]): boolean => id.startsWith(SYMBOLIC);
  const packed = [...refs].filter((ref) => !isSymbolic(ref));
  writeGitFolder(dir, {
    HEAD: `${isAttached ? SYMBOLIC + branch : head}\n`,
    config: CONFIG + (history?.config ?? ''),
    'info/exclude': exclude,
    'objects/info/alternates': asLines([path.join(store.dir, 'objects'), history?.objects ?? []].flat()),
    'packed-refs': asLines(packed.map(([ref, id]) => `${id} ${ref}`)),
    ...(history?.shallow && { shallow: history.shallow }),
  });
  for (const [ref, target] of [...refs].filter(isSymbolic)) {
    fs.mkdirSync(path.dirname(path.join(dir, ref)), { recursive: true });
    fs.writeFileSync(path.join(dir, ref), `${target}\n`);
  }
}

/** Its id follows from the snapshot, so every copy of a run has the same. */
async function commitOn({ head, time }: StoredHistory, snapshot: Snapshot, store: Store, dir: string): Promise<string> {
  const stamp = `Pawl <pawl@localhost> ${time} +0000`;
  const text = `tree ${await store.treeOf(snapshot)}\nparent ${head}\nauthor ${stamp}\ncommitter ${stamp}\n\n${MESSAGE}`;
  return writeCommit(path.join(dir, 'objects'), text);
}
