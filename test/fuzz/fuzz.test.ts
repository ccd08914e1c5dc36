import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { temporary } from '../support/folder.ts';
import { mutantsOf } from './mutants.ts';
import { PARSERS } from './parsers.ts';
import { assertSound } from './sound.ts';

const { FUZZ_RUNS, FUZZ_SEED = 7 } = process.env;
const SEEDED = { seed: Number(FUZZ_SEED), numRuns: Number(FUZZ_RUNS ?? 100), endOnFailure: true };

describe.each(Object.entries(PARSERS))('%s', (_, { samples, read, holds }) => {
  test('reads its samples', async () => {
    const dir = temporary();
    for (const sample of samples) await holds(await read(sample, dir), sample, dir);
  });

  test('gives a sound result or a PawlError for any damage to them', { timeout: FUZZ_RUNS ? 0 : 120_000 }, async () => {
    const dir = temporary();
    const property = fc.asyncProperty(mutantsOf(samples), (text) => assertSound({ read, holds }, text, dir));
    await fc.assert(property, SEEDED);
    expect(Object.keys(Object.prototype)).toEqual([]);
  });
});

describe.each(Object.entries(PARSERS).filter(([, { passes }]) => passes))('%s', (_, { samples, read, passes }) => {
  test('never takes a report that was cut short for a pass', async () => {
    const dir = temporary();
    const [green] = samples;
    const whole = await read(green, dir);
    expect(passes(whole)).toBe(true);
    for (let end = 0; end < green.length; end++) {
      const result = await read(green.slice(0, end), dir).catch(() => undefined);
      // A cut that loses no result, such as that of a last line end, does no harm.
      if (result && passes(result)) expect(result, green.slice(0, end)).toEqual(whole);
    }
  });
});
