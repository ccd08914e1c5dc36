import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';

const VERIFY = '#!/bin/sh\necho measuring\neval "$(cat effect)"\ncat answer\n';
const GOAL = { goal: 'Make it right', verifier: './verify.sh' };
const json = (checks, guards = { safe: true }, metrics?) => JSON.stringify({ checks, guards, metrics }, null, 2);
const answer = (...parts) => save({ answer: json(...parts) });
const RED = { a: false, b: false };
const GREEN = { a: true, b: true };

function verified(first, effect = '') {
  return project({ 'verify.sh': VERIFY, effect, answer: first, other: '' });
}

test('judges name by name, and gives no result for changed names, a bad exit or edited source', async () => {
  const user = verified(json(RED));
  const maker = turns(
    answer({ a: true }),
    `${answer(GREEN)}; ${save({ effect: 'cat answer; exit 1' })}`,
    answer({ a: true, b: false }),
    `${answer(GREEN)}; ${save({ effect: 'echo 1 > other' })}`,
    answer(GREEN, { safe: false }),
    answer(GREEN),
  );
  const run = await user.run({ ...GOAL, keep: 'better', maker });
  expect(verdicts(run)).toEqual(['error', 'error', 'promoted', 'error', 'regressed', 'promoted']);
  const whys = [/"b" is gone/, /exited with 1/, /"a" now passes/, /other changed while it ran/, /"safe" now fails/];
  for (const [i, why] of whys.entries()) expect(run.attempts[i].summary).toMatch(why);
  expect(run.outcome).toBe('success');
});

test('supplies the metric', async () => {
  const scoring = (ms, checks = GREEN) => answer(checks, {}, { ms, kb: 1 });
  const maker = turns(scoring(1, RED), scoring(undefined), scoring(5));
  const metric = { name: 'ms', direction: 'lower', target: 5 };
  const run = await verified(json(GREEN, {}, { ms: 9, kb: 1 })).run({ ...GOAL, metric, maker });
  expect(verdicts(run)).toEqual(['regressed', 'error', 'promoted']);
  expect(run).toMatchObject({ outcome: 'success', best: { metric: 5 } });
});

test.each([
  ['bad JSON', '{', '', {}, /one whole JSON object/],
  ['names that change', '', 'echo "{\\"checks\\":{\\"$$\\":false}}"', {}, /names may not change/],
  ['a name that the loop has', json(RED), '', { checks: { a: 'true' } }, /uses its name "a"/],
  ['no metric named', json(RED, {}, { x: 1, y: 2 }), '', { metric: { direction: 'lower' } }, /several metrics/],
])('starts no run with %s', async (_, first, effect, more, why) => {
  const { code, error } = await verified(first, effect).run({ ...GOAL, ...more, maker: turns('true') });
  expect([code, error?.message]).toEqual([2, expect.stringMatching(why)]);
});
