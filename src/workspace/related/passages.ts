// Finds the text of single tests by their names. A wrong guess costs only time.

const FUNCTION = /^\s*(?:\w+ +)*(?:def|fn|func|fun|void|class) +(\w+)/;
/** The title may stand on the next line. */
const TITLED = /^\s*(?:await +)?(?:\w+\.)?(?:describe|suite|context|it|test|specify)(?:\.\w+)*\(\s*(['"`])(.*?)\1\s*,/;

/** The lines from `start` up to `end`, or to the end of the file. */
export interface Passage {
  name: string;
  depth: number;
  start: number;
  end?: number;
}

/** Each function and titled block by its name. It ends where the next begins that is indented no more. */
export function passagesOf(lines: string[]): Passage[] {
  const passages: Passage[] = [];
  const open: Passage[] = [];
  // Decorators and their tables stand between a blank line and the name.
  let start = 0;
  for (const [index, line] of lines.entries()) {
    const depth = line.search(/\S/);
    const name = FUNCTION.exec(line)?.[1] ?? TITLED.exec(line.endsWith('(') ? line + lines[index + 1] : line)?.[2];
    if (name) {
      const passage = { name: name.replace(/\s+/g, ' ').trim(), depth, start: FUNCTION.test(line) ? start : index };
      while ((open.at(-1)?.depth ?? -1) >= depth) (open.pop() as Passage).end = passage.start;
      passages.push(passage);
      open.push(passage);
    }
    if (name || depth < 0) start = index + 1;
  }
  return passages;
}

/** What the source may call a test with these names, the innermost first. */
export function spellingsOf(names: string[]): string[] {
  return names
    .toReversed()
    .flatMap((name) => [name.replace(/ #\d+$/, ''), /^(?:\w+::)*(\w+)(?:$|[[(]| - )/.exec(name)?.[1] ?? name]);
}
