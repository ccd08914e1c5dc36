import path from 'node:path';
import type { Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { PawlError } from '../../system/errors.ts';
import { lstat } from '../../system/files.ts';
import { supplyHint } from '../../workspace/hint.ts';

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
  for (const result of results.filter(({ passed }) => !passed)) {
    const subject = `The ${result.role} "${result.name}"`;
    const texts = [result.output, ...(result.tests ?? []).map((test) => test.message ?? '')];
    // What a test is called says nothing of the files.
    const names = (result.tests ?? [])
      .flatMap(({ id }) => id.split(' > ').slice(1))
      .filter((name) => NOT_FOUND.test(name));
    const complaints = texts
      .flatMap((text) => text.split('\n'))
      .filter((line) => NOT_FOUND.test(line) && !names.some((name) => line.includes(name)));
    const isMissed = (file: string): boolean => !lstat(path.join(copy, file)) && complaints.some(mentions(file));

    const needed = state.contract.carry.nothing ? [] : state.baseline.ignored.filter(isMissed);
    if (needed.length > 0) {
      throw new PawlError(
        `${subject} fails in a clean copy, and asks for ${needed.join(', ')}, which your project has but ignores.`,
        `${supplyHint(needed).join('\n')}\nIf that is not the cause, say so in a loop file with  carry: []`,
      );
    }
    const { frozen, hidden } = state.contract.scope;
    const script = result.tests ? undefined : [...frozen, ...(result.role === 'holdout' ? hidden : [])].find(isMissed);
    if (script && !/^(dist|build|out|target)\//.test(script)) {
      throw new PawlError(
        `${subject} executes ${script}, which does not exist.`,
        `Write it first. If the maker is to write it, name it exactly under scope.edit (--edit ${script}).`,
      );
    }
    requireRunnable(subject, result, state);
  }
}

export function isCountable({ passed, tests, diagnostics }: Result): boolean {
  return passed || diagnostics !== undefined || tests?.some((test) => test.status !== 'error') === true;
}

function requireRunnable(subject: string, result: Result, state: State): void {
  const hasTests = result.tests?.some((test) => test.status !== 'error');
  const [told = ''] = result.output.match(SANDBOX_HINT) ?? [];
  const hint = (usual: string): string => [told.replace('Pawl: ', ''), usual].filter(Boolean).join('\n');
  const lastLine = result.output.replace(told, '').trim().split('\n').at(-1) ?? '';
  const cause = [126, 127].includes(result.exit)
    ? lastLine
    : NOTHING_TO_RUN.flatMap((pattern) => result.output.match(pattern)?.[0] ?? [])[0];
  // A project that starts from nothing has no manifest for its check to run yet.
  const isScaffold = state.contract.prove && !state.baseline.hasTests && !/: (command )?not found$/.test(lastLine);
  const isToBeWritten = isScaffold || state.contract.scope.edit.some((file) => cause?.includes(file));
  if (!hasTests && cause !== undefined && !isToBeWritten) {
    throw new PawlError(
      `${subject} cannot run: ${clip(cause, 300) || `exit code ${result.exit}`}`,
      hint('Install what it needs, or correct the command. To install for each run, add a line such as  setup: npm ci'),
    );
  }
  if (result.cut === 'output' || (result.cut === 'time' && state.budget.checkMs === 'auto')) {
    throw new PawlError(
      `${subject} does not end on the baseline: ${result.why}.`,
      'Give a command that ends by itself. If it is only slow, or the hang is the bug, set budget.check-time.',
    );
  }
  if (result.role === 'guard' && !isCountable(result) && !isScaffold) {
    throw new PawlError(
      `${subject} already fails (${result.why}), and has no tests or diagnostics to count, so it could not get worse.`,
      hint('Mend it first, or make it a check.'),
    );
  }
}

/** The path as a whole name: `dist` is in `../dist/a.js`, and not in `distance` or `node_modules/x/dist`. */
function mentions(file: string): (line: string) => boolean {
  const pattern = new RegExp(`(^|[\\s'"\`(:=])(\\.{1,2}/)*${file.replace(/[^\w/]/g, '\\$&')}(?![\\w-]|\\.\\w)`);
  return (line) => pattern.test(line);
}
