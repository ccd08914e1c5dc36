import fs from 'node:fs';
import path from 'node:path';
import { clip } from '../core/words.ts';
import { messageOf, PawlError } from '../system/errors.ts';
import { lstat, remove } from '../system/files.ts';
import { fields, orNothing, userGit } from '../system/git.ts';
import type { Env } from '../system/process.ts';

const SUBMODULE = '160000';

interface Contents {
  files: string[];
  submodules: string[];
}

export interface Checkout extends Contents {
  ref: string;
  commit: string;
  dir: string;
  /** The repository's objects, with those that were fetched. */
  objects: string;
  remote?: Remote;
}

export interface Remote {
  name: string;
  ref: string;
}

/**
 * Checks out a ref of the user's repository into a passing folder, with their filters and line ends.
 * A remote's branch is fetched first. Objects and index go to that folder, so their `.git` does not change.
 */
export async function withCheckout<T>(
  project: { root: string; folder: string },
  ref: string,
  use: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const cwd = project.root;
  const theirs = await userGit(['rev-parse', '--git-path', 'objects'], { cwd }).catch(orNothing);
  if (!theirs) throw new PawlError(`${cwd} is no git repository, so it has no "${ref}".`, 'Run git init, and commit.');
  const top = fs.mkdtempSync(path.join(project.folder, 'checkout-'));
  try {
    const dir = path.join(top, 'files');
    for (const folder of ['files', 'objects/info']) fs.mkdirSync(path.join(top, folder), { recursive: true });
    fs.writeFileSync(path.join(top, 'objects/info/alternates'), path.resolve(cwd, theirs));
    const env = { GIT_OBJECT_DIRECTORY: path.join(top, 'objects'), GIT_INDEX_FILE: path.join(top, 'index') };

    const remote = await remoteOf(cwd, ref);
    const commit = remote
      ? await fetch(cwd, env, remote)
      : await userGit(['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`], { cwd }).catch(orNothing);
    if (!commit) throw new PawlError(`"${ref}" is no commit, branch or run here.`, 'Check the name: git branch --all');
    const objects = env.GIT_OBJECT_DIRECTORY;
    return await use({ ref, commit, dir, objects, remote, ...(await unpack(cwd, env, commit, dir)) });
  } finally {
    remove(top);
  }
}

/** Writes out a commit, and each submodule at its pinned commit. One that the user has not fetched stays empty. */
async function unpack(cwd: string, env: Env, commit: string, dir: string): Promise<Contents> {
  const plain = ['core.splitIndex', 'core.sparseCheckout', 'core.fsmonitor', 'submodule.recurse'];
  const settings = plain.flatMap((key) => ['-c', `${key}=false`]);
  await userGit([...settings, `--work-tree=${dir}`, 'read-tree', '--reset', '-u', commit], { cwd, env });
  const rows = fields(await userGit(['ls-files', '--stage', '-z'], { cwd, env }));
  const pathOf = (row: string): string => row.slice(row.indexOf('\t') + 1);
  const pins = rows.filter((row) => row.startsWith(SUBMODULE));
  let files = rows.map(pathOf);
  for (const [i, row] of pins.entries()) {
    const [folder, pinned = ''] = [pathOf(row), row.split(' ')[1]];
    if (!lstat(path.join(cwd, folder, '.git'))) continue;
    const own = { GIT_INDEX_FILE: `${env.GIT_INDEX_FILE}.${i}` };
    const inner = await unpack(path.join(cwd, folder), own, pinned, path.join(dir, folder)).catch(orNothing);
    files = files.concat(inner?.files.map((file) => `${folder}/${file}`) ?? []);
  }
  return { files, submodules: pins.map(pathOf) };
}

export async function remoteOf(cwd: string, ref: string): Promise<Remote | undefined> {
  const name = (await userGit(['remote'], { cwd }).catch(orNothing))
    ?.split('\n')
    .find((one) => one && ref.startsWith(`${one}/`));
  const branch = name && ref.slice(name.length + 1);
  return name ? { name, ref: branch === 'HEAD' ? branch : `refs/heads/${branch}` } : undefined;
}

async function fetch(cwd: string, env: Env, { name, ref }: Remote): Promise<string | undefined> {
  const untouched = ['--refmap=', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  try {
    const [commit] = (await userGit(['ls-remote', '--', name, ref], { cwd })).split('\t');
    if (commit) await userGit(['fetch', '--quiet', ...untouched, '--', name, ref], { cwd, env });
    return commit;
  } catch (error) {
    const cause = clip(messageOf(error), 300);
    throw new PawlError(`Nothing could be fetched from ${name}: ${cause}`, `See that this works: git fetch ${name}`);
  }
}
