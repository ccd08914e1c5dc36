import path from 'node:path';
import { some } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { lstat, parents } from '../system/files.ts';
import { fields, orNothing, userGit } from '../system/git.ts';
import { shellWord } from '../system/quote.ts';
import type { Difference, Store } from '../workspace/store.ts';
import { isInnerWorktree } from '../workspace/worktree.ts';

/** What git keeps in its folder while each command waits for the user, and whether `HEAD` is then only half way. */
const MARKERS: [file: string, command: string, isHalfWay: boolean][] = [
  ['rebase-apply/applying', 'am', true],
  ['rebase-apply', 'rebase', true],
  ['rebase-merge', 'rebase', true],
  ['BISECT_LOG', 'bisect', true],
  ['MERGE_HEAD', 'merge', false],
  ['CHERRY_PICK_HEAD', 'cherry-pick', false],
  ['REVERT_HEAD', 'revert', false],
  ['sequencer', 'cherry-pick', true],
];

/** A git command that has stopped in the middle. */
export interface Operation {
  command: string;
  isHalfWay: boolean;
  /** The repository's folder in the project: empty, but for a nested one. */
  folder: string;
  /** Tells this stop from any other. */
  id: string;
}

/** One that is under way in a repository which holds any of these changes. */
export async function operationAt(root: string, changes: Difference[] = []): Promise<Operation | undefined> {
  for (const folder of repositoriesOf(root, changes)) {
    const ask = (...args: string[]) => userGit(args, { cwd: path.join(root, folder) }).catch(orNothing);
    const dir = await ask('rev-parse', '--absolute-git-dir');
    const markers = dir ? MARKERS.filter(([file]) => lstat(path.join(dir, file))) : [];
    const command = markers[0]?.[1];
    if (!command) continue;
    const id = `${command} ${await ask('rev-parse', 'HEAD')}`;
    return { command, isHalfWay: markers.some(([, , isHalfWay]) => isHalfWay), folder, id };
  }
  return undefined;
}

export function underWay({ command, folder }: Operation, danger: string, otherwise = ''): PawlError {
  const git = folder ? `git -C ${shellWord(folder)} ${command}` : `git ${command}`;
  const ends = command === 'bisect' ? `${git} reset` : `${git} --continue, or ${git} --abort`;
  return new PawlError(
    `Nothing was changed: a git ${command} is under way${folder && ` in ${folder}`}, and ${danger}.`,
    `End it first (${ends}), and try again.${otherwise}`,
  );
}

/** Whether a run's work mends a conflict that the run itself started from. Such work belongs to the operation. */
export async function resolves(
  store: Store,
  root: string,
  { folder }: Operation,
  work: Difference[],
): Promise<boolean> {
  const rows = fields(await userGit(['ls-files', '--unmerged', '-z'], { cwd: path.join(root, folder) }));
  const unmerged = new Set(rows.map((row) => path.join(folder, row.slice(row.indexOf('\t') + 1))));
  for (const { path: file, before } of work) {
    if (!before || !unmerged.has(file)) continue;
    const id = await store.git(['hash-object', '--no-filters', '--', path.join(root, file)]).catch(orNothing);
    if (String(id).trim() === before.id) return true;
  }
  return false;
}

/** Refuses to write where the files are not this checkout's to change: in another worktree, or outside a sparse one. */
export async function requireOwnFiles(root: string, changes: Difference[]): Promise<void> {
  const repositories = repositoriesOf(root, changes);
  const worktree = repositories.find((folder) => folder && isInnerWorktree(root, path.join(root, folder)));
  if (worktree) {
    throw new PawlError(
      `Nothing was changed: the work has files in ${worktree}, which is the worktree of another branch.`,
      `Move it out of the project first: git worktree move ${shellWord(worktree)} ../${shellWord(path.basename(worktree))}`,
    );
  }
  const added = changes.filter((change) => !change.before).map((change) => change.path);
  for (const folder of added.length > 0 ? repositories : []) {
    const listed = await userGit(['ls-files', '-t', '-z'], { cwd: path.join(root, folder) }).catch(orNothing);
    const skipped = fields(listed ?? '').flatMap((row) =>
      row.startsWith('S ') ? path.join(folder, row.slice(2)) : [],
    );
    const files = new Set(skipped.filter((file) => !lstat(path.join(root, file))));
    const folders = new Set([...files].flatMap(parents));
    const hit = added.filter((file) => folders.has(file) || [...parents(file), file].some((one) => files.has(one)));
    if (hit.length === 0) continue;
    const git = folder ? `git -C ${shellWord(folder)}` : 'git';
    const outside = shellWord(path.relative(folder, path.dirname(hit[0] ?? '')) || '.');
    throw new PawlError(
      `Nothing was changed: ${some(hit, 10)} would replace what git tracks outside your sparse checkout.`,
      `Bring that in (${git} sparse-checkout add ${outside}), and try again. If the maker never saw it, start a new run.`,
    );
  }
}

/** The project, and the submodules and nested repositories that the changes reach into. */
function repositoriesOf(root: string, changes: Difference[]): string[] {
  const folders = new Set(['', ...changes.flatMap((change) => parents(change.path))]);
  return [...folders].filter((folder) => lstat(path.join(root, folder, '.git')));
}
