import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { lstat, sha256 } from '../system/files.ts';
import { fields, orNothing, userGit } from '../system/git.ts';
import { VERSION } from '../system/version.ts';
import { keepId, recallId } from '../workspace/memory.ts';
import { withCheckout } from '../workspace/ref.ts';
import { snapshotFolder } from '../workspace/snapshot.ts';
import type { Store } from '../workspace/store.ts';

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
