import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { draftContract } from '../../src/loop-file/contract.ts';
import { freeze } from '../../src/run/start/freeze.ts';
import { temporary } from '../support/folder.ts';
import { MARK, SAMPLE } from '../support/sample.ts';

const LOOP = JSON.stringify(MARK);

function draft(loop, flags = {}, root = temporary(SAMPLE), here = '') {
  return draftContract({ loop, flags, root, cwd: path.join(root, here) });
}

test('a one-liner gets the test command and a cap', () => {
  expect(draft('Fix the crash')).toMatchObject({
    goal: 'Fix the crash',
    guessed: true,
    checks: [{ role: 'check', run: 'npm test', exit: [0], report: 'auto' }],
    keep: 'repair',
    budget: { attempts: 10, stall: 3 },
  });
});

test("a one-liner's commands and paths start at the current folder", () => {
  const flags = { check: ['true'], edit: ['*.js'], protect: ['data/', '!../package.json'], carry: ['.env', '$KEY'] };
  expect(draft('Fix the crash', flags, temporary(SAMPLE), 'src')).toMatchObject({
    guessed: false,
    dir: 'src',
    scope: { edit: ['src/*.js'], protect: ['src/data'], release: ['package.json'] },
    carry: { files: ['src/.env'], variables: ['KEY'] },
  });
});

test("flags add to a loop's lists and replace its single values", () => {
  const loop = { ...MARK, maker: 'claude', budget: { attempts: 3, stall: 2 } };
  expect(draft(loop, { check: ['true'], agent: ['Codex'], attempts: 'unlimited', cost: '$2.50' })).toMatchObject({
    checks: [{ name: 'mark' }, { name: 'true' }],
    makers: [{ agent: 'codex' }],
    budget: { attempts: null, stall: 2, cost: 2.5 },
  });
});

test('a long check and a long guard that start alike are told apart', () => {
  const [check, guard] = ['parser', 'lexer'].map((name) => `npx vitest run --reporter dot test/unit/${name}.test.ts`);
  const { checks } = draft('Fix the crash', { check: [check], guard: [guard] });
  expect(checks.map(({ run }) => run)).toEqual([check, guard]);
});

test.each([
  [{ attempts: '0' }, '--attempts must be a whole number'],
  [{ time: '5' }, '--time must be a time with a unit'],
  [{ check: [''] }, '--check must be a shell command'],
  [{ agentCommand: ' ' }, '--agent-command must be a shell command'],
  [{ agent: ['other'] }, '--agent must be one of claude, codex'],
  [{ agent: 'codex', agentCommand: 'x' }, 'both name the maker'],
  [{ check: ['true'], guard: ['true'] }, 'both a check and a guard'],
  [{ edit: ['../other'] }, 'outside the project'],
])('a wrong flag is named: %j', (flags, message) => {
  expect(() => draft('Fix the crash', flags)).toThrow(message);
});

test('a loop needs a check, and so does a proof, but a mere sentence or a rubric none', () => {
  expect(() => draft({ goal: 'Tidy up', guards: { a: 'true' } })).toThrow('Nothing in this loop can say no');
  expect(draft('Fix the crash', {}, temporary())).toMatchObject({ checks: [], sentence: true });
  expect(draft({ goal: 'Tidy up', checker: { rubric: 'It is tidy' } }).checks).toEqual([]);
  expect(() => draft('Fix the crash', { prove: true }, temporary())).toThrow(
    expect.objectContaining({ hint: expect.stringContaining('--check') }),
  );
});

test('loop.yaml is the default, but not for a goal that is empty', () => {
  const root = temporary({ 'loop.yaml': LOOP });
  expect(draft(undefined, {}, root)).toMatchObject({ goal: MARK.goal, scope: { frozen: ['loop.yaml'] } });
  expect(() => draft('', {}, root)).toThrow('The goal is empty');
});

test('a named loop is found from any folder, and its own folder is frozen under both its names', () => {
  const root = temporary({ ...SAMPLE, '.agents/skills/mark/loop.yaml': LOOP, '.claude/skills/README.md': '' });
  fs.symlinkSync('../../.agents/skills/mark', path.join(root, '.claude/skills/mark'));
  expect(draft('mark', {}, root, 'src')).toMatchObject({
    dir: '',
    scope: { frozen: ['.claude/skills/mark', '.agents/skills/mark'] },
  });
  expect(() => draft('marc', {}, root)).toThrow(
    expect.objectContaining({ hint: expect.stringContaining("This project's loops are: mark") }),
  );
});

test('two loops of one name, a missing file and a link to itself are refused', () => {
  const root = temporary({ '.agents/skills/a/loop.yaml': LOOP, '.claude/skills/a/loop.yaml': `${LOOP}\n# other` });
  fs.symlinkSync('self.yaml', path.join(root, 'self.yaml'));
  expect(() => draft('a', {}, root)).toThrow('Two different loops');
  expect(() => draft('./my loop.yaml', {}, root)).toThrow('is no loop and no file');
  expect(() => draft('self.yaml', {}, root)).toThrow('is no loop and no file');
});

test('the scripts of checks, guards, setup and the maker are frozen, unless scope.edit names one', () => {
  const root = temporary();
  const loop = {
    goal: 'Print the total',
    checks: { a: 'node total.js | ./judge.sh' },
    guards: { b: './guard.sh' },
    setup: 'sh setup.sh',
    scope: { edit: ['total.js'] },
  };
  const { scope } = freeze(draft(loop, { agentCommand: './agent.sh && ./later.sh' }, root), root);
  expect(scope.frozen).toEqual(['judge.sh', 'guard.sh', 'setup.sh', 'agent.sh']);
});

test('flags name a model for the first agent, a command as the checker, and a rubric that the tests guard', () => {
  expect(
    draft('Tidy up', { agent: ['codex', 'claude'], model: 'm', checkerCommand: './review', rubric: 'Tidy' }),
  ).toMatchObject({
    makers: [{ agent: 'codex', model: 'm' }, { agent: 'claude' }],
    checker: { command: './review' },
    rubric: 'Tidy',
    checks: [{ role: 'guard', run: 'npm test' }],
    prove: false,
  });
  expect(draft('Tidy up', { model: 'm' })).toMatchObject({ makers: [], model: 'm' });
  expect(() => draft('Tidy up', { model: 'm', agentCommand: './own' })).toThrow('--model is for an agent');
  expect(() => draft('Tidy up', { model: 'm', candidates: 'claude,codex' })).toThrow('which of the racing agents');
  expect(() => draft('Tidy up', { checker: 'claude', checkerCommand: './review' })).toThrow('both name the checker');
});

test('a goal needs no spaces, unless it could be a name that was mistyped', () => {
  for (const goal of ['1.2.1', 'v2.0.0-rc.1', '修复空输入时的崩溃', 'Typo!']) expect(draft(goal).goal).toBe(goal);
  expect(() => draft('nightly')).toThrow(
    expect.objectContaining({ hint: expect.stringContaining('echo nightly | pawl run -') }),
  );
});
