import type { State } from '../core/state.ts';
import { clip } from '../core/words.ts';
import { messageOf, PawlError } from '../system/errors.ts';
import { orNothing, userGit } from '../system/git.ts';
import { type Remote, remoteOf } from '../workspace/ref.ts';
import { isAncestor, TREE_MARK } from './branch.ts';

/** Pawl will not push, and trying again would not change that: people have taken the branch over, or the work holds a secret. */
export class Withheld extends PawlError {}

/** The remote's branch that the work is for: the one that `from` names, else the upstream, else origin's default. */
export async function targetOf({ project: cwd, baseline }: State): Promise<Remote> {
  const from = baseline.origin?.ref ?? 'HEAD';
  const upstream = await userGit(['rev-parse', '--abbrev-ref', `${from}@{upstream}`], { cwd }).catch(orNothing);
  const remote = (await remoteOf(cwd, from)) ?? (await remoteOf(cwd, upstream ?? 'origin/HEAD'));
  if (!remote) throw new PawlError('The work is for no branch of a remote.', 'Push yours first: git push -u REMOTE');
  if (remote.ref !== 'HEAD') return remote;
  const head = /^ref: (\S+)\tHEAD/.exec(await reach(cwd, ['ls-remote', '--symref', '--', remote.name, 'HEAD']));
  if (head?.[1]) return { name: remote.name, ref: head[1] };
  throw new PawlError(`${remote.name} has no default branch.`, 'Push yours first: git push -u REMOTE');
}

/** The tip of Pawl's earlier commits on a branch, unless `base` has them all. */
export async function ownTip(cwd: string, remote: string, branch: string, base: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const [tip] = (await reach(cwd, ['ls-remote', '--', remote, ref])).split('\t');
  if (!tip) return undefined;
  await reach(cwd, ['fetch', '--quiet', '--refmap=', '--no-tags', '--no-write-fetch-head', '--', remote, ref]);
  if (await isAncestor(cwd, tip, base)) return undefined;
  // An amended commit keeps its message, and not its tree.
  const commit = await userGit(['cat-file', 'commit', tip], { cwd });
  if (commit.includes(`\n${TREE_MARK}: ${/^tree (\w+)/.exec(commit)?.[1]}`)) return tip;
  throw new Withheld(
    `Someone else has committed on ${branch}, so Pawl leaves it alone.`,
    'To have this work beside theirs: pawl apply --branch NAME',
  );
}

/** One commit and no force. The user's settings may not send their tags or submodules along. */
export async function pushCommit(cwd: string, remote: string, commit: string, branch: string): Promise<void> {
  const alone = ['--quiet', '--no-follow-tags', '--recurse-submodules=no'];
  await reach(cwd, ['push', ...alone, '--', remote, `${commit}:refs/heads/${branch}`]);
}

function reach(cwd: string, args: string[]): Promise<string> {
  return userGit(args, { cwd }).catch((error: unknown) => {
    throw new PawlError(`git ${args[0]} failed: ${clip(messageOf(error), 400)}`, 'Mend that.');
  });
}
