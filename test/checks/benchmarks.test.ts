import { expect, test } from 'vitest';
import { sampleMetric } from '../../src/checks/metric.ts';
import { settled } from '../../src/core/metric.ts';
import { convert } from '../../src/core/units.ts';
import { site } from '../support/folder.ts';
import { SAMPLES } from './benchmark-samples.ts';

function read(text, more = {}, label?) {
  const metric = { source: 'run', command: 'cat printed', minDelta: 0, ...more };
  return sampleMetric(metric, site({ printed: text }), { signal: new AbortController().signal }, label);
}

test.each(Object.entries(SAMPLES))('reads %s, also in colour with CRLF on standard error', async (_, text) => {
  const { score, parts, label } = await read(text, { unit: 'µs' });
  expect([score, parts]).toEqual([20, [4, 100]]);
  expect((await read(text, {}, label)).score).toBe(20);
  expect((await read(text)).parts).toHaveLength(2);
  expect((await read(text, { name: 'large', unit: 'µs' })).score).toBe(100);
  const dressed = text.replace(/^.*$/gm, '\u001b[32m$&\u001b[0m\r');
  expect((await read(dressed, { command: 'cat printed >&2', unit: 'µs' })).score).toBe(20);
});

test.each([
  ['go', {}, 'ns/op', 'lower', 20_000],
  ['go', { name: 'allocs/op' }, 'allocs/op', 'lower', 1],
  ['go', { name: 'BenchmarkSum/large-2', direction: 'higher' }, 'MB/s', 'higher', 167.51],
  ['go', { unit: 'ops/s' }, 'ops/s', 'higher', 51_639.777_949_4],
  ['vitest', {}, 'ops/s', 'higher', 50_000],
  ['vitest', { direction: 'lower' }, 'ms', 'lower', 0.02],
])('%s with %j is in %s, and better %s', async (tool, given, unit, direction, score) => {
  const found = await read(SAMPLES[tool], given);
  expect(settled({ source: 'run', command: '', minDelta: 0, ...given }, found.label)).toMatchObject({
    unit,
    direction,
  });
  expect(found.score).toBeCloseTo(score);
});

test("a script's own score outranks the tool that it runs, and a benchmark without a result is named", async () => {
  expect((await read(`${SAMPLES.go}\nms=7`)).score).toBe(7);
  expect((await read(`${SAMPLES.go}\nms=7\nDone in 1.2s.`)).score).toBe(7);
  for (const other of [`size=7\n${SAMPLES.go}`, `${SAMPLES.go}\nTotal time: 3 s`])
    expect((await read(other)).score).toBe(20_000);
  const { label } = await read(SAMPLES['BenchmarkDotNet, with decimal commas']);
  expect(label?.unread).toEqual(['Sum (Size=huge)']);
});

test.each([
  [{ name: 'medium' }, /no benchmark is called "medium"/],
  [{ direction: 'higher' }, /in µs, where higher is worse/],
  [{ target: 500 }, /picks its own unit, now µs/],
  [{ unit: 'MB' }, /in µs, which cannot be turned into MB/],
])('refuses %j', async (given, why) => {
  await expect(read(SAMPLES.hyperfine, given)).rejects.toThrow(why);
});

test.each([
  ['go', (text) => text.replace('large', 'other'), /"BenchmarkSum\/large" is gone/],
  ['go', (text) => `${text}\nBenchmarkSum/large-2 1 1 ns/op`, /is printed 2 times/],
  ['criterion', (text) => `small time: [1 ns 1 ns 1 ns]\n${text}`, /is printed 2 times/],
  ['hyperfine', (text) => `Time (mean ± σ): 1 ns\n${text}`, /is gone/],
  ['criterion', (text) => text.replace('4.0000', '0.0000'), /leaves no geometric mean/],
  ['go', (text) => `${text}\nBenchmarkIdle 1 1 ns/op\nMETRIC ns=1`, 20_000],
  ['criterion', (text) => `${SAMPLES['cargo criterion'].replace('4000', '1')}\n${text}`, 20],
  ['hyperfine', (text) => text.replaceAll('./sum', '/tmp/a1b2/sum'), 20],
])('after a baseline of %s, %s gives %s', async (tool, change, expected) => {
  const { label } = await read(SAMPLES[tool]);
  const next = read(change(SAMPLES[tool]), {}, label);
  if (typeof expected === 'number') expect((await next).score).toBe(expected);
  else await expect(next).rejects.toThrow(expected);
});

test('converts within a kind of unit, and never across', () => {
  const pairs = ['us ms', 'ns/op s', 'ops/ms ops/s', 'hz Kops/s', 'MiB/s KiB/s', 'kB B', 'ms MB', 'ms ops/s', 'x y'];
  const converted = pairs.map((pair) => pair.split(' ')).map(([unit, to]) => convert({ value: 900, unit }, to));
  expect(converted).toEqual([0.9, 9e-7, 900_000, 0.9, 921_600, 900_000, undefined, undefined, undefined]);
});
