import { expect, test } from 'vitest';
import { requireMatches } from '../../src/run/start/patterns.ts';
import { project } from '../support/project.ts';
import { MARK, turns } from '../support/sample.ts';

const FILES = ['data/gold.txt', 'docs/part1.md', 'src/calc.js', 'src/a.js', 'test/calc.test.js', 'web/app/page.js'];

function hintFor(scope, more = {}) {
  const contract = { goal: 'Do it', checks: [], holdouts: [], dir: '', ...more };
  try {
    requireMatches({ ...contract, scope: { edit: [], protect: [], release: [], ...scope } }, FILES, ['.env', 'dist']);
  } catch (error) {
    return error.hint;
  }
}

test.each([
  ['gold.txt', 'data/gold.txt'],
  ['*.txt', '**/*.txt'],
  ['Data', 'data'],
  ['data\\gold.txt', 'data/gold.txt'],
  ['data, docs', 'the list [data, docs]'],
  ['data/glod.txt', 'data/gold.txt'],
  ['tests/**', 'test/**'],
  ['app/**', '**/app/**'],
])('%s matches nothing, and is refused with %s', (glob, meant) => {
  for (const key of ['protect', 'edit']) expect(hintFor({ [key]: [glob] })).toContain(`Did you mean ${meant}?`);
});

test('an exact name to protect must exist, or be announced', () => {
  expect(hintFor({ protect: ['expected.csv'] })).toContain('**/expected.csv');
  expect(hintFor({ protect: ['expected.csv'] }, { goal: 'Never write expected.csv.' })).toBeUndefined();
  expect(hintFor({ protect: ['data/*.text'] })).toContain('data/gold.txt');
  expect(hintFor({ protect: ['**/data/*.text'] })).toBeUndefined();
  expect(hintFor({ protect: ['gold.txt'] }, { goal: 'Match gold.txt' })).toContain('data/gold.txt');
});

test.each([
  [{ protect: ['.env', 'dist/**', 'dist/app.js', 'migrations/**', '**/*.lock', 'data'] }],
  [{ edit: ['src/parser.js', 'src/b.js', 'docs/part2.md', 'lib/**', 'CHANGELOG.md'] }],
  [{ edit: ['src/calc.js', 'src/calc.ts'] }],
  [{ edit: ['src/calm.js'] }, { goal: 'Write src/calm.js' }],
])('%j names what is there, or yet to come', (scope, more = {}) => {
  expect(hintFor(scope, more)).toBeUndefined();
});

test('no run starts with a pattern that protects nothing', async () => {
  const run = await project({ 'data/gold.txt': '' }).run({ ...MARK, scope: { protect: 'gold.txt' }, maker: turns('') });
  expect(run).toMatchObject({ code: 2, error: { hint: expect.stringContaining('data/gold.txt') } });
});
