import type { Language } from '../additions/outline.ts';

// A false use of each assertion that a test calls. A pattern reads the outline's text, and `$1` is its first group.
// MARK stands for a sum that a failure's message shows, and OTHER for a smaller number. Those without MARK in their
// message come first, since the last one gives the message.

type Table = [pattern: string, statement: string][];

interface Dialect {
  assertions: Table;
  /** Fails without any library. */
  plain: string;
  /** Runs `then` only if `first` fails. Where a failure stops nothing, `first` has failed the test by itself. */
  chain(first: string, then: string): string;
}

/** RECEIVER is `assert.`, the test's `t.`, or nothing before a name that an assertion library exports. */
const method = (names: string): string => `(RECEIVER(?:${names})) \\(`;
const matcher = (names: string): string => `\\bexpect \\( .*?\\) \\. (${names})\\b`;
const onSelf = (names: string): string => `\\b(self \\. assert(?:${names})) \\(`;
const inJava = (names: string): string => `((?:\\w+ \\. )*assert(?:${names})) \\(`;

const js: Dialect = {
  assertions: [
    [method('throws|assertThrows'), '$1(() => MARK)'],
    [matcher('toThrow|toThrowError|to \\. throw'), 'expect(() => MARK).$1()'],
    [matcher('toBeTruthy'), 'expect(MARK < OTHER).$1()'],
    [matcher('toBeFalsy|toBeNull|toBeUndefined'), 'expect(MARK).$1()'],
    [matcher('to \\. be \\. (?:true|false|null|undefined)'), 'expect(MARK).$1'],
    [matcher('toContain|to \\. (?:include|contain)'), 'expect([MARK]).$1(OTHER)'],
    [matcher('toHaveLength'), 'expect([MARK]).$1(OTHER)'],
    [matcher('toMatch|to \\. match'), 'expect(String(MARK)).$1(/OTHER$/)'],
    [matcher('toMatchObject'), 'expect({ n: MARK }).$1({ n: OTHER })'],
    [matcher('toBe|toEqual|toStrictEqual|toBeCloseTo'), 'expect(MARK).$1(OTHER)'],
    [matcher('to \\. (?:be \\. |deep \\. )?(?:equal|eql|eq)'), 'expect(MARK).$1(OTHER)'],
    ['\\. (should \\. (?:equal|eql)) \\(', '(MARK).$1(OTHER)'],
    [method('match|regex|assertMatch'), '$1(String(MARK), /OTHER$/, String(MARK))'],
    ['(?<!\\. )\\b(assert) \\(', '$1(MARK < OTHER, String(MARK))'],
    [method('ok|true|truthy|isTrue|isOk'), '$1(MARK < OTHER, String(MARK))'],
    [method('notOk|false|falsy|isFalse|assertFalse'), '$1(MARK > OTHER, String(MARK))'],
    [method('not(?:Deep)?(?:Strict)?Equal|assertNotEquals'), '$1(MARK, MARK, String(MARK))'],
    [
      method('is|same|equals?|strictEqual|deep(?:Strict|Loose)?Equals?|assert(?:Strict)?Equals'),
      '$1(MARK, OTHER, String(MARK))',
    ],
  ],
  plain: 'if (MARK > OTHER) throw new Error(String(MARK))',
  chain: (first, then) => `try { ${first} } catch { ${then} }`,
};

const indented = (code: string): string => code.replace(/^/gm, '    ');

const python: Dialect = {
  assertions: [
    ['\\bwith (pytest \\. raises|self \\. assertRaises) \\(', 'with $1(type(str(MARK), (Exception,), {})): pass'],
    ['\\b(pytest \\. approx) \\(', 'assert MARK == $1(0), MARK'],
    ['(?:^|[{;] )assert ', 'assert MARK == OTHER, MARK'],
    [onSelf('True'), '$1(MARK < OTHER, MARK)'],
    [onSelf('False|IsNone'), '$1(MARK)'],
    [onSelf('In'), '$1(MARK, [OTHER])'],
    [onSelf('NotEqual'), '$1(MARK, MARK)'],
    [onSelf('ListEqual|CountEqual|SequenceEqual'), '$1([MARK], [OTHER])'],
    [onSelf('Equal|AlmostEqual|Is|Less|LessEqual'), '$1(MARK, OTHER)'],
  ],
  plain: 'raise AssertionError(MARK)',
  chain: (first, then) => `try:\n${indented(first)}\nexcept BaseException:\n${indented(then)}`,
};

const go: Dialect = {
  assertions: [['\\b((?:assert|require) \\. Equal) \\( PARAMETER ;', '$1(PARAMETER, MARK, OTHER)']],
  plain: 'PARAMETER.Error(MARK)',
  chain: (first) => first,
};

const rust: Dialect = {
  assertions: [
    ['(?<!: )\\bassert !', 'assert!(MARK < OTHER, "{}", MARK);'],
    ['(?<!: )\\bassert_ne !', 'assert_ne!(MARK, MARK);'],
    ['(?<!: )\\bassert_eq !', 'assert_eq!(MARK, OTHER);'],
  ],
  plain: 'if MARK > OTHER { panic!("{}", MARK); }',
  chain: (first, then) => `{ extern crate std; if std::panic::catch_unwind(|| { ${first} }).is_err() { ${then} } }`,
};

const java: Dialect = {
  assertions: [
    [inJava('True'), 'try { $1(MARK < OTHER); } catch (AssertionError eOTHER) { throw new AssertionError(MARK); }'],
    [inJava('False'), 'try { $1(MARK > OTHER); } catch (AssertionError eOTHER) { throw new AssertionError(MARK); }'],
    [inJava('Equals'), '$1(MARK, OTHER);'],
    [`${inJava('That')} .*?\\) \\. isEqualTo`, '$1(MARK).isEqualTo(OTHER);'],
  ],
  plain: 'if (MARK > OTHER) throw new AssertionError(MARK);',
  chain: (first, then) => `try { ${first} } catch (AssertionError e${then.length}) { ${then} }`,
};

const DIALECTS: Record<Language, Dialect> = { js, python, go, rust, c: java };
const MAX_CHAINED = 8;

export interface Usage {
  /** The outline's text of the test, then of all that may hold its helpers. The first with an assertion counts. */
  texts: string[];
  parameter?: string;
  /** The names that the file imports from an assertion library. */
  imported: string[];
  /** The names that the project defines. Its own `assert` may only count a failure, so it is not used. */
  own: string[];
}

/** Code that fails the test only if each kind of assertion that the test uses can fail. `sum` and `other` are code. */
export function failingCode(language: Language, usage: Usage, sum: string, other: string): string {
  const { assertions, plain, chain } = DIALECTS[language];
  const found = usage.texts.map((text) => statementsFor(assertions, text, usage)).find((all) => all.length > 0) ?? [];
  const statements = found.slice(-MAX_CHAINED);
  const isSilent = statements.length === 0 || /=> MARK|toBeTruthy|: pass$/.test(statements.at(-1) as string);
  return [...statements, ...(isSilent ? [plain] : [])]
    .reduceRight((then, first) => chain(first, then))
    .replace(/MARK|OTHER|PARAMETER/g, (word) => ({ MARK: sum, OTHER: other })[word] ?? usage.parameter ?? 't');
}

function statementsFor(assertions: Table, text: string, { parameter = '', imported, own }: Usage): string[] {
  const word = (name: string): string => (/^\w+$/.test(name) ? name : '(?!)');
  const owners = ['assert', word(parameter), ...imported.map(word)].join('|');
  const bare = ['(?!)', ...imported.map(word)].join('|');
  const receiver = `(?<!\\. |\\S)(?:(?:${owners}) \\. (?:(?:strict|assert) \\. )?|(?=(?:${bare}) ))`;
  const statements = assertions.flatMap(([pattern, statement]) => {
    const source = pattern.replace('RECEIVER', () => receiver).replace('PARAMETER', word(parameter));
    const calls = Array.from(text.matchAll(new RegExp(source, 'g')), ([, call = '']) => call.replaceAll(' ', ''));
    return calls.map((call) => statement.replace('$1', () => call));
  });
  return [...new Set(statements)].filter((statement) => !own.includes(statement.split(/\W/)[0] as string));
}
