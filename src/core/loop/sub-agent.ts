import { unvouched } from '../gates.ts';
import { attemptAt, type State } from '../state.ts';

/** A sub-agent of the chat never stands in for a checker that the loop named, or that a human has named since. */
export function takesSubAgent({ contract, checker, checkerNamed }: State): boolean {
  const isSame = JSON.stringify(checker) === JSON.stringify(contract.checker);
  return contract.takesSubAgent === true && isSame && checkerNamed === contract.checkerNamed;
}

/** Its reply comes through the maker's hands, so it may not be what spares attempt `n` a human's yes. */
export function takesSubAgentOn(state: State, n: number): boolean {
  const scores = attemptAt(state, n)?.confirmation?.best;
  const sparesGate = unvouched({ ...state, checker: undefined }, scores).length > unvouched(state, scores).length;
  return takesSubAgent(state) && !sparesGate;
}
