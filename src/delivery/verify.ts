import type { Snapshot } from '../core/events.ts';
import type { Hooks } from '../run/context.ts';
import { lossOn } from '../run/observe/recheck.ts';
import { sandboxFor } from '../run/start/confining.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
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
