import type { Delivery } from '../core/delivery.ts';
import type { Snapshot } from '../core/events.ts';
import { some } from '../core/words.ts';
import type { Hooks } from '../engine/context.ts';
import { send } from '../journal/inbox.ts';
import { readRun, type StoredRun } from '../journal/runs.ts';
import { PawlError } from '../system/errors.ts';
import { storeOf } from '../workspace/area.ts';
import { findHidden } from '../workspace/hidden.ts';
import { merge } from '../workspace/merge.ts';
import { withCheckout } from '../workspace/ref.ts';
import { snapshotFolder } from '../workspace/snapshot.ts';
import type { Difference, Store } from '../workspace/store.ts';
import { mergeBase } from './base.ts';
import { commitChanges, createBranch, isOnBranch, requireNewBranch, treeWith } from './branch.ts';
import { requireCleared } from './clearance.ts';
import { delivered, exclusively } from './delivered.ts';
import { modesOfDeleted, requireUntouched, writeChanges } from './files.ts';
import type { Delivered } from './types.ts';
import { takeBack } from './undo.ts';
import { requireNoWorse } from './verify.ts';

export interface ApplyOptions extends Hooks {
  branch?: string;
  force?: boolean;
  /** Asked once the merge is known to be sound, before anything changes. It throws to refuse. */
  consent?(plan: Delivered): Promise<void>;
}

interface Plan {
  base: Snapshot;
  before: Snapshot;
  after: Snapshot;
  changes: Difference[];
}

/** Merges best with what the user did meanwhile, all or nothing, into their files or onto a new branch. */
export function apply(run: StoredRun, options: ApplyOptions): Promise<Delivered> {
  return exclusively(run, async (stored) => {
    const { project, state } = stored;
    const store = storeOf(project, state);
    const { branch } = options;
    const last = state.deliveries.at(-1);
    if (last?.done === false) {
      if (last.to === 'files' && branch !== undefined) {
        throw new PawlError('An apply or undo was cut short in your files.', 'First run pawl apply or pawl undo.');
      }
      await takeBack(stored, store);
    }
    await requireCleared(stored, options);
    const { attempt } = state.best;

    const agree = async (changes: Difference[]): Promise<void> => {
      await options.consent?.(delivered(state, attempt, changes, branch));
      options.signal.throwIfAborted();
    };

    if (branch === undefined) {
      const { before, after, changes } = await plan(stored, store, project.root, [], options);
      if (changes.length === 0) return delivered(state, attempt, changes);
      await agree(changes);
      await requireUntouched(store, project.root, before, changes);
      const delivery: Delivery = { to: 'files', attempt, before, after, modes: modesOfDeleted(project.root, changes) };
      await record(stored, store, delivery, () => writeChanges(store, project.root, changes));
      return delivered(state, attempt, changes);
    }

    if (await isOnBranch(readRun(project, state.run), branch)) return delivered(state, attempt, [], branch);
    await requireNewBranch(project.root, branch);
    return withCheckout(project, state.baseline.origin?.ref ?? 'HEAD', async (checkout) => {
      const { changes } = await plan(stored, store, checkout.dir, checkout.files, options, 'the last commit');
      if (changes.length === 0) return delivered(state, attempt, changes);
      await agree(changes);
      const commit = await commitChanges(state, await treeWith(store, state, checkout, changes), checkout.commit);
      const create = () => createBranch(project.root, branch, commit);
      await record(stored, store, { to: 'branch', attempt, branch, commit }, create);
      return delivered(state, attempt, changes, branch);
    });
  });
}

/** Merges best with the files in `dir`, which are the user's own unless they are those of a `commit`. */
export async function plan(
  stored: StoredRun,
  store: Store,
  dir: string,
  tracked: string[],
  options: Hooks & { force?: boolean },
  commit?: string,
): Promise<Plan> {
  const { baseline, best, contract, run } = stored.state;
  options.onActivity('reading your files');
  const sides = await Promise.all([store.files(baseline.snapshot), store.files(best.snapshot)]);
  const known = [...tracked, ...sides.flatMap((files) => [...files.keys()])];
  const skip = [...contract.carry.files, ...findHidden(dir, contract.scope.hidden)];
  const { snapshot: before } = await snapshotFolder(store, dir, skip, known);

  const base = await mergeBase(stored, store, before, commit ? 'branch' : 'files');
  const merged = await merge(store, base, before, best.snapshot);
  if ('conflicts' in merged) {
    throw new PawlError(
      `Nothing was changed: ${commit ?? 'your work'} conflicts with the run's in ${some(merged.conflicts, 10)}.`,
      commit
        ? 'Commit the work that the run started from (for --pr, push it too), start a new run, or apply to your files.'
        : `Set your edits aside, or take the run's work on a branch: pawl apply --branch pawl/${run}`,
    );
  }
  const after = merged.snapshot;
  const changes = await store.diff(before, after);
  if (changes.length > 0 && after !== best.snapshot && !options.force) await requireNoWorse(stored, after, options);
  return { base, before, after, changes };
}

/** The intent is recorded first, so that a change which a kill cuts short can be taken back. */
async function record(stored: StoredRun, store: Store, delivery: Delivery, act: () => Promise<unknown>): Promise<void> {
  await send(stored.folder, { type: 'applying', delivery });
  try {
    await act();
  } catch (error) {
    await takeBack(readRun(stored.project, stored.state.run), store);
    throw error;
  }
  await send(stored.folder, { type: 'applied' });
}
