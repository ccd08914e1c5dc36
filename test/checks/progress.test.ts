import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { logFolder } from '../../src/checks/reports/install.ts';
import { TestCount } from '../../src/checks/reports/progress.ts';
import { project } from '../support/project.ts';

test.for([
  ['cargo', ['running 3 tests', 'test a ... ok', 'test b ... FAILED', 'test c ... ignored', 'test result: ok.'], 3],
  ['TAP', ['TAP version 13', 'ok 1 a', 'not ok 2 b', '1..2', '# ok'], 2],
  ['vitest', [' \u001b[32m✓\u001b[39m a.test.js (12 tests) 3ms', ' ❯ b.test.js (1 test | 1 failed) 2ms'], 13],
  ['a build', ['Compiling a v1.0.0', 'ok  \texample.com/a\t0.01s'], 0],
])('finished tests are counted in what %s prints', ([_name, lines, expected]) => {
  const tests = new TestCount({ scratch: project({}).top });
  for (const line of lines) tests.line(line);
  expect(tests.now()).toBe(expected);
});

test('a log counts before the output does, each line once and only when it is whole', () => {
  const site = { scratch: project({}).top };
  const tests = new TestCount(site);
  const log = (name, text) => fs.appendFileSync(path.join(logFolder(site), name), text);
  fs.mkdirSync(logFolder(site));
  tests.line('ok 1 a');
  log('1.jsonl', '{"start":{}}\n{"test":{}}\n{"test": {}}\n{"te');
  expect([tests.now(), tests.now()]).toEqual([2, 2]);
  log('1.jsonl', 'st":{}}\n');
  const event = (rest) => `{"Time":"2040-01-01T00:00:00.123456789+01:00",${rest}}\n`;
  log('2.go-events', event('"Action":"run","Package":"a","Test":"T"') + event('"Action":"pass","Package":"a"'));
  log('2.go-events', event('"Action":"pass","Package":"a","Test":"T"'));
  expect(tests.now()).toBe(4);
});
