import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { collect } from '../../../src/checks/reports/collect.ts';
import { check, project, scripts } from './check.ts';

const MIXED = `
  describe('sums', () => {
    it('twice', () => { throw new Error('\\x1b[31mwrong sum\\x1b[0m'); });
    it('twice', () => {});
    it.skip('later', () => {});
  });
  it('starts a runner', () => {
    const { status } = require('child_process').spawnSync('node', ['inner.js'], { stdio: 'inherit' });
    if (status !== 0) throw new Error('the inner run was disturbed');
  });`;
const INNER = `require('node:test')('inner', () => {});`;
const GREEN = `it('works', () => {});`;
const marking = (hook) => `class { ${hook}() { require('fs').writeFileSync('mine.txt', ''); } }`;

const RUNNERS = {
  jest: {
    command: 'jest',
    ownReporter: {
      'mine.js': `module.exports = ${marking('onRunComplete')};`,
      'jest.config.js': `module.exports = { reporters: ['default', './mine.js'] };`,
    },
    noRun: 'jest --version && jest --listTests',
  },
  vitest: {
    command: 'vitest run --globals',
    ownReporter: {
      'vitest.config.cjs': `module.exports = { test: { reporters: ['default', new (${marking('onInit')})()] } };`,
    },
    noRun: 'vitest --version && vitest --help',
  },
  mocha: {
    command: 'mocha',
    flags: '--reporter ./mine.js',
    ownReporter: {
      'mine.js': `module.exports = function (runner) {
        new (require('mocha').reporters.Spec)(runner);
        require('fs').writeFileSync('mine.txt', '');
      };`,
    },
    noRun: 'mocha --version && mocha --help',
  },
};

describe.each(Object.keys(RUNNERS))('%s', (name) => {
  const { command, flags = '', ownReporter, noRun } = RUNNERS[name];

  test("reports each test through npm, beside the user's reporter and without nested runs", async () => {
    const where = project({
      'package.json': scripts({ test: `NODE_OPTIONS=--no-warnings ${command} ${flags}` }),
      'test/a.test.js': MIXED,
      'inner.js': INNER,
      ...ownReporter,
    });
    const { report, statuses, find, output } = await check(where, 'npm test');
    expect(statuses, output).toEqual({
      'test/a.test.js > sums > twice': 'fail',
      'test/a.test.js > sums > twice #2': 'pass',
      'test/a.test.js > sums > later': 'skip',
      'test/a.test.js > starts a runner': 'pass',
    });
    expect(report.formats).toEqual([name]);
    expect(find('test/a.test.js > sums > twice').message).toMatch(/^Error: wrong sum\n[^"]*[ (]test\/a\.test\.js:3/);
    expect(output).toContain('wrong sum');
    expect(fs.existsSync(`${where.dir}/mine.txt`)).toBe(true);
  });

  test('a file that does not load is an error', async () => {
    const { report } = await check(project({ 'test/a.test.js': `throw new Error('no load');` }), command);
    expect(report.tests).toMatchObject([{ status: 'error', message: expect.stringContaining('no load') }]);
    expect(report.tests[0].file).toBe(name === 'mocha' ? undefined : 'test/a.test.js');
  });

  test('exiting on import is an error', async () => {
    const { report } = await check(project({ 'test/a.test.js': `process.exit(0); ${GREEN}` }), command);
    expect(report.tests).toMatchObject([{ status: 'error' }]);
  });

  test('a hook that throws is an error of its file', async () => {
    const files = { 'test/a.test.js': `(globalThis.after || afterAll)(() => { throw new Error('no db'); }); ${GREEN}` };
    if (name === 'mocha') files['test/a.test.js'] = `describe('db', () => { ${files['test/a.test.js']} });`;
    const { report } = await check(project(files), command);
    expect(report.tests.filter(({ status }) => status === 'error')).toMatchObject([
      { file: 'test/a.test.js', message: expect.stringContaining('no db') },
    ]);
  });

  test('no test files is a report without tests', async () => {
    expect((await check(project(), command)).report).toEqual({ formats: [name], tests: [] });
  });

  test('asking for information is no run', async () => {
    const { report, code } = await check(project({ 'test/a.test.js': GREEN }), noRun);
    expect([report, code]).toEqual([undefined, 0]);
  });
});

test.each([
  ['jest', 'jest.retryTimes(1);'],
  ['vitest run --globals --retry 1', ''],
  ['mocha --retries 1 a.test.js', ''],
])('under %s, a test that passes on its retry has passed', async (command, setup) => {
  const text = `${setup} let tries = 0; it('connects', () => { if (tries++ === 0) throw new Error('refused'); });`;
  expect((await check(project({ 'a.test.js': text }), command)).statuses).toEqual({ 'a.test.js > connects': 'pass' });
});

test('jest reports when --bail ends it', async () => {
  const where = project({ 'a.test.js': `it('fails', () => expect(1).toBe(2));` });
  expect((await check(where, 'jest --bail')).statuses).toEqual({ 'a.test.js > fails': 'fail' });
});

test('vitest reports an unhandled rejection', async () => {
  const where = project({
    'a.test.js': `it('leaks', () => { Promise.reject(new Error('lost')); return new Promise((go) => setTimeout(go, 20)); });`,
  });
  const { statuses } = await check(where, 'vitest run --globals');
  expect(statuses).toEqual({ 'a.test.js > leaks': 'pass', 'vitest caught unhandled errors': 'error' });
});

test.each(['--expose-gc', '--parallel --jobs 2', '--reporter tap', '--exit'])('mocha %s counts once', async (flags) => {
  const { statuses } = await check(project({ 'test/a.js': GREEN }), `mocha ${flags}`);
  expect(statuses).toEqual({ 'test/a.js > works': 'pass' });
});

test('mocha that a test or a required file ends has a stable error', async () => {
  const where = project({ 'test/a.js': `${GREEN} it('quits', () => process.exit(0));`, 'quit.js': 'process.exit(0);' });
  const error = { 'mocha in . gave no full report': 'error' };
  expect((await check(where, 'mocha')).statuses).toEqual({ 'test/a.js > works': 'pass', ...error });
  expect((await check(where, 'mocha --require ./quit.js')).statuses).toEqual(error);
});

test('packages, runners and repeats in one command all report', async () => {
  const where = project({ 'one/test/a.js': GREEN, 'two/test/a.js': GREEN, 'a.test.js': INNER });
  const command = '(cd two && mocha) & (cd one && mocha && mocha); wait; node --test a.test.js';
  const { report } = await check(where, command);
  expect(report.formats).toEqual(['mocha', 'node:test']);
  expect(report.tests.map(({ id }) => id)).toEqual([
    'a.test.js > inner',
    'one/test/a.js > works',
    'one/test/a.js > works #2',
    'two/test/a.js > works',
  ]);
});

test('an inner collector owns what runs under it', async () => {
  const outer = collect('auto', project());
  const inner = await check(project({ 'test/a.js': GREEN }, outer.env), 'mocha');
  expect(inner.statuses).toEqual({ 'test/a.js > works': 'pass' });
  expect(await outer.finish()).toBeUndefined();
});
