import fs from 'node:fs';
import path from 'node:path';
import { succeeds } from '../errors.ts';
import { isWithin, lstat, pathsIn, readText, real } from '../files.ts';

export type CanLayer = (folder: string) => boolean;

export interface Mount {
  target: string;
  /** A `mask` is empty and new for each command. A `cache` holds only what commands have put there. */
  kind: 'mask' | 'cache' | 'shown' | 'writable';
  args(): string[];
}

const MAX_LINKS = 40;
const MAX_ENTRIES = 2000;
const foreign = new Map<string, boolean>();

/** The kernel lays no private layer over a folder that has another mount inside. Mounts come and go, so ask each time. */
export function layerable(): CanLayer {
  const rows = (readText('/proc/self/mountinfo') ?? '').split('\n');
  const unescaped = (text: string): string =>
    text.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const mounts = rows.flatMap((row) => row.split(' ')[4] ?? []).map(unescaped);
  return (folder) => !mounts.some((mount) => mount !== folder && isWithin(folder, mount));
}

/**
 * Below a layer, nothing of another owner or group can be written, since the sandbox knows only the user's own ids.
 * This looks for such a thing that the user could write, among the entries nearest to the top.
 */
export function holdsForeign(top: string, most = MAX_ENTRIES): boolean {
  const look = (): boolean => {
    const queue = entriesOf(top);
    for (const file of queue) {
      const stat = lstat(file);
      if (!stat || stat.isSymbolicLink()) continue;
      if ((stat.uid !== process.getuid?.() || stat.gid !== process.getgid?.()) && may(file, fs.constants.W_OK))
        return true;
      if (stat.isDirectory() && queue.length < most) queue.push(...entriesOf(file).slice(0, most - queue.length));
    }
    return false;
  };
  if (!foreign.has(top)) foreign.set(top, look());
  return foreign.get(top) === true;
}

export function may(file: string, mode: number): boolean {
  return succeeds(() => fs.accessSync(file, mode));
}

/** The whole paths of what is in a folder. One that cannot be read holds nothing. */
export function entriesOf(folder: string): string[] {
  return isOpenFolder(folder) ? pathsIn(folder) : [];
}

/** The links that are followed on the way to a file, each by its real place. */
export function linksOn(file: string): string[] {
  const place = real(file);
  if (place === file) return [];
  if (!place) return linksOn(path.dirname(path.resolve(file)));
  const links: string[] = [];
  const names = file.split('/');
  for (let at = '/'; names.length > 0 && links.length < MAX_LINKS; ) {
    const next = path.join(at, names.shift() ?? '');
    if (lstat(next)?.isSymbolicLink()) {
      const target = fs.readlinkSync(next);
      links.push(next);
      names.unshift(...target.split('/'));
      if (path.isAbsolute(target)) at = '/';
    } else at = next;
  }
  return links;
}

export function isFolder(file: string): boolean {
  return fs.existsSync(`${file}/`);
}

export function isOpenFolder(file: string): boolean {
  return isFolder(file) && may(file, fs.constants.R_OK | fs.constants.X_OK);
}

/** Shows `sources` at `target`, the last on top. Writes land below `own`. */
export function layer(sources: string[], own: string, target: string): string[] {
  const lower = sources.flatMap((source) => ['--overlay-src', source]);
  return [...lower, '--overlay', made(own, 'upper'), made(own, 'work'), target];
}

/** A layer in memory, which lasts for one command. */
export function passingLayer(folder: string): string[] {
  return ['--overlay-src', folder, '--tmp-overlay', folder];
}

export function made(parent: string, name: string): string {
  fs.mkdirSync(path.join(parent, name), { recursive: true });
  return path.join(parent, name);
}

/** Binds, read-only, those of `paths` that lie below a masked folder. */
export function showAgain(masked: string, paths: string[]): string[] {
  const inside = [...new Set(paths)].filter((one) => one !== masked && isWithin(masked, one) && fs.existsSync(one));
  return inside.flatMap((one) => ['--ro-bind', one, one]);
}

export function onPath(variable = ''): string[] {
  return variable.split(':').filter((entry) => path.isAbsolute(entry));
}

/** The real path of a file that may not exist. */
export function wouldBe(file: string): string {
  return real(file) ?? path.join(wouldBe(path.dirname(file)), path.basename(file));
}
