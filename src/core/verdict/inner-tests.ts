// Tests that live inside a source file, as Rust's do, where no rule about paths can tell them from the work.

const INNER_TESTS = /^\s*(#\[(cfg\(test\)|(\w+::)*test)\]|if \(import\.meta\.vitest\))/;
const RUST_TEST = /^[ \t]*#\[(\w+::)*(test|rstest|test_case)\b/gm;

/** The numbers of the lines from each marker to the end of its item, which the indentation tells. */
export function testBlocks(lines: string[]): Set<number> {
  const inside = new Set<number>();
  let indent: number | undefined;
  let isOpen = false;
  for (const [i, line] of lines.entries()) {
    if (indent === undefined && INNER_TESTS.test(line)) [indent, isOpen] = [line.search(/\S/), false];
    if (indent === undefined) continue;
    inside.add(i);
    const text = line.trim();
    isOpen ||= text.endsWith('{');
    const isLast = isOpen ? /^\};?$/.test(text) && line.search(/\S/) === indent : /[;,}]$/.test(text);
    if (isLast) indent = undefined;
  }
  return inside;
}

/** A Rust file's old work with its new tests in place of the old. Undefined unless it has gained a test. */
export function graftTests(before: string, after: string): string | undefined {
  const declared = (text: string): number => text.match(RUST_TEST)?.length ?? 0;
  if (declared(after) <= declared(before)) return undefined;
  const part = (text: string, isTest: boolean): string[] => {
    const lines = text.split('\n');
    const inside = testBlocks(lines);
    return lines.filter((_, i) => inside.has(i) === isTest);
  };
  return `${[...part(before, false), ...part(after, true)].join('\n')}\n`;
}
