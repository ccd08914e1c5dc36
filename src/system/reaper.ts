import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import { tried } from './errors.ts';

/**
 * Every command carries this variable, which finds a descendant that left its process group.
 * The name is this process's own, so the tags of a Pawl inside a Pawl do not replace it.
 */
export const TAG = `PAWL_TAG_${randomBytes(6).toString('hex').toUpperCase()}`;

// Standard input closes when Pawl dies, however it dies. Without /proc, agents get a second to end their own tools.
const WATCHDOG = `
trap '' HUP INT TERM
terminate() {
  children=$(cat /proc/$1/task/*/children)
  kill -TERM $1
  for child in $children; do terminate $child; done
}
while IFS=/ read -r first second; do groups=$first gentle=$second; done
for pid in $gentle; do terminate $pid; done
if [ -n "$groups" ] && [ ! -d /proc/self ]; then
  for group in $groups; do kill -TERM "-$group"; done
  sleep 1
fi
for group in $groups; do kill -KILL "-$group"; done
for round in 1 2 3; do
  found=$(grep -lz "^$0=" /proc/[0-9]*/environ | cut -d/ -f3)
  [ -z "$found" ] || kill -KILL $found
done`;

/** A millisecond apart. */
const MAX_LOOKS = 200;

const groups = new Set<number>();
const gentle = new Set<number>();
let tags = 0;
let watchdog: Socket | undefined;
/** The processes that were there before the first command, and so need no search for its tag. */
let elders: Map<number, number | undefined> | undefined;

/** Starts the process that ends every command if Pawl is killed. Call it before the command starts. */
export function startWatchdog(): void {
  if (watchdog) return;
  const child = spawn('/bin/sh', ['-c', WATCHDOG, TAG], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.unref();
  // Each command that has ended was reaped then, so a search of all processes would find nothing.
  process.once('exit', () => groups.size + gentle.size === 0 && child.kill('SIGKILL'));
  watchdog = child.stdin as Socket;
  watchdog.unref().on('error', () => {
    watchdog = undefined;
  });
}

/** Call it before a command starts. */
export function newTag(): string {
  elders ??= new Map(processes().map((pid) => [pid, inodeOf(pid)]));
  return String(++tags);
}

export function watch(group: number): void {
  groups.add(group);
  tellWatchdog();
}

/** For git, which removes its locks on SIGTERM. It gets no tag, so a daemon that it starts, such as gpg's, lives on. */
export function watchGently(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  gentle.add(pid);
  tellWatchdog();
  child.once('exit', () => {
    gentle.delete(pid);
    tellWatchdog();
  });
}

function tellWatchdog(): void {
  watchdog?.write(`${[...groups].join(' ')}/${[...gentle].join(' ')}\n`);
}

/** Kills a command's process group, and whatever else carries its tag. */
export function reap(group: number, tag: string): void {
  signalProcess(-group, 'SIGKILL');
  const seen = new Set<number>();
  // A stray may fork while the list is read, so look until nothing new turns up.
  for (let before = -1; before < seen.size; ) {
    before = seen.size;
    for (const pid of tagged(tag)) {
      seen.add(pid);
      signalProcess(pid, 'SIGKILL');
    }
  }
  groups.delete(group);
  tellWatchdog();
}

/** Interrupts a command's processes, but not the launcher that leads their group. */
export function interruptInside(group: number, tag: string): void {
  const inside = tagged(tag).filter((pid) => pid !== group);
  for (const pid of inside.length > 0 ? inside : [-group]) signalProcess(pid, 'SIGINT');
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  // It may have gone already.
  tried(() => process.kill(pid, signal));
}

function tagged(tag: string): number[] {
  return processes()
    .filter((pid) => !elders?.has(pid) || elders.get(pid) !== inodeOf(pid))
    .filter((pid) => tried(() => environmentOf(pid))?.includes(`${TAG}=${tag}\0`));
}

/** In the middle of an `exec` a process shows no environment, so that is waited out. */
function environmentOf(pid: number): Buffer {
  const read = (): Buffer => fs.readFileSync(`/proc/${pid}/environ`);
  let environment = read();
  for (let looks = 0; environment.length === 0 && looks < MAX_LOOKS; looks++) {
    if (isLoading(pid)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    else if (looks > 1) return read();
    environment = read();
  }
  return environment;
}

/** It has memory, unlike a zombie or a kernel thread, but no code yet. See proc_pid_stat(5). */
function isLoading(pid: number): boolean {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
  const [size, , , startOfCode] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(20);
  return size !== '0' && startOfCode === '0';
}

function processes(): number[] {
  return (process.platform === 'linux' ? fs.readdirSync('/proc') : []).map(Number).filter((pid) => pid > 0);
}

/** A later process with the same id has another. */
function inodeOf(pid: number): number | undefined {
  return tried(() => fs.statSync(`/proc/${pid}`).ino);
}
