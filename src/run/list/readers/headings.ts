import { boxIn } from './boxes.ts';
import { type Entry, entryOf } from './entry.ts';
import { placed, whyDroppedIn } from './marked.ts';
import { chainOf, type Outline, type Section, textOf } from './outline.ts';
import {
  bare,
  flagIn,
  holdsTasks,
  isDoneSection,
  isExplanation,
  isNotes,
  saysDone,
  statusOf,
  whyDropped,
} from './words.ts';

const TICK = ' [done]';
const NOTES = 'Its title says that it only explains';
const TASK = /^(?:(?:task|todo)[ -]?#?[A-Z]?\d|(?:T|US-|TASK-)\d+\b)/i;
const STEP = /^(?:step|fix|issue|bug|item|problem|(?:user )?story|feature) ?#?\d/i;
const NUMBERED = /^\d[\d.]{0,20}(?:[.):]| [-–—]|(?<=\.\d\d?)) /;
const PHASE = /^(?:phase|stage|milestone|part|chunk) ?\d/i;

/** What says that a heading is a task, the surest first: a box, "Task 3", "Step 3", a number, its siblings, "Phase 3", or nothing. */
export type HeadingKind = 'box' | 'task' | 'step' | 'numbered' | 'topic' | 'phase' | 'other';

export interface Heading {
  entry: Entry;
  section: Section;
  kind: HeadingKind;
}

/** The headings that may be tasks. */
export function headingsIn(outline: Outline): Heading[] {
  const level = outline.sections.find((section) => hasTopics(outline, section))?.children[0]?.level;
  const isTopic = (section: Section): boolean =>
    section.level === level && !chainOf(section).some(({ title }) => isNotes(title));
  return outline.sections.slice(1).flatMap((section): Heading[] => {
    const { line } = section;
    const text = outline.lines[line] ?? '';
    const box = boxIn(text, true);
    const title = box?.title ?? section.title.replace(TICK, '');
    const kind = box ? 'box' : (kindOf(title) ?? (isTopic(section) ? 'topic' : 'other'));
    if (kind === 'other' && (section.level === 1 || isExplanation(title))) return [];
    const at = Math.max(text.indexOf(section.title), 0) + title.length;
    const mark = box?.mark ?? { at, text: text.startsWith(TICK, at) ? TICK : '', ticked: TICK };
    const entry = entryOf({
      line,
      title,
      headings: section.headings.slice(0, -1),
      marks: [placed(outline, line, mark)],
      isDone: box ? box.isDone : saysDone(section.title) || isDoneBy(outline, section),
      why: whyDropped(title) ?? whyDroppedIn(section) ?? (kind === 'numbered' && isNotes(title) ? NOTES : undefined),
    });
    return [{ entry, section, kind }];
  });
}

function kindOf(title: string): HeadingKind | undefined {
  const words = bare(title).replace(/^(?:\[done\]|[^\p{L}\d])+/u, '');
  if (TASK.test(words) || flagIn(title)) return 'task';
  if (NUMBERED.test(words)) return 'numbered';
  return STEP.test(words) ? 'step' : PHASE.test(words) ? 'phase' : undefined;
}

/** A line such as "Status: done" says so, or a heading above. */
function isDoneBy({ lines, hidden }: Outline, { parent, body, end }: Section): boolean {
  const saysSo = (text: string, i: number): boolean =>
    !hidden[body + i] && statusOf(/^[-\s]*status ?: ?(.*)/i.exec(bare(text))?.[1] ?? '') === 'done';
  return chainOf(parent).some(({ title }) => isDoneSection(title)) || lines.slice(body, end).some(saysSo);
}

/** Under "Planned features", headings that each begin with a description are tasks. Those that begin with a list only sort them. */
function hasTopics(outline: Outline, { title, children }: Section): boolean {
  if (!holdsTasks(title)) return false;
  const topics = children.filter((child) => !isNotes(child.title));
  const described = topics.filter(({ body, end }) =>
    /^\p{L}.*[^:]$/u.test(textOf(outline, body, end).split('\n', 1)[0] ?? ''),
  );
  const hasLevels = topics.some((topic) => topic.children.length > 0);
  return !hasLevels && described.length >= Math.max(2, topics.length * 0.75);
}
