import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { remove } from '../system/files.ts';
import { Copy } from './copy.ts';
import type { Store } from './store.ts';

/** Lends a folder with a snapshot's files. */
export async function withFiles<T>(
  store: Store,
  snapshot: Snapshot,
  parent: string,
  use: (dir: string) => T,
): Promise<T> {
  const top = path.join(parent, 'files');
  const copy = new Copy(store, path.join(top, 'tree'), path.join(top, 'index'));
  try {
    await copy.moveTo(snapshot, []);
    return use(copy.dir);
  } finally {
    remove(top);
  }
}
