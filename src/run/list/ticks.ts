import type { Task } from '../../core/list/item.ts';
import { tried } from '../../system/errors.ts';
import type { Entry, Mark } from './readers/entry.ts';
import { wholesOf } from './readers/needs.ts';
import { isOpen, type Plan, parsePlan } from './readers/read.ts';

/** A plan that was read once, and the ticks that it has had since. */
interface Ticking {
  plan: Plan;
  bytes: Buffer;
  ticks: Map<Mark, string>;
}

/** Each tick of a run starts from the last one's result, which is then not read again. */
let latest: Ticking | undefined;

/** The plan after one task. A task is ticked once none of its parts is open. No other byte changes. */
export function ticked(bytes: Buffer, { line, text }: Pick<Task, 'line' | 'text'>): Buffer {
  if (!latest?.bytes.equals(bytes)) latest = { plan: parsePlan(bytes), bytes, ticks: new Map() };
  const { plan, ticks } = latest;
  const onLine = plan.entries.filter((entry) => entry.line === line && !entry.isDone);
  // JSON may have all its tasks on one line.
  const done = onLine.find(({ above, title }) => [...above, title].join(': ') === text) ?? onLine[0];
  if (!plan.entries.some((entry) => entry.line === line && entry.marks.length > 0)) return withBoxTicked(bytes, line);
  for (const entry of wholesOf(done)) {
    if (entry.isDone || (entry.why && entry !== done)) continue;
    if (plan.entries.some((part) => isOpen(part) && isPartOf(part, entry))) break;
    entry.isDone = true;
    for (const mark of entry.marks) ticks.set(mark, mark.ticked);
  }
  latest.bytes = plan.with(ticks);
  return latest.bytes;
}

/** A list that an older release began may have taken a box for a task which is now a part of one. */
function withBoxTicked(bytes: Buffer, line: number): Buffer {
  const lines = bytes.toString('latin1').split(/(?<=\n|\r(?!\n))/);
  return Buffer.from(lines.map((text, i) => (i === line ? text.replace(/\[\s?\]/, '[x]') : text)).join(''), 'latin1');
}

function isPartOf({ parent }: Entry, whole: Entry): boolean {
  return parent !== undefined && (parent === whole || isPartOf(parent, whole));
}

/**
 * `ours` with the ticks that lead from `from` to `to`, given or taken back. A task is known by its words, wherever it
 * now stands. Undefined if those two differ in more than ticks.
 */
export function withTicksBetween(
  from: Buffer,
  to: Buffer,
  ours: Buffer,
): { bytes: Buffer; lost: string[] } | undefined {
  const [before, after, now] = [from, to, ours].map((bytes) => tried(() => parsePlan(bytes)));
  if (!before || !after) return undefined;
  const steps = before.entries.flatMap((old, i) => {
    const next = after.entries[i];
    return next && next.isDone !== old.isDone ? [{ old, next }] : [];
  });
  const changesTo = (marks: Mark[], next: Entry): [Mark, string][] =>
    marks.map((mark, i) => [mark, next.marks[i]?.text ?? mark.text]);
  if (!before.with(new Map(steps.flatMap(({ old, next }) => changesTo(old.marks, next)))).equals(to)) return undefined;

  const twinOf = matcher(before.entries, now?.entries ?? []);
  const lost: string[] = [];
  const changes = steps.flatMap(({ old, next }): [Mark, string][] => {
    const twin = twinOf(old);
    if (!twin) lost.push(old.title);
    if (!twin || twin.isDone === next.isDone) return [];
    if (next.isDone) return twin.marks.map((mark) => [mark, mark.ticked]);
    const isAsTicked = twin.marks.every((mark, i) => mark.text === old.marks[i]?.text);
    return isAsTicked ? changesTo(twin.marks, next) : [];
  });
  return { bytes: now?.with(new Map(changes)) ?? ours, lost };
}

/** Finds a task of one version in another: by its words and its place among the headings, or by words that only it has. */
function matcher(old: Entry[], now: Entry[]): (entry: Entry) => Entry | undefined {
  const titleOf = ({ title }: Entry): string => title.replace(/\s+/g, ' ');
  const placeOf = (entry: Entry): string =>
    JSON.stringify([entry.headings.at(-1), entry.parent && titleOf(entry.parent), titleOf(entry)]);
  const ways = [placeOf, titleOf].map((keyOf) => ({ keyOf, olds: groups(old, keyOf), nows: groups(now, keyOf) }));
  return (entry) => {
    for (const { keyOf, olds, nows } of ways) {
      const [alike = [], found = []] = [olds.get(keyOf(entry)), nows.get(keyOf(entry))];
      if (found.length === alike.length || (keyOf === placeOf && found.length > 0)) return found[alike.indexOf(entry)];
    }
    return undefined;
  };
}

function groups(entries: Entry[], keyOf: (entry: Entry) => string): Map<string, Entry[]> {
  const byKey = new Map<string, Entry[]>();
  for (const entry of entries.filter(({ marks }) => marks.length > 0)) {
    const key = keyOf(entry);
    if (!byKey.get(key)?.push(entry)) byKey.set(key, [entry]);
  }
  return byKey;
}
