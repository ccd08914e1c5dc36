import path from 'node:path';
import { readCache, writeCache } from '../system/cache.ts';

// Which worker has which step, for whoever looks in from another terminal. Like activity, it is no part of the state.

/** This shape is public. */
export interface Assignment {
  /** Null while the step waits for one. */
  worker: string | null;
  /** In a list, the item's own. */
  run: string;
  step: string;
}

export function writeAssignments(folder: string, assignments: Assignment[]): void {
  writeCache(path.join(folder, 'duties.json'), assignments);
}

export function readAssignments(folder: string): Assignment[] {
  return readCache<Assignment[]>(path.join(folder, 'duties.json')) ?? [];
}
