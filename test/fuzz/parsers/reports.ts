import assert from 'node:assert/strict';
import path from 'node:path';
import { BunOutput } from '../../../src/checks/reports/bun.ts';
import { CargoOutput } from '../../../src/checks/reports/cargo.ts';
import { collect } from '../../../src/checks/reports/collect.ts';
import { CtestOutput } from '../../../src/checks/reports/ctest.ts';
import { DenoOutput } from '../../../src/checks/reports/deno.ts';
import { readReport } from '../../../src/checks/reports/files.ts';
import { readGoLogs } from '../../../src/checks/reports/go.ts';
import { identify } from '../../../src/checks/reports/identify.ts';
import { logFolder } from '../../../src/checks/reports/install.ts';
import { readLogs } from '../../../src/checks/reports/logs.ts';
import { assertTexts, ENGINE_WORDS, jsonLines, lines, printing, saved, stream, streamed } from './support.ts';

const STACK = 'AssertionError: 1 == 2\n    at sum (/project/a.js:3:9)\n    at run (node:internal/main:1:1)';

const JUNIT = [
  '<testsuites><testsuite name="a"><testcase name="adds"/><testcase name="é"></testcase></testsuite></testsuites>\n',
  lines(
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE testsuite [<!ENTITY e "text">]>',
    '<testsuite name="sums" tests="3"><!-- a note -->',
    '  <testcase classname="a.B" name="x &lt; &#233; &#x1F600;" file="/project/a.py">',
    `    <failure message="1 == 2"><![CDATA[${STACK}]]></failure>`,
    '  </testcase>',
    '  <testsuite name="inner"><testcase name="later"><skipped type="todo"/></testcase></testsuite>',
    '  <error message="no database">refused</error>',
    '</testsuite>',
  ),
];

const TAP = [
  lines('TAP version 13', '# Subtest: sums', '    ok 1 - adds', '    1..1', 'ok 1 - sums', 'ok 2 - é', '1..2'),
  lines('1..3', 'ok 1 first', 'not ok 2 second', '# at a.t line 3', 'ok 3 third # SKIP no network'),
  lines(
    'TAP version 13',
    '# adds',
    'not ok 1 equal',
    '  ---',
    '  expected: [1]',
    '  actual: &a {"a": [2, *a]}',
    '  ...',
    '1..1',
  ),
  lines('TAP version 14', 'not ok 1 - sums {', '    not ok 1 - adds # TODO', '    1..1', '}', 'Bail out! no disk'),
];

const jestTest = (title, status) => ({ ancestorTitles: ['sums'], title, status, failureMessages: [STACK] });
const jestFile = (status, ...assertionResults) => ({ name: '/project/a.js', status, message: 'no', assertionResults });
const JEST = [
  { testResults: [jestFile('passed', jestTest('adds', 'passed'), jestTest('é', 'passed'))] },
  { testResults: [jestFile('failed', jestTest('adds', 'failed'), jestTest('later', 'todo')), jestFile('failed')] },
].map((report) => JSON.stringify(report));

const mochaTest = (title, err = {}) => ({ title, fullTitle: `sums ${title}`, file: '/project/a.js', err });
const broken = mochaTest('adds', { message: '1 == 2', stack: STACK });
const MOCHA = [
  { tests: [mochaTest('adds'), mochaTest('é')], pending: [], failures: [] },
  { tests: [broken, mochaTest('later')], pending: [mochaTest('later')], failures: [broken, mochaTest('a hook')] },
].map((report) => JSON.stringify(report));

const go = (Action, Test?, Output?) => ({ Action, Package: 'example.invalid/a', Test, Output });
const goEnd = (word, action) => [
  go('output', undefined, `${word}\n`),
  go('output', undefined, 'ok  \ta\n'),
  go(action),
];
const GO = [
  jsonLines(go('run', 'TestA'), go('pass', 'TestA'), go('pass', 'TestB'), ...goEnd('PASS', 'pass'), {
    Action: 'success',
  }),
  jsonLines(
    go('output', 'TestA/b', 'a_test.go:3: no\n'),
    go('fail', 'TestA/b'),
    go('fail', 'TestA'),
    ...goEnd('FAIL', 'fail'),
  ),
  jsonLines({ ImportPath: 'a', Action: 'build-output', Output: 'a.go:1: no\n' }, { ...go('fail'), FailedBuild: 'a' }),
  lines('FAIL\texample.invalid/a [build failed]'),
];

const RUNNING = '     Running unittests src/lib.rs (target/debug/deps/sums-0123456789abcdef)';
const summary = (passed, failed) => `test result: ok. ${passed} passed; ${failed} failed; 0 ignored; 0 measured; 0 out`;
const CARGO = [
  lines(RUNNING, 'running 2 tests', 'test adds ... ok', 'test wraps - should panic ... ok', summary(2, 0)),
  lines(
    ...[RUNNING, 'running 1 test', 'test adds ... FAILED', 'failures:', '---- adds stdout ----'],
    ...["thread 'adds' (12) panicked at src/lib.rs:3:9:", 'failures:', '    adds', summary(0, 1)],
    ...['   Doc-tests sums', 'running 1 test', 'test src/lib.rs - add (line 3) ... ok', summary(1, 0)],
  ),
  lines(RUNNING, 'error[E0425]: no value', ' --> src/lib.rs:1:1', 'error: could not compile `sums`'),
];

const BUN = [
  lines('bun test v1.5.0', 'a.test.js:', '(pass) sums > adds [1.00ms]', ' 1 pass', 'Ran 1 test across 1 file.'),
  lines('bun test v1.5.0', 'a.test.js:', STACK, '(fail) adds', '# Unhandled error between tests', '-'.repeat(31)),
];

const DENO = [
  lines(
    'running 1 test from ./a.js',
    'sums ...',
    '  adds ... ok (1ms)',
    'sums ... ok (2ms)',
    'ok | 1 passed | 0 failed',
  ),
  lines(
    './a.js => adds ... FAILED (1ms)',
    'Uncaught error from ./b.js FAILED',
    ' ERRORS ',
    'adds => ./a.js:1:6',
    STACK,
  ),
];

const CTEST = [
  lines('Test project /project', '1/1 Test #1: adds ....   Passed    0.01 sec', '100% tests passed'),
  lines('Test project /project', '1/2 Test #1: adds ....***Failed    0.01 sec'),
];

const start = { start: { format: 'node:test', cwd: '.', argv: ['a.js'], file: '/project/a.js' } };
const logged = (name, status) => ({ test: { file: '/project/a.js', names: ['sums', name], status, message: STACK } });
const LOGS = [
  jsonLines(start, logged('adds', 'pass'), logged('é', 'pass'), { end: true }),
  jsonLines(start, logged('adds', 'fail'), { crash: STACK }),
];

/** `batchesIn` reads a text as far as the ids, which all formats get in one way. */
function report(samples, batchesIn) {
  return {
    samples,
    async read(text, dir, size?) {
      const site = printing(text, dir, size);
      const cases = (await batchesIn(text, site, size)).flatMap((batch) => batch.cases);
      return identify(cases, site);
    },
    holds,
    passes,
  };
}

function holds(tests) {
  assert.equal(new Set(tests.map(({ id }) => id)).size, tests.length);
  for (const { id, status, file = '', message = '' } of tests) {
    assertTexts([id, file, message]);
    assert.match(id, /^\S(.*\S)?$/);
    assert.ok(['pass', 'fail', 'skip', 'todo', 'error'].includes(status), `${status} is no status`);
    assert.ok(message.length <= 2000);
    assert.doesNotMatch(message, ENGINE_WORDS);
  }
}

function passes(tests) {
  const statuses = tests.map(({ status }) => status);
  return statuses.includes('pass') && !statuses.includes('fail') && !statuses.includes('error');
}

const inFile = (format) => async (text, site) => [
  { cases: await readReport(format, saved(site.dir, 'report', text), 'report') },
];

const printedBy = (samples, Output) =>
  streamed(
    report(samples, (text, _site, size) => {
      const output = new Output();
      stream(text, (line) => output.add(line), size);
      return output.batches();
    }),
  );

export const REPORTS = {
  JUnit: report(JUNIT, inFile('junit')),
  'a TAP file': report(TAP, inFile('tap')),
  "jest's JSON": report(JEST, inFile('jest')),
  "mocha's JSON": report(MOCHA, inFile('mocha')),
  "a hook's log": report(LOGS, (text, site) => {
    saved(logFolder(site), '1.jsonl', text);
    return readLogs(site);
  }),
  "Go's events": report(GO, (text, site) => readGoLogs(path.dirname(saved(site.dir, '1.go-events', text)))),
  "cargo's output": streamed(
    report(CARGO, (text, site, size) => {
      const output = new CargoOutput();
      stream(text, (line) => output.stdout(line), size);
      return output.batches(site.dir, false);
    }),
  ),
  "bun's output": printedBy(BUN, BunOutput),
  "Deno's output": printedBy(DENO, DenoOutput),
  "CTest's output": printedBy(CTEST, CtestOutput),
  'TAP on standard output': streamed({
    samples: TAP,
    async read(text, dir, size?) {
      const collector = collect('tap', printing(text, dir));
      stream(text, (line) => collector.line(line, 'stdout'), size);
      return (await collector.finish()).tests;
    },
    holds,
    passes,
  }),
};
