import { expect, test } from 'vitest';
import { long } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { MARK, quoted, RIGHT, SAMPLE, SUITE, save, say, spec } from '../../support/sample.ts';
import { until } from '../../system/alive.ts';

const CHECKER = { command: `cat >> ~/questions; ${say({ verdict: 'pass' })}` };
const adds = (name, body, expected) =>
  `echo ${quoted(`exports.${name} = (text) => ${body};`)} >> src/text.js && ${save({ [`test/${name}.test.js`]: spec(name, `${name}('a')`, expected) })}`;
const TWICE = adds('twice', 'text + text', 'aa');
const FOURFOLD = adds('fourfold', 'exports.twice(exports.twice(text))', 'aaaa');
const outcomes = (run) => run.items?.map(({ outcome }) => outcome) ?? run.error;

function planned(plan, work) {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT, 'PLAN.md': plan.map((text) => `- [ ] ${text}\n`).join('') });
  const cases = Object.entries(work).map(([word, script]) => `*${word}*) ${script}\n;;`);
  const maker = { command: `case "$PAWL_ITEM" in\n${cases.join('\n')}\nesac` };
  const loop = { ...SUITE, discover: { tasks: 'PLAN.md' }, checker: CHECKER, maker, budget: { attempts: 2, stall: 1 } };
  return { ...p, work: (more = {}) => p.run({ ...loop, ...more }) };
}

long()('tasks are proved in order, and documentation or a marked task is judged by the checker', async () => {
  const { work, apply, read } = planned(['Add twice', 'Write a guide', 'Tidy up (no test)', 'Add fourfold'], {
    twice: TWICE,
    guide: save({ 'docs/guide.md': 'Read me' }),
    Tidy: "echo '// Tidy' >> src/text.js",
    fourfold: FOURFOLD,
  });
  const run = await work();
  expect([run.outcome, run.basis, outcomes(run)]).toEqual(['success', 'judged', Array(4).fill('success')]);
  expect(read('../home/questions')).toMatch(/only documentation.*rubric: The task is done, whole: Tidy up/s);
  await apply();
  expect(read('PLAN.md')).toMatch(/^(- \[x\] .*\n){4}$/);
  expect((await work()).outcome).toBe('no-op');
});

long()('a box with boxes under it is a task too, and may need no work of its own', async () => {
  const { work, write, apply, read } = planned([], { twice: TWICE, fourfold: FOURFOLD });
  write({ 'PLAN.md': '- [ ] Helpers\n  - [ ] Add twice\n    - [ ] Add fourfold\n' });
  expect(outcomes(await work({ discover: { tasks: 'PLAN.md', 'max-items': 1 } }))).toEqual([
    'no-op',
    'success',
    'success',
  ]);
  await apply();
  expect(read('PLAN.md')).not.toContain('[ ]');
});

test('the list stops at a task without a proof, and what came before can be applied', async () => {
  const untested = "echo 'exports.more = 1;' >> src/text.js; sed -i.bak 's/\\[ \\]/[x]/' PLAN.md; rm PLAN.md.bak";
  const { work, apply, read } = planned(['Add twice', 'Add more', 'Add fourfold'], { twice: TWICE, more: untested });
  expect(outcomes(await work({ keep: 'better' }))).toEqual(['success', 'stalled', null]);
  await apply();
  expect(read('PLAN.md')).toBe('- [x] Add twice\n- [ ] Add more\n- [ ] Add fourfold\n');
});

const AMENDING = `if grep -q 'Keep the name'; then ${TWICE}; else ${TWICE} && echo ' ' >> package.json && ${say({ amend: 'A new name' })}; fi`;

long()('later tasks build on an amendment, and all wait at its gate', async () => {
  const { work, json, apply, read, pawl } = planned(['Add twice', 'Add fourfold'], {
    twice: AMENDING,
    fourfold: FOURFOLD,
  });
  const run = await work();
  expect([run.outcome, outcomes(run), run.gates.length]).toEqual(['blocked', ['blocked', 'blocked'], 1]);
  expect((await json('apply', '--yes')).error.message).toContain('a gate waits');
  expect((await json('apply', '--yes', '--run', run.items[1].run)).code).toBe(2);
  expect(
    (await json('run', 'Go on now', '--check', 'false', '--agent-command', 'true', '--from', run.items[1].run)).code,
  ).toBe(2);
  expect((await pawl('approve', '--all', '--yes')).stdout).toContain('+++ b/package.json');
  expect(outcomes(await json('resume'))).toEqual(['success', 'success']);
  await apply();
  expect(read('src/text.js')).toContain('fourfold');
});

long()("a task's gate outlasts an interrupted resume, and so do the attempts that it spent", async () => {
  const { work, json, start, write, has, top } = planned(['Add twice'], { twice: AMENDING });
  const probe = `if [ -f ${top}/slow ]; then touch ${top}/probing; sleep 60; fi`;
  const { gates } = await work({ uses: { tracker: { probe } } });
  write({ '../slow': '' });
  const { child, ended } = start(['resume', '--yes']);
  await until(() => has('../probing'));
  child.kill('SIGINT');
  await ended;
  expect(await json('status')).toMatchObject({ gates, spend: { attempts: 1 } });
  expect((await json('apply', '--yes')).error.message).toContain('a gate waits');
  expect(await json('approve', gates[0].id)).toMatchObject({ gates: [], spend: { attempts: 1 } });
  expect((await json('apply', '--yes')).code).toBe(0);
});

test('a list does not start from work that waits at a gate', async () => {
  const { work, run } = planned(['Add twice'], { twice: TWICE });
  const gated = await run({ ...MARK, maker: { command: `touch mark Makefile; ${say({ amend: 'It needs one' })}` } });
  expect((await work({ from: gated.run })).error.message).toContain('your approval');
});

long()('a rejected amendment takes the later tasks with it, and they are worked again', async () => {
  const { work, json, apply, read } = planned(['Add twice', 'Add fourfold'], { twice: AMENDING, fourfold: FOURFOLD });
  const { gates } = await work();
  expect(outcomes(await json('reject', gates[0].id, '--why', 'Keep the name'))).toEqual([null, null]);
  expect(outcomes(await json('resume'))).toEqual(['success', 'success']);
  await apply();
  expect(read('package.json')).toBe(SAMPLE['package.json']);
  expect(read('PLAN.md')).toBe('- [x] Add twice\n- [x] Add fourfold\n');
});

test('a plan that is missing, or has no task, is an error', async () => {
  const { work, write } = planned([], {});
  write({ 'PLAN.md': '# Plan\n\nWe should think.\n' });
  expect((await work()).error.message).toContain('has no tasks');
  expect((await work({ discover: { tasks: 'NONE.md' } })).error.message).toContain('not among the files');
});

test('a plan of more than 1 MB is refused', async () => {
  const { code, error } = await planned(['x'.repeat(1024 ** 2)], {}).work();
  expect([code, error.message]).toEqual([2, 'PLAN.md is larger than the limit of 1 MB for a plan.']);
});

test('a task that no test can show is done by its reason, which the outcome repeats', async () => {
  const tidy = `echo '// Tidy' >> src/text.js; ${say({ no_test: 'It is a comment' })}`;
  const run = await planned(['Tidy up'], { Tidy: tidy }).work();
  expect([run.outcome, run.uncovered.join()]).toEqual(['success', expect.stringContaining('It is a comment')]);
});
