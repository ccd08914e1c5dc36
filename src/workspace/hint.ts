import { again, fromHere } from '../system/command-line.ts';

export const BUILT = /(^|\/)(dist|build|lib|out|bin|generated|\.next|\.nuxt|\.svelte-kit)$|\.(so|node|o|a|wasm)$/;
const BYPRODUCT = /(^|\/)(coverage|htmlcov|\.coverage|logs?|tmp|\.idea|\.vscode|\.claude\/.*)$|\.(log|swp|tgz|bak)$|~$/;

/** The ignored paths that a check could plausibly need. */
export function possiblyNeeded(ignored: string[]): string[] {
  return ignored.filter((file) => !BYPRODUCT.test(file));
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
