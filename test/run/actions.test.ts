import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { MARK, save, say, turns } from '../support/sample.ts';
import { until } from '../system/alive.ts';

const send = (...addresses) => say({ actions: addresses.map((to) => ({ name: 'send', inputs: { to } })) });

/** A project with an action that leaves a line outside it. */
function outbox(files = {}) {
  const p = project(files);
  const run = `printf '%s\\n' "$PAWL_INPUT_TO" >> ${p.top}/sent`;
  const actions = (more = {}) => ({ send: { run, inputs: ['to'], ...more } });
  return { p, run, actions, sent: () => (p.has('../sent') ? p.read('../sent') : '') };
}

test('an action is gated, is shown whole, takes its inputs as text, and comes before a live check', async () => {
  const { p, actions, sent } = outbox();
  const odd = `${'a'.repeat(100)} $(touch ${p.top}/spliced)"; touch ${p.top}/spliced`;
  const checks = { sent: { run: `test -s ${p.top}/sent`, live: true } };
  const run = await p.run({ goal: 'Send it', checks, actions: actions(), maker: turns(send(odd, 'b', 'c')) });
  expect(run).toMatchObject({ code: 3, gates: [{}, {}, {}] });
  await p.json('reject', run.gates[1].id, '--why', 'Not to b');
  expect(await p.pawl('approve', '--all')).toMatchObject({ code: 2, stdout: expect.stringContaining(odd) });
  expect(await p.json('approve', '--all', '--yes')).toMatchObject({ gates: [] });
  expect(sent()).toBe('');
  const ended = await p.json('resume');
  expect(ended.outcome).toBe('success');
  expect(ended.uncovered.join()).toContain('Not to b');
  expect(sent()).toBe(`${odd}\nc\n`);
  expect(p.has('../spliced')).toBe(false);
});

test('a wrong proposal is told to the maker, one with a regression is not run, and none runs twice', async () => {
  const { p, actions, sent } = outbox();
  const wrong = say({ actions: [{ name: 'wire' }, { name: 'send' }, { name: 'send', inputs: { to: ['a'] } }] });
  const run = await p.run({
    ...MARK,
    guards: { calm: 'test ! -f fire' },
    actions: actions({ gate: false }),
    keep: 'better',
    maker: turns(wrong, `cat > ${p.top}/brief; touch fire; ${send('a')}`, send('b', 'b'), `touch mark; ${send('b')}`),
  });
  expect(verdicts(run)).toEqual(['repeat', 'regressed', 'repeat', 'promoted']);
  expect(p.read('../brief')).toMatch(/no action "wire"[\s\S]*exactly these inputs: to[\s\S]*must be text/);
  expect(sent()).toBe('b\n');
});

test("an action runs the baseline's files, and can read the candidate", async () => {
  const p = project({ 'go.sh': '#!/bin/sh\n. ./helper.sh\n', 'helper.sh': 'cat "$PAWL_CANDIDATE/mark" - > "$OUT"\n' });
  p.env.OUT = `${p.top}/out`;
  await p.run({
    ...MARK,
    actions: { send: { run: './go.sh', inputs: ['to'], gate: false } },
    maker: turns(`${save({ mark: 'new\n', 'helper.sh': 'echo swapped > "$OUT"' })}; ${send('a')}`),
  });
  expect(p.read('../out')).toBe('new\n{"to":"a"}\n');
});

test('an ungated action waits when its own candidate is T3 work', async () => {
  const { p, actions, sent } = outbox();
  const maker = turns(`touch mark auth.js; ${send('a')}`);
  const run = await p.run({
    ...MARK,
    actions: actions({ gate: false }),
    maker,
    checker: { command: say({ verdict: 'pass' }) },
  });
  expect(sent()).toBe('');
  expect(run).toMatchObject({ code: 3, risk: 'T3', gates: [{ summary: expect.stringContaining('"send"') }] });
});

test.each([
  ['approve', 'a\na\n'],
  ['reject', 'a\n'],
])('an action that a kill cut short is not repeated unasked: %s', async (verb, expected) => {
  const { p, run, actions, sent } = outbox();
  const slow = actions({ gate: false, run: `${run}; until [ -f ${p.top}/go ]; do sleep 0.05; done` });
  const loop = p.loop({ ...MARK, actions: slow, maker: turns(send('a'), `touch mark; ${send('a')}`) });
  const { child, ended } = p.start(['run', loop, '--yes']);
  await until(sent);
  child.kill('SIGKILL');
  await ended;
  p.write({ '../go': '' });
  const { gates, reason } = await p.json('resume', '--yes');
  expect(reason).toContain('may have taken effect');
  expect(sent()).toBe('a\n');
  await p.json(verb, gates[0].id);
  expect(await p.json('resume')).toMatchObject({ outcome: 'success' });
  expect(sent()).toBe(expected);
});
