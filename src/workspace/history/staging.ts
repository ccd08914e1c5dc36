import path from 'node:path';
import type { Contract } from '../../core/contract.ts';
import type { Snapshot } from '../../core/events.ts';
import { orNothing } from '../../system/git.ts';
import { textsBehind } from '../home/scripts.ts';
import type { Store } from '../store.ts';
import type { History } from './history.ts';

const TESTS = [':(icase)*test*', ':(icase)*spec*', ':!*.md', ':!.github'];
const NEAREST_SCRIPTS = 8;
/** Such as `git diff main...HEAD`, which sees only what is committed. */
const RANGE = /\.\.HEAD\b|\b(diff|log|rev-list)\b.*\S\.\.\.?(["'`)\s]|$)|\bdiff\b.* [^-\s]\S* HEAD\b|--to-ref\b/;
/** A check that wants nothing uncommitted. */
const CLEAN_TREE = /-z\W+git status|\bgit diff\S*(?=.* --(exit-code|quiet)).* HEAD\b/;
const UNCOMMITTED = /\bgit\W+describe\b|\bdiff\b.*--(cached|staged)\b|--onlyChanged\b|--changed(?![\w=-]| [\w$])/;

/**
 * Whether the checks want a candidate uncommitted, as it is in the user's shell. No one HEAD serves both
 * `git diff HEAD` and `git diff main...HEAD`, so the checks' own words decide.
 */
export async function wantsStaged(
  { project, contract, store, baseline }: { project: string; contract: Contract; store: Store; baseline: Snapshot },
  { branch = 'HEAD' }: History,
): Promise<boolean> {
  const commands = [...contract.checks, ...contract.holdouts].map(({ run }) => run);
  const cwd = path.join(project, contract.dir);
  const scripts = commands.flatMap((command) => textsBehind(command, cwd, process.env, NEAREST_SCRIPTS));
  const inTests = await store.git(['grep', '-Ihw', 'git', baseline, '--', ...TESTS]).catch(orNothing);
  const lines = [...scripts, String(inTests ?? '')].flatMap((text) => text.split(/\n|&&|[;|]/));
  const short = lines.filter((line) => line.length < 500);

  const tips = ['HEAD', branch.replace('refs/heads/', '')];
  const diffsWithTip = (line: string): boolean =>
    /\bgit\W+diff\b/.test(line) && line.split(/[\s'"`,()]+/).some((word) => tips.includes(word));
  if (short.some((line) => RANGE.test(line) || CLEAN_TREE.test(line))) return false;
  return short.some((line) => UNCOMMITTED.test(line) || diffsWithTip(line));
}
