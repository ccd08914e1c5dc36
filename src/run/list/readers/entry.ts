import { PawlError } from '../../../system/errors.ts';

export const MAX_LEVELS = 100;

/** The piece of a plan's text that says whether a task is done. It is empty where a tick is yet to be added. */
export interface Mark {
  at: number;
  text: string;
  /** What stands in its place once the task is done. */
  ticked: string;
}

/** Something in a plan that looks like a task, open or done. */
export interface Entry {
  /** Counted from 0. */
  line: number;
  /** Its first line, without its mark. */
  title: string;
  /** The lines that go on from its title. */
  rest: string[];
  details: string;
  headings: string[];
  /** The titles of the bullets and tasks that it stands under. */
  above: string[];
  parent?: Entry;
  /** What other tasks call it, such as T012 or 2.1. */
  label?: string;
  /** The labels that a field or a column gives as its dependencies. */
  needs?: string[];
  isDone: boolean;
  marks: Mark[];
  /** Why it is not worked. */
  why?: string;
}

export function entryOf(known: Pick<Entry, 'line' | 'title'> & Partial<Entry>): Entry {
  return { rest: [], details: '', headings: [], above: [], isDone: false, marks: [], ...known };
}

export function pastLimit(line: number, limit: string): PawlError {
  return new PawlError(`Line ${line + 1} of the plan is past the limit of ${limit}.`, 'Shorten the plan, or split it.');
}

/** The lines of a text without their ends, and where each begins. A byte order mark belongs to none. */
export function linesOf(text: string): { lines: string[]; starts: number[] } {
  const first = text.startsWith('\ufeff') ? 1 : 0;
  const starts = [first, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  return { lines: text.slice(first).split(/\r\n?|\n/), starts };
}
