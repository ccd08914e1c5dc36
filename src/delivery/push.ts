import { isFailing } from '../core/verdict/scores.ts';
import type { Hooks } from '../run/context.ts';
import { Evidence } from '../storage/evidence.ts';
import { send } from '../storage/inbox.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import { sha256 } from '../system/files.ts';
import { asMarkdown, reportOf, titleOf } from '../views/report/report.ts';
import { storeOf } from '../workspace/area.ts';
import { remoteOf, withCheckout } from '../workspace/ref.ts';
import { type ApplyOptions, plan } from './apply.ts';
import { commitChanges, treeWith } from './branch.ts';
import { hasNoWork, requireCleared } from './clearance.ts';
import { exclusively, planned, recorded } from './delivered.ts';
import { type Pull, pulls, type Repository, repositoryOf } from './github.ts';
import { requireNoCopy, requireNoSecret } from './privacy.ts';
import { ownTip, pushCommit, targetOf, Withheld } from './remote.ts';
import { type Chosen, choose } from './take.ts';
import { withoutTasks } from './ticks.ts';
import type { Delivered } from './types.ts';

export interface PushOptions extends Omit<ApplyOptions, 'branch' | 'consent'> {
  to: 'pr' | 'branch';
  /** No human asked for this one, so it does not propose again what a human has closed. */
  isAutomatic?: boolean;
  /** Asked before anything is pushed, with where it goes and the pull request's text. It throws to refuse. */
  consent?(plan: Delivered, where: string, text: string): Promise<void>;
}

/**
 * Pushes best, or the attempt that is named, to a branch of the remote, and opens or updates its draft pull request. Every step asks the remote
 * what is there already, so it can be repeated after a kill, and from another machine.
 */
export function push(run: StoredRun, options: PushOptions): Promise<Delivered> {
  return exclusively(run, async (stored) => pushWork(await choose(stored, options), options), run.folder);
}

async function pushWork(before: Chosen, options: PushOptions): Promise<Delivered> {
  const { project, folder } = before;
  const { root } = project;
  if (hasNoWork(before.state)) return planned(before, []);
  await requireCleared(before, options);
  // The checker may have spoken just now.
  const own = readRun(project, before.state.run);
  const stored: Chosen = before.taken ? before : own;
  const { state, taken } = stored;
  const store = storeOf(project, state);
  const { name: remote, ref } = await targetOf(state);
  const base = ref.replace('refs/heads/', '');
  const repository = options.to === 'pr' ? await repositoryOf(root, remote) : undefined;

  return withCheckout(project, `${remote}/${base}`, async (checkout) => {
    const merged = await plan({ ...stored, store, options }, checkout, `${remote}/${base}`);
    const { changes } = merged;
    if (changes.length === 0) return planned(stored, changes);
    await requireNoSecret(stored, store, merged.before, merged.after);
    if (!(await remoteOf(root, state.baseline.origin?.ref ?? '')))
      await requireNoCopy(store, merged.before, await withoutTasks(store, state, merged.base), merged.after);

    const stem = branchFor(stored, base);
    const { branch, open } = repository ? await chooseBranch(repository, stem, options) : { branch: stem };
    const other = taken && !taken.isBest ? { ...recorded(stored), faults: taken.faults } : undefined;
    const report = await reportOf(own, ['Review this draft. Pawl never merges it.'], other);
    // The pull request is itself the delivery.
    const body = asMarkdown(report.filter(({ title }) => title !== 'Applied'));
    const result = planned(stored, changes, branch);
    await options.consent?.(result, `${base} of ${repository?.name ?? remote}`, body);
    options.signal.throwIfAborted();

    options.onActivity(`pushing ${branch}`);
    const tree = await treeWith(store, state, checkout, changes);
    const tip = await ownTip(root, remote, branch, checkout.commit);
    const commit = await commitChanges(stored, tree, checkout.commit, tip);
    if (commit !== tip) await pushCommit(root, remote, commit, branch);
    const pushed = { ...recorded(stored), remote, branch, url: open?.url, isWhole: !repository };
    await send(folder, { type: 'pushed', pushed });
    if (!repository) return result;

    const draft = { title: await titleOf(state), body, head: branch, base, draft: true };
    const [pull] = open
      ? await pulls(repository, { method: 'PATCH', path: `/${open.number}`, body: { body } }, options)
      : await pulls(repository, { method: 'POST', path: '', body: draft }, options);
    await send(folder, { type: 'pushed', pushed: { ...pushed, url: pull?.url, isWhole: true } });
    return { ...result, url: pull?.url ?? null };
  });
}

/** The same loop and the same failure give the same name, whatever the night, the commit or the fix. */
function branchFor({ state, folder }: StoredRun, base: string): string {
  const { contract, baseline, list } = state;
  const red = new Evidence(folder).results(baseline.scores).filter(({ role, passed }) => role === 'check' && !passed);
  const failures = red.flatMap(({ name, tests = [] }) => [name, ...tests.filter(isFailing).map(({ id }) => id)]);
  const items = list?.items.map(({ id, task }) => task?.text ?? id) ?? [];
  const hash = sha256(JSON.stringify([contract.goal, base, failures.sort(), items.sort()])).slice(0, 8);
  return `pawl/${contract.name?.replace(/[^\w-]+/g, '-') ?? 'fix'}-${hash}`;
}

/** A branch whose pull request is over is not used again: the next has a number. */
async function chooseBranch(
  repository: Repository,
  stem: string,
  options: Hooks & { isAutomatic?: boolean },
): Promise<{ branch: string; open?: Pull }> {
  const [owner] = repository.name.split('/');
  let last: Pull | undefined;
  for (let n = 1; ; n++) {
    const branch = n === 1 ? stem : `${stem}-${n}`;
    const path = `?state=all&per_page=100&head=${owner}:${branch}`;
    const found = await pulls(repository, { method: 'GET', path }, options);
    const open = found.find(({ state }) => state === 'open');
    // A new commit could ride on an approval, or on an automatic merge.
    if (open && !open.draft)
      throw new Withheld(`${open.url} is marked as ready, so Pawl leaves it alone.`, 'Make it a draft again first.');
    if (found.length === 0 && last?.merged === false && options.isAutomatic)
      throw new Withheld(`${last.url} was for this failure, and was closed.`, 'To open another: pawl apply --pr');
    if (open || found.length === 0) return { branch, open };
    last = found[0];
  }
}
