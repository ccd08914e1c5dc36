import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { library, MARK, SUITE, save, say, spec, turns } from '../support/sample.ts';
import { done, limited, standIn } from '../support/stand-in.ts';
import { isAlive, until } from '../system/alive.ts';

const VETO = say({ verdict: 'fail', findings: [{ text: 'It is ugly', blocking: true }] });
const CHECK_LOOKS = `if [ -f ugly ]; then ${VETO}; else ${say({ verdict: 'pass' })}; fi`;

const marks = (...names) => ({
  goal: 'Leave marks',
  checks: Object.fromEntries(names.map((name) => [name, `test -f ${name}`])),
});
const summaries = (run) => run.attempts.map(({ summary }) => summary);
const after = (condition) => `until ${condition}; do sleep 0.05; done`;
const journalHas = (p, text) => `grep -qs '${text}' ${p.state}/projects/*/runs/*/journal.jsonl`;
const hang = (p, name) => `echo $$ > ${p.top}/${name}.new; mv ${p.top}/${name}.new ${p.top}/${name}; exec sleep 600`;
const judged = (p, n) => until(async () => (await p.json('status')).attempts?.some((attempt) => attempt.n === n));

long()('makers work at once, apart and with different leans, and their gains in one file add up', async () => {
  const p = project();
  const meet = `cat > ${p.top}/brief-$PAWL_ATTEMPT; pwd >> ${p.top}/places; ${after(`[ $(wc -l < ${p.top}/places) = 3 ]`)}`;
  const edit = (bodies) => `${meet}; ${save({ 'src/text.js': library(bodies) })}`;
  const maker = turns(edit({ trim: 'text' }), `${edit({ shout: 'text' })}; touch tsconfig.json`, edit({ first: '0' }));
  const run = await p.run({ ...SUITE, maker, candidates: 3 });
  expect(run).toMatchObject({ outcome: 'success', best: { attempt: 2 }, spend: { attempts: 3 } });
  expect(verdicts(run)).toEqual(['promoted', 'promoted', 'regressed']);
  expect(run.attempts[1]).toMatchObject({
    summary: expect.stringMatching(/^merged onto attempt 1: .*trims/),
    dropped: ['tsconfig.json'],
  });
  expect(new Set(p.read('../places').trim().split('\n')).size).toBe(3);
  expect(new Set([1, 2, 3].map((n) => p.read(`../brief-${n}`).match(/You race 2 other.*/)[0])).size).toBe(3);

  for (const view of [['log'], ['log', '--follow'], ['show', '2'], ['report']])
    expect((await p.pawl(...view)).stdout, view.join(' ')).toContain('merged onto attempt 1');
  const { files, patch } = await p.json('diff', '2');
  expect(files).toMatchObject([{ path: 'src/text.js' }, { path: 'tsconfig.json' }]);
  expect(patch).not.toContain('+exports.shout');
  expect((await p.pawl('verify', '--yes')).code).toBe(0);
  await p.apply();
  expect(p.read('src/text.js')).toBe(library());
  await p.json('undo', '--yes');
  expect(p.sh('git status --porcelain')).toBe('');
});

test('the first to meet the goal stops the rest, whichever agents they are', async () => {
  const p = project({});
  const winner = standIn(p.top, 'winner', [`${after(`[ -f ${p.top}/pid ]`)}; touch mark; ${done()}`]);
  const run = await p.run({
    ...MARK,
    candidates: [{ command: `touch half; ${hang(p, 'pid')}` }, winner.agent],
    checker: 'none',
  });
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 2, cost: 0.25 } });
  expect(run.attempts).toMatchObject([
    { maker: 'command', verdict: 'no-gain', summary: 'attempt 2 met the goal first' },
    { maker: 'claude', verdict: 'promoted' },
  ]);
  expect(isAlive(p.read('../pid'))).toBe(false);
  expect((await p.json('diff')).files).toMatchObject([{ path: 'mark' }]);
});

long()(
  'a conflict, a twin and a pair that breaks a guard are told apart, and the last race fits the budget',
  async () => {
    const p = project({ notes: '' });
    const both = 'touch a b; echo one > notes';
    const run = await p.run({
      ...marks('a', 'b', 'c', 'd', 'never'),
      guards: { apart: '! [ -f a -a -f d ]' },
      maker: turns('touch c; echo two > notes', both, `${both}; exit 1`, 'touch d', 'touch c'),
      candidates: 4,
      budget: { attempts: 5 },
    });
    expect(run).toMatchObject({ outcome: 'exhausted', best: { attempt: 5 } });
    expect(verdicts(run)).toEqual(['no-gain', 'promoted', 'repeat', 'regressed', 'promoted']);
    expect(summaries(run).slice(0, 4)).toEqual([
      'attempt 2 is best, and the two conflict in notes',
      expect.not.stringContaining('merged'),
      'attempt 2 already holds its edits',
      expect.stringMatching(/^merged onto attempt 2: .*apart/),
    ]);
  },
);

test.each(['SIGKILL', 'stop'])('%s in mid-race leaves no process, and resume loses no work', async (how) => {
  const p = project({});
  const idle = `if [ -f ${p.top}/idle ]; then touch c; else ${hang(p, 'idle')}; fi`;
  const maker = turns(`echo called >> ${p.top}/calls; touch a`, `touch b; ${hang(p, 'busy')}`, idle, 'touch junk');
  const { child, ended } = p.start(['run', p.loop({ ...marks('a', 'b', 'c'), maker, candidates: 4 }), '--yes']);
  await until(() => p.has('../idle') && p.has('../busy') && p.has('../calls'));
  await judged(p, 4);
  expect((await p.pawl('status')).stdout).toMatch(/Attempt 2 +the maker is working\nAttempt 3 +the maker is working/);
  expect((await p.pawl('show', '3')).stderr).toContain('not handed in yet');
  if (how === 'stop') await p.json('stop');
  else child.kill(how);
  await ended;
  await until(() => !isAlive(p.read('../idle')) && !isAlive(p.read('../busy')));

  expect(await p.json('resume', '--attempts', '3')).toMatchObject({ outcome: 'exhausted', spend: { attempts: 3 } });
  const run = await p.json('resume', '--attempts', '4');
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 4 } });
  expect(p.read('../calls')).toBe('called\n');
});

test("work that a usage limit cut short goes on from its own start after a rival's promotion", async () => {
  const p = project({});
  const script = `case $PAWL_ATTEMPT in
    1) ${after(journalHas(p, '"missed"'))}; touch a; ${done()} ;;
    *) if [ -f half ]; then touch b; ${done()}; else touch half; ${limited(3 * 86_400)}; fi ;;
  esac`;
  const first = await p.run({
    ...marks('a', 'b'),
    maker: standIn(p.top, 'maker', [script]).agent,
    checker: 'none',
    candidates: 2,
  });
  expect(first).toMatchObject({ outcome: 'blocked', best: { attempt: 1 }, spend: { attempts: 1 } });
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 2, cost: 0.5 } });
  expect((await p.json('diff')).files).toMatchObject([{ path: 'a' }, { path: 'b' }, { path: 'half' }]);
  expect((await p.json('show', '2')).brief).toMatch(/unfinished edits.*# Checks: 0 of 2 pass/s);
});

test('a checker without a verdict blocks the run in mid-race, and the work of the others is kept', async () => {
  const p = project({});
  const maker = turns(`${after(`[ -f ${p.top}/pid ]`)}; touch mark ugly`, `touch mark; ${hang(p, 'pid')}`);
  const checker = { command: `sh ${p.top}/reply` };
  expect(await p.run({ ...MARK, maker, checker, candidates: 2 })).toMatchObject({ outcome: 'blocked', attempts: [] });
  expect(isAlive(p.read('../pid'))).toBe(false);
  p.write({ '../reply': CHECK_LOOKS });
  expect(verdicts(await p.json('resume'))).toEqual(['rejected', 'promoted']);
});

long()('a holdout or a veto of the first at the goal stops no rival', async () => {
  const p = project({ 'hidden/check.sh': '! test -f fake' });
  const third = `${after(`[ $(cat ${p.state}/projects/*/runs/*/journal.jsonl | grep -c '"rejected"') = 2 ]`)}; touch mark`;
  const run = await p.run({
    ...MARK,
    holdouts: { unseen: { run: 'sh hidden/check.sh', files: ['hidden'] } },
    checker: { command: CHECK_LOOKS },
    maker: turns('touch mark fake', 'touch mark ugly', third),
    candidates: 3,
  });
  expect(verdicts(run)).toEqual(['rejected', 'rejected', 'promoted']);
  expect((await p.json('diff')).files).toMatchObject([{ path: 'mark' }]);
});

long()("a merged attempt carries its rival's amendment to the gate, and a rejection undoes both", async () => {
  const p = project({});
  const amends = `touch a tsconfig.json; ${say({ amend: 'It needs settings' })}`;
  const maker = turns(amends, 'touch b', 'touch a', 'touch b');
  const { outcome, gates } = await p.run({ ...marks('a', 'b'), maker, candidates: 2 });
  expect([outcome, gates[0].summary]).toEqual([
    'blocked',
    expect.stringMatching(/^Attempt 2 builds on attempt 1, which amends tsconfig.json/),
  ]);
  await p.json('reject', gates[0].id, '--why', 'No settings');
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', best: { attempt: 4 } });
  expect((await p.json('diff')).files).toMatchObject([{ path: 'a' }, { path: 'b' }]);
});

test('a halting guard stops the other makers, and the report counts one council for a race', async () => {
  const p = project({});
  const maker = turns('true', 'true', `${after(`[ -f ${p.top}/pid ]`)}; touch fire`, hang(p, 'pid'));
  const guards = { calm: { run: '! test -f fire', halt: true } };
  const council = [{ command: say({ advice: 'Think again' }) }];
  const run = await p.run({ ...MARK, guards, maker, council, candidates: 2, budget: { attempts: 4 } });
  expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('halting guard') });
  expect(isAlive(p.read('../pid'))).toBe(false);
  expect(summaries(await p.json('resume'))[3]).toBe('the maker was stopped before it changed anything');
  expect((await p.pawl('report')).stdout).toContain('It was asked 1 time.');
});

long()('gains of a metric add up, the greatest first, and a later run builds on them', async () => {
  const p = project({ 'load/a': '1\n', 'load/b': '1\n1\n1\n', 'load/c': '1\n' });
  const metric = { run: 'cat load/* | wc -l', direction: 'lower', target: 1 };
  const run = await p.run({ goal: 'Less', metric, maker: turns(': > load/a', ': > load/b'), candidates: 2 });
  expect(run).toMatchObject({ outcome: 'success', best: { attempt: 1, metric: 1 } });
  expect(run.attempts[0].summary).toMatch(/^merged onto attempt 2: /);
  await p.apply();
  await p.run({ ...MARK, from: run.run, maker: turns('touch mark') });
  await p.apply();
  expect(p.sh('git status --porcelain')).toBe(' M load/a\n M load/b\n?? mark\n');
});

long()("under prove, a gain without a test is merged with its rival's proof", async () => {
  const p = project();
  const proof = { 'src/text.js': library({ trim: 'text' }), 'test/new.test.js': spec('new', "shout('b')", 'B') };
  const maker = turns(save(proof), save({ 'src/text.js': library({ shout: 'text' }) }));
  const run = await p.run({
    ...SUITE,
    prove: true,
    checker: { command: say({ verdict: 'pass' }) },
    maker,
    candidates: 2,
  });
  expect(run).toMatchObject({ outcome: 'success', best: { attempt: 2 } });
  expect((await p.json('show', '2')).proofs.join()).toContain('new');
});

long()("a list's items each have their race", async () => {
  const p = project({});
  const id = '$(printf %s "$PAWL_ITEM" | tr -dc 0-9)';
  const run = await p.run({
    goal: 'Leave marks',
    discover: { run: `echo '{"id":1}'; echo '{"id":2}'`, workers: 2 },
    checks: { one: `test -f ${id}-1`, two: `test -f ${id}-2` },
    maker: { command: `touch ${id}-$PAWL_ATTEMPT` },
    candidates: 2,
  });
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 4 } });
  expect((await p.json('diff')).files).toMatchObject([
    { path: '1-1' },
    { path: '1-2' },
    { path: '2-1' },
    { path: '2-2' },
  ]);
});

test("the flag takes the place of the file's key", async () => {
  const p = project({});
  const file = p.loop({ ...marks('1', '2'), maker: { command: 'touch $PAWL_ATTEMPT' }, candidates: 5 });
  const { code, stdout } = await p.pawl('run', file, '--yes', '--candidates', '2');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/2 makers race.*merged onto attempt 1/s)]);
});

test.each([
  [{ candidates: 0 }, /candidates/],
  [{ candidates: 33 }, /candidates.*32/],
  [{ candidates: 2.5 }, /candidates/],
  [{ candidates: 'claude' }, /candidates.*a list of agents/],
  [{ candidates: [] }, /candidates.*at least one/],
  [{ candidates: ['claude', 'nobody'] }, /candidates/],
  [{ candidates: 2, actions: { ship: { run: 'true' } } }, /"candidates" cannot go with "actions"/],
])('a loop with %j is refused', async (keys, message) => {
  const p = project({}, { git: false });
  const { code, stderr } = await p.pawl('run', p.loop({ ...MARK, maker: { command: 'true' }, ...keys }), '--yes');
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.each(['0', '-1', '33', '1.5', '', 'claude,', 'claude,nobody'])('--candidates=%j is refused', async (value) => {
  const { code, stderr } = await project({}, { git: false }).pawl(
    'run',
    'Leave a mark',
    '--check',
    'false',
    `--candidates=${value}`,
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining('candidates')]);
});
