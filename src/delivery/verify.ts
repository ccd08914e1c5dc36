import { compare, describe, forgive } from '../core/compare.ts';
import type { Snapshot } from '../core/events.ts';
import { attemptAt, type State } from '../core/state.ts';
import { sandboxFor } from '../engine/confining.ts';
import { Context, type Hooks } from '../engine/context.ts';
import { Measuring } from '../engine/measuring.ts';
import { Sampling } from '../engine/sampling.ts';
import { readRun, type StoredRun } from '../journal/runs.ts';
import { NoResult } from '../oracle/command.ts';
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

/** How a snapshot is worse than a run's best, by that run's oracle. */
export async function lossOn(
  merged: Snapshot,
  { project, state }: StoredRun,
  { hooks, sandbox }: Pick<Context, 'hooks' | 'sandbox'>,
): Promise<string | undefined> {
  const context = new Context(project, state, hooks, sandbox);
  return lossIn(merged, state, context).finally(() => context.close());
}

export function lossIn(merged: Snapshot, state: State, context: Context): Promise<string | undefined> {
  return firstLoss(merged, state, context).catch((error: unknown) =>
    error instanceof NoResult ? error.message : Promise.reject(error),
  );
}

async function firstLoss(merged: Snapshot, state: State, context: Context): Promise<string | undefined> {
  const { best, contract } = state;
  const withNewTests = attemptAt(state, best.attempt)?.confirmation?.standing ?? best.standing;
  // Another item's amendments may have taken a test away, and have their own gate.
  const amends = contract.item !== undefined;
  for (const [role, standing] of [
    ['confirm', withNewTests],
    ['holdout', best.held],
  ] as const) {
    const before = context.evidence.results(standing);
    const { results } = await new Measuring(state, context, role, merged).all(before, { amends });
    const { losses } = compare(amends ? forgive(before, results).kept : before, results);
    if (losses.length > 0) return describe(losses, results);
  }
  const { metric } = contract;
  const contest = metric && (await new Sampling(metric, state, context).againstBest(merged, best.snapshot));
  return contest?.trend === 'worse' ? contest.text : undefined;
}
