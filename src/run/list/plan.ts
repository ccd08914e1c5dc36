import type { Snapshot } from '../../core/events.ts';
import type { Item, Task, Unworked } from '../../core/list/item.ts';
import { clip, grouped } from '../../core/words.ts';
import { MAX_ITEM_BYTES, MAX_ITEMS, MAX_LIST_BYTES, MAX_PLAN_BYTES } from '../../loop-file/limits.ts';
import { PawlError } from '../../system/errors.ts';
import { orNothing } from '../../system/git.ts';
import type { Store } from '../../workspace/store.ts';
import { decoded } from './readers/encoding.ts';
import { type Entry, pastLimit } from './readers/entry.ts';
import { BARE_HEADING } from './readers/markdown.ts';
import { needsAmong } from './readers/needs.ts';
import { isOpen, type Plan, parsePlan } from './readers/read.ts';
import { ticked } from './ticks.ts';

const UNTESTABLE = /\(no tests?\)/i;

export interface Tasks {
  /** The open tasks, in their order. */
  items: Item[];
  unworked: Unworked[];
  /** Undefined where nothing looks like a task, open or done. */
  form?: Plan['form'];
}

export function tasksOf(bytes: Buffer): Tasks {
  const { entries, form } = parsePlan(bytes);
  const unworked = entries.flatMap(({ isDone, why, line, title }) =>
    why && !isDone ? { line: line + 1, text: clip(title.slice(0, 400), 100), reason: `${clip(why, 100)}.` } : [],
  );
  const hasTasks = entries.some(({ marks, why }) => marks.length > 0 && why !== BARE_HEADING);
  return { items: itemsOf(entries), unworked, form: hasTasks ? form : undefined };
}

function itemsOf(entries: Entry[]): Item[] {
  const open = entries.filter(isOpen);
  const tooMany = open[MAX_ITEMS];
  if (tooMany) throw pastLimit(tooMany.line, `${grouped(MAX_ITEMS)} open tasks`);
  const ids = new Map(open.map((entry, i) => [entry, String(i + 1)]));
  const parents = new Set(open.map(({ parent }) => parent));
  const needed = needsAmong(open, entries);
  let bytes = 0;
  return Array.from(ids, ([entry, id]) => {
    const { line, title, rest, above, headings, details } = entry;
    const text = [title, ...rest].join('\n').trim();
    const whole = [...above, text].join(': ');
    const json = JSON.stringify({ id, text });
    const { open: others = [], absent = [] } = needed.get(entry) ?? {};
    const needs = others.flatMap((other) => ids.get(other) ?? []);
    const size = Math.max(Buffer.byteLength(json), Buffer.byteLength([whole, details, ...headings, needs].join('')));
    bytes += size;
    if (size > MAX_ITEM_BYTES) throw pastLimit(line, '120 KB for a task');
    if (bytes > MAX_LIST_BYTES) throw pastLimit(line, '32 MB for all tasks, each with the lines above it');
    const task: Task = {
      ...{ text: whole, line, isUntestable: UNTESTABLE.test(whole), hasParts: parents.has(entry) },
      ...(headings.length > 0 && { headings }),
      ...(details && { details }),
    };
    return { id, json, task, ...(needs.length > 0 && { needs }), ...(absent.length > 0 && { absent }) };
  });
}

/** The tasks of the plan in a snapshot. A plan with none, open or done, is an error and never an empty list. */
export async function findTasks(store: Store, snapshot: Snapshot, file: string): Promise<Tasks> {
  const plan = await readPlan(store, snapshot, file, MAX_PLAN_BYTES + 1).catch(orNothing);
  if (!plan) {
    throw new PawlError(
      `The plan ${file} is not among the files of the baseline.`,
      'Give the path of a file of the project, which "carry" does not name.',
    );
  }
  if (plan.length > MAX_PLAN_BYTES)
    throw new PawlError(`${file} is larger than the limit of 1 MB for a plan.`, 'Move its details into other files.');
  const tasks = tasksOf(plan);
  if (tasks.form) return tasks;
  const [first] = tasks.unworked;
  throw new PawlError(
    `The plan ${file} has no tasks: no boxes, list, numbered headings or JSON stories.${first ? ` Line ${first.line} is none. ${first.reason}` : ''}`,
    'Give each task a line such as  - [ ] Add a --quiet flag',
  );
}

export async function planText(store: Store, snapshot: Snapshot, file: string): Promise<string> {
  return decoded(await readPlan(store, snapshot, file)).text.replace(/^\ufeff/, '');
}

export async function withTick(store: Store, snapshot: Snapshot, file: string, task: Task): Promise<Snapshot> {
  const plan = await readPlan(store, snapshot, file);
  const mode = String(await store.git(['--literal-pathspecs', 'ls-tree', snapshot, '--', file])).slice(0, 6);
  return store.write(snapshot, [{ path: file, blob: await store.put(ticked(plan, task), mode) }]);
}

function readPlan(store: Store, snapshot: Snapshot, file: string, maxBytes?: number): Promise<Buffer> {
  return store.git(['cat-file', 'blob', `${snapshot}:${file}`], { maxBytes });
}
