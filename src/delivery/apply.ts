import { applyCommand, type Delivery, type FilesDelivery } from '../core/delivery.ts';
import type { Snapshot } from '../core/events.ts';
import { some } from '../core/words.ts';
import type { Hooks } from '../run/context.ts';
import { lossOn } from '../run/observe/recheck.ts';
import { sandboxFor } from '../run/start/confining.ts';
import { send } from '../storage/inbox.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { storeOf } from '../workspace/area.ts';
import { findHidden } from '../workspace/hidden.ts';
import { lineByLine } from '../workspace/merge.ts';
import { type Checkout, withCheckout } from '../workspace/ref.ts';
import { requireWhole, snapshotFolder } from '../workspace/snapshot.ts';
import type { Difference, Store } from '../workspace/store.ts';
import { mergeBase } from './base.ts';
import { commitChanges, createBranch, isOnBranch, requireNewBranch, treeWith } from './branch.ts';
import { hasNoWork, requireCleared } from './clearance.ts';
import { exclusively, isSameWork, planned, recorded } from './delivered.ts';
import { requireUntouched } from './files.ts';
import { nextOrder } from './order.ts';
import { notePermissions, rememberedIn } from './permissions.ts';
import { replay } from './replay.ts';
import { operationAt, requireOwnFiles, resolves, underWay } from './repository.ts';
import { type Chosen, choose, type Named, remeasured } from './take.ts';
import { mergeWork, withPlanOf } from './ticks.ts';
import type { Delivered } from './types.ts';
import { leaveOutUncommitted, requireNoneLeft } from './uncommitted.ts';
import { takeBack } from './undo.ts';
import { mendCutShort, writeChanges } from './write.ts';

export interface ApplyOptions extends Hooks, Named {
  branch?: string;
  force?: boolean;
  /** Asked once the merge is known to be sound, before anything changes. It throws to refuse. */
  consent?(plan: Delivered): Promise<void>;
}

/** The run that is being delivered, with what every step of that needs. */
interface Applying<Options = ApplyOptions> extends Chosen {
  store: Store;
  options: Options;
}

type Merging = Applying<Omit<ApplyOptions, 'consent'>>;

interface Plan {
  base: Snapshot;
  before: Snapshot;
  after: Snapshot;
  changes: Difference[];
  unticked: string[];
}

/** Merges best, or the attempt that is named, with what the user did meanwhile, all or nothing, into their files or onto a new branch. */
export function apply(given: StoredRun, options: ApplyOptions): Promise<Delivered> {
  return exclusively(given, async (stored) => {
    const { project, state } = stored;
    const store = storeOf(project, state);
    const run = { ...(await choose(stored, options)), store, options };
    const { branch } = options;
    const last = state.deliveries.at(-1);
    if (last?.done === false) {
      if (last.to === 'files' && isSameWork(last, run) && branch === undefined) return finish(run, last);
      if (last.to === 'files' && (branch !== undefined || last.taken || run.taken)) {
        const again = last.taken ? applyCommand(last, state.run) : 'pawl apply';
        throw new PawlError('An apply or undo was cut short in your files.', `First run ${again} or pawl undo.`);
      }
      await takeBack(stored, store);
    }
    if (hasNoWork(run.state)) return planned(run, []);
    await requireCleared(run, options);
    return branch === undefined ? toFiles(run) : toBranch(run, branch);
  });
}

async function toFiles(run: Applying): Promise<Delivered> {
  const { project, state, store, options } = run;
  const { root } = project;
  requireWhole(root);
  // This comes first, since the operation's own conflicts would otherwise pass for the user's edits.
  const during = await mayWrite(run, await store.diff(state.baseline.snapshot, state.best.snapshot));
  const merged = await plan(run);
  const { before, after, changes, unticked } = merged;
  const result = { ...planned(run, changes), ...(unticked.length > 0 && { unticked }) };
  if (changes.length === 0) return result;
  await requireOwnFiles(root, changes);
  await agree(result, options);
  await requireUntouched(store, root, before, changes);
  const noted = await notePermissions(store, root, merged);
  const delivery: FilesDelivery = { to: 'files', ...recorded(run), before, after, during, ...noted };
  await record(run, delivery, () =>
    writeChanges(store, root, changes, { from: before, remembered: rememberedIn(delivery) }),
  );
  return result;
}

/** Goes on from wherever an `apply` or an `undo` was cut short, until all of the work is in place. */
async function finish(run: Applying, delivery: FilesDelivery): Promise<Delivered> {
  const { project, state, folder, store, options } = run;
  const { root } = project;
  await requireCleared(run, options);
  const all = await store.diff(delivery.before, delivery.after);
  if (!delivery.during) await mayWrite(run, all);
  await mendCutShort(store, root, all);
  const { before, changes, conflicts } = await replay(store, run, [delivery.before, delivery.after], true);
  if (conflicts.length > 0) {
    throw new PawlError(
      `The apply is still cut short: you have since edited the same lines, in ${some(conflicts, 10)}.`,
      `This takes the work back, and keeps your lines: pawl undo --run ${state.run}`,
    );
  }
  const edits = changes.map(({ path, after }) => ({ path, blob: after }));
  const whole = await store.write(await read(run), edits);
  if (whole !== delivery.after) await requireNoWorse(run, whole, changes);
  const result = planned(run, all);
  await requireOwnFiles(root, changes);
  await agree(result, options);
  await requireUntouched(store, root, before, changes);
  await writeChanges(store, root, changes, { from: before, remembered: rememberedIn(delivery), whole: all });
  await send(folder, { type: 'applied' });
  return result;
}

async function toBranch(run: Applying, branch: string): Promise<Delivered> {
  const { project, state, store, options } = run;
  const ref = state.baseline.origin?.ref ?? 'HEAD';
  if (await isOnBranch(run, branch)) return planned(run, [], branch);
  await requireNewBranch(project.root, branch);
  const operation = /^(HEAD|@)(?![\w/-])/.test(ref) ? await operationAt(project.root) : undefined;
  if (operation?.isHalfWay) throw underWay(operation, 'the branch would start from its half-done HEAD');

  return withCheckout(project, ref, async (checkout) => {
    const head = await read(run, checkout);
    const start = await mergeBase(run, store, head, 'branch');
    // A run that started from a ref has seen nothing uncommitted.
    const committed = state.baseline.origin ? start : head;
    const { base, best, omitted, derived } = await leaveOutUncommitted(store, committed, start, state.best.snapshot);
    const merged = await mergeWork(store, state, [base, head, best], state.baseline.origin ? undefined : lineByLine);
    if (merged.conflicts.length > 0) throw conflict(run, merged.conflicts, 'the last commit');
    const after = await store.write(head, merged.edits);
    if (!options.force)
      await requireNoneLeft(store, [committed, await withPlanOf(store, state, committed, start), after], derived);
    const changes = await store.diff(head, after);
    if (changes.length === 0) return { ...planned(run, changes), left: omitted };
    await requireNoWorse(run, after, changes);

    const result = { ...planned(run, changes, branch), left: omitted };
    await agree(result, options);
    const commit = await commitChanges(run, await treeWith(store, state, checkout, changes), checkout.commit);
    await record(run, { to: 'branch', ...recorded(run), branch, commit }, () =>
      createBranch(project.root, branch, commit),
    );
    return result;
  });
}

/** Merges best with the user's files, or with the `checkout` of a `commit`. */
export async function plan(run: Merging, checkout?: Checkout, commit?: string): Promise<Plan> {
  const { store, state } = run;
  const before = await read(run, checkout);
  const base = await mergeBase(run, store, before, checkout ? 'branch' : 'files');
  const { edits, conflicts, unticked } = await mergeWork(store, state, [base, before, state.best.snapshot]);
  if (conflicts.length > 0) throw conflict(run, conflicts, commit);
  const after = await store.write(before, edits);
  const changes = await store.diff(before, after);
  await requireNoWorse(run, after, changes);
  return { base, before, after, changes, unticked };
}

async function read({ project, state, store, options }: Merging, checkout?: Checkout): Promise<Snapshot> {
  const { dir, files: tracked } = checkout ?? { dir: project.root, files: [] };
  const { baseline, best, contract } = state;
  options.onActivity('reading your files');
  const sides = await Promise.all([store.files(baseline.snapshot), store.files(best.snapshot)]);
  const known = [...tracked, ...sides.flatMap((files) => [...files.keys()])];
  const skip = [...contract.carry.files, ...findHidden(dir, contract.scope.hidden)];
  return (await snapshotFolder(store, dir, skip, known)).snapshot;
}

function conflict(run: Chosen, files: string[], commit?: string): PawlError {
  const id = run.state.run;
  return new PawlError(
    `Nothing was changed: ${commit ?? 'your work'} conflicts with the run's in ${some(files, 10)}.`,
    commit
      ? 'Commit the work that the run started from (for --pr, push it too), start a new run, or apply to your files.'
      : `Set your edits aside, or take the run's work on a branch: ${applyCommand(recorded(run), id)} --branch pawl/${id}`,
  );
}

/** Nobody has measured best merged with the user's edits, so all the checks run on that. */
async function requireNoWorse(run: Merging, merged: Snapshot, changes: Difference[]): Promise<void> {
  const { project, state, options } = run;
  if (changes.length === 0 || merged === state.best.snapshot || options.force) return;
  const { sandbox } = await sandboxFor(project, state.contract);
  const where = { hooks: options, sandbox };
  const undone = changes.map(({ path, before }) => ({ path, blob: before }));
  const sameAs = state.contract.same && (await run.store.write(merged, undone));
  const items = state.list?.items.filter(({ join }) => join);
  // The last task has kept the tests of all before it passing.
  const owners = items?.slice(items[0]?.task ? -1 : 0).map((item) => readRun(project, item.run));
  const other = run.taken && !run.taken.isBest ? [run.taken.own] : [];
  for (const given of owners ? [...owners, ...other] : [run]) {
    // The user has accepted the failures of an attempt that they named, and no others.
    const owner = other.length > 0 ? await remeasured(given, state.best.snapshot, where) : given;
    const loss = owner && (await lossOn(merged, owner, where, sameAs));
    if (!loss) continue;
    throw new PawlError(
      `Nothing was changed: merged with your files, the work is worse than it was measured: ${loss}.`,
      'Start a new run from your files as they are now, or apply it anyway with --force.',
    );
  }
}

/** Refuses in the middle of a git operation, unless the work is meant for it. Then it gives that operation's id. */
async function mayWrite(run: Applying, work: Difference[]): Promise<string | undefined> {
  const { project, state, store, options } = run;
  const { root } = project;
  const operation = work.length > 0 ? await operationAt(root, work) : undefined;
  if (!operation || options.force || (await resolves(store, root, operation, work))) return operation?.id;
  // The run started from this very merge, as one does that mends the tests which it broke.
  if (!operation.isHalfWay && (await read(run)) === state.baseline.snapshot) return operation.id;
  throw underWay(operation, 'aborting it could wipe the work', ' To make the work part of it, add --force.');
}

async function agree(result: Delivered, { consent, signal }: ApplyOptions): Promise<void> {
  await consent?.(result);
  signal.throwIfAborted();
}

/** The intent is recorded first, so that a change which a kill cuts short can be taken back. */
async function record(run: Applying, delivery: Delivery, act: () => Promise<unknown>): Promise<void> {
  await send(run.folder, { type: 'applying', delivery: { ...delivery, order: nextOrder(run.project) } });
  try {
    await act();
  } catch (error) {
    await takeBack(readRun(run.project, run.state.run), run.store);
    throw error;
  }
  await send(run.folder, { type: 'applied' });
}
