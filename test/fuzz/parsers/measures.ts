import assert from 'node:assert/strict';
import { countDiagnostics } from '../../../src/checks/diagnostics/count.ts';
import { watchFor } from '../../../src/checks/fail-rule.ts';
import { sampleMetric } from '../../../src/checks/metric.ts';
import { runVerifier } from '../../../src/checks/verifier.ts';
import { crashIn } from '../../../src/run/audit/crash.ts';
import { SAMPLES } from '../../checks/benchmark-samples.ts';
import {
  assertCount,
  assertStorable,
  assertTexts,
  jsonLines,
  LIMITS,
  lines,
  printing,
  stream,
  streamed,
} from './support.ts';

const PRINTED = [
  lines("a.ts(1,7): error TS2322: Type 'string' is no number.", 'a.ts:2:1 - error TS1005: no.', 'error TS5023: no.'),
  lines(
    '/project/a.js',
    '  1:7  error  Unused  no-unused-vars',
    '  2:1  warning  Loud  no-console',
    '✖ 2 problems (1)',
  ),
  lines(
    '/project/a.js:1:7: Unused [Error/no-unused-vars]',
    '/project/a.js: line 2, col 1, Warning - Loud (no-console)',
  ),
  lines(
    'a.js:1:7 lint/style/x  FIXABLE  ━━━',
    '  × Unused',
    'Checked 1 file in 2ms.',
    'Found 1 error.',
    'Found 2 warnings.',
  ),
  lines('a.py:1:8: F401 [*] `os` is unused', 'invalid-syntax: Expected a colon', ' --> a.ipynb:cell 2:3:1'),
  lines('a.py:3:1: error: No name  [name-defined]', 'Found 2 errors in 1 file (errors prevented further checking)'),
  lines(
    '    Checking a v0.1.0',
    'error[E0308]: mismatched',
    ' --> src/a.rs:2:5',
    '  = note: `-D warnings`',
    '    Finished dev',
  ),
  lines('web:lint: \u001b[31msrc/a.rs:2:5: warning: unused\u001b[0m', '[lint] a.ts(1,7): error TS2322: no.'),
];

const locations = [
  { physicalLocation: { artifactLocation: { uri: 'file:///project/a%20b.js' }, region: { startLine: 3 } } },
];
const run = {
  tool: { driver: { name: 'Lint', rules: [{ id: 'unused', defaultConfiguration: { level: 'error' } }] } },
  results: [
    { ruleId: 'unused', message: { text: 'Unused' }, locations },
    { ruleIndex: 0, kind: 'fail', suppressions: [{ status: 'rejected' }] },
  ],
  invocations: [{ toolExecutionNotifications: [{ level: 'error', message: { text: 'No parser' } }] }],
};
const SARIF = { version: '2.1.0', runs: [run] };
const DOCUMENTS = [
  jsonLines(SARIF),
  lines(JSON.stringify(SARIF, null, 2)),
  jsonLines([{ filePath: '/project/a.js', messages: [{ ruleId: 'unused', severity: 2, message: 'Unused', line: 1 }] }]),
];

const VERIFIED = { checks: { sums: true, é: true }, guards: { types: true }, metrics: { ms: 12.5 } };

function diagnostics(samples) {
  return streamed({
    samples,
    read(text, dir, size?) {
      const counter = countDiagnostics(printing(text, dir));
      stream(text, (line) => counter.line(line, 'stdout'), size);
      return counter.finish();
    },
    holds(tallies, text) {
      if (samples.includes(text)) assert.ok(tallies.length > 0);
      for (const { tool, errors, warnings, blocking, lines } of tallies) {
        assertTexts([tool, ...lines]);
        [errors, warnings, blocking].forEach(assertCount);
        assert.ok(blocking <= errors && lines.length <= 40 && lines.every((line) => line.length <= 240));
      }
    },
  });
}

export const MEASURES = {
  'printed diagnostics': diagnostics(PRINTED),
  'diagnostics in JSON': diagnostics(DOCUMENTS),
  "a probe's crash": {
    samples: [
      lines(
        'Traceback (most recent call last):',
        '  File "<string>", line 1, in <module>',
        "NameError: name 'a' is unknown",
      ),
      lines('[eval]:1', 'a(', '  ^', '', 'SyntaxError: Unexpected end of input', '    at run (file:///a%20b.js:1:2)'),
    ],
    read: (text) => crashIn([text], 'node -e a', ['a b.js']),
    holds: (crash) => assertTexts(crash ? [crash.error] : []),
  },
  "a metric's output": streamed({
    samples: [
      lines('warming up', '12.5'),
      lines('runs=5 kb=2', 'ms: 3 ms'),
      JSON.stringify({ all: [{ ms: 2 }] }, null, 2),
      lines('METRIC size=3', 'METRIC ms = -1.5e3', '\u001b[32mdone\u001b[0m'),
    ],
    read: (text, dir, size?) =>
      sampleMetric(
        { source: 'run', command: 'bench', name: 'ms', direction: 'lower' },
        printing(text, dir, size),
        LIMITS,
      ),
    holds: ({ score }) => assert.ok(Number.isFinite(score)),
  }),
  "a benchmark tool's output": streamed({
    samples: Object.values(SAMPLES),
    read: (text, dir, size?) => sampleMetric({ source: 'run', command: 'bench' }, printing(text, dir, size), LIMITS),
    holds: assertStorable,
  }),
  "a verifier's output": streamed({
    samples: [lines('measuring', JSON.stringify(VERIFIED, null, 2)), jsonLines({ checks: { sums: false } })],
    async read(text, dir, size?) {
      const { results, metrics } = await runVerifier('verify', printing(text, dir, size), LIMITS);
      return { results: results.map(({ name, role, passed }) => ({ name, role, passed })), metrics };
    },
    holds({ results, metrics }, text) {
      assert.ok(results.some(({ role }) => role === 'check'));
      assert.equal(new Set(results.map(({ name }) => name)).size, results.length);
      assert.ok(results.filter(({ passed }) => passed).length < text.split('true').length);
      assert.ok(Object.values(metrics).every(Number.isFinite));
    },
    passes: ({ results }) => results.every(({ passed }) => passed),
  }),
  'output under a FAIL rule': streamed({
    samples: [lines('total é', '\u001b[31mMISMATCH\u001b[0m in March'), lines('FAIL')],
    async read(text, _, size?) {
      const rules = [{ matches: '^MISMATCH' }, { missing: 'é$' }, { equals: 'FAIL' }, { 'any-output': true }];
      return rules.map(watchFor).map((watcher) => {
        stream(text, (line) => watcher.line(line, 'stdout'), size);
        return watcher.failure();
      });
    },
    holds([matches], text) {
      if (text.includes('\nMISMATCH')) assert.match(matches, /^it printed/);
    },
  }),
};
