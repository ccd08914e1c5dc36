// A throwaway copy of a repository that is set up, whose files the replay puts in any state.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { byHand } from '../repositories/by-hand.js';

export function gitBytes({ folder }, ...args) {
  return execFileSync('git', ['--literal-pathspecs', ...args], { cwd: folder, stdio: 'pipe', maxBuffer: Infinity });
}

export function git(project, ...args) {
  return gitBytes(project, ...args)
    .toString()
    .trimEnd();
}

export function cloneOf(project, top) {
  const clone = { ...project, folder: path.join(top, project.name) };
  git({ folder: top }, 'clone', '--quiet', '--no-checkout', project.folder, clone.folder);
  git(clone, 'remote', 'remove', 'origin');
  for (const name of project.dependencies ?? []) {
    execFileSync('cp', ['-RPp', path.join(project.folder, name), path.join(clone.folder, name)]);
    fs.appendFileSync(path.join(clone.folder, '.git/info/exclude'), `/${name}\n`);
  }
  return clone;
}

/** Moves the branch to a commit, and leaves nothing else in the folder but the dependencies. */
export function checkOut(clone, ref) {
  git(clone, 'reset', '--quiet', '--hard', ref);
  git(clone, 'clean', '-ffdxq', ...(clone.dependencies ?? []).map((name) => `--exclude=/${name}`));
}

/** The id of the tree in the folder. It stages the files. */
export function treeOf(clone, evenIfIgnored = []) {
  git(clone, 'add', '--all');
  const present = evenIfIgnored.filter((file) => fs.existsSync(path.join(clone.folder, file)));
  if (present.length > 0) git(clone, 'add', '--force', '--', ...present);
  return git(clone, 'write-tree');
}

/** Runs the tests by hand on the files as they stand, unless an earlier replay has. */
export async function suiteOf(clone) {
  const key = JSON.stringify([treeOf(clone), clone.shell, clone.test]);
  const file = path.join(clone.memory, `${clone.name}-${createHash('sha256').update(key).digest('hex').slice(0, 16)}`);
  if (fs.existsSync(file)) return JSON.parse(fs.readFileSync(file, 'utf8'));
  const result = await byHand(clone);
  fs.mkdirSync(clone.memory, { recursive: true });
  if (result.code !== null) fs.writeFileSync(file, JSON.stringify(result));
  return result;
}
