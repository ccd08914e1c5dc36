const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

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
