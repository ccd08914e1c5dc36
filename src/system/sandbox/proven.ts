import fs from 'node:fs';
import { buildStamp } from '../build.ts';
import { readCache, writeCache } from '../cache.ts';
import { tried } from '../errors.ts';
import { lstat, readText } from '../files.ts';
import { located } from './programs.ts';

/** A bubblewrap that has kept a command in. This says nothing of what a sandbox shows. */
export interface Proven {
  program: string;
  overlays: boolean;
}

export function keepProven(file: string, proven: Proven): void {
  if (located('bwrap').includes(proven.program)) writeCache(file, proven, circumstances());
}

export function recallProven(file: string): Proven | undefined {
  return readCache(file, circumstances());
}

function circumstances(): string {
  const programs = located('bwrap').map((program) => [program, lstat(program)?.ctimeMs]);
  const namespaces = ['user', 'mnt'].map((name) => tried(() => fs.readlinkSync(`/proc/self/ns/${name}`)));
  const boot = readText('/proc/sys/kernel/random/boot_id');
  return JSON.stringify([buildStamp(), boot, process.getuid?.(), namespaces, programs]);
}
