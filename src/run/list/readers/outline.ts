import MarkdownIt from 'markdown-it';
import { linesOf, MAX_LEVELS } from './entry.ts';
import { samplesIn } from './samples.ts';

// Samples are found beforehand, and what is indented or stands in HTML may well be a task.
const parser = new MarkdownIt({ maxNesting: 2 * MAX_LEVELS + 10 }).disable(['code', 'fence', 'reference']);

export interface Section {
  line: number;
  /** Its own text is from `body` up to `end`, which is the next heading. */
  body: number;
  end: number;
  level: number;
  title: string;
  /** From the outermost to itself. The text before the first heading has none. */
  headings: string[];
  parent?: Section;
  children: Section[];
  /** The line after the last section below it. */
  last: number;
}

/** An item of a list that stands in no other. */
export interface Item {
  end: number;
  /** The line on which its list begins. */
  list: number;
  isNumbered: boolean;
  isAlone: boolean;
}

/** The blocks of a Markdown text, by their lines. */
export interface Outline {
  lines: string[];
  starts: number[];
  /** Why a line is no part of the plan's own text. */
  hidden: (string | undefined)[];
  sections: Section[];
  items: Map<number, Item>;
  /** The rows of tables, each with the titles of its columns. */
  rows: Map<number, string[]>;
}

/** `isHeading` tells the lines that serve as headings without a `#`. */
export function outlineOf(text: string, isHeading?: (line: string) => boolean): Outline {
  const { lines, starts } = linesOf(text);
  const hidden = samplesIn(lines);
  const own = lines.map((line, i) => (hidden[i] ? '' : isHeading?.(line) ? `###### ${line}` : asMarkdown(line)));
  const tokens: ReturnType<typeof parser.parse> = [];
  parser.block.parse(own.join('\n'), parser, {}, tokens);

  const top: Section = { line: -1, body: 0, end: 0, last: 0, level: 0, title: '', headings: [], children: [] };
  const outline: Outline = { lines, starts, hidden, sections: [top], items: new Map(), rows: new Map() };
  let columns: string[] = [];
  let list = { line: 0, end: 0, isNumbered: false };
  for (const [i, { type, tag, map, level }] of tokens.entries()) {
    const [line = 0, end = 0] = map ?? [];
    const content = tokens[i + 1]?.content ?? '';
    if (type === 'heading_open' && level === 0) addSection(outline.sections, [line, end], Number(tag[1]), content);
    else if (type === 'table_open') columns = [];
    else if (type === 'th_open') columns.push(content);
    else if (type === 'tr_open' && columns.length > 0) outline.rows.set(line, columns);
    else if (type.endsWith('list_open') && level === 0) list = { line, end, isNumbered: tag === 'ol' };
    else if (type === 'list_item_open' && level === 1) {
      const isAlone =
        line === list.line &&
        !own
          .slice(end, Math.min(end + 2, list.end))
          .join('')
          .trim();
      outline.items.set(line, { end, list: list.line, isNumbered: list.isNumbered, isAlone });
    }
  }
  for (const [i, section] of outline.sections.entries()) section.end = outline.sections[i + 1]?.line ?? lines.length;
  for (const section of outline.sections.toReversed()) section.last = section.children.at(-1)?.last ?? section.end;
  return outline;
}

/** A word processor has its own bullets and spaces. */
function asMarkdown(line: string): string {
  return line.replace(/^\s*(?:[-*+•]|#{1,6}|\d{1,9}[.)])\s/, (start) =>
    start.replace('•', '-').replaceAll('\u00a0', ' '),
  );
}

function addSection(sections: Section[], [line, body]: [number, number], level: number, title: string): void {
  // Several lines above a rule are text, whatever Markdown makes of them.
  if (title.includes('\n')) return;
  let parent = sections.at(-1) as Section;
  while (parent.parent && parent.level >= level) parent = parent.parent;
  const headings = [...parent.headings, title];
  const section = { line, body, end: 0, last: 0, level, title, headings, parent, children: [] };
  parent.children.push(section);
  sections.push(section);
}

/** Some lines as one text, without the rule that parts them from what follows. */
export function textOf({ lines }: Outline, from: number, to: number): string {
  const text = lines.slice(from, to).join('\n').trim();
  return /(^|\n)(-{3,9}|\*{3,9})$/.test(text.slice(-11))
    ? text.slice(0, Math.max(text.lastIndexOf('\n'), 0)).trim()
    : text;
}

/** The heading or the text that an entry at this line stands under, and the sections above it. */
export function chainOf(section: Section | undefined): Section[] {
  return section ? [...chainOf(section.parent), section] : [];
}
