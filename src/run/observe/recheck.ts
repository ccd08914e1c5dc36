import type { Snapshot } from '../../core/events.ts';
import { asLoop } from '../../core/state.ts';
import { lossAgainst } from '../../core/verdict/recheck.ts';
import type { StoredRun } from '../../storage/runs.ts';
import { Context } from '../context.ts';
import { observe } from './observer.ts';

/** How a snapshot is worse than a run's best, by that run's checks. */
export async function lossOn(
  merged: Snapshot,
  { project, state }: StoredRun,
  { hooks, sandbox }: Pick<Context, 'hooks' | 'sandbox'>,
  sameAs?: Snapshot,
): Promise<string | undefined> {
  const context = new Context(project, state, hooks, sandbox);
  return observe(lossAgainst(merged, asLoop(state), sameAs), state, context).finally(() => context.close());
}
