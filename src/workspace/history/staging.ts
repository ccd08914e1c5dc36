import path from 'node:path';
import type { Contract } from '../../core/contract.ts';
import type { Snapshot } from '../../core/events.ts';
import { tried } from '../../system/errors.ts';
import { textsBehind } from '../home/scripts.ts';
import { grep } from '../searches.ts';
import type { Store } from '../store.ts';
import type { History } from './history.ts';

const TESTS = [':(icase)*test*', ':(icase)*spec*', ':!*.md', ':!.github'];
const NEAREST_SCRIPTS = 8;
/** Such as `git diff main...HEAD`, which sees only what is committed. */
const RANGE = /\.\.HEAD\b|\b(diff|log|rev-list)\b.*\S\.\.\.?(["'`)\s]|$)|\bdiff\b.* [^-\s]\S* HEAD\b|--to-ref\b/;
/** A check that wants nothing uncommitted. */
const CLEAN_TREE = /-z\W+git status|\bgit diff\S*(?=.* --(exit-code|quiet)).* HEAD\b/;
const UNCOMMITTED = /\bdiff\b.*--(cached|staged)\b|--onlyChanged\b|--changed(?![\w=-]| [\w$])/;
const DESCRIBE = /\bgit\W+describe\b/;
const BRANCH_NAME = /--show-current|--abbrev-ref|symbolic-ref/;
/** A manifest's key, and a function. */
const NO_BRANCH = /"main":|\bmain ?\(/g;
/** Nx and Turborepo compare with the default branch unasked. */
const AFFECTED = /\bnx affected\b|--affected\b/;

/** Where a candidate is: only in the index, in a commit on the user's branch, or in one that leaves the branch behind. */
export type Staging = 'staged' | 'committed' | 'detached';

/** No one HEAD serves both `git diff HEAD` and `git diff main...HEAD`, so the checks' own words decide. */
export async function stagingFor(
  { project, contract, store, baseline }: { project: string; contract: Contract; store: Store; baseline: Snapshot },
  history: History,
): Promise<Staging> {
  const commands = [...contract.checks, ...contract.holdouts].map(({ run }) => run);
  const cwd = path.join(project, contract.dir);
  const texts = commands.flatMap((command) => textsBehind(command, cwd, process.env, NEAREST_SCRIPTS));
  const inTests = await grep(store, 'git-in-tests', ['-Ihw', 'git', baseline, '--', ...TESTS]);
  const near = linesOf(withScripts(commands, texts));
  const scripts = linesOf(texts);
  const tests = linesOf(inTests);
  const all = [...scripts, ...tests];

  const branch = history.branch?.replace('refs/heads/', '') ?? 'HEAD';
  const wantsCommit = (line: string): boolean => RANGE.test(line) || CLEAN_TREE.test(line);
  const wantsIndex = (line: string): boolean =>
    UNCOMMITTED.test(line) ||
    (/\bgit\W+diff\b/.test(line) && wordsOf(line).some((one) => [branch, 'HEAD'].includes(one)));
  // A release script or a test that happens to name a range must not blind the check itself.
  if (near.some(wantsIndex) && !near.some(wantsCommit)) return 'staged';
  if (!all.some(wantsCommit) && all.some((line) => wantsIndex(line) || DESCRIBE.test(line))) return 'staged';

  // A commit on the very branch that a check compares with would show it no change.
  const compares = (line: string): boolean =>
    (AFFECTED.test(line) && ['main', 'master'].includes(branch)) ||
    (!BRANCH_NAME.test(line) && wordsOf(line.replace(NO_BRANCH, '')).includes(branch));
  return [...scripts, ...tests.filter((line) => RANGE.test(line))].some(compares) ? 'detached' : 'committed';
}

/** The commands, the package scripts that they name, and those that these name. */
function withScripts(commands: string[], texts: string[]): string[] {
  const known = texts.flatMap((text) => tried(() => Object.entries(JSON.parse(text).scripts)) ?? []);
  const called = new Set(commands);
  for (const text of called) {
    const words = wordsOf(text);
    for (const [name, script] of known) if (words.includes(name)) called.add(String(script));
  }
  return [...called];
}

function linesOf(texts: string[]): string[] {
  return texts.flatMap((text) => text.split(/\n|&&|[;|]/)).filter((line) => line.length < 500);
}

function wordsOf(line: string): string[] {
  return line.split(/[\s'"`,()[\]{}=]+|\.{2,3}|:-/);
}
