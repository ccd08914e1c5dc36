import fs from 'node:fs';
import path from 'node:path';
import { isWithin, readText } from '../system/files.ts';
import { wouldBe } from '../system/sandbox/mounts.ts';

/** Whether `dir` is another branch's worktree of the project at `root`, or of a repository in it. A submodule is not. */
export function isInnerWorktree(root: string, dir: string): boolean {
  const own = linkedFolder(dir);
  if (!own) return false;
  // A project that has moved has left the link pointing nowhere.
  if (!fs.existsSync(own)) return /\.git\/worktrees\/[^/]+$/.test(own);
  const common = commonFolder(own);
  if (!common) return false;
  const outer = linkedFolder(root) ?? path.join(root, '.git');
  return [root, commonFolder(outer) ?? outer].some((folder) => isWithin(wouldBe(folder), wouldBe(common)));
}

/** Where a `.git` that is a file leads. */
export function linkedFolder(dir: string): string | undefined {
  const target = readText(path.join(dir, '.git'))?.match(/^gitdir: (.+)/)?.[1];
  return target && path.resolve(dir, target);
}

/** Only a linked worktree shares a repository. */
export function commonFolder(gitFolder: string): string | undefined {
  const target = readText(path.join(gitFolder, 'commondir'))?.trim();
  return target && path.resolve(gitFolder, target);
}
