import { describe, expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { long, needs } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';
import { never, stage, strictly } from '../system/sandbox/stage.ts';

const RIGHT = save({ 'double.sh': 'echo $(($1 * 2))' });
const FITTED = save({ 'double.sh': 'echo 4' });
const VISIBLE = { 'double.sh': 'echo 0', 'visible.sh': 'test "$(sh double.sh 2)" = 4' };
const UNSEEN = 'echo zebra; test "$(sh double.sh 21)" = 42';
const FILES = { ...VISIBLE, 'exam/zebra/cases.sh': UNSEEN };
const LOOP = {
  goal: 'Double a number',
  checks: { visible: 'sh visible.sh' },
  holdouts: { zebra: { run: 'sh exam/zebra/cases.sh', files: ['exam/zebra/**'] } },
  budget: { attempts: 2 },
};

/** A maker that first records its brief, its variables, its files and every git object within its reach. */
function watched({ top, read }, ...scripts) {
  const record = 'cat; env; find .; grep -rI "" .; git cat-file --batch-all-objects --batch';
  const maker = { command: `{ ${record}; } >> ${top}/seen\n${turns(...scripts).command}` };
  return { maker, seen: () => read('../seen') };
}

async function expectNoTrace(place, loop) {
  const { maker, seen } = watched(place, FITTED, RIGHT);
  const run = await place.run({ ...loop, maker });
  expect(verdicts(run)).toEqual(['rejected', 'promoted']);
  expect(seen()).toContain('Double a number');
  expect(seen()).not.toContain('zebra');
  return run;
}

describe('the maker finds no trace of a holdout', () => {
  test('that the loop also protects, and the run says how often it was asked', async () => {
    const run = await expectNoTrace(project(FILES), { ...LOOP, scope: { protect: ['exam/zebra/**'] } });
    expect(run).toMatchObject({ outcome: 'success', holdouts: { asked: 2 } });
  });

  long()('after a run without holdouts, or after an apply that merged', async () => {
    const place = project(FILES);
    await place.run({ ...LOOP, holdouts: undefined, maker: turns(RIGHT) });
    await expectNoTrace(place, LOOP);
    place.write({ 'notes.txt': 'meanwhile' });
    await place.apply();
    expect(place.read('exam/zebra/cases.sh')).toBe(UNSEEN);
    place.write(VISIBLE);
    await expectNoTrace(place, LOOP);
  });

  test('that is in the ref of "from"', async () => {
    await expectNoTrace(project(FILES), { ...LOOP, from: 'main' });
  });

  test.each([undefined, 'main'])('that git ignores, with "from" %s', async (from) => {
    await expectNoTrace(project({ ...FILES, '.gitignore': 'exam/\n' }), { ...LOOP, from });
  });

  long()('with "from" an earlier run, which must have hidden the same files', async () => {
    const place = project(FILES);
    const open = await place.run({ ...LOOP, holdouts: undefined, maker: turns(FITTED) });
    expect(await place.run({ ...LOOP, from: open.run, maker: turns(RIGHT) })).toMatchObject({ code: 2 });
    const earlier = await place.run({ ...LOOP, maker: turns(FITTED), budget: { attempts: 1 } });
    await expectNoTrace(place, { ...LOOP, from: earlier.run });
  });

  test('that is a script with no "files"', async () => {
    await expectNoTrace(project(FILES), { ...LOOP, holdouts: { zebra: 'sh exam/zebra/cases.sh' } });
  });

  test('that is a link to a folder elsewhere', async () => {
    const place = project(VISIBLE);
    write(place.top, { 'elsewhere/cases.sh': UNSEEN });
    place.sh('mkdir exam && ln -s ../../elsewhere exam/zebra');
    await expectNoTrace(place, LOOP);
  });

  test('in a loop file inside the project', async () => {
    const place = project(FILES);
    const { maker, seen } = watched(place, RIGHT);
    place.write({ 'loop.yaml': JSON.stringify({ ...LOOP, maker }) });
    expect(await place.json('run', '--yes')).toMatchObject({ outcome: 'success' });
    expect(seen()).not.toContain('zebra');
  });

  needs('bwrap')("in the sandbox, even in the project, Pawl's state and an agent's records", async () => {
    const home = { '.claude/projects/a/talk.jsonl': UNSEEN, '.codex/sessions/talk.jsonl': UNSEEN };
    const { top, succeeds } = stage(FILES, { home });
    const search = `grep -rl 'sh double.sh 2[1]' ${top}/project ${top}/home | grep .`;
    await succeeds({ ...LOOP, maker: { command: strictly(never(search), RIGHT) } });
  });
});

test('a holdout inside a carried folder is refused', async () => {
  const { pawl, loop } = project({ ...FILES, '.gitignore': 'exam/\n' });
  const refusal = await pawl('run', loop({ ...LOOP, carry: ['exam'], maker: turns(RIGHT) }), '--yes');
  expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining('would show the maker') });
});

test.each([
  ['a file at its path', save({ 'exam/zebra/cases.sh': 'true' }), 'exam/zebra/cases.sh'],
  ['a link above it', `${save({ 'mine/zebra/cases.sh': 'true' })} && ln -s mine exam`, 'exam'],
])('a holdout is not replaced by %s', async (_, edit, dropped) => {
  const run = await project(FILES).run({ ...LOOP, maker: turns(`${FITTED} && ${edit}`), budget: { attempts: 1 } });
  expect(run.attempts).toMatchObject([{ verdict: 'rejected', dropped: [dropped] }]);
});

test('a new test cannot disarm a holdout', async () => {
  const holdouts = { zebra: { ...LOOP.holdouts.zebra, run: 'cat test/*.sh exam/zebra/cases.sh | sh' } };
  const maker = turns(`${FITTED} && ${save({ 'test/early.sh': 'exit 0\n' })}`);
  expect(verdicts(await project(FILES).run({ ...LOOP, holdouts, maker, budget: { attempts: 1 } }))).toEqual([
    'rejected',
  ]);
});

test('a holdout that passed must still pass, short of the goal too', async () => {
  const checks = { ...LOOP.checks, later: 'test -f later' };
  const { run } = project({ ...FILES, 'double.sh': 'echo 42' });
  const result = await run({ ...LOOP, checks, maker: turns(FITTED, RIGHT) });
  expect(verdicts(result)).toEqual(['rejected', 'promoted']);
});

test('where only a holdout is red, meeting it is the gain', async () => {
  const { run } = project({ ...FILES, 'double.sh': 'echo 4' });
  const result = await run({ ...LOOP, maker: turns('touch other', RIGHT) });
  expect([result.outcome, ...verdicts(result)]).toEqual(['success', 'rejected', 'promoted']);
});

test('the next attempt reworks a rejected candidate', async () => {
  const result = await project(FILES).run({ ...LOOP, maker: turns(FITTED, `grep 'echo 4' double.sh && ${RIGHT}`) });
  expect(verdicts(result)).toEqual(['rejected', 'promoted']);
});

test('apply puts a merge to the holdouts', async () => {
  const place = project({ ...FILES, 'exam/zebra/cases.sh': `${UNSEEN} && test ! -e harm` });
  await place.run({ ...LOOP, maker: turns(RIGHT) });
  place.write({ harm: '' });
  expect(await place.pawl('apply', '--yes')).toMatchObject({ code: 2, stderr: expect.stringContaining('zebra') });
  expect(place.read('double.sh')).toBe('echo 0');
});
