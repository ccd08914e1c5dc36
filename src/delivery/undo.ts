import type { Delivery, FilesDelivery } from '../core/delivery.ts';
import type { State } from '../core/state.ts';
import { clip, some } from '../core/words.ts';
import { send } from '../storage/inbox.ts';
import type { StoredRun } from '../storage/runs.ts';
import { isDiskFull, messageOf, PawlError } from '../system/errors.ts';
import { parents } from '../system/files.ts';
import { userGit } from '../system/git.ts';
import { storeOf } from '../workspace/area.ts';
import { requireWhole } from '../workspace/snapshot.ts';
import type { Difference, Store } from '../workspace/store.ts';
import { tipOf } from './branch.ts';
import { delivered, exclusively } from './delivered.ts';
import { requireUntouched } from './files.ts';
import { rememberedIn } from './permissions.ts';
import { replay } from './replay.ts';
import { operationAt, requireOwnFiles, underWay } from './repository.ts';
import type { Delivered } from './types.ts';
import { makeFolder, mendCutShort, writeChanges } from './write.ts';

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
  const { attempt } = delivery.item ?? delivery;
  // From here until `undone`, the run says that its delivery is cut short.
  const begin = async (): Promise<void> => (delivery.done ? send(folder, { type: 'undoing' }) : undefined);

  if (delivery.to === 'branch') {
    const plan = delivered(state, attempt, [], delivery.branch);
    await consent?.(plan);
    await begin();
    await deleteBranch(root, delivery.branch, delivery.commit).catch(async (error: unknown) => {
      if (delivery.done) await send(folder, { type: 'applied' });
      throw error;
    });
    await send(folder, { type: 'undone' });
    return plan;
  }

  const whole = await store.diff(delivery.after, delivery.before);
  const operation = await operationAt(root, whole);
  if (operation && operation.id !== delivery.during)
    throw underWay(operation, 'your files are not yet as it will leave them');
  if (delivery.done) requireWhole(root);
  else await mendCutShort(store, root, whole);
  const { before, changes, conflicts } = await replay(
    store,
    { project, state },
    [delivery.after, delivery.before],
    !delivery.done,
  );
  if (delivery.done) requireUndoable(state, delivery, changes, conflicts);
  const plan = { ...delivered(state, attempt, changes), left: conflicts };
  await requireOwnFiles(root, changes);
  await consent?.(plan);
  await requireUntouched(store, root, before, changes);
  await begin();
  const remembered = rememberedIn(delivery);
  await writeChanges(store, root, changes, { from: before, remembered, folders: new Set(delivery.folders), whole });
  for (const folder of displaced(delivery, whole, conflicts)) makeFolder(root, folder, remembered);
  await send(folder, { type: 'undone' });
  return plan;
}

/** Whole files can wait for the user, and the `undo` is not used up. Half-changed ones must become whole. */
function requireUndoable(
  { run }: State,
  { attempt, taken, item }: Delivery,
  changes: Difference[],
  conflicts: string[],
): void {
  if (conflicts.length > 0) {
    const which = taken ? ` ${item?.attempt ?? attempt} --as-applied` : '';
    throw new PawlError(
      `Nothing was changed: you have edited the same lines since, in ${some(conflicts, 10)}.`,
      `Take those edits back first, or revert by hand what this shows: pawl diff${which} --run ${item?.run ?? run}`,
    );
  }
  if (changes.length > 0) return;
  throw new PawlError(
    `Nothing was changed: the work of run ${run} is not in your files, so there is nothing to undo here.`,
    'If it is on another branch or in a stash, go there and undo again.',
  );
}

/** The folders in whose place the `apply` put a file, empty ones among them. */
function displaced({ folders = [] }: FilesDelivery, back: Difference[], left: string[]): string[] {
  const gone = new Set(back.filter(({ path, after }) => !after && !left.includes(path)).map(({ path }) => path));
  return folders.filter((folder) => [...parents(folder), folder].some((one) => gone.has(one)));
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
