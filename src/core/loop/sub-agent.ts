import type { State } from '../state.ts';

/** A sub-agent of the chat never stands in for a checker that the loop named, or that a human has named since. */
export function takesSubAgent({ contract, checker, checkerNamed }: State): boolean {
  const isSame = JSON.stringify(checker) === JSON.stringify(contract.checker);
  return contract.takesSubAgent === true && isSame && checkerNamed === contract.checkerNamed;
}
