import path from 'node:path';
import { shellWord } from './quote.ts';

// A hint repeats what the user typed, so that it works as printed.

let typed: string[] | undefined;
let here = '';

/** The words after `pawl` that started this loop, and the folder where they were typed. The library has none. */
export function noteCommandLine(words: string[], folder: string): void {
  const isFlag = (i: number): boolean => !words.slice(0, i).includes('--');
  typed = words.flatMap((word, i) => (isFlag(i) && word.match(/^(--[\w-]+)=(.*)$/s)?.slice(1)) || word);
  here = folder;
}

/** A path from the project's root, as a flag takes it. */
export function fromHere(file: string): string {
  return path.relative(`/${here}`, `/${file}`) || '.';
}

/** The user's own command, with more flags. */
export function again(flags: string[]): string {
  return againWith(flags, []) ?? `Give the loop what these flags say: ${flags.map(shellWord).join(' ')}`;
}

/** The user's own command, with some words in place of others, and more flags. Undefined where those were not typed. */
export function againWith(words: string[], old: string[], flags: string[] = []): string | undefined {
  if (!typed) return undefined;
  const end = typed.includes('--') ? typed.indexOf('--') : typed.length;
  const at = old.length === 0 ? end : typed.findIndex((_, i) => old.every((word, j) => typed?.[i + j] === word));
  if (at < 0) return undefined;
  const changed = typed.toSpliced(end, 0, ...flags).toSpliced(at, old.length, ...words);
  return ['pawl', ...changed.map(shellWord)].join(' ');
}
