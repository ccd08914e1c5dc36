import { groupBy } from '../../groups.ts';
import { type FileChange, lacking } from '../signs/sign.ts';
import { CODE } from '../signs/tokens.ts';
import { type Piece, piecesOf } from './pieces.ts';
import { topicsOf } from './wording.ts';

// Work on something else: the sentence names a function of a changed file, and the work goes past it.

const IMPORT = /^(import|from|use) |^(const|let|var) [^=]*= require \(/;
const MAX_TEXT = 2 ** 20;

interface Edited {
  isTest: boolean;
  old: Piece[];
  /** Those that only one side has. */
  changed: Piece[];
}

/** The functions that the sentence names, where neither the change nor its tests have to do with any word of it. */
export function missedFunctions(sentence: string, changes: FileChange[]): string[] {
  const code = changes.filter(({ path }) => CODE.test(path));
  if (code.reduce((sum, { before, after }) => sum + before.length + after.length, 0) > MAX_TEXT) return [];
  const files = code.map(edited);
  const sources = files.filter(({ isTest }) => !isTest);
  const old = sources.flatMap((file) => file.old);
  const words = new Set(sentence.match(/[\w$]+/g));
  const named = old.flatMap(({ name = '', isFunction }) =>
    isFunction && words.has(name) && topicsOf(name).size > 0 ? name : [],
  );
  const changed = sources.flatMap((file) => file.changed);
  // What has no name, such as an import or a call, may bear on anything in its file. Comments bear on nothing.
  if (named.length === 0 || changed.length === 0 || changed.some(({ name }) => !name)) return [];

  const tests = files.flatMap((file) => (file.isTest ? file.changed.filter((one) => !IMPORT.test(one.code)) : []));
  // A test's title is only a claim, so its literals are not read.
  const used = [...changed.map(({ code }) => code), ...tests.flatMap(({ names }) => [...names])];
  const touched = topicsOf([...used, ...reachedFrom(changed, old)].join(' '));
  return [...topicsOf(sentence)].some((word) => touched.has(word)) ? [] : [...new Set(named)];
}

/** A sentence may name a function as the model for a new one. */
export function addsFunction(changes: FileChange[]): boolean {
  const count = (path: string, text: string): number => piecesOf(path, text).filter((one) => one.isFunction).length;
  return changes.some(
    ({ path, kind, before, after }) => kind !== 'test' && CODE.test(path) && count(path, after) > count(path, before),
  );
}

function edited({ path, kind, before, after }: FileChange): Edited {
  const [old, now] = [piecesOf(path, before), piecesOf(path, after)];
  const codeOf = ({ code }: Piece): string => code;
  return { isTest: kind === 'test', old, changed: [...lacking(old, now, codeOf), ...lacking(now, old, codeOf)] };
}

/** The names of the changed pieces, and of all that use them, however indirectly. */
function reachedFrom(changed: Piece[], all: Piece[]): Set<string> {
  const reached = new Set(changed.flatMap(({ name }) => name ?? []));
  const uses = all.flatMap(({ name, names }) => (name ? [...names].map((used) => ({ name, used })) : []));
  const users = groupBy(uses, ({ used }) => used);
  for (const used of reached) for (const { name } of users.get(used) ?? []) reached.add(name);
  return reached;
}
