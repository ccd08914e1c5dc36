import path from 'node:path';

/** Where a run keeps its makers' conversations. They are not scrubbed of secrets, so nothing shows or bundles them. */
export function sessionsFolder(runFolder: string): string {
  return path.join(runFolder, 'sessions');
}
