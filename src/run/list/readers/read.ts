import { decoded } from './encoding.ts';
import type { Entry, Mark } from './entry.ts';
import { readTodos } from './front-matter.ts';
import { isJson, readJson } from './json.ts';
import { type Form, readMarkdown } from './markdown.ts';
import { withLabels } from './needs.ts';

export interface Plan {
  entries: Entry[];
  form: Form | 'stories';
  /** Its bytes, with other text in the place of some marks. */
  with(changes: Map<Mark, string>): Buffer;
}

export function parsePlan(bytes: Buffer): Plan {
  const { text, encode } = decoded(bytes);
  const { entries, form } = entriesOf(text);
  for (const entry of entries) {
    // Its words may begin on the line after its box.
    while (!entry.title && entry.rest.length > 0) entry.title = entry.rest.shift()?.trim() ?? '';
    if (!entry.title) entry.why ??= 'It has no text';
  }
  return {
    entries: withLabels(entries),
    form,
    with(changes) {
      const parts: string[] = [];
      let from = 0;
      for (const [{ at, text: old }, now] of [...changes].sort(([a], [b]) => a.at - b.at)) {
        parts.push(text.slice(from, at), now);
        from = at + old.length;
      }
      return encode(parts.join('') + text.slice(from));
    },
  };
}

function entriesOf(text: string): Pick<Plan, 'entries' | 'form'> {
  if (isJson(text)) return { entries: readJson(text), form: 'stories' };
  const read = readMarkdown(text);
  const todos = readTodos(text);
  if (todos.length > 0) {
    // The text below them describes the same work, but for a box, which may be a task of its own.
    const boxes = read.form === 'boxes' ? read.entries : [];
    return { entries: [...todos, ...boxes], form: 'boxes' };
  }
  // Some plans keep their stories in a block of JSON. All before it becomes blank, so that each stays in its place.
  const start = read.form === 'bullets' ? /^```json\s/m.exec(text) : null;
  const [from, to] = start ? [start.index + start[0].length, text.indexOf('\n```', start.index)] : [0, 0];
  if (to < from || !text.slice(from, to).includes('"passes"')) return read;
  return { entries: readJson(text.slice(0, from).replace(/[^\r\n]/g, ' ') + text.slice(from, to)), form: 'stories' };
}

export function isOpen({ isDone, why }: Entry): boolean {
  return !isDone && why === undefined;
}
