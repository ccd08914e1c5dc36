import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import type { LoopState } from '../core/state.ts';
import { lstat, pathsIn, readText, real, remove, sha256, writeAtomic } from '../system/files.ts';
import { fields, orNothing, userGit } from '../system/git.ts';
import { VERSION } from '../system/version.ts';
import { type Supply, stampOfSupply } from '../workspace/dependencies.ts';
import { withCheckout } from '../workspace/ref.ts';
import { snapshotFolder } from '../workspace/snapshot.ts';
import type { Store } from '../workspace/store.ts';

// What earlier checks found out about their bases. Each is a ref in the store that belongs to no run, so `gc` frees it.

const MAX_KEPT = 40;
/** A shell changes these by itself. */
const PASSING = /^(_|SHLVL|PWD|OLDPWD|COLUMNS|LINES)$/;
/** The settings by which git writes a commit's files. */
const CHECKOUT_SETTINGS = '^(core\\.(autocrlf|eol|symlinks|attributesfile|sparsecheckout)|filter\\..*)$';

/** A commit's files, as a checkout here has them. */
export async function snapshotOf(
  project: { root: string; folder: string },
  store: Store,
  commit: string,
  carried: string[],
): Promise<Snapshot> {
  const settings = await userGit(['config', '--get-regexp', CHECKOUT_SETTINGS], { cwd: project.root }).catch(orNothing);
  const skip = settings?.includes('core.sparsecheckout') ? [...carried, ...(await leftOut(project.root))] : carried;
  const key = sha256(JSON.stringify([VERSION, commit, skip, settings]));
  const known = recallId(store, key);
  if (known) return known;
  return withCheckout(project, commit, async ({ dir, files, submodules }) => {
    const { snapshot } = await snapshotFolder(store, dir, skip, files);
    // What a submodule's folder holds depends on whether it has been fetched.
    if (submodules.length === 0) keepId(store, key, snapshot);
    return snapshot;
  });
}

/** What a sparse checkout lacks was not removed by the change. */
async function leftOut(root: string): Promise<string[]> {
  const rows = fields(await userGit(['ls-files', '-t', '-z'], { cwd: root }));
  return rows.flatMap((row) => (row.startsWith('S ') && !lstat(path.join(root, row.slice(2))) ? row.slice(2) : []));
}

/** All that a baseline's results are known to depend on. */
export function keyOf({ contract, baseline }: LoopState, sandbox: object | undefined, supplies: Supply[]): string {
  const { checks, dir, setup, carry, scope } = contract;
  const variables = Object.entries(process.env).filter(([name]) => !PASSING.test(name));
  // Installing or upgrading a program changes its folder.
  const programs = process.env.PATH?.split(':').map((folder) => lstat(real(folder) ?? folder)?.mtimeMs);
  return sha256(
    JSON.stringify([
      [VERSION, process.version, sandbox],
      [baseline.snapshot, baseline.ignored],
      [checks, dir, setup, carry, scope],
      [variables.sort(), programs],
      supplies.map((supply) => [supply.path, stampOfSupply(supply)]),
    ]),
  );
}

export async function recall<T>(store: Store, key: string): Promise<T | undefined> {
  const id = recallId(store, key);
  return id ? JSON.parse(String(await store.git(['cat-file', 'blob', id]))) : undefined;
}

export async function keep(store: Store, key: string, value: object): Promise<void> {
  keepId(store, key, (await store.put(JSON.stringify(value), '100644')).id);
}

function recallId(store: Store, key: string): string | undefined {
  return readText(path.join(folderOf(store), key))?.match(/^[\da-f]{40}/)?.[0];
}

function keepId(store: Store, key: string, id: string): void {
  writeAtomic(path.join(folderOf(store), key), `${id}\n`);
  const timeOf = (file: string): number => lstat(file)?.mtimeMs ?? 0;
  const newestFirst = pathsIn(folderOf(store)).sort((a, b) => timeOf(b) - timeOf(a));
  for (const old of newestFirst.slice(MAX_KEPT)) remove(old);
}

function folderOf(store: Store): string {
  return path.join(store.dir, 'refs/runs/checked');
}
