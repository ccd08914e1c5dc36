import type { Broken, Effects } from '../core/verdict/effects.ts';
import { clip, count, grouped } from '../core/words.ts';
import { type Marked, type MarkedRow, plain, type Row } from './rows.ts';

// What a change did, in the words that `pawl check` has for a user and for a maker alike.

const SCREEN_LINES = 22;
const SCREEN_WIDTH = 160;
/** The columns that a label and an indent take. */
const MARGIN = 18;
const HOW: Record<Broken['how'], string> = {
  fails: '',
  new: ' (a new test)',
  missing: ' (no longer runs)',
  skipped: ' (now skipped)',
};
/** A stack's frames, and the lines that only point at the one above. */
const NOISE = /^\s*(at .*|[\^~|\s]*)$/;

/** One line, and the output that goes with it. */
export interface Item {
  text: string;
  output?: string[];
}

export type Section = [label: string, items: Item[]];

/** Lists and messages are cut until they fit. */
export function onOneScreen(verdict: Marked, sections: Section[], columns = Infinity): MarkedRow[] {
  const cutTo = (most: number): MarkedRow[] => [['Verdict', verdict], ...sections.map((one) => rowOf(one, most))];
  const heightOf = (line: string | Marked): number =>
    Math.max(1, Math.ceil(plain(line).length / Math.max(20, columns - MARGIN)));
  const fits = (rows: MarkedRow[]): boolean =>
    rows.flatMap(([, ...lines]) => lines).reduce((sum, line) => sum + heightOf(line), 0) <= SCREEN_LINES;
  return [6, 5, 4, 3, 2].map(cutTo).find(fits) ?? cutTo(1);
}

/** The first items of a list. Those with output share some lines for it, and are the last to be cut. */
function rowOf([label, items]: Section, most: number): Row {
  const shown = items.slice(0, items[0]?.output ? Math.max(3, Math.min(most, 4)) : most);
  const each = Math.max(2, Math.floor((2 * most) / shown.filter(({ output }) => output?.length).length));
  const lines = shown.flatMap(({ text, output = [] }) => [
    clip(text, SCREEN_WIDTH),
    ...output.slice(0, each).map((line) => `  ${cut(line, SCREEN_WIDTH)}`),
  ]);
  const rest = `and ${grouped(items.length - shown.length)} more`;
  if (items.length === shown.length) return [label, ...lines];
  return items[0]?.output ? [label, ...lines, rest] : [label, ...lines.slice(0, -1), `${lines.at(-1)}, ${rest}`];
}

export function effectSections(effects: Effects): Section[] {
  return [
    ['Broke', brokenItems(effects.broke)],
    listed('Fixed', effects.fixed),
    listed(
      'Proofs',
      effects.proofs.map((name) => `${name} (fails on the base)`),
    ),
    listed(
      'New tests',
      effects.added.map((name) => `${name} (no proof)`),
    ),
    listed(
      'Amended',
      effects.amended.map(({ path, why }) => `${path}: ${why}`),
    ),
    listed(
      'Gone',
      effects.gone.map(({ name, how }) => name + HOW[how]),
    ),
    listed('Suspicious', effects.signs),
    listed('Still red', effects.failing),
    listed('Flaky', effects.flaky),
  ];
}

export function listed(label: string, texts: string[]): Section {
  return [label, texts.map((text) => ({ text }))];
}

/** Beside a failure, the tests that went missing are mostly its effect, and must not crowd out its message. */
function brokenItems(broke: Broken[]): Item[] {
  const missing = broke.filter(({ how }) => how === 'missing');
  const isFolded = missing.length > 1 && missing.length < broke.length;
  const items = broke
    .filter(({ how }) => !isFolded || how !== 'missing')
    .map(({ name, how, message }) => ({ text: name + HOW[how], output: outputOf(message) }));
  const folded = `${count(missing.length, 'test')} no longer run, such as ${missing[0]?.name}`;
  return isFolded ? [...items, { text: folded }] : items;
}

function outputOf(message: string): string[] {
  return message.split(/\r\n?|[\n\u2028\u2029]/).filter((line) => !NOISE.test(line));
}

/** Unlike `clip`, it keeps the indentation. */
export function cut(line: string, width: number): string {
  return line.length > width ? `${line.slice(0, width - 1)}…` : line.trimEnd();
}
