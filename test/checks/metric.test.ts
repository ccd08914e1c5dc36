import { expect, test } from 'vitest';
import { sampleMetric } from '../../src/checks/metric.ts';
import { site } from '../support/folder.ts';

function read(command, more = {}, timeoutMs?, label?) {
  const metric = { source: 'run', command, direction: 'lower', minDelta: 0, ...more };
  return sampleMetric(metric, site({ notes: 'a\n' }), { signal: new AbortController().signal, timeoutMs }, label);
}

const sample = async (...args) => (await read(...args)).score;
const printing = (text) => `printf '%s\\n' '${text}'`;
const EXPORT = JSON.stringify(
  { results: [{ command: 'x', mean: 0.84, times: [0.8, 0.9], exit_codes: [0, 0] }] },
  null,
  2,
);

test.each([
  ['echo " -1.5e2 "', undefined, -150],
  ['echo runs=5; echo ms=2; echo done; echo level=info', undefined, 2],
  ['echo runs=5; echo time=950 ms', undefined, 950],
  ['echo Files: 12; echo step=1 loss=3; echo 0.5', undefined, 0.5],
  ['echo METRIC ms=3; echo kb=9', undefined, 3],
  ['echo iterations=57', undefined, 57],
  ['echo 100; echo ms: 12.5', 'ms', 12.5],
  ['echo runs=5, ms=7, kb=1', 'ms', 7],
  ['echo 12 ms', 'ms', 12],
  ['echo parse: 1,234 ms', undefined, 1234],
  ['echo parse: 1.234,5 ms', undefined, 1234.5],
  ['echo parse: 1,234 ms; echo load: 0,5 ms', 'parse', 1.234],
  ['echo parse: 4 ms; echo load: 0.1 s', undefined, 20],
  [printing('std::sort[1k]: 4 ms\nload(n=10):0.1 s.'), undefined, 20],
  [printing('std::sort: 4 ms\nload: 9 ms'), 'std::sort', 4],
  [printing('parse: 1\u202f234,5 ms'), undefined, 1234.5],
  ['echo rate: 1.234.567 ops/s', 'rate', 1_234_567],
  ['echo ms=1.234; echo load: 0,5 ms', 'ms', 1.234],
  [printing(`warming up\n${EXPORT}`), 'mean', 0.84],
  [printing('{"ms": 4}'), undefined, 4],
  ['echo METRIC ms=1; echo METRIC ms=2', 'ms', 2],
  ['echo MS = 3; echo kb=9; echo 7', 'ms', 3],
  ['echo 7', 'ms', 7],
  [printing('3 | fn main() {\n42'), undefined, 42],
  [printing('{"ms": "12.5"}'), undefined, 12.5],
  ['echo ms=NaN; echo ms=4', 'ms', 4],
  ["printf '\\033[32m5\\033[0m\\r\\n'", undefined, 5],
  ['echo 6 >&2', undefined, 6],
  ['echo 1; echo 6 >&2', undefined, 1],
  ['echo Tests: 1; echo METRIC s=6 >&2', undefined, 6],
  ['grep -c TODO notes', undefined, 0],
])('`%s` with the name %s scores %d', async (command, name, score) => {
  expect(await sample(command, { name })).toBe(score);
});

test.each([
  ['true', /printed no number.*ms=12.5/],
  ['echo kb=9', /printed no number/],
  ['echo ms=1; echo ms=NaN', /"NaN" is no finite number/],
  ['echo -inf', /"-inf" is no finite number/],
  ['echo 1e999', /no finite number/],
  ['echo ms=', /no finite number/],
  ['echo 1; echo ms=fast', /"fast" is no finite number/],
  ['echo ms=1; exit 3', /exited with 3/],
  ['echo 0; exit 1', /exited with 1/],
])('`%s` is no score', async (command, why) => {
  await expect(sample(command, { name: 'ms' })).rejects.toThrow(why);
});

test.each([
  ['ms=950\nruns=5', undefined, /unclear.*ms=950, runs=5/],
  ['kb=9\nms=2', undefined, /unclear/],
  ['min: 1 ms\nmax: 4 ms', undefined, /unclear/],
  ['950\nexit: 0', undefined, /unclear/],
  ['parse: 4 ms per call\nload: 9 ms', undefined, /unclear/],
  ['parse: 4 ms, load: 9 ms', undefined, /no finite number/],
  ['runs=5\nIt took 950 ms in all', undefined, /unclear/],
  ['runs=5\nms=1,900', undefined, /"1,900" has a separator/],
  ['It took 950 ms, runs=5', undefined, /unclear/],
  ['Files: 12\nIt took 950 ms', undefined, /unclear/],
  ['time=1m3s\nerrors=0', undefined, /unclear/],
  ['5\n1 900', undefined, /separator/],
  [EXPORT.replace('command', 'title'), undefined, /unclear.*results.0.mean=0.84/],
  ['[{"mean": 1}, {"mean": 2}]', 'mean', /unclear.*0.mean=1, 1.mean=2/],
  ['100\nIt took 12.5 ms in all', 'ms', /no line such as ms=/],
  ['{ codes: [\n0\n] }', undefined, /printed no number/],
])('of %j with the name %s, no number is the score', async (text, name, why) => {
  await expect(sample(printing(text), { name })).rejects.toThrow(why);
});

test.each([
  ['runs=5\nms=950', 'ms=90\nruns=5\n7', 90],
  ['loss=3\nloss=2', 'loss=3\nloss=2\nloss=1', 1],
  ['runs=5\nms=950', 'runs=5\nms=1,900', /separator/],
  ['runs=5\nms=950', 'runs=5\nms=fast', /no finite number/],
  ['runs=5\nms=950', 'runs=5', /was "ms", and that is gone/],
  ['time=1.2 ms', 'time=900 µs', 0.9],
  ['time=950 ms', 'time=1.9 MB', /should be in ms, and this is in MB/],
  ['time=950 ms', 'time=1.9', /should be in ms, and this is in none/],
  ['time: 0,95 s', 'time: 1,900 s', 1.9],
  ['time: 1,200 ms', 'time: 0,950 ms', /has a decimal comma/],
  ['5\n950', '5\ntimed out', /2 bare numbers and this 1/],
  ['950', '950\n0', /1 bare number and this 2/],
])('after a baseline of %j, %j gives %s', async (baseline, later, expected) => {
  const { label } = await read(printing(baseline));
  const next = sample(printing(later), {}, undefined, label);
  if (typeof expected === 'number') expect(await next).toBe(expected);
  else await expect(next).rejects.toThrow(expected);
});

test("a timer's number on standard error does not give way in silence to what the timed program prints", async () => {
  for (const lines of ['Tests: 5', 'build: 3 s\ntests: 4 s'])
    await expect(sample(`${printing(lines)}; echo 7.2 >&2`)).rejects.toThrow(/unclear.*7.2/);
});

test('a name that ends in a unit of time implies a direction, unless it is a rate', async () => {
  const none = { direction: undefined };
  expect(await sample('echo parse_sec=3', none)).toBe(3);
  for (const line of ['ops_per_sec=3', 'tokens_sec=3', 'Requests per second: 3', 'load: 3 errors/s'])
    await expect(sample(`echo ${line}`, none)).rejects.toThrow(/no direction/);
});

test('a time-out is no score, whatever was printed', async () => {
  await expect(sample('echo 1; sleep 60', {}, 100)).rejects.toThrow(/check-time limit of 100ms/);
});

test('a timed command cannot print its own score, and must succeed', async () => {
  expect(await sample('echo -5', { source: 'time' })).toBeGreaterThan(0);
  await expect(sample('false', { source: 'time' })).rejects.toThrow(/exited with 1/);
});
