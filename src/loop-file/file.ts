import fs from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { messageOf, PawlError } from '../system/errors.ts';
import type { Loop } from './loop.ts';
import { loopSchema, MAX_GOAL_BYTES } from './schema.ts';
import { normalKey, TOO_DEEP, validate } from './validate.ts';
import { excess, type Fault, leftover, MAX_ALIASES, misreading, syntaxFault, TOO_MANY_ALIASES } from './yaml-faults.ts';

export const MAX_LOOP_BYTES = 256 * 1024;
/** Under these keys `0.50` and `true` are text, exactly as they were typed. */
const TEXT_KEYS = new Set([
  'equals',
  'matches',
  'missing',
  'run',
  'command',
  'from',
  'dir',
  'setup',
  'verifier',
  'same',
  'notify',
  'name',
  'model',
  'probe',
]);

export function readLoop(file: string, shown: string): Loop {
  if (fs.statSync(file).size > MAX_LOOP_BYTES) {
    throw new PawlError(`${shown} is larger than the limit of 256 KB for a loop.`, 'Move long commands into scripts.');
  }
  return parseLoop(decode(fs.readFileSync(file), shown), shown);
}

export function parseLoop(text: string, shown: string): Loop {
  const source = text.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const document = documentOf(source, lineCounter, shown);
  const at = (offset = 0): string => `${shown}, line ${lineCounter.linePos(offset).line}: `;
  const refusal = ({ offset, message, hint }: Fault): PawlError => new PawlError(at(offset) + message, hint);
  const limit = excess(document);
  if (limit) throw refusal(limit);
  try {
    const fault = syntaxFault(document) ?? misreading(document, source);
    if (fault) throw refusal(fault);
    keepAsTyped(document);
    return validate(loopSchema, valueIn(document, shown), (path) => at(offsetOf(document, path)));
  } catch (error) {
    const cause = leftover(document, source);
    throw cause ? refusal(cause) : error;
  }
}

function documentOf(source: string, lineCounter: LineCounter, shown: string): Document {
  try {
    return parseDocument(source, {
      lineCounter,
      merge: true,
      prettyErrors: false,
      uniqueKeys: false,
      logLevel: 'error',
    });
  } catch (error) {
    // The parser runs out of stack on thousands of nested blocks.
    throw error instanceof RangeError ? new PawlError(`${shown}: ${TOO_DEEP.message}`, TOO_DEEP.hint) : error;
  }
}

function keepAsTyped(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      const isText = TEXT_KEYS.has(String(key).toLowerCase());
      if (isText && isScalar(value) && value.value !== null) value.value = value.source;
    },
  });
}

export function readGoal(file: string, shown: string): string {
  const head = Buffer.alloc(MAX_GOAL_BYTES + 1);
  const handle = fs.openSync(file, 'r');
  const length = fs.readSync(handle, head);
  fs.closeSync(handle);
  return goalFrom(head.subarray(0, length), shown);
}

/** A goal that comes as the bytes of a file, or of standard input. */
export function goalFrom(bytes: Buffer, shown: string): string {
  if (bytes.length > MAX_GOAL_BYTES) {
    const hint = 'Keep the rest in a file of the project, and name that file in the goal.';
    throw new PawlError(`${shown} is longer than the limit of ${MAX_GOAL_BYTES / 1000} KB for a goal.`, hint);
  }
  const goal = decode(bytes, shown).replace(/\r\n?/g, '\n').trim();
  if (!goal) throw new PawlError(`${shown} holds no goal.`, 'Write what must be true at the end.');
  return goal;
}

function decode(bytes: Buffer, shown: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new PawlError(`${shown} is not UTF-8 text.`, 'Save it with the encoding UTF-8.');
  }
}

function valueIn(document: Document, shown: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES + 1 }) ?? {};
  } catch (error) {
    // Aliases of aliases multiply.
    const why = error instanceof ReferenceError ? TOO_MANY_ALIASES.message : `${messageOf(error)}.`;
    throw new PawlError(`${shown} cannot be read: ${why}`, TOO_MANY_ALIASES.hint);
  }
}

/** Where the deepest key of `path` that the file has begins. */
export function offsetOf(document: Document, path: string[]): number | undefined {
  let node: unknown = document.contents;
  let place: unknown = node;
  path.forEach((key, depth) => {
    const above = path.slice(0, depth);
    const pair = isMap(node) ? node.items.findLast((item) => normalKey(String(item.key), above) === key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    place = pair?.key ?? node ?? place;
  });
  return isNode(place) ? place.range?.[0] : undefined;
}
