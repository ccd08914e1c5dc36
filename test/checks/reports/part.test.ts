import fs from 'node:fs';
import { expect, test } from 'vitest';
import { runCheck } from '../../../src/checks/check.ts';
import { project, scripts } from './check.ts';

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
const JAVASCRIPT_ROWS = [
  [
    [`${SUMS} > twice #2`, `${SUMS} > later`, 'test/a.test.js > reads test/a.test.js'],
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
    [['test/a.test.js > on port 10000'], ALL_OF_A],
    [
      ['test/broken.test.js', 'test/nested.test.js > parent > two'],
      ['one', 'two'],
    ],
    [['test/nested.test.js > starts a runner'], ['b', 'alone']],
  ]);
  await expectParts(where, 'node test/b.test.js && node test/a.test.js', [[[`${SUMS} > other`], ['a', 'b', 'other']]]);
});
