import { some } from '../core/words.ts';

export const BUILT = /(^|\/)(dist|build|lib|out|bin|generated|\.next|\.nuxt|\.svelte-kit)$|\.(so|node|o|a|wasm)$/;
const BYPRODUCT = /(^|\/)(coverage|htmlcov|\.coverage|logs?|tmp|\.idea|\.vscode|\.claude\/.*)$|\.(log|swp|tgz|bak)$|~$/;

/** The ignored paths that a check could plausibly need. */
export function possiblyNeeded(ignored: string[]): string[] {
  return ignored.filter((file) => !BYPRODUCT.test(file));
}

/** The lines that bring ignored paths into the copies. A build's output goes stale, so it is not carried. */
export function supplyHint(paths: string[]): string[] {
  const built = paths.filter((file) => BUILT.test(file));
  const plain = paths.filter((file) => !BUILT.test(file)).slice(0, 8);
  const quoted = plain.map((file) => (/^[\w./-]+$/.test(file) ? file : JSON.stringify(file)));
  const lines: string[] = [];
  if (plain.length > 0) lines.push(`Add  carry: [${quoted.join(', ')}]  to the loop, or pass --carry ${quoted[0]}`);
  if (built.length > 0) {
    lines.push(
      `If ${some(built)} is built from what the maker edits, build inside the check: npm run build && npm test`,
      'If not, add a line such as  setup: npm run build  to the loop, or pass --setup',
    );
  }
  return lines;
}
