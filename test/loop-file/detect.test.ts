import path from 'node:path';
import { expect, test } from 'vitest';
import { detectTests } from '../../src/loop-file/detect.ts';
import { temporary } from '../support/folder.ts';

const manifest = (script = 'mocha', more = {}) => JSON.stringify({ scripts: { test: script }, ...more });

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
