import type { State } from '../core/state.ts';
import { clip, some } from '../core/words.ts';
import { send } from '../journal/inbox.ts';
import type { StoredRun } from '../journal/runs.ts';
import { isDiskFull, messageOf, PawlError } from '../system/errors.ts';
import { prune } from '../system/files.ts';
import { userGit } from '../system/git.ts';
import { storeOf } from '../workspace/area.ts';
import { merge } from '../workspace/merge.ts';
import type { Store } from '../workspace/store.ts';
import { tipOf } from './branch.ts';
import { delivered, exclusively } from './delivered.ts';
import { requireUntouched, reread, writeChanges } from './files.ts';
import type { Delivered } from './types.ts';

type Consent = (plan: Delivered) => Promise<void>;

/** Takes back a run's last `apply`, and keeps what the user has done since. */
export function undo(run: StoredRun, consent?: Consent): Promise<Delivered> {
  return exclusively(run, (stored) => takeBack(stored, storeOf(stored.project, stored.state), consent));
}

/** It is a merge, so it also works on an `apply` or an `undo` that was cut short. */
export async function takeBack(
  { project, folder, state }: StoredRun,
  store: Store,
  consent?: Consent,
): Promise<Delivered> {
  const { root } = project;
  const delivery = state.deliveries.at(-1);
  const [stays] = whatStays(state);
  if (!delivery && stays) throw new PawlError(stays, 'Nothing else of this run is applied.');
  if (!delivery) throw new PawlError(`Nothing of run ${state.run} is applied.`, 'There is nothing to undo.');
  // From here until `undone`, the run says that its delivery is cut short.
  const begin = async (): Promise<void> => (delivery.done ? send(folder, { type: 'undoing' }) : undefined);

  if (delivery.to === 'branch') {
    const plan = delivered(state, delivery.attempt, [], delivery.branch);
    await consent?.(plan);
    await begin();
    await deleteBranch(root, delivery.branch, delivery.commit).catch(async (error: unknown) => {
      if (delivery.done) await send(folder, { type: 'applied' });
      throw error;
    });
    await send(folder, { type: 'undone' });
    return plan;
  }

  const applied = await store.diff(delivery.before, delivery.after);
  const paths = applied.map((change) => change.path);
  const now = await reread(store, delivery.after, root, paths);
  const merged = await merge(store, delivery.after, now, delivery.before);
  if ('conflicts' in merged) {
    throw new PawlError(
      `Nothing was changed: you have edited the same lines since, in ${some(merged.conflicts, 10)}.`,
      `Take those edits back first, or revert by hand what this shows: pawl diff --run ${state.run}`,
    );
  }
  const changes = await store.diff(now, merged.snapshot);
  const plan = delivered(state, delivery.attempt, changes);
  await consent?.(plan);
  await requireUntouched(store, root, now, changes);
  await begin();
  await writeChanges(store, root, changes, delivery.modes);
  // A kill may have come between a folder and its file.
  for (const { path: file, before } of applied) if (!before) prune(root, file);
  await send(folder, { type: 'undone' });
  return plan;
}

/** Others may have fetched a pushed branch, and were told of its pull request. */
export function whatStays({ pushed }: State): string[] {
  if (!pushed?.branch) return [];
  const { remote, branch, url } = pushed;
  const close = url ? `close ${url}, and ` : '';
  return [`Pawl cannot take back a push. To withdraw it, ${close}run: git push ${remote} --delete ${branch}`];
}

async function deleteBranch(root: string, branch: string, commit: string): Promise<void> {
  const tip = await tipOf(root, branch);
  if (tip === undefined) return;
  if (tip !== commit) {
    throw new PawlError(`The branch "${branch}" has moved since Pawl made it.`, 'If you mean to, delete it yourself.');
  }
  await userGit(['branch', '-D', '--', branch], { cwd: root, finishes: true }).catch((error: unknown) => {
    if (isDiskFull(error)) throw error;
    throw new PawlError(
      `git would not delete "${branch}": ${clip(messageOf(error), 300)}`,
      'Switch to another branch.',
    );
  });
}
