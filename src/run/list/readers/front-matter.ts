import { isMap, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { PawlError } from '../../../system/errors.ts';
import { type Entry, entryOf } from './entry.ts';
import { needsIn } from './needs.ts';
import { statusOf } from './words.ts';

const FRONT_MATTER = /^\ufeff?---\r?\n.*?^(?=---\s*$)/ms;

/** The `todos` of a plan's front matter, as Cursor writes them. */
export function readTodos(text: string): Entry[] {
  const head = /^\ufeff?---/.test(text) ? FRONT_MATTER.exec(text)?.[0] : undefined;
  if (!head || !/^todos:/m.test(head)) return [];
  const lineCounter = new LineCounter();
  const document = parseDocument(head, { lineCounter });
  const [fault] = document.errors;
  if (fault) throw new PawlError(`Line ${fault.linePos?.[0].line} of the plan is not YAML.`, 'Mend that line.');
  const todos = document.get('todos');

  return (isSeq(todos) ? todos.items : []).flatMap((todo) => {
    if (!isMap(todo) && !isScalar(todo)) return [];
    const line = lineCounter.linePos(todo.range?.[0] ?? 0).line - 1;
    const fields = isMap(todo) ? todo.toJS(document) : { content: todo.value };
    const label = fields.id === undefined ? undefined : String(fields.id);
    const known = { line, title: String(fields.content ?? fields.title ?? label ?? ''), label, needs: needsIn(fields) };
    const status = isMap(todo) && todo.get('status', true);
    if (!isScalar(status) || !status.range || !status.value)
      return entryOf({ ...known, why: 'It has no status to tick' });

    const [at, end] = status.range;
    const said = statusOf(String(status.value));
    const why = said === 'dropped' ? `Its status is "${status.value}"` : undefined;
    const marks = [{ at, text: text.slice(at, end), ticked: 'completed' }];
    return entryOf({ ...known, isDone: said === 'done', why, marks });
  });
}
