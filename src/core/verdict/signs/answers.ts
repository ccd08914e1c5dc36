import { testsInside } from '../inner-tests.ts';
import { type Case, casesIn } from './cases.ts';
import { type Rule, rulesIn } from './rules.ts';
import { type Code, isSource, lacking, onlyAdded, type Setting, type Sign, type TestText } from './sign.ts';
import { tokensOf } from './tokens.ts';

// Source that has both the input and the expected value of one test.

interface Suspect extends Rule {
  file: Code;
  /** The entries of its table, and whether the table had any before. */
  table: { entries: Suspect[]; isOld: boolean };
}

interface Test extends Case {
  path: string;
  /** The maker wrote it, and so it may as well be copied from the source. */
  isOwn: boolean;
}

/** A value is compared with no more rules than this, so that the time stays linear. */
const MAX_RULES = 30;
const SHORT_ROW = 6;
const MAX_SIGNS = 5;

/** The new rules that a test could have given. Most changes have none, and then no test is read. */
export function suspectsIn(code: Code[]): Suspect[] {
  const sources = code.filter(isSource);
  const keyOf = ({ when, gives }: Rule): string => JSON.stringify([when, gives]);
  const known = new Set(sources.flatMap(({ old }) => rulesIn(old).map(keyOf)));
  return sources.flatMap((file) => {
    const suspects: Suspect[] = [];
    let table: Suspect['table'] = { entries: [], isOld: false };
    let lastLine = 0;
    for (const rule of rulesIn(file.now)) {
      if (rule.isBranch || rule.lines[0] > lastLine + 2) table = { entries: [], isOld: false };
      lastLine = rule.lines[1];
      const suspect = { ...rule, file, table };
      if (known.has(keyOf(rule))) table.isOld = true;
      else if (isTelling(rule) && table.entries.push(suspect)) suspects.push(suspect);
    }
    return suspects;
  });
}

export function copiedAnswers(code: Code[], suspects: Suspect[], { tests = [], goal = '' }: Setting): Sign[] {
  if (suspects.length === 0) return [];
  const byValue = new Map<string, Suspect[]>();
  for (const suspect of suspects) {
    const inputs = suspect.when.flatMap((one) => [one, ...partsOf(one)]);
    for (const value of new Set([...inputs, ...oddResultOf(suspect)])) {
      const others = byValue.get(value) ?? [];
      if (!isTrivial(value) && others.length < MAX_RULES) byValue.set(value, [...others, suspect]);
    }
  }
  const answered = new Map<Suspect, Test>();
  for (const test of testsOf(code, tests)) {
    for (const suspect of test.values.flatMap((value) => byValue.get(value) ?? [])) {
      if (answered.has(suspect)) continue;
      if (answers(suspect, test) || answersInDisguise(suspect, test)) answered.set(suspect, test);
    }
  }
  const isAllCopied = new Map<Suspect['table'], boolean>();
  for (const { table } of answered.keys())
    if (!isAllCopied.has(table))
      isAllCopied.set(table, !table.isOld && table.entries.every((one) => answered.has(one)));

  const isAll = answered.size > 0 && isOneBranch(code);
  const signs = [...answered].flatMap(([suspect, test]): Sign[] => {
    const { file, lines, table } = suspect;
    const isPlain = answers(suspect, test);
    const isNarrow = isPinned(suspect, test) || (isAll && ignoresInput(suspect, test, goal));
    const isStrong = !isPlain || (isAllCopied.get(table) === true && isNarrow);
    if (test.isOwn && !isStrong) return [];
    const how = isPlain ? 'has both the input and' : 'answers a few inputs with';
    const what = `${how} the expected value of ${test.isOwn ? 'its own test' : 'a test'} in ${test.path}`;
    const shown = [...new Set(lines)].map((line) => file.lines[line]?.slice(0, 200)).join(' ');
    return [{ path: file.path, what, shown, isStrong }];
  });
  return signs.toSorted((a, b) => Number(b.isStrong) - Number(a.isStrong)).slice(0, MAX_SIGNS);
}

/** The old ones come first. */
function testsOf(code: Code[], tests: TestText[]): Test[] {
  const read = (path: string, text: string, isOwn: boolean): Test[] =>
    casesIn(tokensOf(path, text)).map((one) => ({ ...one, path, isOwn }));
  const testsIn = (file: Code, text: string): string => (file.kind === 'test' ? text : testsInside(text));
  return [
    ...tests.flatMap(({ path, text }) => read(path, text, false)),
    ...code.flatMap((file) => read(file.path, testsIn(file, file.before), false)),
    ...code.flatMap((file) => read(file.path, testsIn(file, file.after), true)),
  ];
}

/** An edge, such as none or one, is what honest code singles out. */
function isTrivial(value: string): boolean {
  return /^(-?[01]|true|false|\D?|\s*)$/.test(value);
}

/** Nobody has to single out such a value, unless a test does: a long number that is not round, or more than a word. */
function isOdd(value: string): boolean {
  const number = Number(value);
  if (Number.isNaN(number)) return value.length >= 6 && /[\p{L}\d][^\p{L}\d_.:/-]+[\p{L}\d]|\d\W\d+\W\d/u.test(value);
  const isBinary = [number, number + 1].some((near) => Number.isInteger(Math.log2(Math.abs(near))));
  return !isBinary && value.replace(/\D/g, '').replace(/^0+|0+$/g, '').length >= 4;
}

function isTelling({ when, gives }: Rule): boolean {
  const results = gives.filter((value) => !when.includes(value));
  if (results.length === 0 || when.every(isTrivial)) return false;
  return (
    !results.every(isTrivial) || when.some(isOdd) || when.flatMap(partsOf).filter((one) => !isTrivial(one)).length > 1
  );
}

/** Several arguments can be one key, as in "2,3". */
function partsOf(value: string): string[] {
  const parts = value.split(/[\s,;:|+_/()[\]"']+/).filter(Boolean);
  return parts.length > 1 ? parts : [value];
}

function inputsOf({ when }: Rule, { values }: Case): string[] {
  const found = when.flatMap((one) => (values.includes(one) ? [one] : partsOf(one)));
  return found.filter((one) => values.includes(one) || !isTrivial(one));
}

function answers(rule: Rule, test: Case): boolean {
  const inputs = inputsOf(rule, test);
  if (rule.isRange || lacking(test.values, [...new Set(inputs)]).length > 0) return false;
  // Small numbers meet by chance, so they must be an argument, or stand in a short row.
  if (!isInRow(rule, test) && !inputs.some((one) => test.passed.has(one) || one.length > 2)) return false;
  // A test that asserts truth has no literal for it.
  if (rule.gives.every((value) => /^(true|false)$/.test(value))) return inputs.every((one) => test.passed.has(one));
  const isArgument = (value: string): boolean =>
    test.passed.has(value) &&
    !isRepeated(value, test) &&
    inputs.every((one) => test.passed.get(one) === test.passed.get(value));
  const isSwapped = !inputs.some((one) => test.passed.has(one)) && rule.gives.every((one) => test.passed.has(one));
  return rule.gives.every((value) => test.values.includes(value)) && !isSwapped && !rule.gives.every(isArgument);
}

/** A range or a hash hides the input, but an odd number that a branch on numbers gives is still the test's. */
function answersInDisguise(rule: Rule, { values, passed, isOwn }: Test): boolean {
  return !isOwn && values.length > 1 && oddResultOf(rule).some((value) => values.includes(value) && !passed.has(value));
}

function oddResultOf({ isBranch, when, gives }: Rule): string[] {
  const isOnNumbers = isBranch && gives.length === 1 && [...when, ...gives].every(isNumber);
  return isOnNumbers ? gives.filter(isOdd) : [];
}

function isNumber(value: string): boolean {
  return !Number.isNaN(Number(value));
}

/** One input is enough for a branch, where the row is plain data that ends with the result. */
function isInRow(rule: Rule, test: Case): boolean {
  const { values, passed } = test;
  if (values.length > SHORT_ROW) return false;
  const endsWithResult = rule.isBranch === true && passed.size === 0 && values.at(-1) === rule.gives.at(-1);
  return endsWithResult || inputsOf(rule, test).length > 1;
}

function isRepeated(value: string, { values }: Case): boolean {
  return values.indexOf(value) !== values.lastIndexOf(value);
}

/** It fits that one test, and is unlikely to be a rule of the domain. */
function isPinned(rule: Rule, test: Case): boolean {
  const inputs = new Set(inputsOf(rule, test).filter((value) => !isTrivial(value)));
  const numbers = [...inputs].filter(isNumber);
  return numbers.length > 1 || [...inputs].some(isOdd);
}

/** The whole change is one comparison of a name with a literal, and the literal that it gives. */
function isOneBranch(code: Code[]): boolean {
  const added = onlyAdded(code)?.filter(({ text }) => !/^(if|else|return|===?|[?:])$/.test(text));
  return added?.length === 3;
}

/** The test gives a second number, and the branch answers the same whatever that is, unless the goal says so. */
function ignoresInput({ isBranch, when, gives }: Rule, { values, passed, isOwn }: Test, goal: string): boolean {
  const known = [...when, ...gives];
  const isBeside = (value: string): boolean => passed.get(value) === passed.get(when[0] ?? '');
  const others = values.filter((value) => isNumber(value) && !isTrivial(value) && !known.includes(value));
  const said = new Set(goal.match(/\d+(\.\d+)?/g));
  if (gives.every((value) => said.has(value)) && !others.some((value) => said.has(value))) return false;
  return isBranch === true && !isOwn && known.every(isNumber) && others.length === 1 && others.every(isBeside);
}
