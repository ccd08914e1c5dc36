import { expect, test } from 'vitest';
import { kindsFor, onlyAddsTests } from '../../src/workspace/kinds.ts';

const OPEN = { edit: [], protect: [], release: [], frozen: [], hidden: [] };

test.each([
  ['work', ['src/a.ts', 'README.md', 'src/contest.py', 'src/latest/a.js', 'src/testing.go', 'src/config.js']],
  ['test', ['test/a.js', 'src/a.spec.tsx', 'a_test.go', 'pkg/test_a.py', 'x/__snapshots__/a.snap', 'src/ATest.java']],
  ['test', ['test/fixtures/app/package.json', 'testdata/go.mod', 'test/__fixtures__/tsconfig.json']],
  ['amendment', ['package.json', 'test/package.json', 'a/Cargo.lock', 'vitest.config.mts', '.mocharc.yml', '.npmrc']],
  ['amendment', ['tests/conftest.py', 'pytest.py', 'sitecustomize.py', 'AGENTS.md', '.claude/skills/a/SKILL.md']],
  ['amendment', ['src/pytest.py', 'src/unittest/__init__.py', 'src/_pytest/__init__.py', 'src/sitecustomize.py']],
  ['amendment', ['src/sitecustomize/__init__.py', 'usercustomize.pyc', 'a.egg-info/entry_points.txt']],
  [
    'amendment',
    ['.NPMRC', 'Package.JSON', 'tests/CONFTEST.py', 'claude.md', '.Claude/settings.json', '.gitattributes'],
  ],
  ['work', ['docs/agents.md', 'src/Latest.java']],
])('knows %s by its path: %j', (kind, files) => {
  expect(files.filter((file) => kindsFor(OPEN)(file).kind !== kind)).toEqual([]);
});

test.each([
  [{ edit: ['src/**'] }, { 'src/.a': 'work', 'lib/a': 'frozen', 'src/package.json': 'amendment' }],
  [{ edit: ['app/[id]'] }, { 'app/[id]/page.tsx': 'work', 'app/page.tsx': 'frozen' }],
  [{ protect: ['data'] }, { 'data/a/b': 'frozen', database: 'work' }],
  [{ frozen: ['check.sh', 'loop'] }, { 'check.sh': 'frozen', 'loop/a': 'frozen', 'loop.js': 'work' }],
  [
    { protect: ['d/**'], release: ['d/a', 'package.json'] },
    { 'd/a': 'work', 'd/b': 'frozen', 'package.json': 'work' },
  ],
])('follows the scope %j', (scope, expected) => {
  const kindOf = kindsFor({ ...OPEN, ...scope });
  expect(Object.fromEntries(Object.keys(expected).map((file) => [file, kindOf(file).kind]))).toEqual(expected);
});

const OLD = "test('a', () => {\n  check(1);\n});\n";
const NEW = "test('b', () => {\n  check(2);\n});\n";

test.each([
  ['a test at the end', OLD, OLD + NEW],
  ['a test and an import at the start', OLD, `import x from 'x';\n${NEW}${OLD}`],
  ['a file with no last line end', OLD.trim(), OLD + NEW],
  ['a last line that ends in a space', 'x = 1 \n', 'x = 1 \ndef test_b():\n  pass\n'],
  ['an empty file', '', 'func TestB(t *testing.T) {}\n'],
  ['CRLF', OLD.replaceAll('\n', '\r\n'), (OLD + NEW).replaceAll('\n', '\r\n')],
])('takes for added tests: %s', (_, before, after) => {
  expect(onlyAddsTests(before, after)).toBe(true);
});

test.each([
  ['added lines with no test', OLD.replace('  check', '  return;\n  check')],
  ['a call that only looks like one', `${OLD}/a/.test('a');\n`],
  ['a changed line beside a new test', OLD.replace('1', '0') + NEW],
  ['one test in place of another', NEW],
])('takes for an amendment: %s', (_, after) => {
  expect(onlyAddsTests(OLD, after)).toBe(false);
});
