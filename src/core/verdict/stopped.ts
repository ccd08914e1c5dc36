import { named, type Result } from '../results.ts';
import type { Rules } from './facts.ts';

/** What a runner says when it gives up, or the flag for that in a command as a package manager echoes it. */
const GIVES_UP = /^!+ stopping after \d+ fail|^Bail out!|^panic: |^[>$] .* --?(bail|fail-?fast)(=1)?( |$)/m;

/** Whether a check stopped at a failure, so that the tests behind it did not run. */
export function gaveUp(result: Result | undefined, { contract }: Rules): boolean {
  return result?.passed === false && GIVES_UP.test(`$ ${named(contract.checks, result)?.run}\n${result.output}`);
}
