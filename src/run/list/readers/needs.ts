import type { Entry } from './entry.ts';
import { bare, plain } from './words.ts';

const ID = String.raw`(?:[A-Z]{1,4}-?|#)?\d{1,9}(?:\.\d{1,9}){0,5}[a-z]?`;
const OWN = new RegExp(String.raw`^(?:task |story )?\[?(${ID})(?![\w-])`, 'i');
const NAMED = String.raw`(?:(?:tasks?|story|stories) )?${ID}\b`;
const DEPENDENCY = new RegExp(
  String.raw`\b(depends? ?(?:up)?on|dependenc(?:y|ies)|blocked ?by|prerequisites?|requires|needs|after)[:*_\s[(]{1,8}(${NAMED}(?:(?:[,&+/–-]| |and\b){1,8}${NAMED}){0,100})( ?\p{L}*)`,
  'giu',
);
const AFTER_A_LABEL = /^ ?(?:is|are|has|have|and|to|being|done|completed?|finish(?:es|ed)|lands)?$/i;
const FORETELLS = /\b(?:pass(?:es)?|green|works?|removed?)(?: only)? $/i;
const OPENS_CLAUSE = /(?:[\n.;(][^\p{L}\d]*|\b(?:do|run|start)(?: this| it)?(?: only)? )$/iu;
const NEEDS = ['needs', 'dependson', 'dependencies', 'blockedby', 'deps', 'after'];

/** The labels that an item's or a story's own keys give as its dependencies. */
export function needsIn(value: object): string[] {
  const given = Object.entries(value).flatMap(([key, ids]) => (NEEDS.includes(plain(key)) ? ids : []));
  return given
    .map((one) => one?.id ?? one)
    .flatMap((id) => (['string', 'number'].includes(typeof id) ? String(id) : []));
}

/** Gives each task its label. A task 2.1 is a part of task 2, even where it is not indented. */
export function withLabels(entries: Entry[]): Entry[] {
  const last = new Map<string | undefined, Entry>();
  for (const entry of entries) {
    entry.label ??= OWN.exec(bare(entry.title))?.[1];
    const outer = entry.label?.includes('.') ? last.get(entry.label.replace(/\.\d+$/, '')) : undefined;
    const isBeside = outer && outer.parent === entry.parent && outer.headings === entry.headings;
    if (isBeside && !entry.why) Object.assign(entry, { parent: outer, why: outer.why });
    if (entry.label) last.set(entry.label, entry);
  }
  return entries;
}

interface Needs {
  open: Entry[];
  /** The labels that are neither one open task's nor a finished one's. */
  absent: string[];
}

/** For each open task, what it names as its dependencies. A part waits for what its whole waits for. */
export function needsAmong(open: Entry[], all: Entry[]): Map<Entry, Needs> {
  const labelled = new Map<string, Entry | undefined>();
  const lastPart = new Map<Entry, Entry>();
  for (const entry of open) {
    // A number that each list counts anew names nothing.
    if (entry.label) labelled.set(keyOf(entry.label), labelled.has(keyOf(entry.label)) ? undefined : entry);
    for (const whole of wholesOf(entry)) lastPart.set(whole, entry);
  }
  const done = new Set(all.flatMap(({ isDone, label }) => (isDone && label ? keyOf(label) : [])));
  const needs = new Map<Entry, Needs>();
  for (const entry of open) {
    const { sure, loose } = namedIn(entry);
    const named = [...sure, ...loose].flatMap((label) => labelled.get(keyOf(label)) ?? []);
    const others = named.filter((other) => !wholesOf(other).includes(entry) && !wholesOf(entry).includes(other));
    const inherited = (entry.parent && needs.get(entry.parent)?.open) ?? [];
    needs.set(entry, {
      open: [...new Set([...inherited, ...others.flatMap((other) => [other, lastPart.get(other) ?? other])])],
      absent: [...new Set(sure)].filter((label) => !labelled.get(keyOf(label)) && !done.has(keyOf(label))),
    });
  }
  return needs;
}

/** A task and those that it is a part of. */
export function wholesOf(entry: Entry | undefined): Entry[] {
  const wholes: Entry[] = [];
  for (let whole = entry; whole; whole = whole.parent) wholes.push(whole);
  return wholes;
}

function keyOf(label: string): string {
  return label.toUpperCase().replace(/^#/, '');
}

/** What follows "after", "needs" or "requires" is `loose`: it may be no task at all, as in "requires ES2020". */
function namedIn({ title, rest, details, needs = [] }: Entry): { sure: string[]; loose: string[] } {
  const text = [title, ...rest, details].join('\n');
  const named = { sure: [...needs], loose: [] as string[] };
  for (const { 1: word = '', 2: list = '', 3: next = '', index } of text.matchAll(DEPENDENCY)) {
    const isLoose = /^(after|needs|requires)$/i.test(word);
    // "Retry after 3 seconds" names no task.
    if (isLoose && /^\d/.test(list) && (!list.includes('.') || !AFTER_A_LABEL.test(next))) continue;
    // Nor does a task wait for the one that "it will pass after".
    const before = text.slice(Math.max(index - 40, 0), index);
    if (isLoose && (index < title.length ? FORETELLS.test(before) : !OPENS_CLAUSE.test(before))) continue;
    named[isLoose ? 'loose' : 'sure'].push(...(list.match(new RegExp(String.raw`(?<![\w.])${ID}`, 'gi')) ?? []));
  }
  return named;
}
