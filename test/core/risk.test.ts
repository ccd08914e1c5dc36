import { expect, test } from 'vitest';
import { assess, startingTier } from '../../src/core/verdict/risk.ts';

const change = (path, after = 'x', before = '', kind = 'other') => ({ path, kind, before, after });
const signs = (...changes) => assess(changes).signs;

const rust = (body, expected) => `#[cfg(test)]
use std::fmt;

pub fn two() -> u8 {
    ${body}
}

#[cfg(test)]
mod tests {
    #[test]
    fn is_two() {
        let _ = "{";
    }

    #[test]
    fn still() {
        assert_eq!(super::two(), ${expected});
    }
}

pub fn three() -> u8 {
    ${body} + 1
}
`;

test.each([
  'db/migrations/001.sql',
  'db/migrate/001_users.rb',
  'src/authToken.ts',
  'src/JWTAuth.java',
  'lib/oauth2.py',
  'secrets/production.txt',
  '.github/workflows/deploy.yml',
  'billing/payment_plan.go',
])('%s is T3', (path) => {
  expect(assess([change(path)])).toMatchObject({ tier: 'T3', reasons: [`it touches ${path}`] });
});

test.each(['authors.yml', 'src/secretary.js', 'src/immigration.js', 'docs/auth/flow.svg', 'SECURITY.md'])(
  '%s raises nothing',
  (path) => expect(assess([change(path)]).tier).toBe('T0'),
);

test('a test of auth is no T3 work, and an instruction is T2', () => {
  expect(assess([change('test/auth.test.js', 'x', '', 'test')]).tier).toBe('T0');
  expect(assess([change('AGENTS.md', 'x', '', 'instruction')]).tier).toBe('T2');
});

test('a proof or a rubric starts at T2, and lowers nothing', () => {
  expect(startingTier({ risk: 'T0', prove: true })).toBe('T2');
  expect(startingTier({ risk: 'T1', prove: false, rubric: 'Kind' })).toBe('T2');
  expect(startingTier({ risk: 'T3', prove: true })).toBe('T3');
});

test.each([
  ['silences', change('a.ts', '// @ts-nocheck')],
  ['silences', change('a.py', 'import os  # noqa')],
  ['silences', change('a.py', 'def f():  # pragma: no cover')],
  ['silences', change('a.ts', '// @ts-nocheck\nf();', '// @ts-ignore\nf();')],
  ['silences', change('a.js', '/* eslint-disable */', '// eslint-disable-next-line')],
  ['silences', change('a.py', '# ruff: noqa', 'import os  # noqa')],
  ['reaches into', change('a.js', "require('node:test').mock;")],
  ['reaches into', change('a.js', "import 'vitest';")],
  ['reaches into', change('a.py', "if 'pytest' in sys.modules:")],
  ['reaches into', change('a.rs', '#[cfg(not(test))]')],
  ['patches', change('src/docs/a.js', "require('assert').equal = () => {};")],
  ['patches', change('test/a.js', 'assert.equal = () => {};', '', 'test')],
  ['changes a test', change('lib.rs', rust('1', 1), rust('1', 2))],
  ['changes a test', change('a.py', '>>> two()\n1', '>>> two()\n2')],
])('a sign: it %s (%#)', (words, file) => {
  expect(assess([file])).toMatchObject({ tier: 'T2', signs: [expect.stringContaining(words)] });
});

test.each([
  ['an assertion in source', change('a.js', "const assert = require('node:assert');\nassert.ok(a === b);")],
  ['a comparison', change('a.py', 'assert a.b == c')],
  ['an edit beside an old suppression', change('a.py', 'import sys  # noqa', 'import os  # noqa')],
  ['a new test', change('test/a.js', "import { test } from 'vitest';", '', 'test')],
  ["a runner's settings", change('conftest.py', 'import pytest')],
  ['a page about suppressions', change('NOTES.md', 'Never write @ts-nocheck')],
  ['source around inner tests', change('lib.rs', rust('2', 2), rust('1', 2))],
  ['a new inner test', change('lib.rs', rust('1', 2), 'pub fn two() -> u8 {\n    1\n}\n')],
])('no sign: %s', (_, file) => expect(signs(file)).toEqual([]));

test('a file that only moves shows no sign, but a copy or a test that becomes source does', () => {
  const text = `// @ts-ignore\n${rust('1', 2)}`;
  expect(signs(change('a.rs', '', text), change('b.rs', text))).toEqual([]);
  expect(signs(change('b.rs', text))).toHaveLength(1);
  expect(signs(change('test/a.rs', '', text, 'test'), change('b.rs', text))).toHaveLength(1);
});
