import path from 'node:path';
import { shellWord } from '../system/quote.ts';

export const BUILT = /(^|\/)(dist|build|lib|out|bin|generated|\.next|\.nuxt|\.svelte-kit)$|\.(so|node|o|a|wasm)$/;
const BYPRODUCT = /(^|\/)(coverage|htmlcov|\.coverage|logs?|tmp|\.idea|\.vscode|\.claude\/.*)$|\.(log|swp|tgz|bak)$|~$/;

/** The ignored paths that a check could plausibly need. */
export function possiblyNeeded(ignored: string[]): string[] {
  return ignored.filter((file) => !BYPRODUCT.test(file));
}

let typed: string[] | undefined;
let here = '';

/** The words after `pawl` that started this loop, and the folder where they were typed. The library has none. */
export function noteCommandLine(words: string[], folder: string): void {
  [typed, here] = [words, folder];
}

/** A path from the project's root, as a flag takes it. */
export function fromHere(file: string): string {
  return path.relative(`/${here}`, `/${file}`) || '.';
}

/** The user's own command, with more flags. */
export function again(flags: string[]): string {
  if (!typed) return `Give the loop what these flags say: ${flags.map(shellWord).join(' ')}`;
  const end = typed.includes('--') ? typed.indexOf('--') : typed.length;
  return commandOf(typed.toSpliced(end, 0, ...flags));
}

/** The user's own command, with some words in place of others. Undefined where those were not typed. */
export function againWith(words: string[], old: string[]): string | undefined {
  const at = typed?.findIndex((_, i) => old.every((word, j) => typed?.[i + j] === word)) ?? -1;
  return typed && at >= 0 ? commandOf(typed.toSpliced(at, old.length, ...words)) : undefined;
}

function commandOf(words: string[]): string {
  return ['pawl', ...words.map(shellWord)].join(' ');
}

/** The lines that bring ignored paths into the copies. A build's output goes stale, so it is not carried. */
export function carryHint(paths: string[]): string[] {
  const plain = paths.filter((file) => !BUILT.test(file)).slice(0, 8);
  if (plain.length === 0) return [];
  const listed = plain.map((file) => (/^[\w./-]+$/.test(file) ? file : JSON.stringify(file)));
  return [
    `To give copies yours, add  carry: [${listed.join(', ')}]  to a loop file, or:`,
    again(plain.flatMap((file) => ['--carry', fromHere(file)])),
  ];
}
