import { expect, test } from 'vitest';
import { loopFaults } from '../../src/builder/faults.ts';
import { temporary } from '../support/folder.ts';
import { project } from '../support/project.ts';

const GOOD = { goal: 'Every test passes', checks: { tests: 'node --test' }, budget: { attempts: 5 } };
const FOLDER = '.claude/skills/bad';
const rulesOf = (more, files = {}) => loopFaults({ ...GOOD, ...more }, temporary(files)).map(({ rule }) => rule);

test.each([
  ['as typed', (text) => text],
  ['with a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('all six findings come with a place and a hint, and nothing is run: %s', async (_, saved) => {
  const p = project({
    [`${FOLDER}/loop.yaml`]: saved(
      'goal: Improve the code\nChecks:\n  a: touch ran || true\nuses:\n  github: { probe: touch ran }\nbudget: { attempts: unlimited }\n',
    ),
    [`${FOLDER}/SKILL.md`]: saved('# Bad\n\n```\n- [x] an example\n```\n- [x] issue 12\n'),
    [`${FOLDER}/HUMAN-GATES.md`]: saved('# Gates\n\n- none\n\n## Budget\n\n- 5 attempts\n'),
    [`${FOLDER}/state.md`]: '',
  });
  const { code, findings } = await p.json('lint', 'bad');
  expect(code).toBe(2);
  expect(findings.map(({ rule, file, line }) => [rule, file.replace(`${FOLDER}/`, ''), line])).toEqual([
    ['vague-goal', 'loop.yaml', 1],
    ['weak-oracle', 'loop.yaml', 3],
    ['no-budget', 'loop.yaml', 6],
    ['no-fallback', 'loop.yaml', 5],
    ['no-gates', 'HUMAN-GATES.md', null],
    ['progress-in-skill', 'SKILL.md', 6],
    ['progress-in-skill', 'state.md', null],
  ]);
  expect((await p.pawl('lint')).stdout).toMatch(
    /loop.yaml:1: vague-goal\n.*Improve.*\n.*State a fact[\s\S]*7 findings/,
  );
  expect(p.has('ran')).toBe(false);
});

test('a plain loop file needs no gate page, and what is no loop is an error', async () => {
  const p = project({});
  expect(await p.json('lint', p.loop(GOOD))).toEqual({
    code: 0,
    loops: [expect.stringMatching(/yaml$/)],
    findings: [],
  });
  expect((await p.json('lint')).error.hint).toContain('pawl new');
  expect((await p.json('lint', 'some goal')).error.message).toContain('is no loop');
  expect((await p.json('lint', p.loop({ ...GOOD, chekcs: {} }))).error.message).toContain('unknown key');
  const opinion = p.loop({ ...GOOD, checks: undefined, checker: { rubric: 'It reads well' } });
  expect((await p.json('lint', opinion)).findings).toMatchObject([{ message: expect.stringContaining('opinion') }]);
});

test.each(['Keep the repo healthy', 'Make it better', 'optimize', 'Refactor', 'Clean up all the code'])(
  'a vague goal: %s',
  (goal) => expect(rulesOf({ goal })).toEqual(['vague-goal']),
);

test.each([
  'Fix the crash on empty input',
  'Clear the type errors',
  'Improve coverage to 80%',
  'Clean up until the linter passes',
  '所有测试通过',
])('no vague goal: %s', (goal) => expect(rulesOf({ goal })).toEqual([]));

test.each([
  'true',
  'exit 0',
  'echo ok',
  '/bin/true',
  "sh -c 'npm test || true'",
  'npm test ||\n  true',
  'npm test || echo failed',
  "sh -c 'npm test; exit 0'",
  "sh -c 'npm test 2>&1 | tee out.log'",
  'claude -p "Is this good?" | grep -q YES',
  'Rate your answer from 1 to 10',
  'check it against the spec',
  'sh idle.sh',
  'npm run idle',
])('a weak check: %s', (run) => {
  const files = { 'idle.sh': '#!/bin/sh\nmake test\necho done\n', 'package.json': '{"scripts":{"idle":"echo ok"}}' };
  expect(rulesOf({ checks: { run } }, files)).toEqual(['weak-oracle']);
});

test.each([
  'npm test && echo ok',
  'npm test &&\n  echo ok',
  'make clean || true; make test',
  'test -f a || exit 1; echo ok',
  'npm test | tee out.log',
  "bash -c 'set -o pipefail; npm test | tee out.log'",
  'grep -q "a || true" file',
  'claude plugin validate .',
  'claude -p hello > out && node check.js out',
  'compare a.png b.png null:',
  'sh strict.sh',
  'echo $((1 + 1)) | grep -q 2',
  { run: 'grep -c TODO a || true', fail: { missing: '^0$' } },
])('no weak check: %j', (run) => {
  expect(rulesOf({ checks: { run } }, { 'strict.sh': 'set -eu\nmake test\necho done\n' })).toEqual([]);
});

test('an action that cannot be taken back needs its gate, and any one cap is a budget', () => {
  const open = { run: './go.sh', gate: false };
  expect(rulesOf({ actions: { 'send-mail': open, label: open, merge: './go.sh' } })).toEqual(['no-gates']);
  expect(rulesOf({ budget: { attempts: 'unlimited', time: '2h' } })).toEqual([]);
  expect(rulesOf({ budget: undefined })).toEqual(['no-budget']);
});

test('a list needs a cap on its items, an ops job no agent, and a trigger a goal that can be met', () => {
  expect(rulesOf({ discover: { run: './list' } })).toEqual(['no-budget']);
  expect(rulesOf({ discover: { run: './list' }, budget: { cost: 5 } })).toEqual([]);
  const ops = { maker: 'none', actions: { job: 'sh job.sh' } };
  expect(rulesOf(ops, { 'job.sh': 'cd docs\ncodex exec go\n' })).toEqual(['agent-in-ops']);
  expect(rulesOf(ops, { 'job.sh': 'tar cf claude.tar claude\n' })).toEqual([]);
  expect(rulesOf({ prove: true, trigger: { every: '1h' } })).toEqual(['never-green']);
});

test('a plan and an audit need no check, and an audit needs enough rounds to end', () => {
  expect(rulesOf({ checks: undefined, guards: GOOD.checks, discover: { tasks: 'PLAN.md' } })).toEqual([]);
  const audit = (lenses) => ({ goal: 'Look at the quality', checks: undefined, audit: { subject: '*.md', lenses } });
  expect([[], [...'abcde'], [...'abcdef']].map((lenses) => rulesOf(audit(lenses)))).toEqual([[], [], ['never-green']]);
});
