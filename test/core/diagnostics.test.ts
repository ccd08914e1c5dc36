import { expect, test } from 'vitest';
import { compare } from '../../src/core/verdict/compare.ts';

const chain = ['eslint', 'tsc'];

/** A red result, from `{ tool: [errors, warnings, blocking] }`. */
function red({ tests, ...tools }, role) {
  const diagnostics = Object.entries(tools).map(([tool, [errors, warnings = 0, blocking = 0]]) => {
    return { tool, errors, warnings, blocking };
  });
  const results = tests?.map((status, i) => ({ id: `t${i}`, status }));
  return [{ name: 'all', role, passed: false, diagnostics, chain, tests: results }];
}

function trend(before, after, role = 'check') {
  const { gains, losses } = compare(red(before, role), red(after, role));
  return losses.length > 0 ? 'worse' : gains.length > 0 ? 'better' : 'same';
}

test.each([
  [{ tsc: [400] }, { tsc: [290] }, 'better'],
  [{ tsc: [400] }, { tsc: [401] }, 'worse'],
  [{ tsc: [400] }, { tsc: [1, 0, 1] }, 'worse'],
  [{ tsc: [1, 0, 1] }, { tsc: [400] }, 'better'],
  [{ tsc: [400] }, {}, 'same'],
  [{ eslint: [2, 1] }, { eslint: [2, 9] }, 'same'],
  [{ eslint: [0, 5] }, { eslint: [0, 4] }, 'better'],
  [{ eslint: [2, 5] }, { eslint: [0, 5] }, 'better'],
  [{ eslint: [0, 5] }, { eslint: [1, 0] }, 'worse'],
  [{ eslint: [2] }, { tsc: [50] }, 'better'],
  [{ eslint: [0, 2] }, { tsc: [50] }, 'better'],
  [{ eslint: [0, 2] }, { eslint: [0, 2], tsc: [1] }, 'worse'],
  [{ eslint: [2], tsc: [1] }, { eslint: [1], tsc: [2] }, 'worse'],
  [{ tsc: [50] }, { eslint: [1] }, 'worse'],
  [{ tsc: [2] }, { tests: ['fail'] }, 'better'],
  [{ tests: ['pass', 'fail'] }, { tsc: [1] }, 'worse'],
  [{ tests: ['fail'] }, { tests: ['pass'], tsc: [1] }, 'better'],
  [{ tests: ['fail'], eslint: [0, 1] }, { tests: ['fail'], eslint: [0, 2] }, 'same'],
])('from %j to %j is %s', (before, after, expected) => {
  expect(trend(before, after)).toBe(expected);
});

test('a guard may not grow or stop counting, and fewer is no gain', () => {
  const afters = [{ tsc: [1] }, { tsc: [2] }, { tsc: [3] }, {}];
  expect(afters.map((after) => trend({ tsc: [2] }, after, 'guard'))).toEqual(['same', 'same', 'worse', 'worse']);
});
