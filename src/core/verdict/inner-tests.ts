// Tests that live inside a source file, as Rust's do, where no rule about paths can tell them from the work.

const INNER_TESTS = /^\s*(#\[(cfg\(test\)|(\w+::)*test)\]|if \(import\.meta\.vitest\))/;
const RUST_TEST = /^[ \t]*#\[(\w+::)*(test|rstest|test_case)\b/m;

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

/** The tests inside a source file, without its work. */
export function testsInside(text: string): string {
  return partOf(text, true).join('\n');
}

/** Whether two versions of a source file differ in nothing but the tests inside them. */
export function hasSameWork(before: string, after: string): boolean {
  const workOf = (text: string): string =>
    partOf(text, false)
      .filter((line) => line.trim())
      .join('\n');
  return workOf(before) === workOf(after);
}

/** A Rust file's old work with its new tests in place of the old. Undefined unless they differ. */
export function graftTests(before: string, after: string): string | undefined {
  if (!RUST_TEST.test(after) || testsInside(before) === testsInside(after)) return undefined;
  return `${[...partOf(before, false), ...partOf(after, true)].join('\n')}\n`;
}

/** A file's new work with its old tests, each block in the place of its new version. Undefined where they do not pair up. */
export function withOldTests(before: string, after: string): string | undefined {
  const [old, now] = [stretchesOf(before), stretchesOf(after)];
  const tests = old.filter(({ isTest }) => isTest);
  if (tests.length === 0 || tests.length !== now.filter(({ isTest }) => isTest).length) return undefined;
  return now.flatMap(({ isTest, lines }) => (isTest ? (tests.shift()?.lines ?? []) : lines)).join('\n');
}

function partOf(text: string, isTest: boolean): string[] {
  return stretchesOf(text).flatMap((stretch) => (stretch.isTest === isTest ? stretch.lines : []));
}

/** A file as runs of lines that are all tests, or all work. */
function stretchesOf(text: string): { isTest: boolean; lines: string[] }[] {
  const lines = text.split('\n');
  const inside = testBlocks(lines);
  const stretches: ReturnType<typeof stretchesOf> = [];
  for (const [i, line] of lines.entries()) {
    if (stretches.at(-1)?.isTest !== inside.has(i)) stretches.push({ isTest: inside.has(i), lines: [] });
    stretches.at(-1)?.lines.push(line);
  }
  return stretches;
}
