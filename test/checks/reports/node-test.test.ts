import fs from 'node:fs';
import { expect, test } from 'vitest';
import { write } from '../../support/folder.ts';
import { check, project, scripts } from './check.ts';

const HEAD = `const { test, describe, before, after } = require('node:test'); const assert = require('node:assert');`;
const GREEN = `${HEAD} test('works', () => {});`;

test('reports the leaves by file and suite, through npm', async () => {
  const where = project({
    'package.json': scripts({ test: 'node --test' }),
    'b.test.js': `${HEAD}
      describe('sums', () => {
        test('twice', () => assert.equal(1 + 1, 3));
        test('twice', () => {});
        test.skip('later');
        test.todo('some day');
      });
      test('parent', async (t) => { await t.test('child', () => {}); });
      test('reads ' + __filename, () => {});`,
    'a.test.mjs': `import test from 'node:test'; test('slow', () => new Promise((done) => setTimeout(done, 100)));`,
  });
  const { report, find, output } = await check(where, 'npm test');
  expect(report.formats).toEqual(['node:test']);
  expect(report.tests.map(({ id, status }) => `${status} ${id}`)).toEqual([
    'pass a.test.mjs > slow',
    'fail b.test.js > sums > twice',
    'pass b.test.js > sums > twice #2',
    'skip b.test.js > sums > later',
    'todo b.test.js > sums > some day',
    'pass b.test.js > parent > child',
    'pass b.test.js > reads b.test.js',
  ]);
  expect(find('b.test.js > sums > twice').message).toMatch(/2 == 3[\s\S]*\(b\.test\.js:3:\d+\)$/);
  expect(output).toContain('some day');
});

test.each([
  'node a.test.js',
  'node --test --test-reporter=spec',
  'node --test --test-reporter=tap',
  'node --test --test-force-exit',
  'NODE_OPTIONS=--no-warnings node --test',
  'node --test | cat > /dev/null',
  'node run.js',
])('counts each test once under %s', async (command) => {
  const where = project({
    'a.test.js': GREEN,
    'run.js': `require('node:test').run({ files: ['a.test.js'] }).resume();`,
  });
  const { statuses, code } = await check(where, command);
  expect([statuses, code]).toEqual([{ 'a.test.js > works': 'pass' }, 0]);
});

test("keeps the user's reporters and NODE_OPTIONS, and drops an inherited test context", async () => {
  const where = project(
    { 'a.test.js': `${HEAD} test('env', () => assert.equal(process.env.NODE_OPTIONS, '--no-warnings'));` },
    { NODE_OPTIONS: '--no-warnings', NODE_TEST_CONTEXT: 'child-v8' },
  );
  const { statuses } = await check(where, 'node --test --test-reporter=junit --test-reporter-destination=out.xml');
  expect(statuses).toEqual({ 'a.test.js > env': 'pass' });
  expect(fs.readFileSync(`${where.dir}/out.xml`, 'utf8')).toContain('name="env"');
});

test('a file that exits before its tests ran has not passed', async () => {
  const where = project({
    'quit.js': 'process.exit(0);',
    'import.test.js': `${HEAD} require('./quit.js'); test('never', () => {});`,
    'first.test.js': `require('./quit.js');`,
    'module.test.mjs': `import test from 'node:test'; import './quit.js'; test('never', () => {});`,
    'itself.test.js': `${HEAD} test('never', () => {}); process.exit(0);`,
    'killed.test.js': `${HEAD} test('never', () => process.kill(process.pid, 'SIGKILL'));`,
    'midway.test.js': `${GREEN} test('quits', () => new Promise(() => setTimeout(() => require('./quit.js'), 20)));`,
  });
  const { statuses, find } = await check(where, 'node --test');
  expect(statuses).toEqual({
    'first.test.js': 'error',
    'import.test.js': 'error',
    'itself.test.js': 'error',
    'killed.test.js': 'error',
    'midway.test.js': 'error',
    'midway.test.js > works': 'pass',
    'module.test.mjs': 'error',
  });
  expect(find('import.test.js')).toMatchObject({
    file: 'import.test.js',
    message: expect.stringContaining('by quit.js'),
  });
  for (const file of ['import.test.js', 'module.test.mjs']) {
    expect((await check(where, `node ${file}`)).statuses).toEqual({ [file]: 'error' });
  }
});

test('a plain script is one test, with the same id whether or not it passes', async () => {
  const where = project({
    'ends.test.js': `require('node:assert').ok(true);`,
    'exits.test.mjs': 'process.exit(0);',
    'fails.test.js': `require('node:assert').equal(1, 2);`,
    'late.test.js': `process.on('exit', () => { process.exitCode = 1; });`,
  });
  const { statuses, find } = await check(where, 'node --test');
  expect(statuses).toEqual({
    'ends.test.js': 'pass',
    'exits.test.mjs': 'pass',
    'fails.test.js': 'error',
    'late.test.js': 'error',
  });
  expect(find('fails.test.js').message).toContain('1 == 2');
  write(where.dir, { 'fails.test.js': '' });
  expect((await check(where, 'node --test fails.test.js')).statuses).toEqual({ 'fails.test.js': 'pass' });
  expect((await check(where, 'node ends.test.js')).report).toBeUndefined();
});

test('load errors, hook errors and a parent that fails by itself are errors of their file', async () => {
  const where = project({
    'load.test.js': `${HEAD} require('./missing.js');`,
    'hook.test.js': `${HEAD} describe('db', () => { after(() => { throw new Error('no db'); }); test('a', () => {}); });`,
    'parent.test.js': `${HEAD} test('p', async (t) => { await t.test('c', () => {}); throw new Error('own'); });`,
    'stray.test.js': `${HEAD} test('a', () => { setTimeout(() => { throw new Error('stray'); }, 20); });`,
  });
  const { report } = await check(where, 'node --test');
  expect(report.tests.filter(({ status }) => status !== 'pass')).toEqual([
    { id: 'hook.test.js > db', status: 'error', file: 'hook.test.js', message: expect.stringContaining('no db') },
    { id: 'load.test.js', status: 'error', file: 'load.test.js', message: expect.stringContaining('missing.js') },
    { id: 'parent.test.js > p', status: 'error', file: 'parent.test.js', message: expect.stringContaining('own') },
    { id: 'stray.test.js', status: 'error', file: 'stray.test.js', message: expect.stringContaining('stray') },
  ]);
});

test('a file that resets process.emit, as signal-exit does, still reports', async () => {
  const where = project({ 'a.test.js': `process.emit = require('node:events').prototype.emit; ${GREEN}` });
  expect((await check(where, 'node --test')).statuses).toEqual({ 'a.test.js > works': 'pass' });
});

test('a run without test files is a report without tests', async () => {
  expect((await check(project(), 'node --test')).report).toEqual({ formats: ['node:test'], tests: [] });
});

test('runners that a test starts are not counted', async () => {
  const where = project({
    'inner.js': `${HEAD} test('inner', () => assert.fail());`,
    'spec.js': `it('inner', () => {});`,
    'a.test.js': `${HEAD} test('outer', () => {
      const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
      const run = (command) => require('node:child_process').spawnSync(command, { shell: true, env }).status;
      assert.deepEqual([run('node --test inner.js'), run('mocha spec.js')], [1, 0]);
    });`,
  });
  expect((await check(where, 'node --test')).statuses).toEqual({ 'a.test.js > outer': 'pass' });
});
