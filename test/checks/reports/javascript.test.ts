import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { which } from '../../../src/system/files.ts';
import { site } from '../../support/folder.ts';
import { needs } from '../../support/needs.ts';
import { check, scripts } from './check.ts';

const QUIET = { DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1' };

/** A project that has the runner as a dependency, so that `npm test` finds it before anything else on PATH. */
function using(runner, command, files) {
  const where = site({ 'package.json': scripts({ test: command }), ...files }, { ...QUIET, CLAUDECODE: '1' });
  const program = which(runner, process.env.PATH);
  const modules = path.join(where.dir, 'node_modules');
  fs.mkdirSync(path.join(modules, '.bin'), { recursive: true });
  fs.symlinkSync(program, path.join(modules, '.bin', runner));
  fs.symlinkSync(path.join(program, '../..', runner), path.join(modules, runner));
  return where;
}

const NO_LOAD = `throw new Error('no load');`;

needs('ava')('ava', async () => {
  const head = `import test from 'ava';`;
  const where = using('ava', 'ava', {
    'test/a.mjs': `${head} test('adds', (t) => t.is(1, 2)); test('works', (t) => t.pass());
      test.skip('later', () => {}); test.todo('some day');`,
    'test/b.mjs': `${head} ${NO_LOAD}`,
    'test/c.mjs': `${head} test.serial('works', (t) => t.pass()); test('quits', () => process.exit(0));`,
    'test/d.mjs': `${head} test('twice', (t) => t.pass()); test('twice', (t) => t.pass());`,
  });
  const { statuses, find, output } = await check(where, 'npm test');
  expect(statuses, output).toMatchObject({
    'test/a.mjs > adds': 'fail',
    'test/a.mjs > works': 'pass',
    'test/a.mjs > later': 'skip',
    'test/a.mjs > some day': 'todo',
    'test/b.mjs': 'error',
    'test/c.mjs': 'error',
    'test/d.mjs': 'error',
  });
  expect(find('test/a.mjs > adds').message).toMatch(/- 1\n\+ 2/);
  expect(find('test/b.mjs').message).toContain('no load');
  expect(output).toContain('1 test failed');
});

needs('uvu')('uvu', async () => {
  const head = `const { test } = require('uvu');`;
  const where = using('uvu', 'uvu test', {
    'test/a.mjs': `import { suite } from 'uvu'; const test = suite('sums');
      test('twice', () => { throw new Error('wrong sum'); }); test('twice', () => {}); test.skip('later'); test.run();`,
    'test/b.js': `${head} test.before(() => { throw new Error('no db'); }); test('queries', () => {}); test.run();`,
    'quits.js': `${head} test('works', () => {}); test('quits', () => process.exit(0)); test.run();`,
    'broken/a.js': NO_LOAD,
  });
  const { statuses, find, output } = await check(where, 'npm test');
  expect(statuses, output).toEqual({
    'test/a.mjs > sums > twice': 'fail',
    'test/a.mjs > sums > twice #2': 'pass',
    'test/a.mjs > sums > (skipped)': 'skip',
    'test/b.js': 'error',
  });
  expect(find('test/a.mjs > sums > twice').message).toContain('wrong sum');
  const cut = 'uvu in . gave no full report';
  expect((await check(where, 'node quits.js')).statuses).toEqual({ 'quits.js > works': 'pass', [cut]: 'error' });
  expect((await check(where, 'uvu broken')).find(cut).message).toContain('no load');
});

needs('bun')('bun test', async () => {
  const head = `import { afterAll, describe, test } from 'bun:test';`;
  const where = using('bun', 'bun test', {
    'a.test.js': `${head} let tries = 0;
      describe('sums', () => { test('twice', () => { throw new Error('wrong sum'); }); test('twice', () => {}); });
      test.skip('later', () => {}); test.todo('some day');
      test('connects', () => { if (tries++ === 0) throw new Error('refused'); }, { retry: 1 });`,
    'b.test.js': NO_LOAD,
    'c.test.js': `${head} afterAll(() => { throw new Error('no db'); }); test('works', () => {});`,
    'quits.js': `${head} test('quits', () => process.exit(0));`,
  });
  for (const command of ['npm test', 'FORCE_COLOR=1 bun run test']) {
    const { statuses, find, output } = await check(where, command);
    expect(statuses, output).toEqual({
      'a.test.js > sums > twice': 'fail',
      'a.test.js > sums > twice #2': 'pass',
      'a.test.js > later': 'skip',
      'a.test.js > some day': 'todo',
      'a.test.js > connects': 'pass',
      'b.test.js': 'error',
      'c.test.js > works': 'pass',
      'c.test.js > (unnamed)': 'error',
    });
    expect(find('a.test.js > sums > twice').message).toMatch(/^error: wrong sum/);
    expect(find('b.test.js').message).toContain('no load');
  }
  expect((await check(where, 'bun test ./quits.js')).statuses).toEqual({ 'bun gave no full report': 'error' });
  expect((await check(where, 'bun test --dots')).report).toBeUndefined();
});

needs('deno')('deno test', async () => {
  const where = site(
    {
      'deno.json': '{ "tasks": { "test": "deno test" } }',
      'a_test.js': `Deno.test('twice', () => { throw new Error('wrong sum'); });
      Deno.test('twice', () => console.log('printed ... ok (1ms)')); Deno.test.ignore('later', () => {});
      Deno.test('sums', async (t) => { await t.step('adds', () => {}); await t.step('quits', () => Deno.exit(0)); });`,
      'b_test.js': NO_LOAD,
      'c_test.js': 'Deno.exit(0);',
      'quits.js': `Deno.test({ name: 'quits', sanitizeExit: false, fn: () => Deno.exit(0) });`,
    },
    QUIET,
  );
  for (const command of ['deno task test', 'deno test --parallel']) {
    const { statuses, find, output } = await check(where, command);
    expect(statuses, output).toEqual({
      'a_test.js > twice': 'fail',
      'a_test.js > twice #2': 'pass',
      'a_test.js > later': 'skip',
      'a_test.js > sums > adds': 'pass',
      'a_test.js > sums > quits': 'fail',
      'b_test.js': 'error',
      'c_test.js': 'error',
    });
    expect(find('a_test.js > twice').message).toContain('wrong sum');
    expect(find('b_test.js').message).toContain('no load');
  }
  expect((await check(where, 'deno test quits.js')).statuses).toEqual({ 'deno gave no full report': 'error' });
});
