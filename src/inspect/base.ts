import { clip } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { lstat } from '../system/files.ts';
import { orNothing, userGit } from '../system/git.ts';

/** In the order in which they are taken for the default branch, where no remote says. */
const USUAL = ['main', 'master', 'trunk', 'develop'];

/** The commit that a working tree is compared with. */
export interface Base {
  commit: string;
  /** How it was chosen, such as "where this branch left main". */
  why: string;
}

type Ask = (...args: string[]) => Promise<string | undefined>;

/** Nothing is fetched. */
export async function findBase(root: string, from?: string): Promise<Base> {
  if (!lstat(`${root}/.git`)) {
    throw new PawlError(
      `${root} is in no git repository, so there is nothing to compare it with.`,
      'Change into your project. Or, before you edit: git init && git add -A && git commit -m base',
    );
  }
  const ask: Ask = (...args) => userGit(args, { cwd: root }).catch(orNothing);
  const [here, listed = ''] = await Promise.all([
    ask('rev-parse', '--is-shallow-repository', 'HEAD', '--symbolic-full-name', 'HEAD', '--'),
    ask('for-each-ref', '--format=%(refname) %(symref)', 'refs/heads', 'refs/remotes'),
  ]);
  if (!here) {
    throw new PawlError(
      'This branch has no commit yet, so there is no base to compare with.',
      'Make one before you edit: git add -A && git commit -m base',
    );
  }
  const [shallow, head = '', branch = ''] = here.split('\n');
  const isShallow = shallow === 'true';
  if (from !== undefined) return named(from, isShallow, ask);

  const refs = new Map(listed.split('\n').map((row) => row.split(' ') as [string, string]));
  const main = defaultBranch(refs);
  if (main && branch === `refs/heads/${main}`) return { commit: head, why: `the last commit of ${main}` };
  // The local branch and a remote's may each be behind the other, and git takes the latest fork from any.
  const tips = [...refs.keys()].filter((ref) => branchOf(ref) === main);
  const fork = tips.length > 0 && (await ask('merge-base', head, ...tips));
  if (fork) return { commit: fork, why: `where this branch left ${main}` };
  if (!isShallow)
    return {
      commit: head,
      why: `the last commit, since ${main ? `it shares none with ${main}` : 'no default branch was found'}`,
    };
  throw new PawlError(
    `There is no base: this clone is shallow, and lacks the commit where the branch left ${main ?? 'the default branch'}.`,
    `Get it: ${await deepening(ask)}\nOr judge only what is not committed: pawl check --from HEAD`,
  );
}

async function named(from: string, isShallow: boolean, ask: Ask): Promise<Base> {
  const commit = await ask('rev-parse', '--verify', '--end-of-options', `${from}^{commit}`);
  const name = clip(from, 80);
  if (!commit) {
    throw new PawlError(
      `There is no base: "${name}" is no commit or branch in this ${isShallow ? 'shallow clone' : 'repository'}.`,
      isShallow ? `Get the rest: ${await deepening(ask)}` : 'Look for its name: git branch --all',
    );
  }
  const fork = await ask('merge-base', 'HEAD', commit);
  if (!fork && isShallow) {
    // A pull request's merge commit still names its parents.
    if ((await ask('cat-file', 'commit', 'HEAD'))?.includes(`\nparent ${commit}\n`)) return { commit, why: name };
    throw new PawlError(
      `There is no base: this clone is shallow, and lacks the commit where the branch left ${name}.`,
      `Get it: ${await deepening(ask)}`,
    );
  }
  if (!fork) return { commit, why: `${name} itself, since no commit here is common to both` };
  return { commit: fork, why: fork === commit ? name : `where this branch left ${name}` };
}

function defaultBranch(refs: Map<string, string>): string | undefined {
  const heads = [...refs].filter(([ref, target]) => ref.endsWith('/HEAD') && target).map(([, target]) => target);
  const stated = heads.find((target) => target.startsWith('refs/remotes/origin/')) ?? heads[0];
  const names = new Set([...refs.keys()].map(branchOf));
  return stated ? branchOf(stated) : USUAL.find((name) => names.has(name));
}

function branchOf(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
}

/** A shallow clone mostly follows one branch alone, so the others must be named. */
async function deepening(ask: Ask): Promise<string> {
  const remotes = (await ask('remote'))?.split('\n') ?? [];
  const remote = remotes.includes('origin') ? 'origin' : remotes[0] || 'origin';
  return `git fetch --unshallow ${remote} '+refs/heads/*:refs/remotes/${remote}/*'`;
}
