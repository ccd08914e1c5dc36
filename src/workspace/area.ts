import path from 'node:path';
import type { Baseline } from '../core/events.ts';
import { Store } from './store.ts';

/**
 * Where a run's store and copies lie. A maker can read every object in its store, so runs share one only if they hide
 * the same files.
 */
export function areaOf(projectFolder: string, hidden: Baseline['hidden']): string {
  return hidden?.names ? path.join(projectFolder, `held-${hidden.names.slice(0, 12)}`) : projectFolder;
}

export function storeOf(project: { folder: string }, { run, baseline }: { run: string; baseline: Baseline }): Store {
  return new Store(areaOf(project.folder, baseline.hidden), run.split('.')[0] ?? run);
}
