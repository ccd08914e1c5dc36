import fs from 'node:fs';
import path from 'node:path';
import { linkOrCopy, list, lstat } from '../../system/files.ts';
import type { History, StoredHistory } from './history.ts';

/** Where a run keeps the objects of its history. */
export function objectsIn(runFolder: string): string {
  return path.join(runFolder, 'history');
}

/** `read` gives the run's evidence of it. A fleet's worker and a bundle have neither that nor the objects. */
export function historyIn(runFolder: string, read: () => string): StoredHistory | undefined {
  const objects = objectsIn(runFolder);
  return lstat(objects) && { ...(JSON.parse(read()) as History), objects };
}

/** A run that starts from another has the same history. */
export function shareObjects(from: string, to: string): void {
  for (const folder of list(objectsIn(from))) {
    const [source, target] = [path.join(objectsIn(from), folder), path.join(objectsIn(to), folder)];
    fs.mkdirSync(target, { recursive: true });
    for (const name of list(source)) linkOrCopy(path.join(source, name), path.join(target, name));
  }
}
