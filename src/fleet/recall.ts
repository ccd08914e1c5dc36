import { itemRuns, type StoredRun } from '../storage/runs.ts';
import { Server } from './server.ts';

const ANSWER_MS = 5000;

/** Cancels the jobs that a run without a driver has left out. A resume collects what became of them. */
export async function recall(stored: StoredRun): Promise<void> {
  const ids = [stored, ...itemRuns(stored)].flatMap(({ state }) =>
    Object.values(state.dispatched).flatMap((id) => id ?? []),
  );
  if (ids.length === 0) return;
  const server = await Server.connect(stored.project.home);
  const signal = AbortSignal.timeout(ANSWER_MS);
  await Promise.all(ids.map((id) => server.cancel(id, signal)));
}
