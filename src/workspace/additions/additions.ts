import { cutsShort, isControl, isTestGlobal, type Names, namesIn, rebinds, stopsLine } from './hazards.ts';
import { type Import, importsIn } from './imports.ts';
import { type Group, type Item, languageOf, type Node, outline, textOf } from './outline.ts';

/** A larger file is data, and is compared line by line. */
const MAX_OUTLINED = 4_000_000;
const ASSERTION =
  /^(await |return |with )?(t \. (?!Run|test|before|after|Cleanup)|(\w+ \. )*(assert\w*|expect|should|raises|require \.)(?!\w| :?=))/i;
/** How many assertions a test has, which grows with them. */
const PLAN = /^[a-z]+ \. (plan|assertions) \( (\d+) \)$/;
const NO_CALL = /^([^\p{L}\d_$!]|(in|var|const|type|return)$)/u;

/**
 * Whether `after` takes nothing away from the tests in `before`: all that was there still is, as deeply nested and in
 * its order, and nothing new keeps it from running or changes what its names stand for.
 */
export function onlyAdds(file: string, before: string, after: string): boolean {
  const language = languageOf(file);
  if (!language || after.length > MAX_OUTLINED)
    return addsLines(before, after, (hunk) => !stopsLine(file, hunk, before));
  if (!addsLines(expectingComments(before), expectingComments(after))) return false;
  const [old, now] = [outline(before, language), outline(after, language)];
  return addsItems({ open: '{', items: old }, { open: '{', items: now }, []);
}

/** The outline has no comments, and these say what a test expects. */
function expectingComments(text: string): string {
  return text.match(/(?<=\/\/ ?)((Unordered )?[Oo]utput:|@ts-expect-error|\$Expect.*)/g)?.join('\n') ?? '';
}

/** `isHarmless` is asked about each run of new lines, the last too: a script's last line gives its status. */
function addsLines(before: string, after: string, isHarmless = (_: string[]): boolean => true): boolean {
  const old = before.trimEnd().split(/\r?\n/);
  let kept = before.trim() ? 0 : old.length;
  let hunk: string[] = [];
  for (const line of after.split(/\r?\n/)) {
    if (line.trimEnd() !== old[kept]?.trimEnd()) hunk.push(line);
    else if (hunk.length > 0 && !isHarmless(hunk)) return false;
    else [kept, hunk] = [kept + 1, []];
  }
  return kept === old.length && isHarmless(hunk);
}

/** `owner` is the old item that holds the group. */
function addsItems(before: Group, after: Group, owner: Item): boolean {
  const [old, now] = [statementsOf(before), statementsOf(after)];
  let kept = 0;
  let names: Names | undefined;
  for (const item of now) {
    const next = old[kept];
    if (next && extendsItem(next, item)) kept++;
    else {
      const place = { open: before.open, isLast: !next, isInControl: isControl(owner) };
      names ??= namesIn(
        old,
        importsOf(before).map(({ name }) => name),
      );
      if (cutsShort(item, place) || rebinds(item, old, kept, names)) return false;
    }
  }
  return kept === old.length && keepsImports(before, after);
}

function extendsItem(old: Item, now: Item): boolean {
  if (old.length !== now.length) return false;
  if (/^(plan|assertions)$/.test(String(old[2])) && planOf(now) >= planOf(old)) return true;
  // One more element in what an assertion accepts makes it weaker.
  const isFixed = ASSERTION.test(textOf(old, () => false));
  return old.every((node, i) => (isFixed ? isSame(node, now[i]) : extendsNode(node, now[i] as Node, old, i)));
}

function planOf(item: Item): number {
  return Number(textOf(item).match(PLAN)?.[2]);
}

function extendsNode(old: Node, now: Node, owner: Item, place: number): boolean {
  if (typeof old === 'string' || typeof now === 'string') {
    // A table may be written in a string.
    const isTable = typeof old === 'string' && typeof now === 'string' && old.includes('\n');
    return old === now || (isTable && addsLines(old, now));
  }
  if (old.open !== now.open) return false;
  if (owner[place - 2] === 'def') return addsFixtures(old.items, now.items, owner);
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

/** A test of pytest may ask for one more fixture, under a name that it has not used. */
function addsFixtures(old: Item[], now: Item[], test: Item): boolean {
  const used = textOf(test).split(' ');
  const isNew = ([name]: Item): boolean => !used.includes(String(name));
  return isSame({ open: '(', items: old }, { open: '(', items: now.filter((item) => !isNew(item)) });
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
  const [old, now] = [importsOf(before), importsOf(after)];
  const lacking = (all: Import[], pool: Import[]): Import[] => {
    const sources = new Set(pool.map(({ source }) => source));
    return all.filter(({ source }) => !sources.has(source));
  };
  const [lost, gained] = [lacking(old, now), lacking(now, old)];
  if (before.open !== '{' || lost.length + gained.length === 0) return true;

  const { used, outer } = namesIn(statementsOf(before), []);
  const isTaken = (name: string): boolean =>
    isTestGlobal(name) || outer.has(name) || old.some((one) => one.name === name);
  return (
    lost.every(({ name }) => !used.has(name) && name !== '*') &&
    gained.every(({ name, source }) =>
      name === '*' ? !source.startsWith('from ') : !(used.has(name) && isTaken(name)),
    )
  );
}

function importsOf({ items }: Group): Import[] {
  return items.flatMap((item) => importsIn(item) ?? []);
}
