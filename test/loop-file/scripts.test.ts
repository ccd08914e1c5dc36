import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scriptsOf } from '../../src/run/start/scripts.ts';
import { temporary } from '../support/folder.ts';

const scripts = {
  pretest: 'node scripts/prepare.js',
  test: 'npm run unit && run-s lint:*',
  unit: 'node --require ./hook.js --test test/a.test.js',
  'lint:js': 'node scripts/lint.js src/a.js',
  release: 'node scripts/release.js',
  again: 'npm run again',
};
const EMPTY = ['judge.sh', 'judge.py', 'hook.js', 'ci/common.sh', 'ci/step.sh', 'src/validate.js', 'test/a.test.js'];
const FILES = {
  ...Object.fromEntries(EMPTY.map((file) => [file, ''])),
  'package.json': JSON.stringify({ scripts }),
  'packages/a/package.json': JSON.stringify({ name: '@x/a', scripts: { test: 'sh run.sh' } }),
  'packages/a/Makefile': 'all:\n\t./tools/all.sh\n',
  'ci/all.sh': '#!/bin/sh\n. "$(dirname "$0")/common.sh"\ncd "$(dirname "$0")"\n./step.sh # ./not.sh\n',
  'compare.sh': 'node src/validate.js | diff - expected.txt\n./app\npython3 verify.py\n',
  'deeper.sh': '#!/bin/sh\ncd sub\n. ../deeper.sh\n',
  Makefile: [
    'CC := cc\n.PHONY: test\n',
    'test: build\n\t@./scripts/test.sh\nifdef CI\n\t$(MAKE) -C packages/a\nendif\n',
    'build:\n\t./scripts/build.sh\n',
    'release:\n\t./scripts/release.sh\n',
    'some: $(WHICH)\n',
  ].join('\n'),
};
const MADE = ['scripts/test.sh', 'packages/a/tools/all.sh', 'scripts/build.sh'];

function frozen(command, dir = '') {
  return scriptsOf(command, temporary(FILES), dir);
}

test.each([
  './judge.sh data.csv > out.txt',
  'bash -euo pipefail judge.sh',
  'sh -e -c "./judge.sh"',
  'CI=1 env -u HOME timeout -s KILL 5 ./judge.sh',
  'ls | xargs -n1 ./judge.sh',
  'test "$(./judge.sh)" = ok',
  '(cd src && ls); ./judge.sh',
  'if ! "$PWD/judge.sh"; then exit 1; fi',
])('the script is found in: %s', (command) => {
  expect(frozen(command)).toEqual(['judge.sh']);
});

test.each([
  ['uv run python judge.py', ['judge.py']],
  ['.venv/bin/python judge.py', ['judge.py']],
  ['bun run hook.js', ['hook.js']],
  ['node not-yet.js', ['not-yet.js']],
  ['npm test', ['scripts/prepare.js', 'hook.js', 'scripts/lint.js']],
  ['npm --prefix packages/a test', ['packages/a/run.sh']],
  ['npm test -w packages/a', ['packages/a/run.sh']],
  ['pnpm --filter=@x/a test', ['packages/a/run.sh']],
  ['yarn workspace @x/a test', ['packages/a/run.sh']],
  ['pnpm -r test', ['packages/a/run.sh']],
  ['make -j 4 test', MADE],
  ['make', MADE],
  ['make some', [...MADE, 'scripts/release.sh']],
  ['./ci/all.sh', ['ci/all.sh', 'ci/common.sh', 'ci/step.sh']],
  ['./deeper.sh', ['deeper.sh']],
])('%s executes %j', (command, expected) => {
  expect(frozen(command)).toEqual(expected);
});

test('the program that a script tests stays editable, whatever it is called', () => {
  expect(frozen('sh compare.sh')).toEqual(['compare.sh', 'verify.py']);
});

test.each([
  'grep -q x src/validate.js judge.sh',
  'node --check src/validate.js',
  'node --test test/a.test.js',
  'node -e "require(\'./src/validate.js\')"',
  'deno lint src/validate.js',
  'python3 -m pytest judge.py',
  './node_modules/.bin/vitest run',
  'go run ./cmd/app',
  'cat <<END\n./judge.sh\nEND',
  '/usr/bin/true ../outside.sh',
  'npm run again',
])('nothing is frozen for: %j', (command) => {
  expect(frozen(command)).toEqual([]);
});

test("paths start at the loop's folder, and a link's target is frozen with it", () => {
  const root = temporary(FILES);
  fs.symlinkSync('../judge.sh', path.join(root, 'src/link'));
  expect(scriptsOf('./link', root, 'src')).toEqual(['src/link', 'judge.sh']);
});
