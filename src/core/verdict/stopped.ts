import { named, type Result, type TestResult } from '../results.ts';
import { byId } from './compare.ts';
import type { Rules } from './facts.ts';
import type { FileChange } from './risk.ts';
import { isFailing } from './scores.ts';

/** What a runner says when it gives up, or the flag for that in a command as a package manager echoes it. */
const GIVES_UP = /^!+ stopping after \d+ fail|^Bail out!|^panic: |^[>$] .* --?(bail|fail-?fast)(=1)?( |$)/m;

/** Whether a check stopped at a failure, so that the tests behind it did not run. */
export function gaveUp(result: Result | undefined, { contract }: Pick<Rules, 'contract'>): boolean {
  if (result?.passed !== false) return false;
  const said = `$ ${named(contract.checks, result)?.run}\n${result.output}`;
  return GIVES_UP.test(said) || result.tests?.some(({ wasUnreached }) => wasUnreached) === true;
}

/**
 * The failures of `now` that `old` may have stopped before. A runner says that it stops. A script with `a && b` does
 * not, but there `b` speaks up only once all the failures of `a` are mended.
 */
export function behindFailures(old: Result | undefined, now: Result, rules: Pick<Rules, 'contract'>): TestResult[] {
  if (!old || old.passed || now.passed) return [];
  const [known, current] = [byId(old), byId(now)];
  const failures = old.tests?.filter(isFailing) ?? [];
  const isMended = ({ id }: TestResult): boolean => current.get(id)?.status === 'pass';
  const hasStopped = gaveUp(old, rules) || (failures.length > 0 && failures.every(isMended));
  const isBehind = ({ id }: TestResult): boolean => (known.has(id) ? Boolean(known.get(id)?.wasUnreached) : hasStopped);
  // A file that does not load may be the doing of any change.
  return now.tests?.filter((test) => test.status === 'fail' && isBehind(test)) ?? [];
}

/** `result`, with those of `behind` marked that the baseline has too. `changes` lead from the baseline to what was measured. */
export function withUnreached(result: Result, behind: TestResult[], changes: FileChange[]): Result {
  const old = behind.filter((test) => !changes.some((change) => mayBring(change, test)));
  return {
    ...result,
    tests: result.tests?.map((test) => (old.includes(test) ? { ...test, wasUnreached: true } : test)),
  };
}

function mayBring({ path, kind, before, after }: FileChange, { id, file }: TestResult): boolean {
  const name = (id.split(/ > |::/).at(-1) ?? id).replace(/\[.*\]$/, '');
  const isItsFile = [file, ...id.split(/\s|::/)].some((word) => `/${path}`.endsWith(`/${word}`));
  return !before.includes(name) && (isItsFile || (kind === 'test' && after.includes(name)));
}
