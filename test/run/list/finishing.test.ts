import { expect, test } from 'vitest';
import { long } from '../../support/needs.ts';
import { project, verdicts } from '../../support/project.ts';
import { MARK, quoted, RIGHT, SAMPLE, SUITE, save, say, spec } from '../../support/sample.ts';
import { until } from '../../system/alive.ts';

const PASS = say({ verdict: 'pass' });
const veto = (text) => say({ verdict: 'fail', findings: [{ text, blocking: true }] });
const RED = save({ 'test/twice.test.js': spec('doubles', "twice('a')", 'aa') });
const TWICE = `echo ${quoted('exports.twice = (text) => text + text;')} >> src/text.js`;
const outcomes = (run) => run.items?.map(({ outcome }) => outcome) ?? run.error;

/** `work` has a script for each task, by a word of its text. Briefs and questions are kept in the home folder. */
function planned(work, files: object = { ...SAMPLE, 'src/text.js': RIGHT }) {
  const tasks = Object.keys(work).filter((words) => words !== 'review');
  const p = project({ ...files, 'PLAN.md': `Keep it small.\n\n${tasks.map((text) => `- [ ] ${text}\n`).join('')}` });
  const cases = Object.entries(work).map(([words, script]) => `*${quoted(words)}*) ${script}\n;;`);
  const maker = { command: `cat >> ~/briefs; case "$PAWL_ITEM" in\n${cases.join('\n')}\nesac` };
  const checker = { command: `cat >> ~/questions; ${PASS}` };
  const loop = { ...SUITE, discover: { tasks: 'PLAN.md' }, checker, maker, budget: { attempts: 3, stall: 2 } };
  return { ...p, loop, work: (more = {}) => p.run({ ...loop, ...more }) };
}

long()('a red test is mended by a later task, a checkpoint needs no edit, and the whole is reviewed', async () => {
  const { work, apply, read, pawl } = planned({
    'Write a failing test': `${RED}; ${say({ lesson: 'Exports go last' })}`,
    'See it fail': `sed 's/ ] See/x] See/' PLAN.md > ../ticked; mv ../ticked PLAN.md`,
    Implement: TWICE,
  });
  const run = await work();
  expect([run.outcome, outcomes(run)]).toEqual(['success', ['success', 'no-op', 'success']]);
  expect(read('../home/briefs')).toMatch(
    /left failing.*doubles.*Exports go last.*> Keep it small.*> - \[ \] Implement/s,
  );
  expect(read('../home/questions')).toMatch(/leaves tests failing.*changed nothing.*last review.*\+exports.twice/s);
  expect((await pawl('report')).stdout).toMatch(
    /^(?!.*(dropped|tolerated|proves the goal yet)).*last review: It passed/s,
  );
  expect((await pawl('status')).stdout).toMatch(
    /Evidence +The work of 2 items held.*review passed 2 of them, and then the whole/s,
  );
  await apply();
  expect(read('PLAN.md')).not.toContain('[ ]');
});

test('a plan that ends red says so, and its work can be applied', async () => {
  const { work, apply, has } = planned({ 'Write a failing test': RED });
  const run = await work();
  expect([run.outcome, run.reason]).toEqual(['stalled', expect.stringMatching(/still fail.*doubles/)]);
  await apply();
  expect(has('test/twice.test.js')).toBe(true);
});

test('an empty turn that the checker vetoes ticks nothing, and its reason is heard once', async () => {
  const { work, read } = planned({ 'Add twice': `[ $PAWL_ATTEMPT = 1 ] || ${say({ no_test: 'It is there' })}` });
  const checker = { command: `echo asked >> ~/questions; ${veto('There is no twice')}` };
  const run = await work({ checker, budget: { stall: 3 } });
  expect(read('../home/questions')).toBe('asked\nasked\n');
  expect([run.outcome, run.reason]).toEqual(['stalled', expect.stringContaining('There is no twice')]);
});

long()('with no checker, one yes covers a gutted test and an empty turn, and a no starts them anew', async () => {
  const gutted = `${save({ 'test/twice.test.js': spec('doubles', "first('a')", 'a') })}; ${say({ amend: 'Simpler' })}`;
  const { work, json, pawl, read } = planned({
    'Write a failing test': RED,
    Implement: gutted,
    Commit: 'echo Committed >> PLAN.md',
  });
  const run = await work({ checker: undefined });
  expect([run.outcome, run.gates.length]).toEqual(['blocked', 1]);
  expect((await json('apply', '--yes')).error.hint).toContain(run.gates[0].id);
  await json('reject', run.gates[0].id, '--why', 'Leave the test alone');
  const { gates } = await json('resume');
  expect(read('../home/briefs')).toContain('Leave the test alone');
  expect((await pawl('approve', gates[0].id, '--yes')).stdout).toMatch(/changed nothing.*-test\('doubles'.*success/s);
});

long()('a veto of the last review goes to a maker, and a kill there loses nothing', async () => {
  const { loop, start, json, write, has, apply, top } = planned({
    Tidy: `echo '// Tidy' >> src/text.js; ${say({ no_test: 'It is a comment' })}`,
    review: save({ 'docs/twice.md': 'It doubles.' }),
  });
  const last = `[ -f ${top}/asked ] || { touch ${top}/asked; sleep 60; }; [ -f docs/twice.md ] || { ${veto('No page')}; exit; }`;
  write({
    '../loop.yaml': JSON.stringify({
      ...loop,
      checker: { command: `if grep -q 'the last review'; then ${last}; fi; ${PASS}` },
    }),
  });
  const { child, ended } = start(['run', '../loop.yaml', '--yes']);
  await until(() => has('../asked'));
  child.kill('SIGKILL');
  await ended;
  expect((await json('resume')).items).toMatchObject([{ id: '1' }, { id: 'last review', outcome: 'success' }]);
  await apply();
  expect(has('docs/twice.md')).toBe(true);
});

long()('under prove: true, a repair of the whole needs a proof too', async () => {
  const thrice = `echo ${quoted('exports.thrice = (text) => text.repeat(3);')} >> src/text.js`;
  const proof = save({ 'test/thrice.test.js': spec('triples', "thrice('a')", 'aaa') });
  const { work, json } = planned({
    Implement: `${RED}; ${TWICE}`,
    review: `grep -q thrice src/text.js || ${thrice}; [ $PAWL_ATTEMPT = 1 ] || { ${proof}; }`,
  });
  const last = `grep -q 'the last review' && ! grep -q thrice src/text.js`;
  const run = await work({
    prove: true,
    checker: { command: `if ${last}; then ${veto('No thrice')}; else ${PASS}; fi` },
  });
  expect(outcomes(run)).toEqual(['success', 'success']);
  expect(verdicts(await json('log', '--run', run.items[1].run))).toEqual(['no-gain', 'promoted']);
  expect((await json('verify')).code).toBe(0);
});

long()('a plan starts a project, whose test command is then found', async () => {
  const { work, json, apply, sh } = planned(
    {
      'Set up': save({ 'package.json': SAMPLE['package.json'] }),
      'Write a failing test': RED,
      Implement: `mkdir src; ${TWICE}`,
    },
    {},
  );
  const run = await work({ checks: undefined });
  expect([outcomes(run), run.gates.length]).toEqual([['blocked', 'blocked', 'blocked'], 1]);
  expect((await json('log', '--run', run.items[2].run)).attempts[0].summary).toMatch(/proved by .*doubles/);
  expect((await json('approve', run.gates[0].id)).outcome).toBe('success');
  await apply();
  expect(sh('npm test')).toContain('pass 1');
});

test('items wait for their dependencies, and one that cannot have them is named', async () => {
  const needs = { b: ['a'], a: [], bad: [], c: ['bad'], d: ['nobody'], e: ['f'], f: ['e'] };
  const items = Object.entries(needs).map(([id, names]) => ({ id, needs: names }));
  const id = `$(echo "$PAWL_ITEM" | cut -d'"' -f4)`;
  const run = await project({ 'README.md': '' }).run({
    ...MARK,
    discover: { run: `echo ${quoted(JSON.stringify(items))}`, workers: 3 },
    checks: { mark: `test -f ${id}` },
    maker: { command: `case ${id} in a|d) touch ${id};; b) cp a b;; esac` },
    budget: { attempts: 1 },
  });
  expect(outcomes(run)).toEqual(['success', 'success', 'exhausted', null, 'success', null, null]);
  expect(run.reason).toMatch(/c was not worked: it depends on bad.*in a cycle/);
  expect(run.uncovered.join()).toContain('nobody, which is no open item');
});

long()(
  'a maker hears that a red test can be its proof, and a plan with no checker says that nobody read it',
  async () => {
    const wrong = `echo ${quoted('exports.twice = (text) => text;')} >> src/text.js`;
    const { pawl, read, loop } = planned({
      'Write a failing test': RED,
      Implement: `${wrong}; pawl check > ~/heard; git checkout -q src; ${TWICE}`,
    });
    const { stdout } = await pawl('run', '--tasks', 'PLAN.md', '--agent-command', loop.maker.command, '--yes');
    expect(read('../home/heard')).toMatch(/an earlier task left red: .*doubles/);
    expect(stdout).toMatch(/2 of 2 tasks are done.*nobody has reviewed the diff/s);
  },
);
