import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { detectTests } from '../../src/loop-file/detect.ts';
import { findTests } from '../../src/loop-file/found.ts';
import { stagesOf } from '../../src/loop-file/stages.ts';
import { temporary } from '../support/folder.ts';

const manifest = (script = 'mocha', more = {}) => JSON.stringify({ scripts: { test: script }, ...more });
const UNITTEST = 'import unittest';
const CMAKE = 'option(SLOW "Slow tests" OFF)\nenable_testing()\n';

const { PATH } = process.env;

beforeEach(() => {
  vi.stubEnv('VIRTUAL_ENV', undefined);
  vi.stubEnv('PATH', `${temporary({ pnpm: '#!/bin/sh', yarn: '#!/bin/sh' })}:${PATH}`);
});

test.each([
  ['npm test', { 'package.json': `\ufeff${manifest()}` }],
  ['pnpm test', { 'package.json': manifest(), 'pnpm-lock.yaml': '' }],
  ['yarn test', { 'package.json': manifest('mocha', { packageManager: 'yarn@4.1.0' }) }],
  ['python3 -m pytest', { 'tests/unit/test_a.py': '' }],
  ['python3 -m pytest', { 'pyproject.toml': '[tool.pytest.ini_options]', 'package.json': '{ broken' }],
  ['.venv/bin/python -m pytest', { 'test_a.py': '', '.venv/bin/pytest': '' }],
  ['cargo test --no-fail-fast', { 'Cargo.toml': '' }],
  ['go test ./...', { 'go.mod': '', Makefile: 'test:\n' }],
  ['make test', { makefile: 'lint test: build\n' }],
  ['make check', { Makefile: 'test := 1\ncheck:\n' }],
  ['bun run test', { 'package.json': manifest(), 'bun.lock': '' }],
  ['bun test', { 'package.json': '{}', 'bun.lock': '' }],
  ['deno test -A', { 'deno.json': '{ "test": { "include": [] } }' }],
  ['deno task test', { 'deno.jsonc': '{ "tasks": { "test": "deno test" } }' }],
  ['python3 -m unittest', { 'calc/__init__.py': '', 'calc/test/__init__.py': '', 'calc/test/test_a.py': UNITTEST }],
  ['python3 -m unittest discover -s tests', { 'tests/test_a.py': UNITTEST }],
  ['python3 -m pytest', { 'tests/test_a.py': UNITTEST, 'tests/test_b.py': 'def test_b(): pass' }],
  ['venv/bin/python -m unittest', { 'test_a.py': UNITTEST, 'venv/pyvenv.cfg': '' }],
  ['mvn -B --fail-at-end test', { 'pom.xml': '' }],
  ['./mvnw -B --fail-at-end test', { 'pom.xml': '', mvnw: '#!/bin/sh' }],
  ['sh ./gradlew test --continue', { 'build.gradle.kts': '', gradlew: '' }],
  ['make test', { 'CMakeLists.txt': CMAKE, Makefile: 'test:\n' }],
  [
    'cmake -S . -B out -DSLOW=ON && cmake --build out && cd out && ctest --output-on-failure',
    { 'CMakeLists.txt': CMAKE, Makefile: 'test:\n', 'out/CMakeCache.txt': 'SLOW:BOOL=ON\n' },
  ],
  [undefined, { 'package.json': manifest('echo "Error: no test specified" && exit 1') }],
  [undefined, { 'package.json': 'null', Makefile: '.PHONY: test\ntest-all:\n' }],
])('%s for %j', (command, files) => {
  const dir = temporary(files);
  expect(detectTests(dir, dir)).toBe(command);
});

test("a package in a monorepo uses the root's package manager", () => {
  const root = temporary({ 'yarn.lock': '', 'packages/a/package.json': manifest() });
  expect(detectTests(path.join(root, 'packages/a'), root)).toBe('yarn test');
});

test.each([
  ['npm test', { 'pnpm-lock.yaml': '' }],
  ['npm test', { 'yarn.lock': '' }],
  ['pnpm test', { 'pnpm-workspace.yaml': '' }],
  ['yarn test', { 'yarn.lock': '', '.yarnrc.yml': '' }],
])('%s for %j, where that manager is not installed', (command, files) => {
  const dir = temporary({ 'package.json': manifest(), ...files });
  vi.stubEnv('PATH', '');
  const found = detectTests(dir, dir);
  vi.stubEnv('PATH', PATH);
  expect(found).toBe(command);
});

const GO = { 'go.mod': '', 'a/a_test.go': '', 'b/b.go': '' };
const CARGO = {
  'Cargo.toml': '[workspace]\nmembers = ["crates/*"]',
  'crates/a/Cargo.toml': '[package]\nname = "a"',
  'crates/b/Cargo.toml': '[package]\nname = "b"\n[dev-dependencies]\nfirst = { package = "a", path = "../a" }',
};
const PNPM = {
  'pnpm-workspace.yaml': 'packages: [libs/*]',
  'libs/a/package.json': manifest(),
  'libs/b/package.json': '{}',
};
const Makefile = 'test: all\n\t@./unit\n\n\tcd e2e && ./run\ncheck:\n\t$(CC) a.c\n\t./a.out\n';
const WHOLE_MODULE = [{ dir: '', needs: [], test: 'cd .. && go test ./...' }];

test.each([
  ['src', { 'package.json': manifest(), 'src/a.js': '' }, { own: 'cd .. && npm test' }],
  ['a', GO, { own: 'go test ./...', packages: WHOLE_MODULE }],
  ['b', GO, { packages: WHOLE_MODULE }],
  [
    'a',
    { 'go.work': 'use (\n\t./a\n\t./b\n)', 'a/go.mod': 'module x/a', 'b/go.mod': 'module x/b\nrequire x/a v0.0.0' },
    {
      own: 'go test ./...',
      packages: [
        { dir: 'a', needs: [] },
        { dir: 'b', needs: ['a'], test: 'cd ../b && go test ./...' },
      ],
    },
  ],
  ['', CARGO, { own: 'cargo test --no-fail-fast' }],
  [
    'crates/a',
    CARGO,
    {
      own: 'cargo test --no-fail-fast',
      packages: [
        { dir: 'crates/a', needs: [] },
        { dir: 'crates/b', needs: ['crates/a'], test: 'cd ../b && cargo test --no-fail-fast' },
      ],
    },
  ],
  ['', PNPM, { own: '(cd libs/a && pnpm test)', packages: [{ dir: 'libs/b', needs: [] }] }],
  ['', { ...PNPM, 'package.json': manifest('vitest') }, { own: 'pnpm test' }],
  [
    'libs/b',
    { ...PNPM, 'package.json': manifest('pnpm -r test') },
    {
      packages: [
        { dir: 'libs/a', needs: [], test: 'cd ../a && pnpm test' },
        { dir: 'libs/b', needs: [] },
      ],
    },
  ],
])('from "%s" of %j', (dir, files, found) => {
  const root = temporary(files);
  expect(findTests(path.join(root, dir), root)).toEqual(found);
});

test.each([
  ['npm test', { test: 'mocha' }, ['npm test']],
  [
    'npm test',
    { pretest: 'tsc', test: 'npm run lint && mocha', lint: 'xo' },
    ['npm run pretest', 'npm run lint', "npm exec -c 'mocha'"],
  ],
  ['npm test', { test: 'run-s lint unit', lint: 'xo', unit: 'ava' }, ['npm run lint', 'npm run unit']],
  ['A=1 npm test', { test: 'xo && ava' }, ["export A=1 && npm exec -c 'xo'", "export A=1 && npm exec -c 'ava'"]],
  [
    'cd src && npm test',
    { test: 'xo && ava' },
    ["cd src && cd .. && npm exec -c 'xo'", "cd src && cd .. && npm exec -c 'ava'"],
  ],
  ['pnpm test', { test: 'pnpm -r test' }, ['pnpm --no-bail -r test']],
  ['cd a && export A=1 && one && two', {}, ['cd a && export A=1 && one', 'cd a && export A=1 && two']],
  [
    'T=$(mktemp -d) && cp a $T && one $T && two',
    {},
    ['T=$(mktemp -d) && cp a $T && one $T', 'T=$(mktemp -d) && cp a $T && two'],
  ],
  ['make check', {}, ['make -k check']],
  ['make test', {}, ['make -k all', './unit', 'cd e2e && ./run']],
  ['one && two || three', {}, ['one && two || three']],
  ["echo 'a && b'", {}, ["echo 'a && b'"]],
])('the stages of %s with %j', (command, scripts, stages) => {
  const dir = temporary({ 'package.json': JSON.stringify({ scripts }), Makefile });
  expect(stagesOf(command, dir, dir).map(({ run }) => run)).toEqual(stages);
});

test("a workspace's packages are stages where one would hide another", () => {
  const dir = temporary({
    'package.json': manifest('yarn workspaces run test', { workspaces: ['libs/*'], packageManager: 'yarn@1.22.0' }),
    'libs/a/package.json': manifest('xo && ava'),
    'libs/b/package.json': manifest(),
  });
  expect(stagesOf('yarn test', dir, dir)).toEqual([
    { label: 'a/xo', run: "cd libs/a && yarn exec -- sh -c 'xo'" },
    { label: 'a/ava', run: "cd libs/a && yarn exec -- sh -c 'ava'" },
    { label: 'b', run: 'cd libs/b && yarn run test' },
  ]);
});
