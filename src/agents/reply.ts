import type { Reply } from '../core/turn.ts';
import { type Json, parseObject, textOf } from './json.ts';
import { shorten } from './wording.ts';

const FIELDS: (keyof Reply)[] = ['hypothesis', 'approach', 'lesson', 'amend', 'no_test', 'unrelated', 'blocked'];
const MAX_FIELD = 1000;
export const MAX_OBJECT = 1024 ** 2;

export function replyOf(object: Json = {}): Reply {
  const reply: Reply = {};
  for (const field of FIELDS) {
    // A bare yes is put to the checker as it is, since the work may speak for itself.
    const isBare = object[field] === true && (field === 'no_test' || field === 'unrelated');
    const text = isBare ? 'no reason was given' : textOf(object[field]).trim();
    if (text) reply[field] = shorten(text, MAX_FIELD);
  }
  return reply;
}

/** The object that ends a model's message. Asked for one line, models still fence it or spread it over several. */
export function closingObject(message: string): Json | undefined {
  const end = message.lastIndexOf('}') + 1;
  if (/[^\s`]/.test(message.slice(end))) return undefined;
  const tail = message.slice(Math.max(0, end - MAX_OBJECT), end);
  const text = tail.slice(openingOf(tail));
  // An empty pair of braces is more likely the end of some code.
  return /^\{\s*"/.test(text) ? parseObject(text) : undefined;
}

/** Where the last brace opens, or 0. It reads backwards, since the prose before may hold any quotes and braces. */
function openingOf(text: string): number {
  let depth = 0;
  let quoted = false;
  for (let at = text.length - 1; at > 0; at--) {
    if (text[at] === '"' && !isEscaped(text, at)) quoted = !quoted;
    if (quoted) continue;
    if (text[at] === '}') depth++;
    if (text[at] === '{') depth--;
    if (depth === 0) return at;
  }
  return 0;
}

function isEscaped(text: string, at: number): boolean {
  let slashes = 0;
  while (text[at - slashes - 1] === '\\') slashes++;
  return slashes % 2 === 1;
}
