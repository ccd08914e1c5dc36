import { type Group, type Item, textOf } from './outline.ts';

// What an added statement can do to the old tests around it, as far as its words tell. The checks show the rest: an
// old test that no longer reports, or is skipped.

const CONTROL = /^(if|else|elif|for|while|do|loop|switch|case|match|select|try|except|finally|with)$/;
const TEST = /^(await )?((t|Deno) \. )?(test|it|describe|suite|context|specify|tape|Run)\b/;
const HOOK = /^(?!(def|func|fn) test).*\b(before(Each|All)?|set_?up\w*|autouse)\b/i;
/** These reach other tests from anywhere, a new test too. */
const STOPS_ALL = /\b(test|it|describe|suite) \. only\b|^f(it|describe) \(|\b(process|os) \. _?exit \( 0? \)/i;
const SKIPS = new RegExp(
  [
    String.raw`\b(t|this|self|ctx|context|pytest|test) (\. (skip\w*|importorskip|xfail|todo|end)\b|\[ " \) \()|\bsys \. exit\b`,
    String.raw`(?<!\. )\b(skip|pending|done|assume(True|False)) \(|\bSkipTest\b`,
    '^(skip|todo|only) : (?!false)|^(pytestmark|__test__) =',
  ].join('|'),
  'i',
);
const MARKS_OFF = /skip|xfail|ignore|should_panic|cfg|disabled|expectedFailure/i;
/** A test that has just failed loses nothing by leaving. */
const FAILS_AND_LEAVES = /\bt \. (Error|Fatal|Fail)\w* \( {1,2}\) ; (return|continue|break)\b/g;
const TEST_GLOBAL = /^(assert\w*|expect|should|it|test|describe|pytest|require|t)$/;
const BINDING =
  /^(?:export |async |pub |const |let |var |mut )*(?:(?:def|function|class|fn|macro_rules !) (\w+)|([\w$]+(?: \. [\w$]+)*) :?= )/;
const DESTRUCTURES = /^(?:const|let|var) [{[] ([^=]*) \) = /;
const SHRINKS = /^(?:del )?([\w$]+) (?:\. (?:length = |(?:pop|shift|splice|clear|remove|truncate) \())/;
/** These decide how a script ends, whatever its tests find. */
const OWNS_EXIT = /^process \. (exit|on|once|prependListener) \(/;
/** Whoever holds the assertion library as a value, or the module's own names, can replace them. */
const TAKES_HOLD = /^(?!(const|let|var) \{).*(?<!\. )\b(assert|expect|chai)\b( [;)]|$)|\b(globals|vars|exec|eval) \(/;

const SHELL = /\.(sh|bash|bats)$/;
const SCRIPT = /\.(sh|bash|bats|rb|exs?|lua|pl|t)$/;
const LINE_DECLARES = /^\s*(it|test|specify|scenario|describe|context|@test|def|function|subtest)\b|\(\)\s*\{/;
const LINE_STOPS = /^\s*(return|exit|trap|skip|pending|next|break|continue|=begin|set \+e|(if|unless) (true|false))\b/;

interface Place {
  open: Group['open'];
  /** No old item follows in its group. */
  isLast: boolean;
  /** The group is the body of a loop or a branch. */
  isInControl: boolean;
}

export function cutsShort(added: Item, { open, isLast, isInControl }: Place): boolean {
  const whole = textOf(added);
  if (open === '@') return MARKS_OFF.test(whole);
  if (STOPS_ALL.test(whole) || (!isLast && OWNS_EXIT.test(whole))) return true;
  // Data has no code to read, only keys.
  if (/^"(skip|skipped|todo|only|xfail|disabled)$/.test(String(added[0])) && added[2] !== 'false') return true;
  if (TEST.test(whole)) return false;
  // What stands in a new function, or a new row, runs apart from the old tests.
  const direct = textOf(added, (group, owner) => (group.open === '{' ? isControl(owner) : group.open !== '@'));
  const isHook = HOOK.test(textOf(added, (group) => group.open !== '{'));
  if (SKIPS.test(isHook ? whole : direct) || TAKES_HOLD.test(direct)) return true;
  const flow = textOf(added, (group, owner) => group.open === '{' && isControl(owner)).replace(FAILS_AND_LEAVES, '');
  const leaves = isLast ? /\b(return|break|goto)\b(?! :)/ : /\b(return|continue|break|goto)\b(?! :)/;
  return (!isLast || isInControl) && leaves.test(flow);
}

/** The names in a group's old items, read once. */
export interface Names {
  used: Set<string>;
  /** Those that stand for something from outside: called or imported. */
  outer: Set<string>;
  bound: Set<string | undefined>;
  hasTests: boolean;
}

export function namesIn(old: Item[], imported: string[]): Names {
  const text = old.map((item) => textOf(item)).join(' ; ');
  const used = new Set(text.split(' '));
  const called = Array.from(text.matchAll(/(?<!\. |\S)[\w$]+(?= (! )?\()/g), ([name]) => name);
  const outer = new Set([...called, ...imported.filter((name) => used.has(name))]);
  const bound = new Set(old.map((item) => keyOf(item) ?? bindingOf(item).name));
  return { used, outer, bound, hasTests: old.some(isApart) };
}

/** Whether an item, added before `old[place]`, gives another meaning to a name that the old ones rely on. */
export function rebinds(added: Item, old: Item[], place: number, names: Names): boolean {
  const whole = textOf(added);
  const isReadLater = names.hasTests || place < old.length;
  const [, shrunk] = whole.match(SHRINKS) ?? [];
  if (shrunk && isReadLater && names.used.has(shrunk)) return true;
  const parts = whole.match(DESTRUCTURES)?.[1]?.split(' ') ?? [];
  if (parts.some((part) => names.outer.has(part))) return true;
  const key = keyOf(added);
  if (key) return names.bound.has(key);

  const { name, isDefinition } = bindingOf(added);
  const [root = ''] = name?.split(' ') ?? [];
  if (!name || !names.used.has(root)) return false;
  if (names.outer.has(name) || (isTestGlobal(root) && !name.startsWith('t . context'))) return true;
  // Beside whole tests, the later of two with one name wins, wherever the old one stands.
  if ((isDefinition || names.hasTests) && names.bound.has(name)) return true;
  // An old test that has a variable of that name sets it before it reads it.
  const mention = new RegExp(
    `(?<!\\. |\\S)${name.replace(/[$.]/g, '\\$&')}(?!\\S| :(?!=))(?<sets> :?= |(?<=\\bfor .{0,80}) (in|of) )?`,
  );
  const next = old.slice(place).find((item) => !isApart(item) && mention.test(textOf(item)));
  return next !== undefined && !textOf(next).match(mention)?.groups?.sets;
}

export function isTestGlobal(name: string): boolean {
  return TEST_GLOBAL.test(name);
}

export function isControl([first]: Item): boolean {
  return typeof first === 'string' && CONTROL.test(first);
}

/** The same for a script that has no outline. */
export function stopsLine(file: string, hunk: string[], before: string): boolean {
  if (SHELL.test(file) && bendsShell(hunk.join('\n'), before)) return true;
  const declared = hunk.findIndex((line) => LINE_DECLARES.test(line));
  return SCRIPT.test(file) && (declared < 0 ? hunk : hunk.slice(0, declared)).some((line) => LINE_STOPS.test(line));
}

/** New lines of shell that leave a block open around old ones, or define a command that those call. */
function bendsShell(added: string, before: string): boolean {
  const times = (words: string): number =>
    added.match(new RegExp(`(^|;)[ \\t]*(${words})(?![\\w=-])`, 'gm'))?.length ?? 0;
  const defined = Array.from(added.matchAll(/^[ \t]*(?:function +)?([\w-]+) *\(\)/gm), ([, name = '']) => name);
  const calls = (name: string): boolean => new RegExp(`^[ \\t]*${name}\\b`, 'm').test(before);
  return times('if|do|case') !== times('fi|done|esac') || defined.some(calls);
}

/** A whole test or function, whose names are mostly its own. */
function isApart(item: Item): boolean {
  return (
    /^(@|(export |async |pub )*(def|function|class|func|fn) )/.test(textOf(item, () => false)) ||
    TEST.test(textOf(item, () => false))
  );
}

function bindingOf(item: Item): { name?: string; isDefinition: boolean } {
  const head = item.filter((node) => Object(node).open !== '@').slice(0, 12);
  const [, defined, assigned] = textOf(head, () => false).match(BINDING) ?? [];
  return { name: defined ?? assigned, isDefinition: defined !== undefined };
}

/** Of two equal keys in an object, the later wins. */
function keyOf([first, second]: Item): string | undefined {
  return second === ':' && typeof first === 'string' && first.startsWith('"') ? first : undefined;
}
