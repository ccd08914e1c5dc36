import path from 'node:path';
import type { Work } from '../core/delivery.ts';
import type { State } from '../core/state.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { tryLock } from '../system/lock.ts';
import { changedFile, type Difference } from '../workspace/store.ts';
import type { Chosen } from './take.ts';
import type { Delivered } from './types.ts';

export function delivered(state: State, attempt: number, changes: Difference[], branch?: string): Delivered {
  return {
    run: state.run,
    outcome: state.end?.outcome ?? null,
    attempt,
    branch: branch ?? null,
    url: null,
    files: changes.map(changedFile),
  };
}

/** The same for the work that is being delivered. */
export function planned({ state, taken }: Chosen, changes: Difference[], branch?: string): Delivered {
  return {
    ...delivered(state, (taken?.own.state ?? state).best.attempt, changes, branch),
    ...(taken && { faults: taken.faults }),
  };
}

/** How the journal names that work. */
export function recorded({ state: { best }, taken }: Chosen): Work {
  if (!taken || taken.isBest) return { attempt: best.attempt };
  const { run, contract, best: own } = taken.own.state;
  return { attempt: best.attempt, taken: best.snapshot, item: contract.item && { run, attempt: own.attempt } };
}

/** Whether an earlier delivery was of that same work. */
export function isSameWork(earlier: Work, chosen: Chosen): boolean {
  const { attempt, taken } = recorded(chosen);
  return earlier.taken ? earlier.taken === chosen.state.best.snapshot : !taken && earlier.attempt === attempt;
}

/** One `apply` or `undo` at a time in `folder`, each on the run as the last one left it. */
export async function exclusively<T>(
  { project, state }: StoredRun,
  act: (fresh: StoredRun) => Promise<T>,
  folder = project.folder,
): Promise<T> {
  const lock = tryLock(path.join(folder, 'delivery.lock'));
  if (!lock) throw new PawlError('Another apply or undo is under way in this project.', 'Let it finish first.');
  try {
    return await act(readRun(project, state.run));
  } finally {
    lock.release();
  }
}
