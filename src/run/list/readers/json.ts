import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { PawlError, tried } from '../../../system/errors.ts';
import { type Entry, entryOf, linesOf, MAX_LEVELS, type Mark, pastLimit } from './entry.ts';
import { needsIn } from './needs.ts';
import { plain, statusOf } from './words.ts';

/** The keys of lists of tasks, the surest first. The empty one is a plan that is a list itself. */
const LISTS = ['userstories', 'stories', 'tasks', 'subtasks', 'todos', 'todo', 'features', 'items', 'steps', ''];
const TITLES = ['title', 'name', 'task', 'story', 'subject', 'summary', 'text', 'content', 'description', 'feature'];
const FLAGS = ['passes', 'passed', 'done', 'completed', 'complete', 'isdone'];
const STATUSES = ['status', 'state'];

/** An object in a list, with its fields by their keys in small letters. */
interface Story {
  node: Node;
  key: string;
  fields: Map<string, Node>;
  within?: Story;
}

export function isJson(text: string): boolean {
  return /^(?:\s*\/\/[^\n]*\n)*\s*(?:\{\s*["}/]|\[\s*\{)/.test(text.slice(0, 2000));
}

/** The stories of a plan such as ralph's prd.json, by their priority. */
export function readJson(text: string): Entry[] {
  const { starts } = linesOf(text);
  const lineAt = (offset: number): number => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low;
  };
  const stories = storiesIn(treeOf(text, lineAt), lineAt);
  const keys = taskKeys(stories);
  const holders = new Set(stories.filter(({ key }) => keys.has(key)).map(({ within }) => within));
  const statuses = stories.flatMap(({ fields }) => STATUSES.map((key) => String(fields.get(key)?.value)));
  const doneWord = statuses.find((status) => statusOf(status) === 'done') ?? 'done';

  const entries = new Map<Story | undefined, Entry>();
  for (const story of stories) {
    const parent = entries.get(story.within);
    const isTask = keys.has(story.key) && (!parent || LISTS.includes(story.key));
    // What is not a task is a phase, a part of a task, or a list that nothing ticks.
    if (!isTask && (parent || holders.has(story) || !LISTS.includes(story.key))) continue;
    if (holders.has(story) && !hasStatus(story)) continue;
    const entry = entryOf({
      line: lineAt(story.node.offset),
      ...wordsOf(story, keys),
      ...stateOf(story, text, doneWord),
      parent,
      above: parent ? [...parent.above, parent.title] : [],
      headings: parent?.headings ?? headingsOf(story.within),
    });
    if (parent?.label && /^\d+$/.test(entry.label ?? '')) numberWithin(entry, parent.label);
    entries.set(story, { ...entry, why: isTask ? (parent?.why ?? entry.why) : 'It is not in the list of tasks' });
  }
  return [...entries.values()];
}

function treeOf(text: string, lineAt: (offset: number) => number): Node {
  const errors: ParseError[] = [];
  const tree = tried(() => parseTree(text.replace(/^\ufeff/, ' '), errors, { allowTrailingComma: true }));
  const [fault] = errors;
  if (fault) {
    const why = printParseErrorCode(fault.error).replace(/\B[A-Z]/g, ' $&');
    throw new PawlError(
      `Line ${lineAt(fault.offset) + 1} of the plan is not JSON: ${why.toLowerCase()}.`,
      'Mend that line.',
    );
  }
  // The parser runs out of stack on thousands of levels.
  if (!tree) throw pastLimit(0, `${MAX_LEVELS} levels`);
  return tree;
}

function storiesIn(tree: Node, lineAt: (offset: number) => number): Story[] {
  const stories: Story[] = [];
  const visit = (node: Node, key: string, depth: number, within?: Story): void => {
    if (depth > MAX_LEVELS) throw pastLimit(lineAt(node.offset), `${MAX_LEVELS} levels`);
    if (node.type === 'array')
      for (const child of byPriority(node.children ?? [])) visit(child, key, depth + 1, within);
    if (node.type !== 'object') return;
    const fields = fieldsOf(node);
    const isListed = node.parent?.type === 'array' || isMapOfTasks(node.parent?.parent);
    const story = isListed ? { node, key, fields, within } : undefined;
    if (story) stories.push(story);
    for (const [name, value] of fields) visit(value, isMapOfTasks(node) ? key : name, depth + 1, story ?? within);
  };
  visit(tree, '', 0);
  return stories;
}

/** Some plans keep their tasks by id, and not in a list. */
function isMapOfTasks(node: Node | undefined): boolean {
  const key = node?.parent?.type === 'property' ? plain(node.parent.children?.[0]?.value) : '';
  return key !== '' && LISTS.includes(key);
}

function byPriority(nodes: Node[]): Node[] {
  const ranked = nodes.map((node) => ({ node, rank: fieldsOf(node).get('priority')?.value }));
  if (!ranked.every(({ rank }) => typeof rank === 'number')) return nodes;
  return ranked.sort((a, b) => a.rank - b.rank).map(({ node }) => node);
}

function fieldsOf({ type, children = [] }: Node): Map<string, Node> {
  const pairs = type === 'object' ? children.map((property) => property.children ?? []) : [];
  return new Map(pairs.flatMap(([key, value]) => (key && value ? [[plain(key.value), value] as const] : [])));
}

function hasStatus({ fields }: Story): boolean {
  return [...FLAGS, ...STATUSES].some((key) => fields.has(key));
}

/** The lists in which something has a status. Where nothing has one yet, the list with the surest name. */
function taskKeys(stories: Story[]): Set<string> {
  const marked = new Set(stories.filter(hasStatus).map(({ key }) => key));
  const surest = LISTS.find((name) => stories.some(({ key }) => key === name));
  const known = [...marked].filter((key) => LISTS.includes(key));
  const isOfKnown = ({ within }: Story): boolean =>
    within !== undefined && (within.key === surest || isOfKnown(within));
  const others = stories.filter((story) => hasStatus(story) && !isOfKnown(story)).map(({ key }) => key);
  const holders = new Set(stories.filter(({ key }) => key === surest).map(({ within }) => within?.key));
  const found = [...known, ...others.filter((key) => !holders.has(key))];
  return new Set(found.length > 0 || surest === undefined ? found : [surest]);
}

function titleKey({ fields }: Story): string {
  return TITLES.find((key) => fields.get(key)?.type === 'string' && fields.get(key)?.value.trim()) ?? '';
}

function headingsOf(story: Story | undefined): string[] {
  return story ? [...headingsOf(story.within), story.fields.get(titleKey(story))?.value ?? []].flat() : [];
}

function wordsOf(story: Story, lists: Set<string>): Pick<Entry, 'title' | 'label' | 'details' | 'needs'> {
  const id = story.fields.get('id')?.value;
  const label = id === undefined || id === null ? undefined : String(id);
  const shown = ['id', titleKey(story), 'priority', ...FLAGS, ...STATUSES];
  const value = getNodeValue(story.node);
  const details = Object.entries(value).flatMap(([key, field]) => {
    const parts = [field].flat().map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
    if (shown.includes(plain(key)) || (lists.has(plain(key)) && LISTS.includes(plain(key))) || !parts.join(''))
      return [];
    return Array.isArray(field) ? `${key}:\n${parts.map((part) => `- ${part}`).join('\n')}` : `${key}: ${parts[0]}`;
  });
  const title = [label, story.fields.get(titleKey(story))?.value].filter(Boolean).join(' ');
  return { title, label, details: details.join('\n'), needs: needsIn(value) };
}

/** The subtask 2 of task 3 is 3.2, and a plain number among its dependencies is one of its siblings. */
function numberWithin(entry: Entry, outer: string): void {
  entry.label = `${outer}.${entry.label}`;
  entry.needs = entry.needs?.map((id) => (/^\d+$/.test(id) ? `${outer}.${id}` : id));
}

function stateOf({ node, fields }: Story, text: string, doneWord: string): Pick<Entry, 'isDone' | 'marks' | 'why'> {
  const [flag, status] = [FLAGS, STATUSES].map((keys) =>
    keys.map((key) => fields.get(key)).find((value) => value && !value.children),
  );
  const said = status && statusOf(String(status.value));
  const why = said === 'dropped' ? `Its status is "${status?.value}"` : undefined;
  const isDone = flag ? /^(true|yes|1)$/i.test(String(flag.value)) : said === 'done';
  const [first, second] = node.children ?? [];
  const markOf = (value: Node, ticked: string): Mark => {
    const end = value.offset + value.length;
    // A first field may be one that a tick has added, so its mark is all of it.
    const [at, to] = first && second && value.parent === first ? [first.offset, second.offset] : [value.offset, end];
    return { at, text: text.slice(at, to), ticked: text.slice(at, value.offset) + ticked + text.slice(end, to) };
  };
  const marks = [flag && markOf(flag, 'true'), status && markOf(status, JSON.stringify(doneWord))].flatMap(
    (one) => one ?? [],
  );
  const added = { at: first?.offset ?? 0, text: '', ticked: `"${FLAGS.find((key) => !fields.has(key))}": true, ` };
  return { isDone, why, marks: marks.length > 0 ? marks : [added] };
}
