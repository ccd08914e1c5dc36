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

/** The user's own command, with more flags. Each word that `swap` is given may become another. */
export function again(flags: string[], swap = (word: string, _next?: string): string => word): string {
  const added = flags.map(shellWord).join(' ');
  if (!typed) return `Give the loop what this flag says: ${added}`;
  const words = typed.map((word, i) => shellWord(swap(word, typed?.[i + 1])));
  const end = typed.includes('--') ? typed.indexOf('--') : words.length;
  return ['pawl', ...words.toSpliced(end, 0, added)].filter(Boolean).join(' ');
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
