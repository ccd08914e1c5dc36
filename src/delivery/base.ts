import type { Delivery } from '../core/delivery.ts';
import type { Snapshot } from '../core/events.ts';
import { lineage } from '../core/loop/lineage.ts';
import { attemptAt } from '../core/state.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import type { Store } from '../workspace/store.ts';
import { mergeWork } from './ticks.ts';

interface History {
  /** The baseline of the first run in a chain of `from`. */
  origin: Snapshot;
  /** The attempts that were applied on the way, oldest first. */
  applied: { to: Delivery['to']; snapshot: Snapshot }[];
}

/**
 * What `ours` and best have in common: the last applied work that `ours` still holds, or else the first baseline.
 * The files decide, since the user may have reverted an `apply` by hand, or merged its branch.
 */
export async function mergeBase(run: StoredRun, store: Store, ours: Snapshot, to: Delivery['to']): Promise<Snapshot> {
  const { origin, applied } = historyOf(run);
  let base = origin;
  for (const earlier of applied) {
    const merged = await mergeWork(store, run.state, [base, ours, earlier.snapshot]);
    // A conflict with work that was put into these very files means that the user has built on it.
    const isHeld =
      merged.conflicts.length > 0
        ? to === 'files' && earlier.to === 'files'
        : (await store.write(ours, merged.edits)) === ours;
    if (isHeld) base = earlier.snapshot;
  }
  return base;
}

/** One attempt of a run replaces another. But an earlier run may have gone past `tip`, and that work is not this run's to take away. */
function historyOf({ project, state }: StoredRun, tip?: Snapshot): History {
  const { baseline, attempts, deliveries } = state;
  const last =
    attempts?.find(({ verdict, candidate }) => verdict === 'promoted' && candidate?.snapshot === tip)?.n ?? 0;
  // In a race, an attempt can build on one with a higher number.
  const holds = (n: number, other: number): boolean => lineage(state, n).some((one) => one.n === other);
  const isPast = (n: number): boolean => tip !== undefined && (holds(n, last) || (n > last && !holds(last, n)));
  const merges = state.list?.items.flatMap(({ join }) => join?.after ?? []) ?? [];
  const own = deliveries.map(({ to, attempt, taken }) => ({
    to,
    snapshot:
      (isPast(attempt) ? undefined : taken) ??
      merges.find((point) => point.attempt === attempt)?.snapshot ??
      attemptAt(state, isPast(attempt) ? last : attempt)?.candidate?.snapshot ??
      baseline.snapshot,
  }));
  if (!baseline.earlier) return { origin: baseline.snapshot, applied: own };
  const { origin, applied } = historyOf(readRun(project, baseline.earlier.run), baseline.snapshot);
  return { origin, applied: [...applied, ...own] };
}
