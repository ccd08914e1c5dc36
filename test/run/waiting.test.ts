// How much of the suite runs, counted in tests.
import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';

const NAMES = ['alpha', 'bravo', 'charlie', 'delta', 'echo', 'foxtrot', 'golf', 'hotel'];
const source = (name, body = 'n * 2') => ({ [`src/${name}.js`]: `exports.twice = (n) => ${body};\n` });
const spec = (name, more = '') => ({
  [`test/${name}.test.js`]: `const { test } = require('node:test');
const assert = require('node:assert');
test('${name} doubles', () => {
  require('node:fs').appendFileSync(process.env.LOG, '${name} ');
  assert.equal(require('../src/${name}.js').twice(2), 4);
});
${more}`,
});

/** The tests that ran before the first turn, and after each. */
async function counted(files, ...edits) {
  const user = project(Object.assign({}, ...NAMES.flatMap((name) => [source(name), spec(name)]), files));
  user.env.LOG = `${user.top}/log`;
  const maker = turns(...edits.map(({ afterwards = ':', ...edit }) => `${save(edit)}; ${afterwards}; echo >> "$LOG"`));
  const loop = { goal: 'Leave a mark', checks: { mark: 'test -f mark' }, guards: { tests: 'node --test test/*.js' } };
  const run = await user.run({ ...loop, maker, budget: { attempts: edits.length } });
  const ran = user.read('../log').split('\n');
  return { user, run, ran: ran.map((line) => line.split(' ').filter(Boolean)) };
}

test('a broken test is blamed without the suite, until the same failure comes again', async () => {
  const { user, run, ran } = await counted({}, source('golf', 'n * 3'), source('golf', '3 * n'));
  expect(verdicts(run)).toEqual(['regressed', 'regressed']);
  expect(ran[0].sort()).toEqual(NAMES);
  expect(ran[1]).toEqual(Array(5).fill('golf'));
  expect(ran[2]).toEqual(expect.arrayContaining(NAMES));
  expect(run.attempts.map(({ summary }) => summary.includes('only a part'))).toEqual([true, false]);
  expect((await user.pawl('show', '2', '--brief')).stdout).toMatch(/and more may:[\s\S]*6 == 4/);
});

test('in a suite of one file too, only the tests that name the change run', async () => {
  const names = Array.from({ length: 40 }, (_, i) => `times${i}`);
  const code = (last) => names.map((name, i) => `exports.${name} = (n) => n * ${i < 39 ? i : last};\n`).join('');
  const specs = names.map((name, i) => `test('case ${i}', () => { mark(); assert.equal(all.${name}(1), ${i}); });\n`);
  const head = `const { test } = require('node:test');
const assert = require('node:assert');
const all = require('../src/all.js');
const mark = () => require('node:fs').appendFileSync(process.env.LOG, '.');
`;
  const user = project({ 'src/all.js': code(39), 'test/all.test.js': head + specs.join('') });
  user.env.LOG = `${user.top}/log`;
  const loop = { goal: 'Leave a mark', checks: { mark: 'test -f mark' }, guards: { tests: 'node --test test/*.js' } };
  const maker = turns(`${save({ 'src/all.js': code(0) })}; : > "$LOG"`);
  const run = await user.run({ ...loop, maker, budget: { attempts: 1 } });
  expect(run.attempts).toMatchObject([{ verdict: 'regressed', summary: expect.stringContaining('case 39') }]);
  expect(user.read('../log').length).toBeLessThanOrEqual(9);
});

test('a test that nothing links to the change still stops it, after one run of the suite', async () => {
  const reads = "test('is short', () => assert.ok(require('node:fs').statSync('src/go' + 'lf.js').size < 40));\n";
  const { run, ran } = await counted(spec('alpha', reads), {
    ...source('golf', 'n * 2 /* a longer text */'),
    mark: '',
  });
  expect(run.attempts).toMatchObject([{ verdict: 'regressed', summary: expect.stringMatching(/is short$/) }]);
  expect(ran[1].filter((name) => name === 'bravo')).toHaveLength(1);
});

long()("within a turn too, a new test's reruns cost no suite", async () => {
  const { run, ran } = await counted({}, { ...source('india'), ...spec('india'), mark: '', afterwards: 'pawl check' });
  expect(verdicts(run)).toEqual(['promoted']);
  // The baseline, and the work without and with its new test.
  expect(ran[0].filter((name) => name === 'bravo')).toHaveLength(3);
});
