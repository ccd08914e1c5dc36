import path from 'node:path';
import { pathsIn, remove } from '../system/files.ts';

/** Where a run keeps its makers' conversations. They are not scrubbed of secrets, so nothing shows or bundles them. */
export function sessionsFolder(runFolder: string): string {
  return path.join(runFolder, 'sessions');
}

/** No maker goes on in a final run, nor in one of its items. */
export function forgetSessions(runFolder: string): void {
  for (const folder of [runFolder, ...pathsIn(path.join(runFolder, 'items'))]) remove(sessionsFolder(folder));
}
