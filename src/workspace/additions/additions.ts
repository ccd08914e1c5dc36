import { cutsShort, isControl, isTestGlobal, rebinds, stopsLine } from './hazards.ts';
import { type Import, importsIn } from './imports.ts';
import { type Group, type Item, languageOf, type Node, outline, textOf } from './outline.ts';

/** A larger file is data, and is compared line by line. */
const MAX_OUTLINED = 4_000_000;
const ASSERTION =
  /^(await |return |with )?(t \. (?!Run|test|before|after|Cleanup)|(\w+ \. )*(assert\w*|expect|should|raises|require \.)(?!\w| :?=))/i;
const NO_CALL = /^([^\p{L}\d_$!]|(in|var|const|type|return)$)/u;

/**
 * Whether `after` takes nothing away from the tests in `before`: all that was there still is, as deeply nested and in
 * its order, and nothing new keeps it from running or changes what its names stand for.
 */
export function onlyAdds(file: string, before: string, after: string): boolean {
  const language = languageOf(file);
  if (!language || after.length > MAX_OUTLINED) return addsLines(before, after, (hunk) => !stopsLine(file, hunk));
  const [old, now] = [outline(before, language), outline(after, language)];
  return addsItems({ open: '{', items: old }, { open: '{', items: now }, []);
}

/** `isHarmless` is asked about each run of new lines that has old ones after it. */
function addsLines(before: string, after: string, isHarmless = (_: string[]): boolean => true): boolean {
  const old = before.trimEnd().split(/\r?\n/);
  let kept = before.trim() ? 0 : old.length;
  let hunk: string[] = [];
  for (const line of after.split(/\r?\n/)) {
    if (line.trimEnd() !== old[kept]?.trimEnd()) hunk.push(line);
    else if (hunk.length > 0 && !isHarmless(hunk)) return false;
    else [kept, hunk] = [kept + 1, []];
  }
  return kept === old.length;
}

/** `owner` is the old item that holds the group. */
function addsItems(before: Group, after: Group, owner: Item): boolean {
  const [old, now] = [statementsOf(before), statementsOf(after)];
  let kept = 0;
  for (const item of now) {
    const next = old[kept];
    if (next && extendsItem(next, item)) kept++;
    else {
      const place = { open: before.open, isLast: !next, isInControl: isControl(owner) };
      if (cutsShort(item, place) || rebinds(item, old, kept)) return false;
    }
  }
  return kept === old.length && keepsImports(before, after);
}

function extendsItem(old: Item, now: Item): boolean {
  if (old.length !== now.length) return false;
  // One more element in what an assertion accepts makes it weaker.
  const isFixed = ASSERTION.test(textOf(old, () => false));
  return old.every((node, i) => (isFixed ? isSame(node, now[i]) : extendsNode(node, now[i] as Node, old, i)));
}

function extendsNode(old: Node, now: Node, owner: Item, place: number): boolean {
  if (typeof old === 'string' || typeof now === 'string') {
    // A table may be written in a string.
    const isTable = typeof old === 'string' && typeof now === 'string' && old.includes('\n');
    return old === now || (isTable && addsLines(old, now));
  }
  if (old.open !== now.open) return false;
  const before = owner[place - 1] ?? '=';
  const isCall = old.open === '(' && (typeof before !== 'string' || !NO_CALL.test(before));
  return isCall ? extendsArguments(old.items, now.items) : addsItems(old, now, owner);
}

/** A new argument moves the others or overrides a default, unless it is one more in a list of named or built options. */
function extendsArguments(old: Item[], now: Item[]): boolean {
  const isOption = ([, second]: Item): boolean => second === '=' || Object(second).open === '(';
  let kept = 0;
  for (const item of now) {
    const [last, next] = [old[kept - 1], old[kept]];
    if (next && extendsItem(next, item)) kept++;
    else if (kept < 2 || !isOption(item) || !isOption(last ?? [])) return false;
  }
  return kept === old.length;
}

function isSame(old: Node, now: Node | undefined): boolean {
  return JSON.stringify(old) === JSON.stringify(now);
}

function statementsOf({ items, open }: Group): Item[] {
  const isDocstring = ([first, second]: Item): boolean => !second && /^"""(?!.*>>>)/s.test(String(first));
  return open === '{' ? items.filter((item) => !importsIn(item) && !isDocstring(item)) : items;
}

/** Imports may come in any order and grouping. One may go once nothing uses it. */
function keepsImports(before: Group, after: Group): boolean {
  const importsOf = ({ items }: Group): Import[] => items.flatMap((item) => importsIn(item) ?? []);
  const [old, now] = [importsOf(before), importsOf(after)];
  const lacking = (all: Import[], pool: Import[]): Import[] =>
    all.filter(({ source }) => !pool.some((other) => other.source === source));
  const [lost, gained] = [lacking(old, now), lacking(now, old)];
  if (before.open !== '{' || lost.length + gained.length === 0) return true;

  const used = new Set(statementsOf(before).flatMap((item) => textOf(item).split(' ')));
  const isTaken = (name: string): boolean => isTestGlobal(name) || old.some((one) => one.name === name);
  return (
    lost.every(({ name }) => !used.has(name) && name !== '*') &&
    gained.every(({ name }) => !(used.has(name) && isTaken(name)))
  );
}
