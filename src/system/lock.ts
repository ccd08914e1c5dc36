import fs from 'node:fs';
import path from 'node:path';
import { childProcess } from './builtins.ts';
import { codeOf, tried } from './errors.ts';
import { list, lstat, readText, remove } from './files.ts';

/** A holder in another PID namespace cannot be looked up, so it shows that it lives by touching its file. */
const PULSE_MS = 1000;
const SILENCE_MS = 15_000;

export interface Lock {
  release(): void;
}

/**
 * Takes the lock that `folder` stands for, unless a living process has it. A suspended holder keeps it, and a
 * killed one loses it at once. Each taking is a new odd number, so two takers cannot both replace a dead one, and
 * a release renames it to the next even one.
 */
export function tryLock(folder: string): Lock | undefined {
  fs.mkdirSync(folder, { recursive: true });
  const last = generation(folder);
  if (holderAt(folder, last)) return undefined;

  const taking = last + 1 + (last % 2);
  const mine = path.join(folder, String(taking));
  try {
    sign(mine);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return undefined;
    throw error;
  }
  if (generation(folder) !== taking) return undefined;
  for (const name of list(folder)) if (Number(name) < taking) remove(path.join(folder, name));
  const pulse = setInterval(() => fs.lutimes(mine, new Date(), new Date(), () => {}), PULSE_MS).unref();
  return {
    release() {
      clearInterval(pulse);
      if (lstat(mine)) fs.renameSync(mine, path.join(folder, String(taking + 1)));
    },
  };
}

/** The id of the process that holds the lock. */
export function holder(folder: string): number | undefined {
  return holderAt(folder, generation(folder));
}

/** Names this process in a new file. A link this short takes no block, so `gc` can take its locks on a full disk. */
export function sign(file: string): void {
  fs.symlinkSync(`${process.pid},${startOf(process.pid)},${namespace()}`, file);
}

/** The process that signed a file, while it lives. One that cannot be looked up counts for `silenceMs`. */
export function signer(file: string, silenceMs: number): number | undefined {
  const [pid, start, space] = readLink(file)?.split(',') ?? [];
  if (!pid) return undefined;
  const isForeign = space && space !== namespace();
  const touched = lstat(file)?.mtimeMs ?? 0;
  const lives = isForeign ? Date.now() - touched < silenceMs : isAlive(Number(pid), start, touched);
  return lives ? Number(pid) : undefined;
}

function isAlive(pid: number, signedStart: string | undefined, touched: number): boolean {
  const start = startOf(pid);
  if (process.platform === 'linux' || (start && signedStart)) return start === signedStart;
  // A sandbox on macOS refused `ps` to one of the two. The id then counts, unless its process is known to be a later one.
  return exists(pid) && !(Date.parse(`${start} UTC`) > touched);
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function generation(folder: string): number {
  return Math.max(0, ...list(folder).map(Number).filter(Number.isInteger));
}

function holderAt(folder: string, taking: number): number | undefined {
  return taking % 2 === 1 ? signer(path.join(folder, String(taking)), SILENCE_MS) : undefined;
}

/** Codex's sandbox gives each command one of its own. */
function namespace(): string {
  return readLink('/proc/self/ns/pid') ?? '';
}

function readLink(file: string): string | undefined {
  return tried(() => fs.readlinkSync(file));
}

/** When a process started, which tells it from a later one with the same id. Empty if it is dead or cannot be seen. */
function startOf(pid: number): string {
  if (process.platform !== 'linux') {
    const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
    const { stdout } = childProcess().spawnSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env });
    return stdout?.trim() ?? '';
  }
  const stat = tried(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const [state, ...rest] = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
  return !stat || state === 'Z' ? '' : `${readText('/proc/sys/kernel/random/boot_id')?.slice(0, 8)} ${rest[18]}`;
}
