import type { Snapshot } from '../core/events.ts';
import { lossAgainst } from '../core/verdict/recheck.ts';
import { sandboxFor } from '../engine/confining.ts';
import { Context, type Hooks } from '../engine/context.ts';
import { observe } from '../engine/observer.ts';
import { readRun, type StoredRun } from '../journal/runs.ts';
import { PawlError } from '../system/errors.ts';

/** Nobody has measured best merged with the user's edits, so the whole oracle runs on that. */
export async function requireNoWorse(stored: StoredRun, merged: Snapshot, hooks: Hooks): Promise<void> {
  const { project, state } = stored;
  const { sandbox } = await sandboxFor(project, state.contract);
  const joined = state.list?.items.filter(({ join }) => join);
  // The last task has kept the tests of all before it passing.
  const owners = joined?.slice(joined[0]?.task ? -1 : 0).map(({ run }) => readRun(project, run)) ?? [stored];
  for (const owner of owners) {
    const loss = await lossOn(merged, owner, { hooks, sandbox });
    if (!loss) continue;
    throw new PawlError(
      `Nothing was changed: merged with your files, the work is worse than it was measured: ${loss}.`,
      'Start a new run from your files as they are now, or apply it anyway with --force.',
    );
  }
}

/** How a snapshot is worse than a run's best, by that run's checks. */
export async function lossOn(
  merged: Snapshot,
  { project, state }: StoredRun,
  { hooks, sandbox }: Pick<Context, 'hooks' | 'sandbox'>,
): Promise<string | undefined> {
  const context = new Context(project, state, hooks, sandbox);
  return observe(lossAgainst(merged, state), state, context).finally(() => context.close());
}
