import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';

/** As `assert.deepEqual`, but it names only the first few lines that differ. */
export function requireSame(actual, expected, what) {
  if (isDeepStrictEqual(actual, expected)) return;
  const [got, wanted] = [actual, expected].map((value) => linesOf(value, ''));
  const only = (these, those, sign) =>
    these
      .filter((line) => !those.includes(line))
      .slice(0, 6)
      .map((line) => `${sign} ${line}`);
  assert.fail([`${what}:`, ...only(got, wanted, '+'), ...only(wanted, got, '-')].join('\n'));
}

function linesOf(value, name) {
  if (Array.isArray(value)) return value.flatMap((one) => linesOf(one, name));
  if (value === null || typeof value !== 'object') return [`${name} ${value}`];
  return Object.entries(value).flatMap(([key, one]) => linesOf(one, `${name}.${key}`));
}
