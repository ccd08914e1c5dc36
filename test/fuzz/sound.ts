import { expect } from 'vitest';
import { PawlError } from '../../src/system/errors.ts';
import { ENGINE_WORDS } from './parsers/support.ts';

/** A parser gives a result for which all its rules hold, or a refusal in Pawl's own words. */
export async function assertSound({ read, holds }, text, dir) {
  let result: unknown;
  try {
    result = await read(text, dir);
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    expect(error.message).not.toMatch(ENGINE_WORDS);
    expect(error.hint).toMatch(/\S/);
    return;
  }
  await holds(result, text, dir);
}
