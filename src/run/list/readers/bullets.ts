import { type Entry, entryOf } from './entry.ts';
import { placed, whyDroppedIn } from './marked.ts';
import { chainOf, type Item, type Outline, type Section } from './outline.ts';
import { flagIn, isDoneSection, isNotes, isStruck, saysDone, whyDropped, whyDroppedUnder } from './words.ts';

const TICK = '[done] ';
const SYMBOL = '✅ ';
const BULLET = /^\s*(?:[-*+•]|\d{1,9}[.)])\s+/;

export interface Bullet {
  entry: Entry;
  section: Section;
  item: Item;
  /** The title of the notes that it stands in. */
  notes?: string;
}

/** The items of the outermost lists, taken as tasks without a box. What is nested in one belongs to it. */
export function bulletsIn(outline: Outline): Bullet[] {
  return outline.sections.flatMap((section) => {
    const bullets: Bullet[] = [];
    const titles = chainOf(section).map(({ title }) => title);
    const within = {
      why: whyDroppedIn(section),
      isDone: titles.some(isDoneSection),
      notes: titles.slice(-1).find(isNotes),
    };
    let lead = within;
    for (let line = section.body; line < section.end; line++) {
      const text = outline.hidden[line] ? '' : (outline.lines[line]?.trim() ?? '');
      const item = outline.items.get(line);
      if (item) {
        const entry = entryAt(outline, line, item.end);
        const own = { headings: section.headings, why: lead.why ?? entry.why, isDone: lead.isDone || entry.isDone };
        bullets.push({ entry: { ...entry, ...own }, section, item, notes: lead.notes });
        line = item.end - 1;
      } else if (/(:|\*\*)$/.test(text)) {
        lead = {
          why: within.why ?? whyDroppedUnder(text),
          isDone: within.isDone || isDoneSection(text),
          notes: isNotes(text) ? text : within.notes,
        };
      }
    }
    return bullets;
  });
}

function entryAt(outline: Outline, line: number, end: number): Entry {
  const text = outline.lines[line] ?? '';
  const at = BULLET.exec(text)?.[0].length ?? text.length;
  const tick = [TICK, SYMBOL].find((one) => text.startsWith(one, at));
  const mark = tick ?? flagIn(text.slice(at)) ?? '';
  const title = text.slice(at + mark.length).trim();
  const below = outline.lines.slice(line + 1, end);
  const isStruckPart = (part: string): boolean => BULLET.test(part) && isStruck(part.replace(BULLET, ''));
  const rest = below.filter((part) => !isStruckPart(part));
  const isEmptied = rest.length < below.length && !rest.join('').trim();
  return entryOf({
    line,
    title,
    rest,
    marks: [placed(outline, line, { at, text: mark, ticked: /^[^[]/.test(mark) ? SYMBOL : TICK })],
    isDone: tick !== undefined || saysDone(title),
    why: whyDropped(title) ?? whyDroppedUnder(title) ?? (isEmptied ? 'All under it is struck through' : undefined),
  });
}
