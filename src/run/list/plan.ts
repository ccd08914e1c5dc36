import type { Item } from '../../core/list/item.ts';
import { grouped } from '../../core/words.ts';
import { MAX_ITEM_BYTES, MAX_ITEMS, MAX_LIST_BYTES } from '../../loop-file/limits.ts';
import { PawlError } from '../../system/errors.ts';

export const MAX_PLAN_BYTES = 1024 ** 2;
const MAX_DEPTH = 100;

/** Wider than Markdown, which takes many a sloppy list for a paragraph: a task that is missed would be missed in silence. */
const BOX = /^[\s>]*(?:[-*+•#\d][-*+#\d.)\s]*|[a-z][.)]\s*|(?!\[\]))\[(\s?|x)\](?![(:])\s*(\S.*)/i;
const BULLET = /^[\s>]*(?:[-*+•]|\d+[.)])\s+(.*)/;
const FENCE = /^[\s>]*(?:[-*+]\s+)?(`{3,}(?=[^`]*$)|~{3,})/;
const LINE_END = /(?<=\n|\r(?!\n))/;
const UNTESTABLE = /\(no tests?\)/i;

/** A line that others can stand under: a box, a bullet or a heading. */
interface Entry {
  line: number;
  depth: number;
  /** Its own text, and then the lines under it that belong to no other box. */
  texts: string[];
  above: Entry[];
  box?: 'open' | 'ticked';
}

/** Whether a line ends the code or the comment that is open. */
type Closer = (text: string) => boolean;

export function hasBoxes(plan: string): boolean {
  return boxesOf(plan).length > 0;
}

/** The unchecked boxes of a plan, in their order. */
export function tasksOf(plan: string): Item[] {
  const boxes = boxesOf(plan);
  const parents = new Set(boxes.flatMap(({ above }) => above));
  const open = boxes.filter(({ box }) => box === 'open');
  let bytes = 0;
  return open.map((entry, i) => {
    const id = String(i + 1);
    const text = entry.texts.join('\n').trim();
    const whole = [...entry.above.flatMap(({ texts }) => texts[0] ?? []), text].join(': ');
    const json = JSON.stringify({ id, text });
    const size = Math.max(Buffer.byteLength(json), Buffer.byteLength(whole));
    bytes += size;
    if (i === MAX_ITEMS) throw pastLimit(entry.line, `${grouped(MAX_ITEMS)} open tasks`);
    if (size > MAX_ITEM_BYTES) throw pastLimit(entry.line, '120 KB for a task');
    if (bytes > MAX_LIST_BYTES) throw pastLimit(entry.line, '32 MB for all tasks, each with the lines above it');
    const task = { text: whole, line: entry.line, isUntestable: UNTESTABLE.test(whole), hasParts: parents.has(entry) };
    return { id, json, task };
  });
}

/** The plan after one task. A box is ticked once none under it is open. No other byte changes. */
export function ticked(plan: Buffer, line: number): Buffer {
  const open = boxesOf(new TextDecoder().decode(plan)).filter(({ box }) => box === 'open');
  const done = open.find((entry) => entry.line === line);
  const unfinished = new Set(open.flatMap((entry) => (entry.line > line ? entry.above : [])));
  const due = done ? [done, ...done.above].filter((entry) => entry.box === 'open' && !unfinished.has(entry)) : [];
  const lines = plan.toString('latin1').split(LINE_END);
  for (const entry of due) lines[entry.line] = lines[entry.line]?.replace(/\[.*?\]/, '[x]') ?? '';
  return Buffer.from(lines.join(''), 'latin1');
}

function boxesOf(plan: string): Entry[] {
  const boxes: Entry[] = [];
  let above: Entry[] = [];
  let closer: Closer | undefined;
  let followsText = false;
  const addText = (text: string): unknown => above.findLast(({ box }) => box)?.texts.push(text);
  for (const [line, raw] of plan.split(LINE_END).entries()) {
    const text = raw.trimEnd();
    const isIndentedCode = above.length === 0 && !followsText && /^( {4}|\t)/.test(text);
    if (closer || !text || isIndentedCode) {
      if (closer?.(text)) closer = undefined;
      addText(text);
      followsText = false;
      continue;
    }
    const [, mark, boxed] = BOX.exec(text) ?? [];
    const title = boxed ?? BULLET.exec(text)?.[1];
    const depth = depthOf(text);
    const isWrapped = followsText && title === undefined && /^\p{L}/u.test(text);
    if (!isWrapped) above = above.filter((entry) => entry.depth < depth);
    closer = closerOf(text);
    followsText = true;
    if (mark === undefined) addText(text);
    if (title === undefined) continue;
    const box = mark === undefined ? undefined : mark.trim() ? 'ticked' : 'open';
    const entry: Entry = { line, depth, texts: [title], above, box };
    above = [...above, entry];
    if (above.length > MAX_DEPTH) throw pastLimit(line, `${MAX_DEPTH} levels`);
    if (box) boxes.push(entry);
  }
  return boxes;
}

function pastLimit(line: number, limit: string): PawlError {
  return new PawlError(`Line ${line + 1} of the plan is past the limit of ${limit}.`, 'Shorten the plan, or split it.');
}

/** A heading is less deep than any list. */
function depthOf(text: string): number {
  const level = /^#{1,6}(?=\s)/.exec(text)?.[0].length;
  return level ? level - 7 : text.replaceAll('\t', '    ').search(/[^\s>]|$/);
}

function closerOf(text: string): Closer | undefined {
  const fence = FENCE.exec(text)?.[1];
  if (fence) return (line) => /^[\s>]*(`+|~+)$/.test(line) && line.endsWith(fence);
  return /^\s*<!--(?!.*-->)/.test(text) ? (line) => line.includes('-->') : undefined;
}
