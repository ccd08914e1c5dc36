import type { Snapshot } from '../core/events.ts';
import { type ChangedFile, changedFile, differences, type Store } from './store.ts';

/** How many lines a change adds to a file and removes from it. Both are null for a binary file. This shape is public. */
export interface FileStat extends ChangedFile {
  added: number | null;
  removed: number | null;
}

export async function statsOf(store: Store, from: Snapshot, to: Snapshot): Promise<FileStat[]> {
  if (from === to) return [];
  const output = await store.git(['diff-tree', '-r', '-z', '--no-renames', '--raw', '--numstat', from, to]);
  // The raw records come first, each of two fields. Then each file has its counts, in the same order.
  const fields = String(output).split('\0');
  const files = (fields.length - 1) / 3;
  return differences(output)
    .slice(0, files)
    .map((difference, i) => {
      const [added = null, removed = null] = (fields[2 * files + i] ?? '')
        .split('\t', 2)
        .map((lines) => (lines === '-' ? null : Number(lines)));
      return { ...changedFile(difference), added, removed };
    });
}
