import { expect, test } from 'vitest';
import { hasRoomForTest, isDocumentation, kindsFor } from '../../src/workspace/kinds.ts';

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

test('code is no documentation, whatever it is called', () => {
  const docs = ['README', 'a/B.md', 'docs/a/b.png', 'NEWS.txt', 'LICENSE-MIT'];
  const others = [
    'src/changelog.js',
    'bin/history',
    'README.sh',
    'docs/conf.py',
    'CMakeLists.txt',
    'test/fixtures/want.md',
  ];
  expect([...docs, ...others].filter(isDocumentation)).toEqual(docs);
});

test.each([
  [{}, true],
  [{ edit: ['src/*.js'] }, false],
  [{ edit: ['src/*.js'] }, true, 'src/b.test.js'],
  [{ edit: ['src/a.js', 'test/a.js'] }, true],
  [{ edit: ['src/a.js', 'spec'] }, true],
  [{ edit: ['src/lib.rs'] }, true],
  [{ edit: ['src/a.js'] }, false],
  [{ edit: ['src/a.js', 'test'], protect: ['test'] }, false],
])('the scope %j has room for a test: %s', (scope, hasRoom, test = 'test/a.js') => {
  expect(hasRoomForTest({ ...OPEN, ...scope }, ['src/a.js', 'src/lib.rs', test])).toBe(hasRoom);
});
