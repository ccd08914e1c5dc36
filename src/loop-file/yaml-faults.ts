import { type Document, isAlias, isCollection, isMap, isPair, isScalar, type Node, visit } from 'yaml';
import { clip } from '../core/words.ts';
import { MAX_DEPTH, TOO_DEEP } from './validate.ts';

export const MAX_ALIASES = 100;
export const TOO_MANY_ALIASES = {
  message: `its YAML aliases go past the limit of ${MAX_ALIASES} uses.`,
  hint: 'Write it out with fewer aliases.',
};
const QUOTE_IT = 'Put the value in quotes.';
const QUOTE_HINT = `Indent with spaces, and put quotes around a value that holds ": " or starts with one of ! * & [ { @ %.`;
const PROSE_KEYS = new Set(['goal', 'not', 'task']);

export interface Fault {
  offset: number | undefined;
  message: string;
  hint: string;
}

/** The first place that is past a limit. It is looked for first, since every other walk would pay for it. */
export function excess(document: Document): Fault | undefined {
  let fault: Fault | undefined;
  let aliases = 0;
  visit(document, {
    Node(_, node, ancestors) {
      const offset = node.range?.[0];
      if (isAlias(node) && ++aliases > MAX_ALIASES) fault = { offset, ...TOO_MANY_ALIASES };
      if (ancestors.filter(isCollection).length > MAX_DEPTH) fault = { offset, ...TOO_DEEP };
      return fault && visit.BREAK;
    },
  });
  return fault;
}

/** What a copy from a chat, a web page or JSON brings along. In a file that was refused, it is the likely cause. */
export function leftover(document: Document, text: string): Fault | undefined {
  const source = withoutProse(document, text);
  const fence = source.search(/^```/m);
  if (fence >= 0) return { offset: fence, message: 'this is a Markdown fence.', hint: 'Keep only what is inside it.' };
  const comment = source.search(/^ *\/\//m);
  if (comment >= 0) return { offset: comment, message: 'YAML has no // comments.', hint: 'Start a comment with #.' };
  const offset = source.search(/^[ -]*(\w[\w-]*:)?\u00a0/m);
  if (offset < 0) return undefined;
  return {
    offset,
    message: 'YAML takes the no-break space here for a letter.',
    hint: 'Type plain spaces in its place.',
  };
}

/** Blanks the values that are written as blocks or in quotes, in which anything may stand. */
function withoutProse(document: Document, source: string): string {
  const pieces: string[] = [];
  let from = 0;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type === 'PLAIN' || !range || range[0] < from) return;
      pieces.push(source.slice(from, range[0]), source.slice(range[0], range[1]).replace(/./g, 'x'));
      from = range[1];
    },
  });
  return pieces.join('') + source.slice(from);
}

/** The first place where a file is not YAML. */
export function syntaxFault(document: Document): Fault | undefined {
  const [error] = document.errors;
  if (!error) return undefined;
  let [offset] = error.pos;
  if (error.code === 'RESOURCE_EXHAUSTION') return { offset, ...TOO_DEEP };
  if (error.code === 'MULTIPLE_DOCS') {
    return { offset, message: 'a second YAML document starts here.', hint: 'Keep one loop in each file.' };
  }
  // The parser misses a closing quote only at the end of the file, and the cause is where the quote opened.
  visit(document, {
    Scalar(_, { type, range }) {
      if (error.code === 'MISSING_CHAR' && type?.startsWith('QUOTE') && range?.[1] === offset) [offset] = range;
    },
  });
  return { offset, message: `this is not valid YAML: ${clip(error.message, 200)}.`, hint: QUOTE_HINT };
}

/** The first place where valid YAML means something other than what was surely meant. */
export function misreading(document: Document, source: string): Fault | undefined {
  const faults: Fault[] = [];
  const anchors = new Set<string>();
  visit(document, {
    Node(role, node, ancestors) {
      const pair = ancestors.at(-1);
      const key = role === 'value' && isPair(pair) ? String(pair.key).toLowerCase() : '';
      const found = (message: string, hint: string): number => faults.push({ offset: node.range?.[0], message, hint });
      // YAML takes the "!" of `! grep …` for a tag and drops it, which would turn the check round.
      if (node.tag?.startsWith('!')) found('YAML drops a "!" at the start of a value.', QUOTE_IT);
      if (node.anchor) anchors.add(node.anchor);
      if (isAlias(node) && !anchors.has(node.source))
        found('YAML reads "*" at the start of a value as an alias.', QUOTE_IT);
      if (PROSE_KEYS.has(key) && isCutShort(node, source)) {
        found('YAML drops all from the "#" on, as a comment.', `${QUOTE_IT} For a comment, put a space after the "#".`);
      }
      faults.push(...repeatedKey(node));
      if (key === 'checks' && isReordered(node)) {
        found('a check whose name is a number would lose its place in the order.', 'Put a letter in its name.');
      }
    },
  });
  return faults[0];
}

/** The parser would compare each key with every other. */
function repeatedKey(node: Node): Fault[] {
  const seen = new Set<unknown>();
  for (const key of isMap(node) ? node.items.map((pair) => pair.key).filter(isScalar) : []) {
    if (seen.has(key.value)) {
      const message = `"${clip(String(key.value), 60)}" is given twice.`;
      return [{ offset: key.range?.[0], message, hint: 'Keep one of them.' }];
    }
    seen.add(key.value);
  }
  return [];
}

/** As in `goal: Fix the crash of #12`. */
function isCutShort(node: Node, source: string): boolean {
  return isScalar(node) && node.type === 'PLAIN' && /^[ \t]+#[^\s#]/.test(source.slice(node.range?.[1]));
}

/** An object lists its integer keys first, whatever order they came in. */
function isReordered(node: Node): boolean {
  const names = isMap(node) ? [...new Set(node.items.map(({ key }) => String(key)))] : [];
  return Object.keys(Object.fromEntries(names.map((name) => [name, true]))).some((name, i) => name !== names[i]);
}
