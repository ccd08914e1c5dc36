import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { tried } from '../../system/errors.ts';
import { isWithin, readText, real } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { cachesOf } from '../../system/sandbox/caches.ts';
import { isFolder, may } from '../../system/sandbox/mounts.ts';

const XDG = {
  XDG_CONFIG_HOME: '.config',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
  XDG_CACHE_HOME: '.cache',
};
/** A home folder, and those in it that hold the things of many programs. */
const MIXED = [
  '',
  '.local',
  ...Object.values(XDG),
  'Documents',
  'Desktop',
  'Downloads',
  'Library',
  'Library/Application Support',
];
/** Where WSL shows the user's Windows profile. */
const WINDOWS_HOMES = '/mnt/c/Users';
/** A service's account may have one of these for a home. */
const OF_THE_SYSTEM = /^\/((usr(\/local)?\/)?s?bin|usr|etc|var|opt|dev|tmp|run)?$/;
const PATH = /(?<![\w./-])(?:~|\$HOME"?|\$[{(]HOME[})]"?|\.\.)?\/[^\s"'`‘’:;,&|<>()[\]]+/g;
const MAX_TEXT_BYTES = 256 * 1024;

export function homeOf(env: Env): string {
  return path.resolve(env.HOME || accountHome() || '/');
}

export function xdg(env: Env, name: keyof typeof XDG): string {
  return path.isAbsolute(env[name] ?? '') ? path.resolve(env[name] ?? '') : path.join(homeOf(env), XDG[name]);
}

/** The folders of the user's own, of which a command sees only what it needs. */
export function privateFolders(env: Env): string[] {
  const moved = (Object.keys(XDG) as (keyof typeof XDG)[]).map((name) => xdg(env, name));
  const shared = cachesOf(env).flatMap((cache) => (cache.kind === 'shared' ? cache.path : []));
  const homes = [homeOf(env), accountHome(), sudoerHome(env)].flatMap((home) => real(home) ?? []);
  const inHomes = homes
    .filter((home) => !OF_THE_SYSTEM.test(home))
    .flatMap((home) => MIXED.map((name) => path.join(home, name)));
  const all = [...inHomes, ...moved, ...shared, env.ZDOTDIR, env.XDG_RUNTIME_DIR, WINDOWS_HOMES];
  const existing = all.flatMap((folder) => real(folder) ?? []).filter(isFolder);
  // What lies in /run is masked as a whole.
  return [...new Set(existing)].filter((folder) => !OF_THE_SYSTEM.test(folder) && !isWithin('/run', folder));
}

/** The path that a word of a command or a manifest stands for, in the folder `from`. */
export function pathOf(word: string, from: string, env: Env): string {
  return path.resolve(
    from,
    word.replace(/^(~|\$HOME"?|\$[{(]HOME[})]"?)(?=\/)/, () => homeOf(env)),
  );
}

/** The paths that a command or its output names, from the root, the home folder or above `from`. */
export function pathsNamed(text: string, from: string, env: Env): string[] {
  return [...new Set(text.match(PATH))].map((word) => pathOf(word.replace(/(?<=\w)\.$/, ''), from, env));
}

/** The text of a small file that can be read. Anything else has none. */
export function smallText(file: string): string {
  const stat = may(file, fs.constants.R_OK) ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
  // The kernel's own files have no size, and reading one may never end.
  const text = stat?.isFile() && stat.size > 0 && stat.size <= MAX_TEXT_BYTES ? (readText(file) ?? '') : '';
  return text.includes('\0') ? '' : text;
}

function accountHome(): string | undefined {
  // A container's user may have no account.
  return tried(() => os.userInfo().homedir);
}

function sudoerHome({ SUDO_USER }: Env): string | undefined {
  const accounts = SUDO_USER ? smallText('/etc/passwd').split('\n') : [];
  return accounts.map((row) => row.split(':')).find(([name]) => name === SUDO_USER)?.[5];
}
