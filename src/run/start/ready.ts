import path from 'node:path';
import { lastLines } from '../../checks/command.ts';
import { named, type Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { again, againWith, fromHere } from '../../system/command-line.ts';
import { PawlError } from '../../system/errors.ts';
import { lstat } from '../../system/files.ts';
import { BUILT, carryHint } from '../../workspace/hint.ts';
import { installHint } from './install-hint.ts';
import { waysToBuild, waysToEnd, waysToRun } from './ways.ts';
import { requireVariables } from './withheld.ts';

const SHOWN_LINES = 6;
/** What a package manager or an interpreter says when it has nothing to run. */
const NOTHING_TO_RUN = [
  /^npm (error|ERR!) (Missing script|enoent Could not read package\.json|could not determine executable).*$/m,
  /^.*ERR_PNPM_NO_SCRIPT.*$/m,
  /^error Command ".*" not found.*$/m,
  /^\S*python[\d.]*: No module named \w+$/m,
  /^make: \*\*\* No (rule to make target|targets specified).*Stop\.$/m,
];
const NOT_FOUND =
  /no such file|not found|cannot (find|open)|can't (find|open)|could not (find|resolve)|not exist|ENOENT|missing/i;
/** The line that names a path which the sandbox hid. */
const SANDBOX_HINT = /^Pawl: .*/m;

/** Refuses a baseline that is red for a reason which no maker should be paid to work round. */
export function requireReady(state: State, results: Result[], copy: string): void {
  const { contract, baseline } = state;
  for (const result of results.filter(({ passed }) => !passed)) {
    const check = named(contract.checks, result);
    // What it fails to make is asked for by the tests, if they need it.
    if (check?.isBuild) continue;
    const subject = `The ${result.role} "${result.name}"`;
    const isMissed = (file: string): boolean => !lstat(path.join(copy, file)) && isAskedFor(file, result);

    const needed = contract.carry.nothing ? [] : baseline.ignored.filter(isMissed);
    if (needed.length > 0) {
      const ways = [...buildHint(needed, result, results, state), ...carryHint(needed)];
      throw new PawlError(
        `${subject} fails in a clean copy, and asks for ${needed.join(', ')}, which your project has but ignores.`,
        [...ways, 'If that is not the cause, say so in a loop file with  carry: []'].join('\n'),
      );
    }
    requireVariables(state, result);
    // A stage that was hidden behind a failure is no reason to refuse the rest.
    if (check?.stage && !result.cut) continue;
    const { frozen, hidden } = contract.scope;
    const script = result.tests ? undefined : [...frozen, ...(result.role === 'holdout' ? hidden : [])].find(isMissed);
    if (script && !/^(dist|build|out|target)\//.test(script)) {
      const editable = contract.scope.edit.length > 0 ? [script] : [script, ''];
      throw new PawlError(
        `${subject} executes ${script}, which does not exist.`,
        `Write it first. If the maker is to write it, name it exactly under scope.edit, or:\n${again(editable.flatMap((file) => ['--edit', fromHere(file)]))}`,
      );
    }
    requireRunnable(subject, result, state);
  }
}

/** Whether a result says that it cannot find this path. */
export function isAskedFor(file: string, { output, tests = [] }: Result): boolean {
  // What a test is called says nothing of the files.
  const names = tests.flatMap(({ id }) => id.split(' > ').slice(1)).filter((name) => NOT_FOUND.test(name));
  return [output, ...tests.map((test) => test.message ?? '')]
    .flatMap((text) => text.split('\n'))
    .filter((line) => NOT_FOUND.test(line) && !names.some((name) => line.includes(name)))
    .some(mentions(file));
}

/** What to do about products that Pawl could not build by itself. */
function buildHint(needed: string[], result: Result, results: Result[], state: State): string[] {
  const { contract } = state;
  const build = contract.checks.find(({ isBuild }) => isBuild);
  const built = build && named(results, build);
  if (build && built?.passed === false) {
    const { run = '', found } = named(contract.checks, result) ?? {};
    const whole = `${build.run} && ${run}`;
    const retry = found ? again(['--check', whole]) : (againWith([whole], [run]) ?? `Make the check: ${whole}`);
    const lines = lastLines(built.output, SHOWN_LINES).map((line) => `  ${line}`);
    return [`Its build fails there too: ${build.run}`, ...lines, 'If mending the build is the goal:', retry];
  }
  const products = needed.filter((file) => BUILT.test(file));
  return products.length > 0 ? waysToBuild(products, state) : [];
}

export function isCountable({ passed, tests, diagnostics }: Result): boolean {
  return passed || diagnostics !== undefined || tests?.some((test) => test.status !== 'error') === true;
}

function requireRunnable(subject: string, result: Result, state: State): void {
  const check = named(state.contract.checks, result);
  const { run = '', found, stage } = check ?? {};
  const hasTests = result.tests?.some((test) => test.status !== 'error');
  const [told = ''] = result.output.match(SANDBOX_HINT) ?? [];
  const hint = (usual: string): string => [told.replace('Pawl: ', ''), usual].filter(Boolean).join('\n');
  const lastLine = result.output.replace(told, '').trim().split('\n').at(-1) ?? '';
  const cause = [126, 127].includes(result.exit)
    ? lastLine
    : NOTHING_TO_RUN.flatMap((pattern) => result.output.match(pattern)?.[0] ?? [])[0];
  // A project that starts from nothing has no manifest for its check to run yet.
  const mayScaffold = state.contract.prove || state.contract.item?.task !== undefined;
  const isScaffold = mayScaffold && !state.baseline.hasTests && !/: (command )?not found$/.test(lastLine);
  const isToBeWritten = isScaffold || state.contract.scope.edit.some((file) => cause?.includes(file));
  if (!hasTests && cause !== undefined && !isToBeWritten) {
    throw new PawlError(
      `${subject} cannot run: ${clip(cause, 300) || `exit code ${result.exit}`}`,
      hint([installHint(state, cause), ...waysToRun(check, state)].join('\n')),
    );
  }
  if (result.cut === 'output' || (result.cut === 'time' && state.budget.checkMs === 'auto')) {
    throw new PawlError(
      `${subject} does not end on the baseline: ${result.why}.`,
      [...lastLines(result.output, SHOWN_LINES).map((line) => `  ${line}`), ...waysToEnd(check, result, state)].join(
        '\n',
      ),
    );
  }
  // What Pawl chose by itself is tolerated, and the preview says that nothing is counted.
  if (result.role === 'guard' && !isCountable(result) && !isScaffold && !found && stage === undefined) {
    const asCheck = againWith(['--check', run], ['--guard', run]);
    throw new PawlError(
      `${subject} already fails (${result.why}), and has no tests or diagnostics to count, so it could not get worse.`,
      hint(`Mend it first, or make it a check${asCheck ? `:\n${asCheck}` : '.'}`),
    );
  }
}

/** The path as a whole name: `dist` is in `../dist/a.js`, and not in `distance` or `node_modules/x/dist`. */
function mentions(file: string): (line: string) => boolean {
  const pattern = new RegExp(`(^|[\\s'"\`(:=])(\\.{1,2}/)*${file.replace(/[^\w/]/g, '\\$&')}(?![\\w-]|\\.\\w)`);
  return (line) => pattern.test(line);
}
