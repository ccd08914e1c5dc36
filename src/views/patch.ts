import type { Stretch } from '../core/stretches.ts';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

export interface PatchLine {
  text: string;
  /** Its number in the new file, if it is there. */
  at?: number;
  isUntested: boolean;
  /** What is said before the first line of a change that no test notices. */
  caution?: string;
}

/** The hunks of one file, line by line. `untested` are that file's. */
export function numbered(hunks: string[], untested: Stretch[]): PatchLine[] {
  const told = new Set<Stretch>();
  let next = 0;
  return hunks.map((text) => {
    const sign = text.charAt(0);
    if (sign === '@') next = Number(/\+(\d+)/.exec(text)?.[1]);
    const at = sign === '+' || sign === ' ' ? next++ : undefined;
    // A removed line lies between two of the new file's.
    const holds = ({ lines }: Stretch): boolean => !lines || (lines[0] <= (at ?? next) && (at ?? next - 1) <= lines[1]);
    const stretch = sign === '+' || sign === '-' ? untested.find(holds) : undefined;
    if (!stretch || told.has(stretch)) return { text, at, isUntested: stretch !== undefined };
    told.add(stretch);
    const what = stretch.lines ? 'this change' : "this file's changes";
    return { text, at, isUntested: true, caution: `Untested: the tests concerned also pass without ${what}.` };
  });
}

/** What a diff without marks must not be taken for. */
export function unmarkedText({ items, untested }: { items?: unknown; untested: Stretch[] | null }): string | undefined {
  if (items) return 'Changes that no test notices are looked for item by item, and are not marked here.';
  return untested ? undefined : 'Pawl did not look for changes that no test notices, so none is marked.';
}

/** The file that a part of a patch is about. `names` follows `diff --git `, and `head` is the lines before the first hunk. */
export function pathInPatch(names: string, head: string[]): string {
  const renamed = head.find((line) => line.startsWith('rename to '))?.slice('rename to '.length);
  // But for a rename, the two names are one, so the second is the second half.
  return renamed ? unquoted(renamed) : unquoted(names.slice(Math.ceil(names.length / 2))).replace(/^b\//, '');
}

/** Git writes an odd name as a C string, whose octal escapes are bytes. */
function unquoted(name: string): string {
  if (!/^".*"$/s.test(name)) return name;
  return name.slice(1, -1).replace(/((?:\\[0-3][0-7]{2})+)|\\(.)/gs, (_, octal?: string, letter = '') => {
    const bytes = octal?.split('\\').slice(1);
    return bytes ? Buffer.from(bytes.map((byte) => Number.parseInt(byte, 8))).toString() : (ESCAPES[letter] ?? letter);
  });
}
