import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { hosted } from '../support/github.ts';
import { long, needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { quoted, say } from '../support/sample.ts';

const LINE = 'a line of the work that the plan itself spells out in full';
const PLAN = `- [ ] Add\n\n  ${LINE}\n- [ ] ~~Not this~~\n`;
const LOOP = {
  goal: 'Work the plan',
  discover: { tasks: 'PLAN.md' },
  guards: { sound: 'true' },
  prove: false,
  maker: { command: `echo ${LINE} > work.txt` },
  checker: { command: say({ verdict: 'pass' }) },
};

test('ticks reach an ignored plan behind a link that was edited meanwhile, and block no branch and no undo', async () => {
  const p = project({ '.gitignore': '.plans/\n', '.plans/own.md': PLAN });
  p.sh('ln -s .plans/own.md PLAN.md');
  expect(await p.run(LOOP)).toMatchObject({
    outcome: 'success',
    unworked: [{ line: 4, text: '~~Not this~~', reason: 'It is struck through.' }],
    uncovered: expect.arrayContaining([expect.stringContaining('Line 4 of the plan is not worked')]),
  });
  expect((await p.json('apply', '--yes', '--branch', 'night')).files).toEqual([{ path: 'work.txt', change: 'added' }]);

  p.write({ '.plans/own.md': `- [ ] First\n${PLAN}` });
  await p.apply();
  expect(p.read('PLAN.md')).toBe(`- [ ] First\n${PLAN.replace('[ ]', '[x]')}`);
  p.write({ '.plans/own.md': p.read('PLAN.md').replace('- [ ] First', '- [x] Second') });
  expect(await p.json('undo', '--yes')).toMatchObject({ code: 0 });
  expect([p.read('PLAN.md'), p.has('work.txt')]).toEqual([`- [x] Second\n${PLAN}`, false]);

  p.write({ '.plans/own.md': '- [ ] Reworded\n' });
  expect(await p.json('apply', '--yes')).toMatchObject({ code: 0, unticked: ['Add'] });
});

long(needs('gh'))("a push may hold the words of a private plan's tasks, and no other line of it", async () => {
  const p = project({ '.gitignore': 'PLAN.md\n', 'PLAN.md': `The customer must not hear of this yet.\n\n${PLAN}` });
  const { pulls } = await hosted(p);
  await p.run({ ...LOOP, maker: { command: 'head -1 PLAN.md > work.txt' } });
  expect((await p.json('apply', '--pr', '--yes')).error.message).toContain('work.txt would hold text');
  await p.run(LOOP);
  expect([(await p.json('apply', '--pr', '--yes')).code, pulls.length]).toEqual([0, 1]);
});

test('with no terminal, a plan that is given as a goal is told with the command that works through it', async () => {
  const p = project({ 'prd.json': JSON.stringify({ userStories: [{ title: 'Add', passes: false }] }) });
  expect((await p.json('run', 'prd.json', '--yes')).error).toEqual({
    message: 'prd.json is a plan with 1 open task.',
    hint: 'To work through them one by one: pawl run --yes --json --tasks prd.json',
  });
});

needs('tmux')('on a terminal, a plan that is given as a goal is offered task by task', async () => {
  const p = project({ 'PLAN.md': PLAN });
  const options = { cwd: p.dir, env: { ...p.env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', `${p.top}/tmux`, ...args], options);
  const shows = (text) => expect.poll(() => tmux('capture-pane', '-p'), { timeout: 60_000 }).toMatch(text);
  const words = [process.execPath, CLI, 'run', 'PLAN.md', '--agent-command', 'true', '--checker-command', 'true'];
  tmux('new-session', '-d', '-x', '160', '-y', '90', `${words.map(quoted).join(' ')} --guard true; cat`);
  onTestFinished(() => void tmux('kill-server'));

  await shows('PLAN.md is a plan with 1 open task. Work through them one by one?');
  tmux('send-keys', 'y');
  await shows(/Work through PLAN.md, task by task[\s\S]*Line 4 of the plan is not worked[\s\S]*Start the run\?/);
});
