import { expect, test } from 'vitest';
import { collect } from '../../../src/checks/reports/collect.ts';
import { site } from '../../support/folder.ts';
import { check, project } from './check.ts';

const TAPE = `const test = require('tape');
  test('adds', (t) => { t.equal(2, 2); t.equal(2, 3, 'the sum'); t.end(); });
  test('adds', (t) => { t.pass(); t.end(); });
  test('never throws', (t) => t.end());
  test('later', { skip: true }, (t) => t.end());`;

const printed = (text, source = 'auto') => check(site({ 'out.tap': text }), 'cat out.tap', source);

test.each(['tape a.js', 'node a.js', 'tape a.js | wc -l'])('a tape test is its named group: %s', async (command) => {
  const { report, statuses, find } = await check(project({ 'a.js': TAPE }), command);
  expect(report.formats).toEqual(['tap']);
  expect(statuses).toEqual({
    'a.js > adds': 'fail',
    'a.js > adds #2': 'pass',
    'a.js > never throws': 'pass',
    'a.js > later': 'skip',
  });
  expect(find('a.js > adds').message).toMatch(/^the sum\nexpected: 3\nactual: 2\n.*a\.js:2/);
});

test("`tap` reads tape's groups from standard output", async () => {
  const { statuses, find } = await check(project({ 'a.js': TAPE }), 'tape a.js', 'tap');
  expect(statuses).toEqual({ adds: 'fail', 'adds #2': 'pass', 'never throws': 'pass', later: 'skip' });
  expect(find('adds').message).toContain('expected: 3\nactual: 2');
});

test('tape that exits or throws early is an error', async () => {
  const where = project({
    'exits.js': `require('tape'); process.exit(0);`,
    'throws.js': `require('tape')('throws', () => { throw new Error('boom'); });`,
  });
  const id = 'tap in . gave no full report';
  expect((await check(where, 'tape exits.js')).statuses).toEqual({ [id]: 'error' });
  const { statuses, find } = await check(where, 'node throws.js');
  expect(statuses).toEqual({ [id]: 'error', 'throws.js > throws': 'fail' });
  expect(find(id).message).toContain('boom');
});

test('node:test, tape and other TAP in one command are each counted once', async () => {
  const where = project({
    'a.test.js': `require('node:test')('node', () => {});`,
    'b.js': `require('tape')('tape', (t) => { t.pass(); t.end(); });`,
  });
  const { statuses } = await check(where, `node --test --test-reporter=tap && tape b.js && printf '1..1\\nok 1 sh\\n'`);
  expect(statuses).toEqual({ 'a.test.js > node': 'pass', 'b.js > tape': 'pass', sh: 'pass' });
});

test('without groups, each point is a test', async () => {
  const bats = '1..4\nok 1 starts\nnot ok 2 stops\n# status was 1\nok 3 waits # skip slow\nnot ok 4 # TODO\n';
  const { statuses, find } = await printed(`building\n${bats}ok 1 - again\n1..1\n`);
  expect(statuses).toEqual({ starts: 'pass', stops: 'fail', waits: 'skip', 'test 4': 'todo', again: 'pass' });
  expect(find('stops').message).toBe('status was 1');
});

test('files that run one after another are each a document, and no failure between them is lost', async () => {
  const first = '1..2\nok 1 a\nok 2 b\n';
  const read = async (text) => (await printed(text)).statuses;
  const both = { a: 'pass', b: 'pass' };
  expect(await read(`${first}1..1\nnot ok 1 c\nok 1 file copied\n`)).toEqual({ ...both, c: 'fail' });
  expect(await read(`${first}1..3\n`)).toEqual({ ...both, 'TAP is incomplete': 'error' });
  expect(await read(`${first}not ok 3 c\n`)).toEqual({ ...both, c: 'fail', 'TAP is incomplete': 'error' });
  expect(await read(`TAP version 13\n# a.t\n${first}# c.t\n1..1\nok 1 c\n`)).toEqual({ 'a.t': 'pass', c: 'pass' });
});

test('subtests are named after their parents', async () => {
  const { statuses, find } = await printed(`TAP version 14
# Subtest: sums
    ok 1 - adds
    not ok 2 - carries
      ---
      message: |
        off by one
        ok 3 - only text
      ...
    1..2
not ok 1 - sums
# Subtest: cleanup
    ok 1 - runs
    1..1
not ok 2 - cleanup
1..2
`);
  expect(statuses).toEqual({
    'sums > adds': 'pass',
    'sums > carries': 'fail',
    'cleanup > runs': 'pass',
    cleanup: 'error',
  });
  expect(find('sums > carries').message).toContain('off by one');
});

test.each([
  ['TAP version 13\nok 1 a\n', /without its plan/],
  ['1..2\nok 1 a\n', /planned 2 test points and gave 1/],
  ['1..2\nok 1 a\nBail out! no database\n', /no database/],
])('unfinished TAP is an error: %j', async (text, message) => {
  const { statuses, find } = await printed(text);
  expect(statuses).toEqual({ a: 'pass', 'TAP is incomplete': 'error' });
  expect(find('TAP is incomplete').message).toMatch(message);
});

test('output that only resembles TAP is none', async () => {
  expect((await printed('ok  \texample.com/sums\t0.01s\nok 1 file copied\n# done\n')).report).toBeUndefined();
  expect((await printed('1..1\nok 1\n', 'none')).report).toBeUndefined();
  expect((await printed('hello\n', 'tap')).statuses).toEqual({ 'no TAP': 'error' });
});

test('chatter does not count towards the limit, and endless TAP is an error', async () => {
  const feed = (line) => {
    const collector = collect('tap', site());
    collector.line('TAP version 13', 'stdout');
    for (let i = 0; i < 20_000; i++) collector.line(line, 'stdout');
    for (const last of ['ok 1 a', '1..1']) collector.line(last, 'stdout');
    return collector.finish();
  };
  expect((await feed('x'.repeat(4000))).tests).toEqual([{ id: 'a', status: 'pass' }]);
  expect((await feed('#'.repeat(4000))).tests).toMatchObject([{ id: 'TAP is too large', status: 'error' }]);
});
