import { type Bullet, bulletsIn } from './bullets.ts';
import type { Entry } from './entry.ts';
import { type Heading, type HeadingKind, headingsIn } from './headings.ts';
import { type Marked, markedIn } from './marked.ts';
import { chainOf, type Outline, outlineOf, type Section, textOf } from './outline.ts';
import { bare, holdsTasks, isExplanation, isStep, under } from './words.ts';

/** What the tasks of a plan are. A tick never changes that, so the next run reads the plan in the same way. */
export type Form = 'boxes' | 'headings' | 'rows' | 'sections' | 'bullets';

export const BARE_HEADING = 'It is a heading with no task under it';

const UNMARKED_HEADING = /^(?:\*\*\d{1,3}[.)] |(?:\*\*)?(?:step|task) \d{1,3}(?:[.:)]| [-–—]))/im;

/** All that looks like a task in a Markdown plan, in the order of its lines. */
export function readMarkdown(text: string): { entries: Entry[]; form: Form } {
  const read = readOutline(outlineOf(text));
  // Where nothing surer marks the tasks, "**1. Parse**" and "Step 1: Parse" are their headings.
  if (read.form !== 'bullets' || !UNMARKED_HEADING.test(text)) return read;
  return readOutline(outlineOf(text, (line) => UNMARKED_HEADING.test(line)));
}

function readOutline(outline: Outline): { entries: Entry[]; form: Form } {
  const candidates = headingsIn(outline);
  const found = withoutCriteria(markedIn(outline), candidates);
  const marked = found.filter(({ kind }) => kind !== 'row');
  const lines = new Set(marked.map(({ entry }) => entry.line));
  const bullets = bulletsIn(outline).filter(({ entry }) => !lines.has(entry.line));
  const form = formOf(marked, candidates, bullets);

  const isTask = ({ kind }: Marked): boolean => kind !== 'sample' && (kind !== 'status' || form === 'rows');
  const holders = new Set(marked.filter(isTask).flatMap(({ section }) => chainOf(section)));
  const headings = taskHeadings(candidates, form, holders);
  const owners = new Map(headings.map(({ section, entry }) => [section, entry]));
  const ownerOf = (section?: Section): Entry | undefined => section && (owners.get(section) ?? ownerOf(section.parent));
  for (const { section } of headings) for (const above of chainOf(section.parent)) holders.add(above);
  for (const { entry, section } of headings) {
    entry.parent = ownerOf(section.parent);
    entry.details = textOf(outline, section.body, holders.has(section) ? section.end : section.last);
  }
  for (const { entry, section } of marked.filter(isTask)) entry.parent ??= ownerOf(section);

  const free = <T extends { section: Section }>(all: T[]): T[] => all.filter(({ section }) => !ownerOf(section));
  const filled = new Set(bullets.map(({ section }) => section));
  const mayBeTask = ({ kind, section }: Heading): boolean => {
    if (kind !== 'other' && form !== 'bullets') return true;
    // Beside marked tasks, a heading with no number is most likely prose. One with a list is told by its items.
    return form !== 'boxes' && form !== 'headings' && !filled.has(section);
  };
  const others = free(candidates).filter(
    (one) => !holders.has(one.section) && mayBeTask(one) && hasOwnText(outline, one),
  );
  const rows = marked.filter((one) => one.kind === 'status' && !isTask(one));
  // Beside surer tasks, a table with no marks most likely sums them up.
  const unmarked = form === 'bullets' || form === 'rows' ? found.filter(({ kind }) => kind === 'row') : [];
  const entries = [
    ...[...headings, ...marked.filter((one) => isTask(one) || one.kind === 'sample')].map(({ entry }) => entry),
    ...named([...rows, ...unmarked], 'It is a row of a table beside the tasks'),
    ...named(others, BARE_HEADING),
    ...(form === 'bullets' ? listed(bullets) : besideTasks(outline, free(bullets), marked, [...headings, ...others])),
  ];
  return { entries: entries.sort((a, b) => a.line - b.line), form };
}

function formOf(marked: Marked[], headings: Heading[], bullets: Bullet[]): Form {
  const has = (kind: string): boolean => [marked, headings].some((all) => all.some((one) => one.kind === kind));
  const isNumbered = has('step') || has('numbered');
  // A closing checklist does not make the steps before it less of tasks.
  const boxes = marked.filter(({ kind }) => kind === 'box' || kind === 'criterion');
  const isChecklist = isNumbered && boxes.every(({ section }) => chainOf(section).some(closes));
  if (headings.some(({ kind }) => kind === 'box') || (boxes.length > 0 && !isChecklist)) return 'boxes';
  if (has('task')) return 'headings';
  if (has('status') && !isNumbered) return 'rows';
  // A phase that lists its steps is their heading.
  const isPhased = has('phase') && !bullets.some(({ item }) => item.isNumbered);
  return isNumbered || has('topic') || isPhased ? 'sections' : 'bullets';
}

function closes({ level, title }: Section): boolean {
  return (
    level > 1 &&
    /^\P{L}*(?:\w+ )?(?:criteria|checklist|verification|validation|definition of done)\P{L}*$/iu.test(bare(title))
  );
}

/** A heading with a box is a task. One without is a task if no other task stands under it. */
function taskHeadings(all: Heading[], form: Form, holders: Set<Section>): Heading[] {
  const loose = (['step', 'numbered', 'topic', 'phase'] as const).filter((kind) =>
    all.some((one) => one.kind === kind),
  );
  const kinds: HeadingKind[] = form === 'sections' ? [...loose.slice(0, 1), 'phase'] : ['task'];
  // Where one step has boxes, the steps beside it are tasks too.
  const steps = all.filter(({ entry }) => isStep(entry.title));
  const withBoxes = new Set(steps.flatMap(({ section }) => (holders.has(section) ? section.parent : [])));
  const isTask = ({ kind, entry, section }: Heading): boolean =>
    kinds.includes(kind) || (isStep(entry.title) && withBoxes.has(section.parent));
  const unboxed = all.filter((heading) => isTask(heading) && !holders.has(heading.section));
  const parents = new Set(unboxed.flatMap(({ section }) => chainOf(section.parent)));
  const leaves = new Set(unboxed.filter(({ section }) => !parents.has(section)));
  return all.filter((heading) => heading.kind === 'box' || leaves.has(heading));
}

/** The boxes of a story's acceptance criteria are no tasks. They are the story's marks, and are ticked together. */
function withoutCriteria(marked: Marked[], headings: Heading[]): Marked[] {
  const stories = new Map(
    headings.filter(({ kind }) => !['topic', 'phase', 'other'].includes(kind)).map((one) => [one.section, one]),
  );
  const withSteps = new Set(marked.filter(({ kind }) => kind === 'box').flatMap(({ section }) => chainOf(section)));
  return marked.filter(({ entry, section, kind }) => {
    const story = kind === 'criterion' && (stories.get(section) ?? (section.parent && stories.get(section.parent)));
    if (!story || entry.why || withSteps.has(story.section)) return true;
    if (story.kind !== 'box') Object.assign(story.entry, { marks: [], isDone: true });
    story.kind = 'box';
    story.entry.marks.push(...entry.marks);
    story.entry.isDone &&= entry.isDone;
    return false;
  });
}

/** In a plan of plain lists, every item is a task but for the notes. */
function listed(bullets: Bullet[]): Entry[] {
  return bullets.map(({ entry, notes }) => ({ ...entry, why: entry.why ?? (notes && under(notes)) }));
}

/** Beside other tasks, a plain item looks like one if it is in their list, or in a section that has none and explains nothing. */
function besideTasks({ items }: Outline, bullets: Bullet[], marked: Marked[], headings: Heading[]): Entry[] {
  const boxes = marked.filter(({ kind }) => kind !== 'sample');
  // What follows a step is that step's.
  const lists = new Set(
    boxes.filter(({ entry }) => !isStep(entry.title)).map(({ entry }) => items.get(entry.line)?.list),
  );
  const leads = new Set(boxes.map(({ entry }) => entry.above[0]));
  const taken = new Set([...boxes, ...headings].flatMap(({ section }) => chainOf(section)));
  // A list after the last box of a section is an afterthought, unless it is that box's details.
  const lastBox = new Map(boxes.map(({ section, entry }) => [section, entry.details ? Infinity : entry.line]));
  const looksOpen = ({ entry, item, section }: Bullet): boolean =>
    Boolean(entry.marks[0]?.text) ||
    lists.has(item.list) ||
    entry.line > (lastBox.get(section) ?? Infinity) ||
    (taken.has(section) ? holdsTasks(section.title) && section.children.length > 0 : !explains(section));
  const open = bullets.filter((one) => !one.notes && !leads.has(one.entry.title) && looksOpen(one));
  return named(open, 'It is a plain item, unlike the tasks of this plan');
}

function explains(section: Section | undefined): boolean {
  return chainOf(section).some(({ title, level }) => level > 1 && isExplanation(title));
}

function hasOwnText(outline: Outline, { section }: Heading): boolean {
  return !explains(section.parent) && textOf(outline, section.body, section.end) !== '';
}

function named(found: { entry: Entry }[], why: string): Entry[] {
  return found.map(({ entry }) => ({ ...entry, why: entry.why ?? why }));
}
