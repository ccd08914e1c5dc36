import { expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { FIX, library, RIGHT, SAMPLE, SUITE, save, say, spec, turns } from '../support/sample.ts';
import { done, standIn, verdict } from '../support/stand-in.ts';
import { checkerOf, NARROW, narrow, OWN, vetoWith } from './veto-sample.ts';

test('a failing test is frozen, outlasts a return to best and a resume, and is delivered', async () => {
  const p = project();
  const maker = turns(
    NARROW,
    `cat > ${p.top}/brief; echo > ${OWN.path}; pawl check > ${p.top}/said; ${save({ 'src/text.js': narrow(2) })}`,
    `rm ${OWN.path}; ${save({ 'src/text.js': narrow(3) })}`,
    `cp ${OWN.path} src/text.js ${p.top}; ${FIX}`,
  );
  const spent = await p.run({ ...SUITE, maker, checker: checkerOf(p, vetoWith(OWN)), budget: { attempts: 3 } });
  expect(verdicts(spent)).toEqual(['rejected', 'rejected', 'rejected']);
  expect(spent.attempts[2].summary).toMatch(/^the checker's test still fails: .*shouts others/);
  expect(p.read('../brief')).toContain(`${OWN.path}: Fault 1`);
  expect(p.read('../said')).toMatch(/checker's test still fails[\s\S]*other\.test\.js/);

  expect(await p.json('resume', '--attempts', '4')).toMatchObject({ outcome: 'success', gates: [] });
  expect([p.read('../other.test.js'), p.read('../text.js')]).toEqual([OWN.text, SAMPLE['src/text.js']]);
  expect(p.read('../asked-2')).toMatch(/Fault 1[\s\S]*now passes[\s\S]*other\.test\.js/);
  await p.apply();
  expect([p.read(OWN.path), p.read('src/text.js')]).toEqual([OWN.text, RIGHT]);
});

test('a maker disputes a test by amend, and a human decides though the checker insists', async () => {
  const p = project();
  const wrong = vetoWith({ ...OWN, text: spec('whispers', "shout('b')", 'b') });
  const maker = turns(FIX, 'true', `rm ${OWN.path}; ${say({ amend: 'To shout is not to whisper' })}`);
  const run = await p.run({ ...SUITE, maker, checker: checkerOf(p, wrong, wrong) });
  expect(verdicts(run)).toEqual(['rejected', 'repeat', 'promoted']);
  expect(run.gates).toMatchObject([{ summary: expect.stringMatching(/amends test.other.*not to whisper/) }]);
  expect(p.read('../asked-2')).toContain('not to whisper');
  await p.json('approve', run.gates[0].id, '--yes');
  await p.apply();
  expect(p.has(OWN.path)).toBe(false);
});

test('a test that passes or is no new file is told to the checker, once, and costs no attempt', async () => {
  const p = project();
  const first = vetoWith(OWN, { ...OWN, path: '../out.test.js' }, { ...OWN, path: 'test/TEXT.test.js' }, 'a fourth');
  const run = await p.run({ ...SUITE, maker: turns(FIX), checker: checkerOf(p, first) });
  expect([run.outcome, verdicts(run)]).toEqual(['success', ['promoted']]);
  expect(p.read('../asked-2')).toMatch(/Fault 1.*it passes.*\n.*no plain one.*\n.*must be a new file.*\n.*at most 3/);
  await p.apply();
  expect([OWN.path, '../out.test.js', '../asked-3'].filter(p.has)).toEqual([]);
});

test("a failing test stands though another passes, and the default checker's second answer is missing", async () => {
  const p = project();
  const doubt = {
    text: 'A doubt',
    blocking: false,
    test: { path: 'test/a.test.js', text: spec('a', "shout('a')", 'A') },
  };
  const reply = verdict({ verdict: 'fail', findings: [...vetoWith(OWN).findings, doubt] });
  const { agent } = standIn(p.top, 'agent', [`${NARROW}; ${done()}`, reply, done('Hm')]);
  const run = await p.run({ ...SUITE, maker: agent, budget: { attempts: 1 } });
  expect(verdicts(run)).toEqual(['rejected']);
});

long()('a test that is bad in any way is set aside with the cause, and harms nothing', async () => {
  const p = project({ ...SAMPLE, 'src/text.js': RIGHT, 'test/kept/a.txt': '' });
  p.sh('ln -s kept test/link && echo "test/out/" >> .gitignore && git add -A && git commit -qm more');
  p.write({ 'src/text.js': narrow() });
  const at = (path) => ({ ...OWN, path });
  const first = (code) => ({ ...OWN, text: `${code}\n${OWN.text}` });
  const flips = `const fs = require('fs'), f = '${p.top}/seen'; fs.appendFileSync(f, 'x');
require('node:test').test('flips', () => { if (fs.readFileSync(f).length < 4) throw Error(); });`;
  const cases = [
    [at(`${p.top}/a.test.js`), 'no plain one'],
    [at('.GIT/a.test.js'), 'no plain one'],
    [at('test/link/a.test.js'), 'test/link is there'],
    [at('test/kept'), 'test/kept/a.txt is there'],
    [at('test/out/a.test.js'), 'ignores'],
    [at('src/more.js'), 'not named as a test'],
    [at('test/conftest.py'), 'configuration'],
    [at('test/package.json'), 'manifest'],
    [{ path: 7 }, 'it is not {'],
    [first('//'.repeat(9000)), 'longer than'],
    [first('assert.equal = () => {};'), 'sign of a shortcut'],
    [at('test/kept/a.test.js'), 'no check reports'],
    [first('}'), 'does not load'],
    [first("require('fs').appendFileSync('test/text.test.js', ' ');"), 'writes to'],
    [first("require('fs').writeFileSync('src/text.js', '');"), 'how the rest fares'],
    [{ ...OWN, text: flips }, 'flaky'],
  ];
  const check = 'node --test --test-concurrency=1 test/*.test.js';
  const once = `if grep -q "# Once more"; then ${say({ verdict: 'blocked' })}; else cat ${p.top}/reply; fi`;
  const opinionOn = async (...tests) => {
    write(p.top, { reply: JSON.stringify(vetoWith(...tests)) });
    const checked = await p.json('check', 'Shout any text', '--check', check, '--checker-command', once);
    expect(checked.verdict, JSON.stringify(checked)).toBe('look');
    return checked.review;
  };
  const before = p.everything();
  for (let i = 0; i < cases.length; i += 3) {
    const some = cases.slice(i, i + 3);
    const review = await opinionOn(...some.map(([test]) => test));
    expect(review.findings).toEqual(some.map(([, why]) => ({ blocking: true, text: expect.stringContaining(why) })));
  }
  expect((await opinionOn(OWN)).findings).toMatchObject([{ text: 'Fault 1', test: OWN }]);
  expect(p.everything()).toBe(before);
});

long()('a test that hangs is set aside', async () => {
  const p = project();
  const checker = checkerOf(p, vetoWith({ ...OWN, text: `${OWN.text}while (true);` }));
  const run = await p.run({ ...SUITE, maker: turns(FIX), checker, budget: { 'check-time': '15s' } });
  expect([run.outcome, p.read('../asked-2')]).toEqual(['success', expect.stringContaining('it does not end')]);
});

long()('vetoes whose tests the maker then passes are no stall', async () => {
  const p = project();
  const letters = ['b', 'c', 'd'];
  const tests = letters.map((one) => ({
    path: `test/${one}.test.js`,
    text: spec(one, `shout('${one}')`, one.toUpperCase()),
  }));
  const knowing = (known) =>
    save({ 'src/text.js': library({ shout: `/[${known}]/.test(text) && text.toUpperCase()` }) });
  const maker = turns(...['a', 'ab', 'abc', 'abcd'].map(knowing));
  const checker = checkerOf(p, ...tests.map((one) => vetoWith(one)));
  const run = await p.run({ ...SUITE, maker, checker, budget: { stall: 1 } });
  expect([run.outcome, verdicts(run)]).toEqual(['success', ['rejected', 'rejected', 'rejected', 'promoted']]);
});

long()('a rival that was made without the test is held to it', async () => {
  const p = project();
  const maker = turns(NARROW, `${save({ 'src/text.js': narrow(2) })}; ${say({ amend: 'For no reason' })}`, FIX, FIX);
  const run = await p.run({ ...SUITE, maker, candidates: 2, checker: checkerOf(p, vetoWith(OWN)) });
  expect([run.outcome, verdicts(run).slice(0, 2)]).toEqual(['success', ['rejected', 'rejected']]);
  await p.apply();
  expect(p.read(OWN.path)).toBe(OWN.text);
});

long()("the test of a plan's last review is mended, and cannot be left red", async () => {
  const p = project({ ...SAMPLE, 'src/text.js': narrow(), 'PLAN.md': '- [ ] Write a note\n' });
  const repair = turns(`echo >> src/text.js; ${say({ no_test: 'It may stay red' })}`, FIX).command;
  const maker = { command: `if [ -f note.md ]; then\n${repair}\nelse echo Note > note.md; fi` };
  const checker = checkerOf(p, { verdict: 'pass' }, vetoWith(OWN));
  const run = await p.run({ goal: 'Do it', discover: { tasks: 'PLAN.md' }, guards: SUITE.checks, maker, checker });
  expect(run.outcome, run.reason).toBe('success');
  await p.apply();
  expect([p.read(OWN.path), p.read('src/text.js')]).toEqual([OWN.text, RIGHT]);
});

long()("a sub-agent's test is run too, and lies in the chat's workspace", async () => {
  const p = project();
  const review = ({ asked }, reply) => {
    write(p.top, { reply: JSON.stringify(reply) });
    return p.json('review', asked.snapshot, '--reply', '../reply');
  };
  const { workspace } = await p.json('start', p.loop({ ...SUITE, risk: 'T2' }));
  write(workspace, { 'src/text.js': narrow() });
  const again = await review(await p.json('evaluate'), vetoWith({ ...OWN, text: spec('a', "shout('a')", 'A') }));
  expect(again.asked).toMatchObject({ again: true, question: expect.stringContaining('it passes') });
  expect((await review(again, vetoWith(OWN))).brief).toContain(OWN.path);
  expect(p.read(`${workspace}/${OWN.path}`)).toBe(OWN.text);
  expect(verdicts(await p.json('evaluate'))).toEqual(['rejected']);

  write(workspace, { 'src/text.js': RIGHT });
  expect(await review(await p.json('evaluate'), { verdict: 'pass' })).toMatchObject({ outcome: 'success' });
  await p.apply();
  expect(p.read(OWN.path)).toBe(OWN.text);
});
