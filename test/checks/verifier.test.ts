import { expect, test } from 'vitest';
import { runVerifier } from '../../src/checks/verifier.ts';
import { site } from '../support/folder.ts';

const REPORT = { checks: { a: true, b: false }, guards: { c: true }, metrics: { ms: 1.5 } };
const LINE = JSON.stringify(REPORT);
const PRETTY = JSON.stringify(REPORT, null, 2);

function verify(printed, after = 'true', timeoutMs?) {
  return runVerifier(`cat printed; ${after}`, site({ printed }), { signal: new AbortController().signal, timeoutMs });
}

test.each([
  ['one line', LINE],
  ['pretty-printed', `${PRETTY}\n\n`],
  ['indented', `  ${LINE}\n`],
  ['with braces on lines of their own', PRETTY.replaceAll(': {', ':\r\n  {')],
  ['after a byte order mark', `\ufeff${LINE}`],
  ['after chatter', `building\n{"level":"info"}\n{ oops\n${PRETTY}`],
])('reads JSON that is %s', async (_, printed) => {
  expect(await verify(printed, 'echo "{ a warning" >&2')).toMatchObject({
    results: [
      { name: 'a', role: 'check', passed: true },
      { name: 'b', role: 'check', passed: false, output: expect.stringContaining('a warning') },
      { name: 'c', role: 'guard', passed: true },
    ],
    metrics: { ms: 1.5 },
  });
});

test.each([
  ['', /one whole JSON object/],
  [LINE.slice(0, -1), /one whole JSON object/],
  [`${LINE}\nand more`, /one whole JSON object/],
  ['{"checks":{}}', /names no check/],
  ['{"checks":[true]}', /"checks" is no object/],
  ['{"checks":{"a":"true"}}', /checks.a is neither true nor false/],
  ['{"checks":{"a":true},"guard":{}}', /"guard" is none of/],
  ['{"checks":{"a":true},"guards":{"a":true}}', /both a check and a guard/],
  ['{"checks":{"a":true},"metrics":{"ms": NaN}}', /metrics.ms is no finite number/],
  ['{"checks":{"a":true},"metrics":{"ms":1e999}}', /metrics.ms is no finite number/],
])('`%s` is no result', async (printed, why) => {
  await expect(verify(printed)).rejects.toThrow(why);
});

test('a bad exit or a time-out is no result, even after good JSON', async () => {
  await expect(verify(LINE, 'exit 1')).rejects.toThrow(/exited with 1/);
  await expect(verify(LINE, 'sleep 60', 100)).rejects.toThrow(/check-time limit/);
});

test('too many names or bytes are refused at a stated limit', async () => {
  const checks = Object.fromEntries(Array.from({ length: 1001 }, (_, i) => [i, true]));
  await expect(verify(JSON.stringify({ checks }))).rejects.toThrow(/more than 1000 names/);
  await expect(verify(JSON.stringify({ checks: { ['a'.repeat(2 ** 21)]: true } }))).rejects.toThrow(/limit of 1 MB/);
});
