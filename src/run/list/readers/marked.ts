import { boxIn } from './boxes.ts';
import { type Entry, entryOf, MAX_LEVELS, type Mark, pastLimit } from './entry.ts';
import { chainOf, type Outline, type Section, textOf } from './outline.ts';
import { rowEntry } from './table.ts';
import { isStep, whyDropped, whyDroppedUnder, wordsOf } from './words.ts';

const BULLET = /^[\s>]*(?:[-*+•]|\d+[.)])\s+(.*)/;

/** A task that has a mark of its own, and where it was found. */
export interface Marked {
  entry: Entry;
  section: Section;
  /** A `status` is a word in a table, and a `row` lacks one. A `criterion` is a box under "Acceptance criteria". */
  kind: 'box' | 'status' | 'row' | 'sample' | 'criterion';
}

/** A line that others can stand under. */
interface Level {
  depth: number;
  title: string;
  entry?: Entry;
  why?: string;
}

/** What a line of text, such as "Out of scope:", says of the list that it leads. */
interface Lead {
  why?: string;
  isCriteria: boolean;
}

/** The tasks that a box or a status marks, in the order of their lines. */
export function markedIn(outline: Outline): Marked[] {
  return outline.sections.flatMap((section) => {
    const found = inSection(outline, section);
    for (const [i, { entry }] of found.entries()) {
      const item = outline.items.get(entry.line);
      const from = entry.line + entry.rest.length + 1;
      // The text and the code that follow a step are that step's.
      if (!item || !(item.isAlone || isStep(entry.title) || outline.hidden[from] || entry.title.endsWith(':')))
        continue;
      const next = found.slice(i + 1, i + 50).find(({ kind }) => kind !== 'sample')?.entry.line ?? section.end;
      entry.details = textOf(outline, from, next);
    }
    return found;
  });
}

export function whyDroppedIn(section: Section): string | undefined {
  return chainOf(section)
    .map(({ title }) => whyDroppedUnder(title))
    .find(Boolean);
}

export function placed({ starts }: Outline, line: number, mark: Mark): Mark {
  return { ...mark, at: (starts[line] ?? 0) + mark.at };
}

function inSection(outline: Outline, section: Section): Marked[] {
  const { lines, hidden, rows } = outline;
  const { headings } = section;
  const found: Marked[] = [];
  const dropped = whyDroppedIn(section);
  let lead: Lead = { why: dropped, isCriteria: isCriteria(section.title) };
  let levels: Level[] = [];
  let followsText = false;
  const addText = (text: string): unknown => levels.findLast(({ entry }) => entry)?.entry?.rest.push(text);

  for (let line = section.body; line < section.end; line++) {
    const text = lines[line]?.trimEnd() ?? '';
    const columns = rows.get(line);
    const row = columns && rowEntry(text, line, columns);
    const box = columns ? undefined : boxIn(text);
    const depth = text.replaceAll('\t', '    ').search(/[^\s>]|$/);
    if (row) {
      const marks = row.entry.marks.map((mark) => placed(outline, line, mark));
      const entry = { ...row.entry, headings, marks, why: lead.why ?? row.entry.why };
      found.push({ entry, section, kind: row.kind });
    } else if (hidden[line] || !text) {
      if (box?.title) found.push(sample(line, box, hidden[line], section));
      // A sample at the margin is no part of the list above it.
      if (text && depth === 0 && hidden[line] !== hidden[line - 1]) levels = [];
      addText(text);
    }
    if (row || hidden[line] || !text) {
      followsText = false;
      continue;
    }

    const title = box?.title ?? BULLET.exec(text)?.[1];
    const isWrapped = followsText && title === undefined && /^\p{L}/u.test(text) && !text.endsWith(':');
    if (!isWrapped) while ((levels.at(-1)?.depth ?? -1) >= depth) levels.pop();
    followsText = true;
    if (!box) addText(text);
    if (title === undefined) {
      if (levels.length === 0) lead = leadOf(text, dropped, isCriteria(section.title));
      continue;
    }
    const inherited = levels.at(-1)?.why ?? lead.why;
    const level: Level = { depth, title, why: inherited ?? (box ? whyDropped(title) : whyDroppedUnder(title)) };
    if (box) {
      const [parent, above] = [levels.findLast(({ entry }) => entry)?.entry, levels.map((one) => one.title)];
      const marks = [placed(outline, line, box.mark)];
      level.entry = entryOf({ line, title, headings, above, parent, marks, isDone: box.isDone, why: level.why });
      const isCriterion = lead.isCriteria || isCriteria(above[0] ?? '');
      found.push({ entry: level.entry, section, kind: isCriterion ? 'criterion' : 'box' });
    }
    if (levels.push(level) > MAX_LEVELS) throw pastLimit(line, `${MAX_LEVELS} levels`);
  }
  return found;
}

function sample(
  line: number,
  box: { title: string; isDone: boolean },
  why: string | undefined,
  section: Section,
): Marked {
  return { entry: entryOf({ line, title: box.title, isDone: box.isDone, why }), section, kind: 'sample' };
}

function leadOf(text: string, dropped: string | undefined, isUnder: boolean): Lead {
  const isLabel = /(:|\*\*)$/.test(text);
  return { why: dropped ?? (isLabel ? whyDroppedUnder(text) : undefined), isCriteria: isUnder || isCriteria(text) };
}

function isCriteria(title: string): boolean {
  return title.length < 60 && /^(acceptance( criteria)?|definition of done|done when)$/i.test(wordsOf(title));
}
