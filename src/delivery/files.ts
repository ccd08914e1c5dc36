import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { some } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { list, lstat, parents } from '../system/files.ts';
import { Spelling } from '../system/spelling.ts';
import type { Difference, Store } from '../workspace/store.ts';

/** `base`, with the given paths as they are in the folder now. Of two names for one file, that of `base` counts. */
export async function reread(store: Store, base: Snapshot, root: string, paths: string[]): Promise<Snapshot> {
  const found = namesByFile(root, paths);
  const known = found.some((names) => names.length > 1) ? await store.files(base) : undefined;
  const present = found.flatMap((names) => names.find((name) => known?.has(name)) ?? names.slice(0, 1));
  return store.write(base, [
    ...paths.map((file) => ({ path: file, blob: undefined })),
    ...present.map((file) => ({ path: file, file: path.join(root, file) })),
  ]);
}

/** The paths that exist, grouped by the file they lead to. Only a disk that ignores case has groups of several. */
export function namesByFile(root: string, paths: string[]): string[][] {
  const spelling = new Spelling(root);
  const groups = new Map<string, string[]>();
  for (const file of paths) {
    const name = parents(file).every((above) => isFolder(root, above)) && spelling.of(file);
    if (name) groups.set(name, [...(groups.get(name) ?? []), file]);
  }
  return [...groups.values()];
}

/** Refuses changes that would overwrite something which `from` does not know: a newer edit, an ignored file. */
export async function requireUntouched(
  store: Store,
  root: string,
  from: Snapshot,
  changes: Difference[],
): Promise<void> {
  const paths = changes.map((change) => change.path);
  const going = new Set(changes.filter((change) => !change.after).map((change) => change.path));
  const spelling = new Spelling(root);
  const isCleared = (file: string): boolean =>
    isFolder(root, file)
      ? list(path.join(root, file)).every((name) => isCleared(`${file}/${name}`))
      : going.has(spelling.of(file) ?? file);
  const isBlocked = (file: string): boolean => {
    const stop = parents(file).find((above) => !isFolder(root, above));
    if (stop) return Boolean(lstat(path.join(root, stop))) && !isCleared(stop);
    return isFolder(root, file) && !isCleared(file);
  };

  const moved = (await store.diff(from, await reread(store, from, root, paths))).map((change) => change.path);
  const inTheWay = [...moved, ...paths.filter((file) => !going.has(file) && isBlocked(file))];
  if (inTheWay.length > 0) {
    throw new PawlError(
      `Nothing was changed: ${some(inTheWay, 10)} was edited just now, or an ignored file is in its way.`,
      'Move what is in the way, and try again.',
    );
  }
}

export function isFolder(root: string, file: string): boolean {
  return lstat(path.join(root, file))?.isDirectory() === true;
}
