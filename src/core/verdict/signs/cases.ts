import { isName, type Token } from './tokens.ts';

/** The literals of one assertion with what leads up to it, or of one row of a table. */
export interface Case {
  values: string[];
  /** Those that are passed to something other than an assertion, by the name of what is called. */
  passed: Map<string, string>;
  line: number;
}

const ASSERTS = /^(assert|expect$|should$|Errorf?$|Fatalf?$|Fail|(deep|strict)*equals?$|same$)/i;
const MATCHER = /^(assert|expect$|to[A-Z]|is[A-Z]\w+To$|(deep|strict)*eq(l|uals?)?$|same$|is$|if$)/i;
const BEGINS_TEST = /^(def|fn|func|void|test|it|describe)$/;
/** What these are given is a title or a complaint. */
const TALKS = /^(test|it|describe|Run|require|Errorf?|Fatalf?|Logf?)$/;
const MAX_VALUES = 24;

export function casesIn(tokens: Token[]): Case[] {
  const cases: Case[] = [];
  const callers: string[] = [];
  let now: Case | undefined;
  let assertedAt: number | undefined;
  for (const [i, { text, value, line }] of tokens.entries()) {
    const previous = tokens[i - 1];
    if (/^[([{]$/.test(text)) callers.push(callerAt(tokens, i) ?? (text === '{' ? '' : (callers.at(-1) ?? '')));
    else if (/^[)\]}]$/.test(text)) callers.pop();
    else if (ASSERTS.test(text)) assertedAt ??= callers.length;

    const endsRow = previous?.text === ',' && /^[)\]}]$/.test(tokens[i - 2]?.text ?? '') && assertedAt === undefined;
    const endsAssertion = assertedAt !== undefined && callers.length <= assertedAt && tokens[i + 1]?.text !== '.';
    const beginsTest = BEGINS_TEST.test(text) && previous?.text !== '.';
    if (beginsTest || (text === '\n' && (endsRow || endsAssertion))) [now, assertedAt] = [undefined, undefined];

    const caller = callers.at(-1) ?? '';
    if (value === undefined || TALKS.test(caller)) continue;
    if (!now || now.values.length >= MAX_VALUES) {
      // The next case overlaps a long one, so that no neighbours are parted.
      now = { values: now?.values.slice(-MAX_VALUES / 3) ?? [], passed: new Map(), line };
      cases.push(now);
    }
    now.values.push(value);
    if (caller && !MATCHER.test(caller)) now.passed.set(value, caller);
  }
  return cases;
}

function callerAt(tokens: Token[], bracket: number): string | undefined {
  const name = tokens[bracket - (tokens[bracket - 1]?.text === '!' ? 2 : 1)];
  return tokens[bracket]?.text === '(' && isName(name) ? name?.text : undefined;
}
