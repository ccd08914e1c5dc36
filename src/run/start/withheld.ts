import type { Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { some } from '../../core/words.ts';
import { again } from '../../system/command-line.ts';
import { PawlError } from '../../system/errors.ts';
import { withheldIn } from '../../workspace/environment.ts';

/** Refuses a baseline whose failures name a variable that the user's shell has, and commands do not get. */
export function requireVariables({ contract: { carry } }: State, result: Result): void {
  const failures = result.tests?.filter(({ status }) => status === 'fail' || status === 'error') ?? [];
  // A passing test may print a name too, so the whole output counts only where no failure has words of its own.
  const said = failures.map(({ message = '' }) => message).join('\n');
  // Pawl's own hint to a failing live check lists all that was withheld, whatever the cause.
  const output = result.output.replace(/^Pawl: .*/gm, '');
  const names = carry.nothing ? [] : withheldIn(said.trim() || output, carry.variables);
  if (names.length === 0) return;
  const variables = names.map((name) => `$${name}`);
  throw new PawlError(
    `The ${result.role} "${result.name}" fails in a clean copy, and names ${some(variables)}, which Pawl withholds as a secret.`,
    [
      `To let the checks and the maker see it, add  carry: [${variables.join(', ')}]  to a loop file, or:`,
      again(variables.flatMap((variable) => ['--carry', variable])),
      `If that is not the cause, start Pawl without it: unset ${names.join(' ')}`,
    ].join('\n'),
  );
}
