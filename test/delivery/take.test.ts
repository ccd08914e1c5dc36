import { expect, test } from 'vitest';
import { hosted } from '../support/github.ts';
import { long, needs } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { MARK, say, turns } from '../support/sample.ts';
import { expectRefusal, text } from './finished.ts';

const GUARDED = { ...MARK, guards: { kept: 'test -f kept', calm: 'test ! -f storm -o ! -f one' } };
const AMEND = `echo all: > Makefile; ${say({ amend: 'It needs a target' })}`;
const words = (command) => command.slice(command.lastIndexOf('pawl ') + 5).split(' ');

long()(
  'a failed run offers its work, which is taken knowingly, replaced, undone and outlived by a success',
  async () => {
    const p = project({ kept: '', notes: text('old', 'old') });
    const maker = turns('rm kept; touch one Makefile', 'touch kept two', 'true', 'rm -f one two; touch mark');
    const run = await p.run({ ...GUARDED, maker, budget: { attempts: 3, stall: 9 } });
    expect(verdicts(run)).toEqual(['regressed', 'no-gain', 'repeat']);
    expect(run.next.slice(-2)).toEqual(['pawl diff 2 --as-applied', 'pawl apply --attempt 2']);
    expect((await p.json('diff', '2', '--as-applied')).files.map(({ path }) => path)).toEqual(['one', 'two']);
    expect((await p.pawl('status')).stdout).toMatch(/Nearest +Attempt 2 .* verdict is no-gain/);
    expect((await p.pawl('apply')).stdout).toMatch(/Nothing: no attempt[\s\S]*no-gain[\s\S]*pawl apply --attempt 2/);
    await expectRefusal(p, ['apply', '--attempt', '0'], 'the baseline');
    await expectRefusal(p, ['apply', '--attempt', '9'], 'has no attempt 9');
    const unasked = await p.pawl('apply', '--attempt', '1');
    expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
    expect(unasked.stdout).toMatch(/verdict is regressed[\s\S]*Dropped from attempt 1: its edit to Makefile/);

    // Its own failure is accepted, and one that only the merge has is not.
    p.write({ storm: '', notes: text('old', 'mine') });
    await expectRefusal(p, ['apply', '--attempt', '1'], 'calm');
    p.sh('rm storm');
    const there = () => ['kept', 'one', 'two', 'mark'].filter(p.has).join();
    expect(await p.json('apply', '--attempt', '1', '--yes')).toMatchObject({
      code: 0,
      attempt: 1,
      outcome: 'exhausted',
    });
    expect(there()).toBe('one');
    expect((await p.json('apply')).files).toEqual([]);
    expect((await p.json('apply', '--attempt', '3', '--yes')).faults[1]).toContain(
      'In attempt 2 these files were no-gain',
    );
    expect(there()).toBe('kept,one,two');
    expect((await p.pawl('status')).stdout).toMatch(
      /attempt 1 \(regressed, taken by hand\) to your files, since replaced/,
    );
    expect((await p.pawl('report')).stdout).toMatch(/## Applied[\s\S]*attempt 3 .*repeat/);
    await p.json('undo', '--yes');
    expect(there()).toBe('one');

    expect(await p.json('resume', '--attempts', '4')).toMatchObject({
      outcome: 'success',
      next: ['pawl diff', 'pawl apply'],
    });
    await p.apply();
    expect([there(), p.read('notes')]).toEqual(['kept,mark', text('old', 'mine')]);
    const onBranch = await p.json('apply', '--attempt', '1', '--branch', 'first', '--yes');
    expect(onBranch).toMatchObject({ code: 0, outcome: null });
    expect(p.sh('git log -1 --format=%b first')).toMatch(/Attempt 1 .* taken by hand.\nIts verdict was "regressed"/);
  },
);

test("amendments, a tier that nobody assessed and a human's no each need a human's yes to those files", async () => {
  const p = project({ kept: '' });
  const maker = turns('rm kept; mkdir auth; touch auth/login', `rm kept; ${AMEND}`, `touch mark; ${AMEND}`);
  const run = await p.run({ ...GUARDED, maker, keep: 'better' });
  await p.json('reject', run.gates[0].id);
  for (const [i, why] of [
    'high-risk work: it touches auth/login',
    'amends Makefile',
    'a human has rejected',
  ].entries()) {
    const take = ['apply', '--attempt', String(i + 1), '--force', '--yes'];
    const { message, hint } = (await p.json(...take)).error;
    expect(message).toContain(why);
    p.env.PAWL_ROLE = 'maker';
    await expectRefusal(p, words(hint), 'Only a human');
    delete p.env.PAWL_ROLE;
    expect((await p.pawl(...words(hint))).stdout).toMatch(/diff --git[\s\S]*Next +pawl apply --attempt/);
    expect(await p.json(...take)).toMatchObject({ code: 0 });
  }
  expect(['auth', 'kept', 'Makefile', 'mark'].filter(p.has)).toEqual(['kept', 'Makefile', 'mark']);
  expect(await p.json('status')).toMatchObject({ risk: 'T1', best: { attempt: 0 }, gates: [] });
});

test('a repair holds the amendments of the attempt that it builds on', async () => {
  const p = project({ kept: '' });
  await p.run({ ...GUARDED, maker: turns(`rm kept; ${AMEND}`, 'touch kept'), budget: { attempts: 2 } });
  await expectRefusal(p, ['apply', '--attempt', '2'], 'amends Makefile');
});

test('a veto is told, and one of the baseline is nothing to apply', async () => {
  const p = project({});
  const veto = say({ verdict: 'fail', findings: [{ text: 'It is too terse', blocking: true }] });
  const checker = { command: `echo >> ~/asked; ${veto}`, rubric: 'It is ample' };
  await p.run({ goal: 'Write it up', checker, maker: turns('touch guide'), budget: { attempts: 1 } });
  const asked = p.read('../home/asked');
  expect(await p.json('apply')).toMatchObject({ code: 0, files: [] });
  expect((await p.json('apply', '--attempt', '1', '--yes')).faults.join()).toContain('too terse');
  expect([p.has('guide'), p.read('../home/asked')]).toEqual([true, asked]);
});

needs('gh')('the pull request of a taken attempt says what it is, and a secret in one is not pushed', async () => {
  const key = 'made-up-key-0123456789';
  const p = project({ kept: '' }, { variables: { SOME_TOKEN: key } });
  const hub = await hosted(p);
  await p.run({ ...GUARDED, maker: turns(`echo ${key} > one`, 'rm kept', 'touch mark'), keep: 'better' });
  await expectRefusal(p, ['apply', '--attempt', '1', '--pr'], 'holds a secret');
  const { branch } = await p.json('apply', '--attempt', '2', '--pr', '--yes');
  expect(hub.remote(`ls-tree --name-only ${branch}`)).toBe('');
  expect(hub.pulls[0].body).toMatch(/This is attempt 2 [\s\S]*verdict is regressed[\s\S]*deleted kept/);
  expect(hub.pulls[0].body).not.toMatch(/1 of 1 checks|added mark/);
  expect((await p.pawl('status')).stdout).toMatch(/Pushed +attempt 2 \(taken by hand\)/);
});

test("an item's attempt goes on top of what its list has merged, behind its own gate", async () => {
  const p = project({ kept: '' });
  const id = '$(echo "$PAWL_ITEM" | tr -dc 12)';
  const { run, items } = await p.run({
    ...GUARDED,
    discover: { run: `echo '[{"id":"1"},{"id":"2"}]'` },
    checks: { it: `test -f ${id}` },
    maker: { command: `touch ${id}; test ${id} = 1 || { rm kept; ${AMEND}; }` },
    budget: { attempts: 1 },
  });
  const take = [...words((await p.json('status', '--run', items[1].run)).next.at(-1)), '--yes'];
  await expectRefusal(p, ['apply', '--attempt', '1'], take.slice(0, -1).join(' '));
  await p.json(...words((await p.json(...take)).error.hint));
  p.write({ mine: '' });
  expect(await p.json(...take)).toMatchObject({ code: 0, run, attempt: 1 });
  const there = () => ['1', '2', 'kept', 'mine'].filter(p.has).join();
  expect(there()).toBe('1,2,mine');
  expect((await p.pawl('status')).stdout).toContain(
    `1 of 2 items and attempt 1 of run ${items[1].run} (taken by hand)`,
  );
  await p.apply();
  expect(there()).toBe('1,kept,mine');
});
