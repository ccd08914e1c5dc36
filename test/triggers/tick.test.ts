import { expect, test } from 'vitest';
import { located } from '../../src/system/sandbox/programs.ts';
import { FILES, PORT, RETRIES } from '../run/audit/sample.ts';
import { long, needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK, say } from '../support/sample.ts';
import { withBubblewrap } from '../support/unconfined.ts';
import { until } from '../system/alive.ts';
import { COUNTED, triggered } from './sample.ts';

test('the checks run first: an agent wakes only when they are red, and not twice for the same failure', async () => {
  const { tick, sh, lines, json, apply } = triggered(COUNTED, { mark: '' });
  expect(await tick()).toMatchObject({ code: 0, result: 'quiet', run: null });
  expect(await json('status')).toMatchObject({ run: null, ticks: [{ last: { result: 'quiet' } }] });
  expect([lines('checked').length, lines('made').length]).toEqual([1, 0]);

  sh('rm mark');
  expect(await tick()).toMatchObject({ code: 0, result: 'success' });
  expect(await tick()).toMatchObject({ code: 3, result: 'waiting', reason: expect.stringContaining('pawl apply') });
  await apply();
  expect((await tick()).result).toBe('quiet');
  expect(lines('made')).toHaveLength(1);
});

test('ticks never overlap, and a burst folds into one more', async () => {
  const check = 'echo in >> ~/log; until [ -f ~/go ]; do sleep 0.1; done; echo out >> ~/log';
  const { tick, lines, write } = triggered({ ...COUNTED, checks: { check } });
  const first = tick();
  await until(() => lines('log').length > 0);
  const burst = await Promise.all([tick(), tick(), tick()]);
  expect(burst.map(({ result }) => result)).toEqual(['folded', 'folded', 'folded']);
  write({ '../home/go': '' });
  await first;
  expect(lines('log')).toEqual(['in', 'out', 'in', 'out']);
});

test('a loop that keeps failing costs one run, and is told once and shown', async () => {
  const loop = { ...COUNTED, maker: { command: 'echo >> ~/made' }, budget: { stall: 1 } };
  const { tick, lines, troubles, pawl, write } = triggered(loop);
  for (const result of ['stalled', 'held', 'held', 'held']) expect((await tick()).result).toBe(result);
  expect([lines('made').length, troubles()]).toMatchObject([1, [{ loop: 'loop.yaml', trouble: 'failing' }]]);
  expect((await pawl('status')).stdout).toMatch(/Failing +4 ticks/);
  write({ mark: '' });
  await tick();
  expect((await pawl('status')).stdout).not.toContain('Failing');
});

test.each([
  ['protect', { scope: { protect: ['other'] } }],
  ['setup', { setup: 'true' }],
  ['guards', { guards: { calm: 'true' } }],
])('a loop that is held gets a new try once its %s has changed', async (_, change) => {
  const { json, loop } = project({ other: '' });
  const idle = { ...MARK, maker: { command: 'true' }, budget: { stall: 1 } };
  const tick = async (written) => (await json('serve', '--once', loop(written))).result;
  expect([await tick(idle), await tick(idle), await tick({ ...idle, ...change })]).toEqual([
    'stalled',
    'held',
    'stalled',
  ]);
});

const AUDIT = { goal: 'Check the claims', audit: { subject: ['README.md'] } };

long()('the tick of an audit is a recheck with no agent, and each flip is told until notify has taken it', async () => {
  const maker = { command: `echo >> ~/made; ${say({ claims: [PORT, RETRIES] })}` };
  const notify = '[ ! -f ~/deaf ] && cat >> ~/told';
  const { tick, lines, troubles, write, sh } = triggered({ ...AUDIT, maker, notify }, FILES);
  const { run, result } = await tick();
  const journal = () => sh('cat "$PAWL_HOME"/projects/*/runs/*/journal.jsonl');
  const before = journal();
  expect([result, await tick()]).toMatchObject(['success', { code: 0, result: 'quiet', run }]);
  expect(journal()).toBe(before);

  write({ 'config.ini': 'port=9\n', '../home/deaf': '' });
  expect(await tick()).toMatchObject({ code: 3, result: 'flipped', run });
  sh('rm ~/deaf');
  await tick();
  await tick();
  write({ 'config.ini': 'port=9\nretries=5\n' });
  await tick();
  expect(troubles()).toMatchObject([
    { trouble: 'flipped', run, claims: [{ text: PORT.text, was: 'confirmed', verdict: 'refuted' }] },
    { trouble: 'flipped', run, claims: [{ text: RETRIES.text }] },
  ]);
  expect(lines('made')).toHaveLength(3);
});

test('an audit that brought no claim is not paid for again on the same files', async () => {
  const { tick } = triggered({ ...AUDIT, maker: { command: say({ claims: [] }) } }, FILES);
  expect([(await tick()).result, (await tick()).result]).toEqual(['stalled', 'held']);
});

test('where the sandbox does not work, a tick runs no probe unasked', async () => {
  const { json, loop } = project(FILES, { launcher: withBubblewrap(), variables: { PAWL_SANDBOX: undefined } });
  const refused = await json('serve', '--once', loop({ ...AUDIT, maker: { command: say({ claims: [PORT] }) } }));
  expect(refused).toMatchObject({ code: 2, error: { hint: expect.stringContaining('by hand first') } });
});

test('a tick follows an edit of the loop, and one that breaks it is told to the notify from before', async () => {
  const { tick, write, troubles } = triggered(COUNTED, { mark: '' });
  expect((await tick()).result).toBe('quiet');
  write({ 'loop.yaml': JSON.stringify({ ...COUNTED, checks: { other: 'false' }, budget: { stall: 1 } }) });
  expect((await tick()).result).toBe('stalled');
  write({ 'loop.yaml': 'goal: [' });
  expect([(await tick()).code, (await tick()).code]).toEqual([2, 2]);
  expect(troubles()).toMatchObject([{ trouble: 'failing', reason: expect.stringContaining('loop.yaml') }]);
});

test("a tick that names no loop takes the project's only one, and does not guess among several", async () => {
  const loop = JSON.stringify(COUNTED);
  const { json, write } = project({ mark: '', '.claude/skills/night/loop.yaml': loop });
  expect(await json('serve', '--once')).toMatchObject({ loop: 'night', result: 'quiet' });
  write({ '.agents/skills/day/loop.yaml': loop });
  expect((await json('serve', '--once')).error.hint).toContain('night, day');
});

needs('bwrap')('green ticks try the sandbox out once, and still hide a secret that comes later', async () => {
  const loop = { ...COUNTED, checks: { hidden: 'test -f mark && tool && ! grep -q token ~/.tool/credentials.json' } };
  const { tick, lines, write, sh, env, home, top } = triggered(
    loop,
    { mark: '' },
    { variables: { PAWL_SANDBOX: 'require' } },
  );
  const counting = `#!/bin/sh\ncase "$*" in *probe-*) echo >> ~/probed;; esac\nexec ${located('bwrap')[0]} "$@"\n`;
  write({ '../bin/bwrap': counting, '../home/.tool/bin/tool': '#!/bin/sh\n' });
  sh('chmod +x ../bin/bwrap ~/.tool/bin/tool');
  env.PATH = `${top}/bin:${home}/.tool/bin:${env.PATH}`;
  expect((await tick()).result).toBe('quiet');
  const probes = lines('probed').length;
  expect(probes).toBeGreaterThan(0);

  write({ '../home/.tool/credentials.json': 'token=made-up\n' });
  expect([(await tick()).result, lines('probed').length]).toEqual(['quiet', probes]);
  sh('touch ../bin/bwrap');
  expect([(await tick()).result, lines('probed').length]).toEqual(['quiet', probes * 2]);
});
