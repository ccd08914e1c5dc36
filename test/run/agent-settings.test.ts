import { expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { done, standIn, thinking } from '../support/stand-in.ts';

const MARKS = `touch mark; ${done()}`;
const KEYS = ['made-up-key-0001', 'made-up-key-0002', 'made-up-key-0003', 'made-up-key-0004'];

test('a role gets its model, arguments and variables, and no other does', async () => {
  const { top, run, read } = project({}, { variables: { MINE: 'ours', GOES: 'here', CLAUDECODE: '1' } });
  const maker = standIn(top, 'maker', [`env > ${top}/seen; ${MARKS}`]);
  const env = { Mixed_Case: '$MINE/$$', COUNT: 3, GOES: null };
  const checks = { mark: 'test -f mark && test -z "$COUNT" && test -n "$GOES"' };
  const result = await run({
    ...MARK,
    checks,
    maker: { ...maker.agent, model: 'small', args: ['--max-turns', 9], env },
    checker: 'none',
  });
  expect(result.outcome).toBe('success');
  expect(maker.args()).toContain('--model small');
  expect(maker.args()).toContain('--max-turns 9');
  expect(read('../seen').split('\n')).toEqual(expect.arrayContaining(['Mixed_Case=ours/$', 'COUNT=3']));
  expect(read('../seen')).not.toMatch(/^(GOES|CLAUDECODE)=/m);
});

test('a variable that is not set is named before the run', async () => {
  const { run } = project({});
  const { code, error } = await run({ ...MARK, maker: { command: 'true', env: { A: '$NOT_THERE' } } });
  expect([code, error.message]).toEqual([2, expect.stringContaining('$NOT_THERE')]);
});

test('no key reaches a journal, a brief or a log, and a spelled-out one lasts through a resume', async () => {
  const { top, loop, pawl, sh, state } = project(
    {},
    { variables: { ANTHROPIC_API_KEY: KEYS[0], SHOP_TOKEN: KEYS[1], WORK_ACCOUNT: KEYS[3] } },
  );
  const blab = `echo "$ANTHROPIC_API_KEY $OWN_TOKEN" >&2; ${thinking(1, KEYS.join(' '))}`;
  const maker = standIn(top, 'maker', [
    `touch other; ${blab}; ${done(JSON.stringify({ lesson: KEYS.join(' ') }))}`,
    `test "$OWN_TOKEN" = ${KEYS[2]} && ${MARKS}`,
  ]);
  const file = loop({
    goal: MARK.goal,
    checks: { mark: 'echo "token: $SHOP_TOKEN"; test -f mark' },
    carry: '$SHOP_TOKEN',
    maker: { ...maker.agent, env: { OWN_TOKEN: KEYS[2], OTHER_TOKEN: '$WORK_ACCOUNT' } },
  });
  const outputs = [await pawl('run', file, '--attempts', '1'), await pawl('resume', '--attempts', '2')];
  expect(outputs.map(({ code }) => code)).toEqual([5, 0]);
  expect(maker.calls()[1]).toContain('token: [redacted]');
  expect(JSON.stringify([outputs, maker.calls(), await pawl('show', '1', '--json')])).not.toContain('made-up-key');
  expect(sh(`grep -rl made-up-key ${state} || true`)).toBe('');
});

test('the preview warns once of an untested version, and of a budget that cannot be enforced', async () => {
  const { top, loop, json } = project({});
  const maker = standIn(top, 'maker', [MARKS], '9.9.9');
  const { weaknesses } = await json(
    'preview',
    loop({ ...MARK, maker: [maker.agent, { command: 'true' }] }),
    '--cost=5',
  );
  expect(weaknesses.filter((line) => line.includes('9.9.9 is untested'))).toHaveLength(1);
  expect(weaknesses).toContain('The cost budget cannot be enforced: no cost is reported by true.');
});

test('a failing probe puts the fallback in the brief, and withholds the server', async () => {
  const servers = { up: { command: 'up-server' }, down: { command: 'down-server' }, other: { command: 'other' } };
  const { top, run, loop, json } = project({ '.mcp.json': JSON.stringify({ mcpServers: servers }) });
  const maker = standIn(top, 'maker', [MARKS]);
  const uses = { up: { probe: 'true', fallback: 'Guess' }, down: { probe: 'false', fallback: 'Read issues.json' } };
  const { capabilities } = await json('preview', loop({ ...MARK, maker: maker.agent, uses }));
  expect(capabilities).toContain('Uses down: its probe fails, so the maker is told: Read issues.json');
  expect((await run({ ...MARK, maker: maker.agent, uses, checker: 'none' })).outcome).toBe('success');
  expect(maker.calls()[0]).toContain('- Use up where it helps.\n- down does not work now. Instead: Read issues.json');
  expect(maker.args()).toContain('mcp__up');
  expect(maker.args()).not.toMatch(/mcp__(down|other)/);
});

test.each([
  ['holds', 'shift 4; touch "$HOME/awake"; "$@"; rm "$HOME/awake"', 'test -f ~/awake', 0],
  ['is refused', 'exit 1', 'true', 1],
])('the machine is kept awake, or Pawl says not: the inhibitor %s', async (_name, script, isAwake, warnings) => {
  const { top, env, loop, pawl, sh } = project({});
  const program = process.platform === 'darwin' ? 'caffeinate' : 'systemd-inhibit';
  write(top, { [`bin/${program}`]: `#!/bin/sh\n${script.replace('shift 4', 'shift $(($# - 1))')}\n` });
  sh(`chmod +x ${top}/bin/*`);
  env.PATH = `${top}/bin:${env.PATH}`;
  const { code, stdout } = await pawl('run', loop({ ...MARK, maker: { command: `${isAwake} && touch mark` } }));
  expect(code).toBe(0);
  expect(stdout.split('cannot be kept awake')).toHaveLength(warnings + 1);
});
