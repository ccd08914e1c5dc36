import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { BROKEN, FIX, HALF, library, MARK, RIGHT, SUITE, save, spec, turns } from '../support/sample.ts';
import { AMEND, OLD_TESTS } from './prove-sample.ts';

const NEARLY = save({ 'src/text.js': library({ first: 'text[1]' }) });
const REPAIR = "sed -i.bak 's/text\\[1/text[0/' src/text.js && rm src/text.js.bak";
const RENAME = save({ 'test/text.test.js': OLD_TESTS.replace('shouts', 'yells') });

test('a repair that brings nothing new goes back to best, which gets its try before a stall', async () => {
  const user = project({ a: '' });
  const maker = turns('touch one', 'touch two', 'test ! -f one && touch mark');
  const run = await user.run({ ...MARK, maker, budget: { stall: 1 } });
  expect(verdicts(run)).toEqual(['no-gain', 'no-gain', 'promoted']);
  expect((await user.json('show', '3')).brief).toMatch(/not in your folder[\s\S]*b\/one[\s\S]*b\/two/);
});

test('a repair that leaves only the failure that ran first is progress', async () => {
  const user = project({
    'src/text.js': RIGHT,
    'test/a.test.js': spec('trims', "trim(' a ')", 'a'),
    'test/b.test.js': spec('shouts', "shout('a')", 'A'),
    'test/c.test.js': spec('takes the first', "first('ab')", 'a'),
  });
  const [broken, half, right] = [BROKEN, HALF, RIGHT].map((text) => save({ 'src/text.js': text }));
  const run = await user.run({ ...MARK, guards: SUITE.checks, maker: turns(`touch mark; ${broken}`, half, right) });
  expect(verdicts(run)).toEqual(['regressed', 'regressed', 'promoted']);
});

test('one start from best is all that a stall waits for', async () => {
  const run = await project({ a: '' }).run({ ...MARK, maker: { command: 'echo $PAWL_ATTEMPT >> a' } });
  expect([run.outcome, run.attempts.length]).toEqual(['stalled', 4]);
});

test('an amendment and its reason go with the work through a repair, as one gate', async () => {
  const run = await project().run({ ...SUITE, maker: turns(`${NEARLY}; ${RENAME}; ${AMEND}`, REPAIR) });
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(run.gates).toMatchObject([
    { summary: expect.stringMatching(/^Attempt 2 amends test\/text.test.js[^;]*changes it"$/) },
  ]);
});

test('a repair that takes the amendment back needs no yes', async () => {
  const back = `${REPAIR}; git checkout -q baseline -- test`;
  const run = await project().run({ ...SUITE, maker: turns(`${NEARLY}; ${RENAME}; ${AMEND}`, back) });
  expect(run).toMatchObject({ outcome: 'success', gates: [] });
});

test('each idea for a metric starts from best', async () => {
  const metric = { run: 'cat size', direction: 'lower', target: 1 };
  const maker = turns('echo 10 > size; touch idea', 'test ! -f idea && echo 1 > size');
  expect(verdicts(await project({ size: '9' }).run({ goal: 'Shrink it', metric, maker }))).toEqual([
    'regressed',
    'promoted',
  ]);
});

test('after a race with no winner, the nearest miss is repaired', async () => {
  const maker = turns(NEARLY, `${FIX}; ${save({ 'test/new.test.js': 'throw 1;' })}`, 'rm test/new.test.js', 'true');
  const run = await project().run({ ...SUITE, maker, candidates: 2, budget: { attempts: 4 } });
  expect(run).toMatchObject({ outcome: 'success', best: { attempt: 3 } });
});
