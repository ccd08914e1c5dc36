import { needsDelivery, type State } from '../core/state.ts';
import type { Hooks } from '../run/context.ts';
import type { Project } from '../storage/home.ts';
import { send } from '../storage/inbox.ts';
import { readRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { Withheld } from './remote.ts';

/** Carries out a loop's `deliver` if that is still owed, and gives the state after it. The run's writer must be closed. */
export async function deliver(project: Project, state: State, hooks: Hooks): Promise<State> {
  const { contract, run, best } = state;
  if (!contract.deliver || !needsDelivery(state)) return state;
  const { push } = await import('./push.ts');
  const stored = readRun(project, run);
  const withhold = (withheld: string): Promise<void> =>
    send(stored.folder, { type: 'pushed', pushed: { attempt: best.attempt, withheld, isWhole: true } });
  try {
    const { files } = await push(stored, { ...hooks, to: contract.deliver, isAutomatic: true });
    if (files.length === 0) await withhold('The remote has all of this work.');
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    if (!(error instanceof Withheld)) {
      const hint = `${error.hint}\nNothing is lost, and this tries again: pawl resume --run ${run}`;
      throw new PawlError(`The finished work of run ${run} is not delivered. ${error.message}`, hint);
    }
    await withhold(`${error.message} ${error.hint}`);
  }
  return readRun(project, run).state;
}
