import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { done, limited, standIn } from '../support/stand-in.ts';

/** Each turn that these tests count is the maker's. */
const ALONE = { ...MARK, checker: 'none' };
const ANSWERS = `echo '{"type":"assistant","session_id":"one","message":{"content":[]}}'`;
const IS_RESUMED = `case "$*" in *'--resume one'*) true ;; *) false ;; esac`;
const turn = (work) => `${ANSWERS}; ${work}; ${done()}`;
const hasGoal = (maker) => maker.calls().map((brief) => brief.includes(MARK.goal));

test('a session that is lost costs no attempt, and going back to best starts a fresh one', async () => {
  const { top, state, run, sh } = project({});
  const turns = [turn('touch a'), `${IS_RESUMED} && exit 1`, turn('touch b'), turn(`${IS_RESUMED} || touch mark`)];
  const maker = standIn(top, 'maker', turns);
  const result = await run({ ...ALONE, maker: maker.agent });
  expect(verdicts(result)).toEqual(['no-gain', 'no-gain', 'promoted']);
  expect(hasGoal(maker)).toEqual([true, false, true, true]);
  expect(result.spend).toMatchObject({ cost: 0.75, tokens: 300 });
  expect(sh(`ls ${state}/projects/*/runs/*`)).not.toContain('sessions');
});

test('a session goes on after an outage, unless its store was damaged meanwhile', async () => {
  const { top, state, run, json, sh } = project({});
  const cut = `${ANSWERS}; ${limited(86_400)}`;
  const maker = standIn(top, 'maker', [cut, cut, turn('touch mark')]);
  await run({ ...ALONE, maker: maker.agent });
  await json('resume');
  sh(`cd ${state}/projects/*/runs/*/sessions/1/store && touch stray`);
  expect(verdicts(await json('resume'))).toEqual(['promoted']);
  expect(hasGoal(maker)).toEqual([true, false, true]);
  expect(maker.calls()[1]).toContain('cut short');
});

test("a fallback does not get the first maker's session", async () => {
  const { top, run } = project({});
  const first = standIn(top, 'first', [turn('touch a'), limited(3600)]);
  const second = standIn(top, 'second', [turn(`${IS_RESUMED} || touch mark`)]);
  expect(verdicts(await run({ ...ALONE, maker: [first.agent, second.agent] }))).toEqual(['no-gain', 'promoted']);
  expect([hasGoal(first), hasGoal(second)]).toEqual([[true, false], [true]]);
});
