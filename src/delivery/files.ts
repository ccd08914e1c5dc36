import fs from 'node:fs';
import path from 'node:path';
import type { Modes } from '../core/delivery.ts';
import type { Snapshot } from '../core/events.ts';
import { some } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { emptyFolder, list, lstat, parents, remove, removeAndPrune } from '../system/files.ts';
import { STAGING } from '../workspace/ignore.ts';
import { EXECUTABLE, LINK } from '../workspace/import.ts';
import type { Blob, Difference, Store } from '../workspace/store.ts';

/** `base`, with the given paths as they are in the folder now. */
export function reread(store: Store, base: Snapshot, root: string, paths: string[]): Promise<Snapshot> {
  const isReachable = (file: string): boolean => parents(file).every((above) => isFolder(root, above));
  return store.write(base, [
    ...paths.map((file) => ({ path: file, blob: undefined })),
    ...paths.filter(isReachable).map((file) => ({ path: file, file: path.join(root, file) })),
  ]);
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
  const isCleared = (file: string): boolean =>
    isFolder(root, file) ? list(path.join(root, file)).every((name) => isCleared(`${file}/${name}`)) : going.has(file);
  const isBlocked = (file: string): boolean => {
    const stop = parents(file).find((above) => !isFolder(root, above));
    if (stop) return Boolean(lstat(path.join(root, stop))) && !going.has(stop);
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

/** Writes every new file beside the project first, so a full disk changes nothing. Then it only renames. */
export async function writeChanges(
  store: Store,
  root: string,
  changes: Difference[],
  modes: Modes = [],
): Promise<void> {
  const remembered = new Map(modes);
  const staging = path.join(root, STAGING);
  const writes = changes.flatMap(({ path: file, after }, i) => {
    return after ? [{ file, blob: after, staged: path.join(staging, String(i)), target: path.join(root, file) }] : [];
  });
  try {
    const contents = await store.read(writes.map((write) => write.blob));
    if (changes.length > 0) emptyFolder(staging);
    writes.forEach((write, i) => {
      const mode = modeOf(write.target) ?? remembered.get(write.file);
      stage(write.staged, write.blob, contents[i] ?? Buffer.alloc(0), mode);
    });
    for (const change of changes) if (!change.after) removeAndPrune(root, change.path);
    for (const { staged, target } of writes) {
      fs.mkdirSync(path.dirname(target), { recursive: true });
      if (lstat(target)?.isDirectory()) remove(target);
      fs.renameSync(staged, target);
    }
  } finally {
    remove(staging);
  }
}

/** A snapshot knows only the exec bit, so a file that is replaced keeps the rest of its permissions. */
function stage(file: string, blob: Blob, content: Buffer, old: number | undefined): void {
  if (blob.mode === LINK) {
    fs.symlinkSync(content, file);
    return;
  }
  const executable = blob.mode === EXECUTABLE;
  fs.writeFileSync(file, content, { mode: executable ? 0o777 : 0o666, flush: true });
  if (old === undefined) return;
  const plain = old & 0o666;
  const same = Boolean(old & 0o100) === executable;
  fs.chmodSync(file, same ? old : executable ? plain | ((plain & 0o444) >> 2) : plain);
}

export function modesOfDeleted(root: string, changes: Difference[]): Modes {
  return changes.flatMap(({ path: file, after }): Modes => {
    const mode = after ? undefined : modeOf(path.join(root, file));
    return mode === undefined ? [] : [[file, mode]];
  });
}

function modeOf(file: string): number | undefined {
  const stat = lstat(file);
  return stat?.isFile() ? stat.mode : undefined;
}

function isFolder(root: string, file: string): boolean {
  return lstat(path.join(root, file))?.isDirectory() === true;
}
