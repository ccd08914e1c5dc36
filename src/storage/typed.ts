import path from 'node:path';
import { tried } from '../system/errors.ts';
import { readText, writeAtomic } from '../system/files.ts';

/** The command line that started a run. A contract cannot tell a flag from a key, nor a goal from its file. */
export interface Typed {
  args: string[];
  /** Where it was typed. A reader in that same folder gets none. */
  cwd?: string;
}

export function writeTyped(folder: string, args: string[]): void {
  writeAtomic(path.join(folder, 'typed.json'), JSON.stringify({ args, cwd: process.cwd() }));
}

export function readTyped(folder: string): Typed | undefined {
  const typed: Typed | undefined = tried(() => JSON.parse(readText(path.join(folder, 'typed.json')) ?? ''));
  return typed?.cwd === process.cwd() ? { args: typed.args } : typed;
}
