import path from 'node:path';
import { attemptAt, type State } from '../core/state.ts';
import { progress } from '../core/verdict/scores.ts';
import { clip } from '../core/words.ts';
import { readRun } from '../storage/runs.ts';
import { diskFull, isDiskFull, messageOf, PawlError } from '../system/errors.ts';
import { isWithin } from '../system/files.ts';
import { orNothing, userGit } from '../system/git.ts';
import { viewOf } from '../views/model.ts';
import { titleOf } from '../views/report/report.ts';
import type { Checkout } from '../workspace/ref.ts';
import type { Difference, Store } from '../workspace/store.ts';
import { isSameWork } from './delivered.ts';
import type { Chosen } from './take.ts';
import { writeChanges } from './write.ts';

/** The trailer by which Pawl knows a commit of its own. */
export const TREE_MARK = 'Pawl-Tree';

export async function requireNewBranch(root: string, name: string): Promise<void> {
  const valid = await userGit(['check-ref-format', '--branch', name], { cwd: root }).catch(orNothing);
  if (valid !== name)
    throw new PawlError(`"${name}" is no valid name for a branch.`, 'Try one such as pawl/fix-tests.');
  if (await tipOf(root, name)) throw new PawlError(`The branch "${name}" exists already.`, 'Choose another name.');
}

/** Whether an earlier `apply`, which may have been killed before it could say so, has put this attempt there. */
export async function isOnBranch(chosen: Chosen, name: string): Promise<boolean> {
  const tip = await tipOf(chosen.project.root, name);
  return readRun(chosen.project, chosen.state.run).state.deliveries.some(
    (one) => one.to === 'branch' && one.branch === name && one.commit === tip && isSameWork(one, chosen),
  );
}

export async function createBranch(root: string, name: string, commit: string): Promise<void> {
  await userGit(['update-ref', `refs/heads/${name}`, commit, ''], { cwd: root, finishes: true }).catch(cannotCommit);
}

export function tipOf(root: string, branch: string): Promise<string | undefined> {
  return userGit(['rev-parse', '--verify', `refs/heads/${branch}`], { cwd: root }).catch(orNothing);
}

/** The tree of a checkout with some changes, through the user's filters. Their index is not used. */
export async function treeWith(store: Store, state: State, onto: Checkout, changes: Difference[]): Promise<string> {
  const submodule = onto.submodules.find((folder) => changes.some((change) => isWithin(folder, change.path)));
  if (submodule) {
    throw new PawlError(
      `Nothing was changed: the work edits the submodule ${submodule}, which a branch here cannot hold.`,
      'Apply without --branch, and commit in each repository.',
    );
  }
  const cwd = state.project;
  const env = { GIT_INDEX_FILE: path.join(onto.dir, '../branch.index'), GIT_WORK_TREE: onto.dir };
  const settings = ['core.splitIndex', 'core.fsmonitor', 'core.ignoreCase'].flatMap((key) => ['-c', `${key}=false`]);
  const run = (args: string[], input?: string): Promise<string> => userGit([...settings, ...args], { cwd, env, input });
  const listed = (some: Difference[]): string => some.map((change) => `${change.path}\0`).join('');
  await writeChanges(store, onto.dir, changes);
  try {
    // A commit that was fetched for this run is not yet in the user's repository.
    if (onto.remote) await run(['fetch', '--quiet', '--no-write-fetch-head', '--', onto.remote.name, onto.remote.ref]);
    await run(['read-tree', onto.commit]);
    // Where the disk ignores case, a file's old name still leads to it, so removals are named as such.
    await run(['update-index', '--force-remove', '-z', '--stdin'], listed(changes.filter(({ after }) => !after)));
    await run(['update-index', '--add', '--replace', '-z', '--stdin'], listed(changes.filter(({ after }) => after)));
    return await run(['write-tree']);
  } catch (error) {
    return cannotCommit(error);
  }
}

/**
 * Commits a tree on `base`, with the user's identity and signing. With the `tip` of earlier work, the commit follows
 * that too, so that it needs no force; if `tip` has these files already, it is the answer.
 */
export async function commitChanges(chosen: Chosen, tree: string, base: string, tip?: string): Promise<string> {
  const { state } = chosen;
  const run = (args: string[], input?: string): Promise<string> => userGit(args, { cwd: state.project, input });
  try {
    if (tip && (await run(['rev-parse', `${tip}^{tree}`])) === tree) return tip;
    const parents = tip ? [tip, ...((await isAncestor(state.project, base, tip)) ? [] : [base])] : [base];
    const signs = await run(['config', '--type=bool', 'commit.gpgSign']).catch(orNothing);
    const flags = [...parents.flatMap((parent) => ['-p', parent]), ...(signs === 'true' ? ['-S'] : [])];
    return await run(['commit-tree', tree, ...flags], `${await message(chosen)}\n${TREE_MARK}: ${tree}\n`);
  } catch (error) {
    return cannotCommit(error);
  }
}

export async function isAncestor(cwd: string, older: string, newer: string): Promise<boolean> {
  return (await userGit(['merge-base', '--is-ancestor', older, newer], { cwd }).catch(orNothing)) !== undefined;
}

function cannotCommit(error: unknown): never {
  if (isDiskFull(error)) throw diskFull();
  throw new PawlError(`git could not commit: ${clip(messageOf(error), 400)}`, 'Mend that, and apply again.');
}

async function message({ state, taken }: Chosen): Promise<string> {
  if (taken && !taken.isBest) {
    const own = taken.own.state;
    const { attempt } = own.best;
    const verdict = attemptAt(own, attempt)?.verdict;
    const told = verdict ? `Its verdict was "${verdict}"` : 'It had no verdict';
    return `${await titleOf(state)}\n\nAttempt ${attempt} of Pawl run ${own.run}, taken by hand.\n${told}, and it was not the run's best.\n`;
  }
  const { items, run, best, isGoalMet } = viewOf(state, { running: false, alone: false });
  const work = items ? 'The merged work' : `Attempt ${best.attempt}`;
  const passing = best.scores ? `, which passes ${progress(best.scores)} checks` : '';
  const unfinished = isGoalMet ? '' : '\nThe goal is not met yet.';
  return `${await titleOf(state)}\n\n${work} of Pawl run ${run}${passing}.${unfinished}\n`;
}
