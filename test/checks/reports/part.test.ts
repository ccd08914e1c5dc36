import fs from 'node:fs';
import { expect, test } from 'vitest';
import { runCheck } from '../../../src/checks/check.ts';
import { needs } from '../../support/needs.ts';
import { project, scripts } from './check.ts';
import { crate, goModule } from './toolchains.ts';

function run(where, command, part) {
  fs.rmSync(`${where.dir}/ran`, { force: true });
  const check = { name: 'tests', role: 'check', run: command, report: 'auto', exit: [0], times: 1 };
  return runCheck(check, where, { signal: new AbortController().signal, part });
}

/** What the tests and their files noted in the last run. */
function ran(where) {
  const file = `${where.dir}/ran`;
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim().split('\n').sort() : [];
}

/** Each row has the ids to ask for, and all that may then run. Whatever is reported must be as in a whole run. */
async function expectParts(where, command, rows) {
  const whole = await run(where, command);
  const statusOf = (result, id) => result.tests?.find((one) => one.id === id)?.status;
  for (const [ids, marks, wholeFiles] of rows) {
    const tests = ids.map((id) => ({ id, file: id.split(' > ')[0] }));
    const part = await run(where, command, { tests, wholeFiles });
    expect(ran(where), part.output).toEqual(marks.toSorted());
    expect(part.isPartial).toBe(true);
    expect(part.tests.map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
    for (const { id, status } of part.tests) expect([id, status]).toEqual([id, statusOf(whole, id)]);
  }
}

const MARK = `const mark = (word) => require('fs').appendFileSync(__dirname + '/../ran', word + '\\n');`;

function javascript(prelude = '') {
  return {
    'test/a.test.js': `${prelude}${MARK} mark('a');
      describe('sums  (of $1.50)', () => {
        it('twice', () => { mark('first'); throw new Error('wrong'); });
        it('other', () => { mark('other'); });
        it('twice', () => { mark('second'); });
        it.skip('later', () => {});
      });
      it('reads ' + __filename, () => {});
      it('on port 10000', () => { mark('port'); });`,
    'test/b.test.js': `${prelude}${MARK} mark('b'); it('alone', () => { mark('alone'); });`,
  };
}

const SUMS = 'test/a.test.js > sums (of $1.50)';
const ALL_OF_A = ['a', 'first', 'other', 'second', 'port'];
const WITH_ROOT = [['test/a.test.js > reads test/a.test.js'], ['a']];
const JAVASCRIPT_ROWS = [
  [
    [`${SUMS} > twice #2`, `${SUMS} > later`],
    ['a', 'first', 'second'],
  ],
  [[`${SUMS} > other`], ALL_OF_A, true],
];

test('node:test runs a part, by file and by name', async () => {
  const prelude = `const { describe, it } = require('node:test');`;
  const where = project({
    ...javascript(prelude),
    'package.json': scripts({ test: 'node --test test/*.js' }),
    'test/broken.test.js': 'syntax error',
    'test/nested.test.js': `${prelude}${MARK}
      it('parent', async (t) => { await t.test('one', () => mark('one')); await t.test('two', () => mark('two')); });
      it('starts a runner', () => {
        require('child_process').execSync('node --test test/b.test.js', { env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
      });`,
  });
  await expectParts(where, 'npm test', [
    ...JAVASCRIPT_ROWS,
    WITH_ROOT,
    [
      [`${SUMS} > other`, 'test/nested.test.js > parent > two'],
      ['a', 'other', 'one', 'two'],
    ],
    [['test/a.test.js > on port 10000'], ALL_OF_A],
    [
      ['test/broken.test.js', 'test/nested.test.js > parent > two'],
      ['one', 'two'],
    ],
    [['test/nested.test.js > starts a runner'], ['b', 'alone']],
  ]);
  await expectParts(where, 'node test/b.test.js && node test/a.test.js', [[[`${SUMS} > other`], ['a', 'b', 'other']]]);
});

const CHAINS = {
  jest: `jest test/b.test --coverage --coverageThreshold='{"global":{"lines":100}}' && jest test/a test/broken`,
  vitest: 'vitest run --globals test/b.test && vitest run --globals test/a test/broken',
};

test.each(Object.keys(CHAINS))('%s runs a part, behind a stage that has none of it', async (runner) => {
  const where = project({
    ...javascript(),
    'package.json': scripts({ test: CHAINS[runner] }),
    'test/broken.test.js': 'syntax error',
  });
  await expectParts(where, 'npm test', [...JAVASCRIPT_ROWS, WITH_ROOT, [['test/broken.test.js'], []]]);
});

test('mocha runs a part, with the files that prepare for it', async () => {
  const where = project({
    ...javascript(),
    'test/_setup.js': 'global.isReady = true;',
    'test/hook.js': `${MARK} describe('hooked', () => { before(() => { throw new Error(isReady); }); it('x', () => {}); });`,
  });
  await expectParts(where, 'mocha', [...JAVASCRIPT_ROWS, [['test/hook.js > hooked > "before all" hook for "x"'], []]]);
});

const PYTHON_MARK = `import os, subprocess, sys, unittest
def mark(word):
    with open(os.path.dirname(__file__) + "/../ran", "a") as file: file.write(word + "\\n")
`;

needs('pytest')('pytest runs a part', async () => {
  const where = project({
    'first/test_b.py': `${PYTHON_MARK}mark("b")\ndef test_alone(): mark("alone")`,
    'second/test_a.py': `${PYTHON_MARK}import pytest
class TestSums:
    @pytest.mark.parametrize("text", ["a::b  (c)", "d", "e"])
    def test_text(self, text): mark(text); assert text == "e"
def test_starts_a_runner(): subprocess.check_call([sys.executable, "-m", "pytest", "first"])`,
    'third/test_broken.py': 'syntax error',
  });
  const texts = ['a::b (c)', 'e'].map((text) => `second/test_a.py > TestSums > test_text[${text}]`);
  await expectParts(where, 'pytest first && pytest third/test_broken.py; pytest second', [
    [
      [...texts, 'third/test_broken.py'],
      ['a::b  (c)', 'e'],
    ],
    [['second/test_a.py > test_starts_a_runner'], ['b', 'alone']],
    [texts, ['a::b  (c)', 'd', 'e', 'b', 'alone'], true],
  ]);
});

needs('python3')('unittest runs a part', async () => {
  const where = project({
    'tests/test_a.py': `${PYTHON_MARK}
class Sums(unittest.TestCase):
    def test_one(self): mark("one"); self.fail()
    def test_two(self): mark("two")`,
    'tests/test_b.py': `${PYTHON_MARK}mark("b")`,
    'tests/test_broken.py': 'syntax error',
  });
  await expectParts(where, 'python3 -m unittest discover tests', [
    [['tests/test_a.py > Sums > test_one', 'tests/test_broken.py'], ['one']],
    [['tests/test_a.py > Sums > test_one'], ['one', 'two'], true],
  ]);
});

needs('go')('go test runs a part, and never from its cache', async () => {
  const tests = (body) => `package p
    import ("os"; "testing")
    func mark(word string) { f, _ := os.OpenFile("../ran", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644); f.WriteString(word + "\\n") }
    ${body}`;
  const where = goModule({
    'a/a_test.go': tests(`func TestSum(t *testing.T) { t.Run("x (1)", func(t *testing.T) { mark("sum") }) }
      func TestSums(t *testing.T) { mark("sums"); t.Fail() }`),
    'b/b_test.go': tests('func TestSum(t *testing.T) { mark("b") }'),
    'c/c_test.go': 'package p\nfunc broken() { missing() }',
  });
  const row = [['m/a > TestSum > x_(1)'], ['sum']];
  await expectParts(where, 'go test ./b && go test -timeout 1m ./a/... ./c -short', [
    row,
    row,
    [['m/a > TestSum > x_(1)', 'm/c'], ['sum', 'sums'], true],
  ]);
});

needs('cargo')('cargo test runs a part, doc-tests too', async () => {
  const where = crate({
    'src/lib.rs': `use std::io::Write;
/// \`\`\`
/// sums::mark("doc");
/// \`\`\`
pub fn mark(word: &str) {
    let mut file = std::fs::OpenOptions::new().append(true).create(true).open("ran").unwrap();
    file.write_all(format!("{word}\\n").as_bytes()).unwrap();
}
#[test] #[should_panic] fn one() { mark("one"); panic!() }
#[test] fn two() { mark("two") }`,
    'tests/api.rs': '#[test] fn one() { sums::mark("api one") }\n#[test] fn three() { sums::mark("three"); panic!() }',
  });
  await expectParts(where, 'cargo test', [
    [['sums src/lib.rs > one - should panic'], ['one']],
    [['tests/api.rs > three'], ['api one', 'three'], true],
    [
      ['doc-tests > src/lib.rs - mark', 'tests/api.rs > three'],
      ['doc', 'three'],
    ],
  ]);
});

needs('cargo')("a test's name is never a flag of cargo's", async () => {
  const where = crate({ 'src/lib.rs': '#[test] fn one() {}' });
  const file = 'sums src/lib.rs';
  const part = await run(where, 'cargo test', { tests: [{ id: `${file} > --logfile=ran`, file }] });
  expect(fs.existsSync(`${where.dir}/ran`)).toBe(false);
  expect(part.tests.map(({ id }) => id)).toEqual([`${file} > one`]);
});

const BY_FILE = [[['test/a.js > one'], ['one', 'two']]];
const twoFiles = (prelude, end = '') => ({
  'test/a.js': `${prelude}${MARK} test('one', (t) => { mark('one'); ${end} }); test('two', (t) => { mark('two'); ${end} }); test.run?.();`,
  'test/b.js': `${prelude}${MARK} test('three', (t) => { mark('three'); ${end} }); test.run?.();`,
});

test('tape runs the tests of the files in a part', async () => {
  await expectParts(project(twoFiles(`const test = require('tape');`, 't.end();')), 'tape test/*.js', BY_FILE);
});

test('a part skips what only judges, but no build, and outlives a failing stage', async () => {
  const tool = (name) => `require('fs').appendFileSync('ran', '${name}\\n');`;
  const where = project({
    ...twoFiles(`const test = require('node:test');`),
    'node_modules/eslint/bin/eslint.js': tool('lint'),
    'node_modules/typescript/bin/tsc': tool('tsc'),
  });
  const [lint, tsc] = ['node node_modules/eslint/bin/eslint.js', 'node node_modules/typescript/bin/tsc'];
  const part = { tests: [{ id: 'test/a.js > one', file: 'test/a.js' }] };
  await expectParts(where, `${lint} && ${tsc} --noEmit && ${tsc} && node --test test/*.js`, [
    [['test/a.js > one'], ['tsc', 'one']],
  ]);

  const threshold = 'node --test test/b.js && grep -q three ran && node --test test/a.js';
  const behindThreshold = await run(where, threshold, part);
  expect(behindThreshold.tests).toContainEqual({ ...part.tests[0], status: 'pass' });

  const cannotSelect = await run(where, `${lint} && echo built`, part);
  expect([cannotSelect.isPartial, ran(where)]).toEqual([undefined, ['lint']]);
});

test('a part that leaves nothing out is a whole result, and a huge one runs', async () => {
  const where = project(twoFiles(`const test = require('node:test');`));
  const tests = Array.from({ length: 10_000 }, (_, i) => ({
    id: `test/a.js > ${'long '.repeat(40)}${i}`,
    file: 'test/a.js',
  }));
  const result = await run(where, 'node --test test/a.js', { tests });
  expect([result.isPartial, result.passed, ran(where)]).toEqual([undefined, true, ['one', 'two']]);
});
