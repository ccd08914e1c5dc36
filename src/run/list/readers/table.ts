import { boxIn } from './boxes.ts';
import { type Entry, entryOf } from './entry.ts';
import { bare, statusOf, whyDropped } from './words.ts';

const CELL = /(?:\\.|[^|\\])+/g;
const IDS = /^[A-Z]{1,4}-?\d+(?:[, ]+[A-Z]{1,4}-?\d+)*$/;

interface Row {
  entry: Entry;
  kind: 'box' | 'status' | 'row';
}

/** A row is a task if a cell begins with a box, or if it has a column for its status. Marks count from the line's start. */
export function rowEntry(text: string, line: number, columns: string[]): Row | undefined {
  const edge = text.search(/[^\s>]/);
  const cells = Array.from(text.slice(edge).matchAll(CELL), ({ 0: cell, index }, i) => {
    const words = cell.trim();
    const at = edge + index + cell.length - cell.trimStart().length;
    return { words, at, column: bare(columns[i] ?? ''), box: boxIn(words === '[]' ? '[ ]' : words) };
  });
  const boxes = cells.flatMap(({ box, at, words }) => {
    if (!box) return [];
    return { ...box, mark: { ...box.mark, at: at + box.mark.at, text: words === '[]' ? words : box.mark.text } };
  });
  const state = cells.find(({ column }) => /^(status|state|done|progress)\??$/i.test(column));
  const status = state && statusOf(state.words);
  const isOfTasks = cells.some(({ column, words }) => words && /^(tasks?|to[ -]?do|steps?)$/i.test(column));
  const isBlank = state?.words === '' && (isOfTasks || /^done/i.test(state.column));
  const isMarked = boxes.length > 0 || status !== undefined || isBlank;
  if (!isMarked && !isOfTasks) return undefined;

  const others = cells.filter((cell) => (cell.box ? cell.box.title && !statusOf(cell.box.title) : cell !== state));
  const isNeed = ({ column, words }: (typeof cells)[number], i: number): boolean =>
    /^(depend|deps|needs|after|blocked|requires)/i.test(column) || (i > 1 && IDS.test(words));
  const words = others.map(({ box, words }) => box?.title ?? words).filter((one) => /[\p{L}\d]/u.test(one));
  const entry = entryOf({
    line,
    title: words.join(' | '),
    needs: others.filter(isNeed).flatMap(({ words }) => bare(words).match(/[^,;\s\d]*\d[^,;\s]*/g) ?? []),
    why: status === 'dropped' ? `Its status is "${bare(state?.words ?? '')}"` : words.map(whyDropped).find(Boolean),
  });
  if (!isMarked) return { entry: { ...entry, why: 'Its row has no box, and no status such as "todo"' }, kind: 'row' };
  if (boxes.length > 0 || !state) {
    const marks = boxes.map(({ mark }) => mark);
    return { entry: { ...entry, marks, isDone: boxes.every(({ isDone }) => isDone) }, kind: 'box' };
  }
  const mark = { at: state.at, text: state.words, ticked: doneLike(state.words) };
  return { entry: { ...entry, marks: [mark], isDone: status === 'done' }, kind: 'status' };
}

/** "Done", in the manner of the status that it replaces. */
function doneLike(status: string): string {
  const [word] = /\p{L}+/u.exec(status) ?? [];
  const symbol = /^\p{Extended_Pictographic}/u.test(status) ? '✅' : '';
  if (!word) return symbol || 'done';
  const done = word === word.toUpperCase() ? 'DONE' : word === word.toLowerCase() ? 'done' : 'Done';
  return `${symbol} ${done}`.trim();
}
