import type { Token } from './tokens.ts';

// The places where source says: for this literal, that literal.

export interface Rule {
  /** It compares. Any other is an entry of a table or a switch. */
  isBranch?: boolean;
  /** It holds between two bounds. */
  isRange?: boolean;
  when: string[];
  gives: string[];
  /** Where the two sides stand. */
  lines: [number, number];
}

/** Literals that stand together, as a list or as a call's arguments, and the code on either side of them. */
interface Run {
  literals: Token[];
  /** The lists inside it. */
  rows: Token[][];
  before: string;
  after: string;
  line: number;
  start: number;
  end: number;
}

/** These make a value of a literal, and do nothing else. */
const WRAPPER =
  /^(Some|Ok|vec|String|from|new|List|Arrays|asList|of|valueOf|Optional|Number|BigInt|int|str|float|Box)$/;
const CONVERSION = /^(to_string|to_owned|into|to_vec)$/;
const COMPARISON = /^([=!]==?|is|in|eq|equals\w*|Equal\w*|includes|contains|has|starts_?with|ends_?with|matches)$/i;
const BOUND = /^[<>]=?$/;
const BEFORE_RESULT = /^(return|yield|else|and|or|[?:{=]|[=-]>|&&|\|\|)$/;
const AFTER_RESULT = /^(if|else|or|\|\||[\n;,:})]|)$/;
const ARM = /^(:|[=-]>)$/;
const STORES = /^(put|set|insert|entry|Store)$/;
const BEFORE_TABLE = /^(Map|dict|[=:{]|return)$/;
const MAX_ROW = 8;
const MAX_VALUES = 20;
const NEAR = { lines: 2, runs: 6 };

export function rulesIn(tokens: Token[]): Rule[] {
  const runs = runsIn(withBrackets(tokens));
  const isGiven = ({ before, after }: Run): boolean => BEFORE_RESULT.test(before) && AFTER_RESULT.test(after);
  const isKey = ({ before, after }: Run): boolean =>
    (ARM.test(after) && /^(case|[{},|\n])$/.test(before)) || (after === '=' && before !== ',');

  return runs.flatMap((run, i): Rule[] => {
    const key = runs[i - 1];
    const rows = entriesIn(run, key);
    if (!isGiven(run) || isKey(run)) return rows;
    if (key && isKey(key) && run.start - key.end <= 4) return [entry(key.literals, run.literals)];

    const equals = guardOf(runs, i, COMPARISON);
    if (equals.length > 0) return [...rows, { ...entry(equals, run.literals), isBranch: true }];
    const bounds = guardOf(runs, i, BOUND);
    return bounds.length > 1 ? [...rows, { ...entry(bounds, run.literals), isBranch: true, isRange: true }] : rows;
  });
}

/** The literals of the nearest condition on a run. In Python it may follow. */
function guardOf(runs: Run[], at: number, operator: RegExp): Token[] {
  const run = runs[at] as Run;
  const follows = run.after === 'if';
  const near = follows ? runs.slice(at + 1, at + NEAR.runs) : runs.slice(Math.max(0, at - NEAR.runs), at);
  const guards = near.filter(
    ({ before, after, line }) =>
      (operator.test(before) || operator.test(after)) && Math.abs(line - run.line) <= NEAR.lines,
  );
  const nearest = guards.at(follows ? 0 : -1);
  return guards.filter(({ line }) => line === nearest?.line).flatMap(({ literals }) => literals.slice(0, MAX_ROW));
}

function entry(key: Token[], value: Token[]): Rule {
  const valuesOf = (tokens: Token[]): string[] => tokens.slice(0, MAX_VALUES).map((token) => token.value ?? '');
  return { when: valuesOf(key), gives: valuesOf(value), lines: [key[0]?.line ?? 0, value[0]?.line ?? 0] };
}

/** A table may be a list of rows, the arguments of a call that stores them, or two lists of one length. */
function entriesIn({ literals, rows, before }: Run, previous: Run | undefined): Rule[] {
  if (before === 'Map' && rows.length === 0)
    return literals.flatMap((value, i) => (i % 2 ? entry(literals.slice(i - 1, i), [value]) : []));
  if (STORES.test(before) && rows.length === 0) return rowEntries([literals]);
  if (!BEFORE_TABLE.test(before)) return [];
  const isTwin = rows.length === 0 && literals.length > 1 && previous?.literals.length === literals.length;
  return isTwin ? literals.map((value, i) => entry(previous.literals.slice(i, i + 1), [value])) : rowEntries(rows);
}

function rowEntries(rows: Token[][]): Rule[] {
  return rows
    .filter(({ length }) => length > 1 && length <= MAX_ROW)
    .map((row) => entry(row.slice(0, -1), row.slice(-1)));
}

function runsIn(tokens: Token[]): Run[] {
  const runs: Run[] = [];
  for (let start = 0; start < tokens.length; ) {
    const run = runAt(tokens, start);
    if (run.literals.length > 0) runs.push(run);
    start = Math.max(run.end, start + 1);
  }
  return runs;
}

function runAt(tokens: Token[], start: number): Run {
  const literals: Token[] = [];
  const rows: Token[][] = [];
  let [end, depth, rowStart] = [start, 0, 0];
  for (; end < tokens.length; end++) {
    const token = tokens[end] as Token;
    const { text } = token;
    if (token.value !== undefined) literals.push(token);
    else if (text === '(' || text === '[') depth++;
    else if ((text === ')' || text === ']') && depth > 0) {
      // A key may be a list too, and then its value follows.
      if (--depth === 0 || tokens[end + 2]?.value !== undefined) continue;
      rows.push(literals.slice(rowStart));
      rowStart = literals.length;
    } else if (text === '.' && CONVERSION.test(tokens[end + 1]?.text ?? '')) end++;
    else if (!isPadding(tokens, end, depth, literals.length)) break;
  }
  // Of `a.b`, the name on the far side of the dot says more.
  const beside = (at: number, step: number): string => tokens[tokens[at]?.text === '.' ? at + step : at]?.text ?? '';
  return {
    literals,
    rows,
    before: beside(start - 1, -1),
    after: beside(end, 1),
    line: literals[0]?.line ?? 0,
    start,
    end,
  };
}

/** Go and Java put a list in braces. */
function withBrackets(tokens: Token[]): Token[] {
  const out = [...tokens];
  let open: number | undefined;
  for (const [i, token] of tokens.entries()) {
    if (token.text === '}' && open !== undefined && tokens[open + 2]?.text === ',') {
      out[open] = { ...token, text: '[' };
      out[i] = { ...token, text: ']' };
    }
    if (token.text !== ',' && token.value === undefined) open = token.text === '{' ? i : undefined;
  }
  return out;
}

function isPadding(tokens: Token[], at: number, depth: number, literals: number): boolean {
  const [previous = '', text = ''] = [tokens[at - 1]?.text, tokens[at]?.text];
  if (text === ',') return depth > 0;
  if (text === '\n') return depth > 0 || (literals === 0 && /^([{?:]|=>)$/.test(previous));
  return WRAPPER.test(text) || (/^(\.|::|!)$/.test(text) && WRAPPER.test(previous));
}
