import { type Group, type Item, type Language, type Node, textOf } from '../additions/outline.ts';

// Finds the code of a test by its name. A wrong guess is harmless: no control fails there, so nothing is refused.

export interface Body {
  /** The statements, or the one expression of an arrow function. */
  code: Group | { open: '=>'; items: Item[]; owner: Item };
  /** What the runner hands to the test: `t`, `done` or `self`. */
  parameter?: string;
  others?: string[];
  /** Its parameters are a row of a table. */
  isRow?: boolean;
  /** It may be meant to end by an exception, so only its start is sure to run. */
  mayThrow?: boolean;
}

const JS_TEST = /^(test|it|specify|tape|step)$/;
const JS_TABLE = /^(each|for|prop)$/;
const JS_SUITE = /^(describe|suite|context)$/;
/** In an attribute, an annotation or the name. */
const TEST_MARK = /test|quickcheck|theory|property/i;
/** Decorators that are known to let an exception through. */
const PLAIN_DECORATOR =
  /^@ (\w+ \. )*(mark(?! \. \w*(raise|fail|expect))|parametrize|patch|skip\w*|given|example|settings)\b/;

/** `names` are those of the test's id, without its file. With `isItsFile`, a test whose name is computed is found too. */
export function bodiesOf(items: Item[], language: Language, names: string[], isItsFile: boolean): Body[] {
  if (language === 'js') return jsBodies(items, names.join(' > '), isItsFile);
  const name = functionName(names, language);
  return everyItem(items).flatMap((item, place, all) => {
    const at = item.findIndex((node, i) => node === name && isGroup(item[i + 1], '('));
    if (at < 1 || !/^(def|func|fn|void)$/.test(String(item[at - 1]))) return [];
    // In Rust and Java a test is often named after the function that it tests.
    if (/^(fn|void)$/.test(String(item[at - 1])) && !TEST_MARK.test(textOf(item.slice(0, at + 1)))) return [];
    // A comma in a result's type, or after `throws`, ends the item before its body.
    const rest = item.includes('<') || item.includes('throws') ? all.slice(place + 1, place + 9).flat() : [];
    const code = [...item.slice(at), ...rest].find((node) => isGroup(node, '{'));
    if (!code) return [];
    const body = { code, parameter: firstParameter(item[at + 1]), mayThrow: mayThrow(item, language) };
    return language === 'go' ? subtests(body, names.length - 1) : [body];
  });
}

/** The word that the test's source must hold. */
export function functionName(names: string[], language: Language): string {
  const name = (language === 'go' ? names[0] : names.findLast((one) => /^\w/.test(one))) ?? '';
  if (language === 'js') return name;
  return name.match(/^(?:\w+::)*(\w+)/)?.[1] ?? '';
}

export function isGroup(node: Node | undefined, open: Group['open']): node is Group {
  return typeof node === 'object' && node.open === open;
}

function everyItem(items: Item[]): Item[] {
  return items.flatMap((item) => [
    item,
    ...item.flatMap((node) => (typeof node === 'string' ? [] : everyItem(node.items))),
  ]);
}

function mayThrow([first]: Item, language: Language): boolean {
  const marks = isGroup(first, '@') ? first.items.map((mark) => textOf(mark)) : [];
  return marks.some((mark) =>
    language === 'python' ? !PLAIN_DECORATOR.test(mark) : /should_panic|expected/i.test(mark),
  );
}

function firstParameter(node: Node | undefined): string | undefined {
  const first = isGroup(node, '(') ? node.items[0]?.[0] : node;
  return typeof first === 'string' ? first : undefined;
}

/** The functions that Go's `t.Run` gets, `depth` levels down or as far as they go. */
function subtests(body: Body, depth: number): Body[] {
  const inner = everyItem(depth > 0 ? body.code.items : []).flatMap((item) => {
    const call = item[item.indexOf('Run') + 1];
    const [word, parameters, code] = (item.includes('Run') && isGroup(call, '(') && call.items[1]) || [];
    return word === 'func' && isGroup(code, '{') ? [{ code, parameter: firstParameter(parameters) }] : [];
  });
  return inner.length > 0 ? inner : [body];
}

function jsBodies(items: Item[], name: string, isItsFile: boolean): Body[] {
  if (!name) return isItsFile ? [{ code: { open: '{', items } }] : [];
  const calls = everyItem(items).flatMap((item) => {
    const words = item.filter((node) => typeof node === 'string');
    const [title = [], ...rest] = item.findLast((node) => isGroup(node, '('))?.items ?? [];
    const body = rest.map(functionIn).find(Boolean);
    if (!body || words.some((word) => JS_SUITE.test(word))) return [];
    const isTest = words.some((word) => JS_TEST.test(word));
    const isRow = words.some((word, i) => words[i - 1] === '.' && JS_TABLE.test(word));
    // A function of the project's own may expect the body to throw.
    return [{ body: { ...body, isRow, mayThrow: !isTest }, title: titleOf(title), isTest }];
  });
  const plain = name.replace(/ #\d+$/, '');
  const named = calls.filter(({ title }) => title && ` > ${plain}`.endsWith(` > ${title}`));
  const computed = calls.filter(({ title, isTest }) => isItsFile && isTest && (!title || /[%$\\]/.test(title)));
  return (named.length > 0 ? named : computed).map(({ body }) => body);
}

function titleOf([first, second]: Item): string | undefined {
  if (second || typeof first !== 'string' || !first.startsWith('"')) return undefined;
  return first.slice(1).replace(/^`|`$/g, '').replace(/\s+/g, ' ').trim();
}

function functionIn(item: Item): Body | undefined {
  const [arrow, last] = [item.indexOf('=>'), item.at(-1)];
  if (item[0] !== 'function' && arrow < 0) return undefined;
  const list = item[0] === 'function' ? item.find((node) => isGroup(node, '(')) : item[0];
  const parameter = firstParameter(list);
  const others = isGroup(list, '(') ? list.items.slice(1).map(([name]) => String(name)) : [];
  const hasBlock = item[0] === 'function' || arrow === item.length - 2;
  if (hasBlock && isGroup(last, '{')) return { code: last, parameter, others };
  return { code: { open: '=>', items: [item.slice(arrow + 1)], owner: item }, parameter, others };
}
