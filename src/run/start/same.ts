import { NoResult } from '../../checks/command.ts';
import type { LoopState } from '../../core/state.ts';
import { flawOf } from '../../core/verdict/same.ts';
import { PawlError } from '../../system/errors.ts';
import type { Context } from '../context.ts';
import { Observer } from '../observe/observer.ts';

/** Refuses a `same` that no attempt could satisfy, or that every attempt would. */
export async function requireComparable(state: LoopState, context: Context): Promise<void> {
  if (!state.contract.same) return;
  const { snapshot } = state.baseline;
  const found = await new Observer(state, context).same(snapshot, snapshot);
  const flaw = flawOf(found);
  if (!flaw) return;
  if (found.fault) throw new NoResult(`${flaw.why}.`, flaw.output, 'It must print its results, and exit with 0.');
  throw new PawlError(
    `${flaw.why}.`,
    `${flaw.output}\nLeave out times and ids, sort what has no order, and draw random inputs from PAWL_SEED alone.`,
  );
}
