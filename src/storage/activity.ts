import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../system/errors.ts';
import { lstat, readText } from '../system/files.ts';

const MAX_BYTES = 128 * 1024;

// What a run has been doing lately, for whoever looks in from another terminal. It is no part of the run's state.

export function noteActivity(folder: string, text: string): void {
  const file = path.join(folder, 'activity');
  const flag = (lstat(file)?.size ?? 0) < MAX_BYTES ? 'a' : 'w';
  // The journal's next write will meet the same fault, and report it.
  tried(() => fs.writeFileSync(file, `${Date.now()} ${text.replaceAll('\n', ' ')}\n`, { flag }));
}

/** Oldest first. */
export function readActivity(folder: string): { at: number; text: string }[] {
  const lines = readText(path.join(folder, 'activity'))?.matchAll(/^(\d+) (.*)\n/gm) ?? [];
  return Array.from(lines, ([, at, text = '']) => ({ at: Number(at), text }));
}
