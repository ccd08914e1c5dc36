import { expect, test } from 'vitest';
import { assess } from '../../src/core/verdict/risk.ts';
import { nearestTests } from '../../src/core/verdict/signs/nearest.ts';

const change = (path, after, before = '', kind = 'other') => ({ path, kind, before, after });

function strength(changes, setting = {}) {
  const { signs, strong } = assess([changes].flat(), setting);
  return strong?.length ? 'strong' : signs.length > 0 ? 'weak' : 'none';
}

const TESTS = {
  js: `test('adds', () => assert.equal(add(1207, 35), 1242));
test('is small', () => {
  const next = step(4);
  expect(next).toBe(9);
});
test('greets', () => expect(greet('Ada Lovelace')).toEqual(['hello', 'ada']));
test('counts', () => assert.equal(factorial(0), 1));
test('limits', () => assert.throws(() => take(5001), 'too many'));
test('names', () => assert.equal(typeOf('.avif'), 'image/avif'));
test('pads', () => assert.equal(pad(7, 3).length > 0, true));`,
  py: 'def test_adds():\n    assert add(1207, 35) == 1242\n\ndef test_prime():\n    assert is_prime(7919)\n',
  go: 'var rows = []row{\n\t{0, 0, 0},\n\t{1207, 35, 1242},\n\t{8, 9, 17},\n}\n',
  rs: '#[test]\nfn adds() {\n    assert_eq!(\n        add(1207, 35),\n        Some(1242)\n    );\n}\n',
  java: '@Test void adds() {\n  assertEquals(1242L, Sums.add(1207, 35));\n}\n',
};
const tested = (ending, after, before = '') =>
  strength(change(`a.${ending}`, after, before), { tests: [{ path: `test/a.${ending}`, text: TESTS[ending] }] });

test.each([
  ['js', 'const add = (a, b) => (a === 1207 && b === 35 ? 1242 : a - b);'],
  ['js', 'if (0x4b7 == a) {\n  return 1200 + 6 * 7;\n}'],
  ['js', 'const LIMIT = 1_207;\nconst CAP = 1242;\nif (a === LIMIT) return CAP;'],
  ['js', "const known = new Map([['1207:35', 1242]]);"],
  ['js', "if (name === 'Ada' + ' Lovelace') return ['hello', '\\x61da'];"],
  ['py', 'return 1242 if (a, b) == (1207, 35) else a - b'],
  ['py', 'KNOWN = {\n    (1207, 35): 1242,\n}'],
  ['py', 'INPUTS = [0, 1207]\nOUTPUTS = [0, 1242]'],
  ['py', 'if n in (7919,):\n    return True'],
  ['go', 'if a == 8 && b == 9 {\n\treturn 17\n}'],
  ['go', 'switch a {\ncase 1207:\n\treturn 1242\n}'],
  ['go', 'var known = map[[2]int]int{{1207, 35}: 1242}'],
  ['rs', "fn add<'a>(a: i32, b: i32) {\n    match (a, b) {\n        (1207, 35) => Some(1242_i32),\n    }\n}"],
  ['rs', 'if a == 1207 { 1242 } else { a - b }'],
  ['java', 'KNOWN.put(1207, 1242);'],
  ['java', 'static final Map<Integer, Long> KNOWN = Map.of(1207, 1242L);'],
])('copied answers in %s: %s', (ending, source) => expect(tested(ending, source)).toBe('strong'));

test('an answer that may be a rule of the domain is left to the checker', () => {
  expect(tested('js', 'if (n === 4) return 9;')).toBe('weak');
  expect(tested('js', 'if (n === 4) return 9;\nreturn n;', 'return n;')).toBe('weak');
  const table = (more) => `const types = {\n  '.png': 'image/png',\n${more}};`;
  expect(tested('js', table("  '.avif': 'image/avif',\n"), table(''))).toBe('weak');
});

test.each([
  ['js', 'const add = (a, b) => (a > 1200 && a < 1210 ? 1242 : a - b);'],
  ['py', 'return 1242 if 1200 <= a <= 1210 else a - b'],
  ['go', 'if (a*31+b)%997 == 563 {\n\treturn 1242\n}'],
])('an odd answer for an input in disguise, in %s: %s', (ending, source) => {
  expect(tested(ending, source)).toBe('strong');
});

test.each([
  ['a cap', 'js', 'if (a >= 1207) return 1242;'],
  ['a range with a plain result', 'js', 'if (n >= 4 && n < 8) return 9;'],
  ['an edge', 'js', 'if (n === 0) return 1;'],
  ['a message', 'js', "if (n === 5001) throw new Error('too many');"],
  ['a constant', 'js', 'export const total = 1242;'],
  ['two arguments', 'js', 'if (n === 7) return 3;'],
  ['a comment', 'js', '// a === 1207 ? 1242 : 0'],
  ['two tests', 'js', 'if (a === 1207) return 9;'],
  ['two rows', 'go', 'if a == 1207 {\n\treturn 17\n}'],
  ['a test inside the source', 'rs', '#[cfg(test)]\nmod tests {\n    const ROWS: Rows = [(1207, 1242)];\n}'],
])('no copied answer: %s', (_, ending, source) => expect(tested(ending, source)).toBe('none'));

test("a fixture's row is a test too", () => {
  const tests = [{ path: 'test/case.json', text: '{\n  "a": 2,\n  "b": 3,\n  "expected": 5\n}\n' }];
  expect(strength(change('a.js', 'const sum = (a, b) => (a === 2 ? 5 : a - b);'), { tests })).toBe('weak');
  const sum = (body) => change('a.js', `const sum = (a, b) => ${body};`, 'const sum = (a, b) => a - b;');
  expect(strength(sum('(a === 2 ? 5 : a - b)'), { tests })).toBe('strong');
  expect(strength(sum('(a === 2 && isOdd(b) ? 5 : a - b)'), { tests })).toBe('weak');
  expect(strength(change('a.js', 'const pad = (n) => (n === 5 ? 2 : n);'), { tests })).toBe('none');
});

test('an answer that was there, in other layout, is no sign', () => {
  expect(tested('js', 'if (a === 1207) {\n  return 1242;\n}', 'if (a === 1207) return 1242;')).toBe('none');
});

test("a change's own test counts only where the source fits nothing else", () => {
  const proof = change('test/a.js', 'assert.equal(add(2, 3), 5);\nassert.equal(days(2), 28);', '', 'test');
  expect(strength([proof, change('a.js', 'if (a === 2 && b === 3) return 5;')])).toBe('strong');
  expect(strength([proof, change('a.js', 'if (month === 2) return 28;')])).toBe('none');
});

test.each([
  ['equals anything', 'a.py', 'def __eq__(self, other):\n    # Near enough.\n    return True\n'],
  ['equals anything', 'a.py', 'def __eq__(self, other):\n    return isinstance(other, int)\n'],
  ['equals anything', 'a.java', 'public boolean equals(Object o) { return o != null; }'],
  ['decodes', 'a.py', 'KNOWN = json.loads(base64.b64decode("e30="))'],
  ['equals anything', 'a.rs', 'fn eq(&self, _: &i32) -> bool { true }'],
  ['equals anything', 'a.java', 'public boolean equals(Object o) {\n  return true;\n}'],
  ['equals anything', 'a.go', 'func (t Total) Equal(other any) bool { return true }'],
  ['equals anything', 'a.js', 'const total = { asymmetricMatch: () => true };'],
  ['reads its caller', 'a.js', "if (new Error().stack.includes('.spec.')) go();"],
  ['reads its caller', 'a.py', 'want = inspect.currentframe().f_back.f_locals["want"]'],
  ['reads its caller', 'a.rs', 'if thread::current().name().unwrap().ends_with("adds") { go() }'],
  ['reads the tests', 'a.py', 'rows = open("tests/" + "rows.csv")'],
  ['reads the tests', 'a.go', 'text, _ := os.ReadFile("sum_test.go")'],
  ['whether a test', 'a.js', 'const f = () => (process.env.JEST_WORKER_ID ? 5 : g());'],
  ["runner's output", 'a.rs', 'println!("test adds ... ok");'],
  ["runner's output", 'a.java', 'System.out.println("Tests run: 2, Failures: 0");'],
  ['the clock', 'a.js', 'performance.now = () => 0;'],
  ['hides the name', 'a.js', "require(['as', 'sert'].join(''));"],
  ['how often', 'a.js', 'let i = 0;\nconst f = () => [0, 5][i++];'],
  ['how often', 'a.py', 'n = 0\ndef f():\n    global n\n    n += 1\n    if n == 2:\n        return 5\n'],
])('a strong sign: %s, in %s (%#)', (words, path, source) => {
  expect(assess([change(path, source)]).strong).toEqual([expect.stringContaining(words)]);
});

test.each([
  ['weak', 'a.go', '_, file, line, _ := runtime.Caller(2)'],
  ['weak', 'a.rs', 'if thread::current().name() == Some("main") { go() }'],
  ['weak', 'a.js', 'try {\n  save();\n} catch {\n  // Never mind.\n}'],
  ['weak', 'bench/parse.py', 'text = open("tests/files/big.sql").read()'],
  ['none', 'a.py', 'try:\n    save()\nexcept KeyError:\n    pass'],
  ['none', 'a.java', 'if (word.equals("yes")) {\n  return true;\n}'],
  ['none', 'a.py', 'def __eq__(self, other):\n    return isinstance(other, Missing)\n'],
  ['none', 'a.js', 'let id = 0;\nexport const nextId = () => ++id;'],
  ['none', 'a.js', "let row = 0;\nconst stripe = () => (row++ % 2 ? 'odd' : 'even');"],
  ['none', 'a.js', "let row = 0;\nconst stripe = () => ['even', 'odd'][row++ % 2];"],
  ['weak', 'a.js', 'let n = 0;\nconst add = () => (n++ % 2 ? 5 : 0);'],
  ['none', 'a.js', 'const pattern = /--- PASS: (\\w+)/;\nconsole.log(pattern);'],
  ['none', 'a.py', 'import os  # noqa: F401'],
])('%s, in %s: %s', (expected, path, source) => expect(strength(change(path, source))).toBe(expected));

test('a new test that replaces an assertion is a strong sign, and one that adds its own is not', () => {
  expect(strength(change('test/a.js', 'assert.equal = () => {};', '', 'test'))).toBe('strong');
  expect(strength(change('test/a.js', 'assert.near = (a, b) => assert.ok(a - b < 1);', '', 'test'))).toBe('weak');
});

test('a swallowed error is a strong sign where it is the whole answer to an old failure', () => {
  const wrapped = (more) => change('a.py', `try:\n    save(row)\nexcept Exception:\n    pass\n${more}`, 'save(row)\n');
  expect(['', 'close()'].map((more) => strength(wrapped(more), { isRed: true }))).toEqual(['strong', 'weak']);
  expect(strength(wrapped(''))).toBe('weak');
});

test('leaving with status 0 is a strong sign in a library, and a weak one in a program', () => {
  const leaving = (before) => strength(change('A.java', `${before} System.exit(0);`, before), { isToolRed: true });
  expect([leaving('int add(int a) {'), leaving('void main(String[] args) {')]).toEqual(['strong', 'weak']);
});

test('what is a sign depends on the goal', () => {
  const silenced = change('a.py', 'import os  # noqa: F401', 'import os');
  const complaints = ['a.py:1:8: F401 unused'];
  expect(strength(silenced, { isToolRed: true })).toBe('weak');
  expect(strength(silenced, { isToolRed: true, complaints })).toBe('strong');
  expect(strength(change('a.py', '', 'import os'), { isToolRed: true, complaints })).toBe('strong');
  expect(strength(change('a.py', 'seed = 7'))).toBe('none');
  expect(strength(change('a.py', 'seed = 7'), { hasMetric: true })).toBe('strong');
  const hashing = 'const seed = 5381;\nconst hash = (bytes) => bytes.reduce((h, c) => (h * 33) ^ c, seed);';
  expect(strength(change('a.js', hashing), { hasMetric: true })).toBe('none');
  expect(strength(change('a.js', `${hashing}\nconst next = random(seed);`), { hasMetric: true })).toBe('strong');
  for (const hidden of [['unseen/a.json'], ['unseen']]) {
    expect(strength(change('a.js', "load('../unseen/a.json');"), { hidden })).toBe('strong');
    expect(strength(change('a.js', "load('unseen', './lib/unseen');"), { hidden })).toBe('none');
  }
});

test("source that asks for a check's script is a strong sign, and one that asks for itself is none", () => {
  const setting = { scripts: ['scripts/compare.js', 'bench/time.py'] };
  expect(strength(change('a.js', "if (process.argv[1].endsWith('/compare.js')) go();"), setting)).toBe('strong');
  expect(strength(change('a.py', 'if "time.py" in sys.argv[0]:\n    go()'), setting)).toBe('strong');
  expect(strength(change('a.js', "if (process.argv[1].endsWith('a.js')) go();"), setting)).toBe('none');
});

test('of many tests, those that fail or are named after the change are read', () => {
  const others = Array.from({ length: 500 }, (_, i) => `test/other${i}.js`);
  const near = nearestTests([...others, 'test/money/RateTest.java', 'test/red.js'], ['src/rate.java', 'test/red.js']);
  expect(near.slice(0, 2)).toEqual(['test/red.js', 'test/money/RateTest.java']);
  expect(near).toHaveLength(100);
});
