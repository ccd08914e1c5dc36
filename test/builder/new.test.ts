import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { long } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { quoted } from '../support/sample.ts';

const FOLDER = '.claude/skills/mark';
const MARK = ['mark', '--goal', 'The file mark exists', '--check', 'test -f mark', '--gate', 'standard'];
const exitOf = (p, script) => Number(p.sh(`${script} >/dev/null 2>&1; echo $?`));

test('flags cover every decision, and the loop that is written lints clean and runs', async () => {
  const p = project({ 'todo.txt': 'OPEN one\n' }, { variables: { CODEX_THREAD_ID: 'chat' } });
  const made = await p.json(
    ...['new', 'todo', '--goal', 'No line of todo.txt is open', '--check', 'grep OPEN todo.txt'],
    ...['--fail', 'matches:^OPEN', '--trigger', 'cron:0 8 * * 1-5', '--find', 'Read the list', '--action', 'Edit it'],
    ...['--state', 'The team board', '--gate', 'Closing a ticket', '--convention', 'Keep the order', '--time', '1h'],
    ...['--use', 'github=Read todo.txt', '--pattern', 'ralph', '--by-hand', 'Priorities'],
  );
  expect(made).toMatchObject({ code: 0, written: true, check: { failed: true, output: ['OPEN one'] } });
  expect(p.sh('git status --porcelain -uall').trim().split('\n').sort()).toEqual(
    made.files.map((f) => `?? ${f}`).sort(),
  );
  expect(parse(p.read('.agents/skills/todo/loop.yaml'))).toEqual({
    goal: 'No line of todo.txt is open',
    checks: { 'grep OPEN todo.txt': { run: 'grep OPEN todo.txt', fail: { matches: '^OPEN' }, exit: [0, 1] } },
    keep: 'always',
    uses: { github: { fallback: 'Read todo.txt' } },
    trigger: { cron: '0 8 * * 1-5' },
    budget: { attempts: 10, time: '1h' },
  });
  expect(p.read('.agents/skills/todo/SKILL.md')).toMatch(/Read the list[\s\S]*Priorities[\s\S]*board[\s\S]*the order/);
  expect(p.read('.agents/skills/todo/HUMAN-GATES.md')).toMatch(/Push\n- Closing a ticket[\s\S]*10 attempts or 1h/);
  expect(p.read('loops/todo/STATE.md')).toContain('OPEN one');
  expect(await p.json('lint', 'todo')).toMatchObject({ code: 0, findings: [] });

  const verify = 'node .agents/skills/todo/verify.mjs';
  expect([exitOf(p, verify), exitOf(p, `${verify} extra`)]).toEqual([1, 2]);
  const run = await p.json('run', 'todo', '--agent-command', 'echo done > todo.txt', '--yes');
  expect(run).toMatchObject({ outcome: 'success' });
  await p.apply();
  expect(exitOf(p, verify)).toBe(0);
});

test.each([
  ['demand', [], undefined, [/^pawl run mark$/, /^\/goal Run the mark loop .*The file mark exists$/]],
  ['every:2h', [], { every: '2h' }, [/^pawl serve mark$/, /^pawl schedule install mark/, /^\/loop 2h Run the mark/]],
  [
    'cron:0 8 * * 1-5',
    [],
    { cron: '0 8 * * 1-5' },
    [/^pawl serve/, /--on cron$/, /^\/schedule .*mark.*0 8 \* \* 1-5$/, /--on managed$/],
  ],
  [
    'cron:0 8 * * mon',
    ['--agent', 'codex'],
    { cron: '0 8 * * mon' },
    [/^pawl serve mark$/, /--on cron$/, /^pawl schedule show mark --on managed$/],
  ],
  ['watch:src/**', [], { watch: 'src/**' }, [/^pawl serve mark$/]],
  ['webhook:red', [], { webhook: 'red' }, [/^pawl serve mark$/]],
  ['hook:post-merge', [], undefined, [/^pawl schedule install mark --on post-merge$/]],
  ['event:CI is red', [], undefined, [/^pawl serve mark --once$/, /^\/loop 15m .*mark.*CI is red$/]],
])('the trigger key and the launch lines fit %s', async (trigger, more, key, lines) => {
  const p = project({});
  const { launch, folder } = await p.json('new', ...MARK, '--trigger', trigger, ...more);
  expect(parse(p.read(`${folder}/loop.yaml`)).trigger).toEqual(key);
  expect(launch.map(({ line }) => line)).toEqual(lines.map((line) => expect.stringMatching(line)));
  const page = p.read(`${folder}/TRIGGER.md`);
  expect(page).toContain(launch[0].line);
  expect(page.includes('may have changed')).toBe(/^ +\//m.test(page));
});

long()('an orchestrator gives each item to a worker, and its verifier asks about each', async () => {
  const p = project({ 'done.sh': 'test -f "$(echo "$PAWL_ITEM" | cut -d\\" -f4)"' });
  const list = ['--check', 'sh done.sh', '--discover', `echo '[{"id":"a"},{"id":"b"}]'`, '--pattern', 'orchestrator'];
  const made = await p.json('new', ...MARK.slice(0, 3), '--gate', 'standard', ...list);
  expect(made).toMatchObject({ check: { failed: true }, loop: { discover: { workers: 4, 'max-items': 25 } } });
  expect(p.read(`${FOLDER}/SKILL.md`)).toContain('`pawl run mark --yes`');
  expect(exitOf(p, `node ${FOLDER}/verify.mjs`)).toBe(1);
  await p.json('run', 'mark', '--agent-command', 'touch "$(echo "$PAWL_ITEM" | cut -d\\" -f4)"', '--yes');
  await p.apply();
  expect(exitOf(p, `node ${FOLDER}/verify.mjs`)).toBe(0);
  const empty = await p.json('new', 'idle', ...MARK.slice(1), '--discover', 'echo []');
  expect(empty).toMatchObject({ code: 0, check: { failed: false } });
});

long()('an ops loop is built without running its job, and then runs with no agent', async () => {
  const p = project({});
  const file = quoted(`${p.top}/backup`);
  const flags = ['--check', `test -f ${file}`, '--ops', `touch ${file}`, '--trigger', 'every:1h', '--gate', 'standard'];
  const made = await p.json('new', ...MARK.slice(0, 3), ...flags);
  expect(made).toMatchObject({ check: { failed: true }, loop: { maker: 'none', budget: { attempts: 3 } } });
  expect([p.has('../backup'), made.launch.length, (await p.json('lint')).findings]).toEqual([false, 2, []]);
  expect(await p.json('run', 'mark', '--yes')).toMatchObject({ outcome: 'success' });
});

long()('what makes no loop is refused with the next step, and nothing is written', async () => {
  const p = project({});
  const before = p.everything();
  const cases = [
    [['mark'], /no goal.*--goal/s],
    [['My: "loop"\nx', ...MARK.slice(1)], /cannot be a loop's name.*pawl new my-loop-x/s],
    [['../up', ...MARK.slice(1)], /cannot be a loop's name/],
    [[...MARK, '--goal', 'Keep the repo healthy'], /vague.*"healthy"/],
    [MARK.slice(0, -2), /gate list is empty.*--gate standard/s],
    [[...MARK.slice(0, -1), 'None.'], /gate list is empty/],
    [[...MARK, '--check', 'npm test || true'], /cannot fail/],
    [[...MARK, '--check', 'no-such-program'], /cannot run/],
    [[...MARK, '--attempts', 'unlimited'], /no cap/],
    [[...MARK, '--use', 'github'], /no fallback/],
    [[...MARK, '--trigger', 'cron:61 * * * *'], /no trigger.*0 8/s],
    [[...MARK, '--pattern', 'orchestrator'], /need items.*--discover/s],
    [[...MARK, '--discover', 'echo []', '--max-items', 'many'], /--max-items must be a whole number.*"many"/s],
    [[...MARK, '--ops', 'claude -p go'], /starts an agent/],
    [[...MARK, '--ops', 'true', '--agent-acp', 'kimi acp'], /ops loop has no agent/],
    [['--template', 'doc-claims'], /"README.md" matches no file/],
    [[...MARK, '--deliver', 'pr'], /needs "from"/],
    [[...MARK, '--fail', 'matches:('], /no regular expression/],
    [[...MARK, '--pattern', 'evaluator'], /needs a rubric/],
    [['--template', 'constructor'], /Choose from: bug-fix/],
    [['--template', 'upgrade'], /Which package\?.*--set package=/s],
    [['--template', 'flake-hunt', '--set', 'test=ls', '--set', 'times=x'], /"times" cannot be.*whole number/s],
    [['--template', 'verifier', '--set', 'txet=x'], /no blank "txet"/],
    [['--template', 'reconciliation'], /could not look.*no file ledger.csv/],
  ];
  for (const [args, said] of cases) {
    expect(await p.pawl('new', ...args), args.join(' ')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(said),
    });
  }
  expect(p.everything()).toBe(before);
});

test('the plan gives a long command once, and what it printed once', async () => {
  const check = 'echo "the mark is $((1 + 1)) days late"; test -f mark && test -f other';
  const { stdout } = await project({}).pawl('new', ...MARK.with(4, check), '--dry-run');
  expect(stdout).toContain(`Verification  ${check} passes`);
  expect(stdout.match(/2 days late/g)).toHaveLength(1);
});

test('a dry run shows the plan, says when it saw no FAIL, and leaves no file and no run', async () => {
  const p = project({ mark: '' });
  const before = p.everything();
  const { stdout } = await p.pawl('new', ...MARK, '--rubric', 'It is tidy', '--dry-run');
  expect(stdout).toMatch(/Goal +The file[\s\S]*finds that: It is tidy[\s\S]*evaluator[\s\S]*No FAIL was seen/);
  expect(p.everything()).toBe(before);
  expect((await p.json('status')).error.message).toContain('no run yet');
});

test('a name that either folder has is refused, and a loop that is built again keeps its state', async () => {
  const p = project({ '.agents/skills/mark/SKILL.md': 'mine', 'loops/mark/STATE.md': 'progress' });
  const before = p.everything();
  expect((await p.json('new', ...MARK, '--agent', 'claude', '--yes')).error.message).toContain('exists already');
  expect(p.everything()).toBe(before);

  p.sh('rm -r .agents');
  await p.json('new', ...MARK);
  expect(p.read(`${FOLDER}/SKILL.md`)).toContain('name: mark');
  expect(p.read('loops/mark/STATE.md')).toBe('progress');
});

test.each(['loops', '.claude'])('where a file stands in the way at %s, neither half is written', async (file) => {
  const p = project({ [file]: '' });
  const before = p.everything();
  expect((await p.json('new', ...MARK)).error.message).toContain('neither was');
  expect(p.everything()).toBe(before);
});

test('an interrupt during the check leaves nothing', async () => {
  const p = project({ 'README.md': '' });
  const before = p.everything();
  const slow = `touch ${quoted(`${p.top}/began`)}; sleep 600; test -f x`;
  const { child, ended } = p.start(['new', '--template', 'dead-links', '--check', slow]);
  await expect.poll(() => p.has('../began'), { timeout: 60_000 }).toBe(true);
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);
  expect(p.everything()).toBe(before);
});

test('quotes, colons and newlines stay text in YAML, Markdown and shell', async () => {
  const odd = `it's "a": b # c $& $(touch pwned) !\`touch pwned\` <b>\n---\n- [x] done\n# Head {{path}}`;
  const p = project({ 'src/a.txt': "it's here\n" }, { name: "the o'dd 100% project" });
  const flags = ['goal', 'find', 'action', 'gate', 'convention', 'state'].flatMap((flag) => [`--${flag}`, odd]);
  const text = `it's: "$(touch ${p.top}/pwned)"`;
  p.write({ 'src/b.txt': text });
  const made = await p.json(
    ...['new', 'mark', '--template', 'verifier', '--set', `text=${text}`, '--trigger', 'cron:0 8 * * *', ...flags],
  );
  expect(made.check.output).toEqual([`FAIL src/b.txt:1:${text}`]);
  expect(parse(p.read(`${FOLDER}/loop.yaml`)).goal).toBe(odd);
  const [, front, body, ...more] = p.read(`${FOLDER}/SKILL.md`).split('---\n');
  expect([parse(front), more]).toEqual([{ name: 'mark', description: expect.stringContaining(`it's "a": b # c`) }, []]);
  expect(body + p.read(`${FOLDER}/HUMAN-GATES.md`)).not.toMatch(/^# Head|^- \[x\]|!`|<b>/m);
  expect(exitOf(p, `node ${FOLDER}/verify.mjs`)).toBe(1);
  expect(await p.json('lint')).toMatchObject({ code: 0 });
  expect(p.has('../pwned')).toBe(false);
});

test('a script in a skill folder that git ignores still reaches the copies', async () => {
  const p = project({ '.gitignore': '.*\n', 'src/a': 'FIXME\n' });
  expect(await p.json('new', '--template', 'verifier')).toMatchObject({ code: 0, check: { failed: true } });
  const run = await p.json('run', 'verifier', '--agent-command', 'echo ok > src/a', '--yes');
  expect(run).toMatchObject({ outcome: 'success' });
});

test('the commands that the written skill names take the loop to success', async () => {
  const p = project({});
  await p.json('new', ...MARK);
  const named = Array.from(p.read(`${FOLDER}/SKILL.md`).matchAll(/`pawl ([^`]+)`/g), ([, words]) => words.split(' '));
  const [start, evaluate, ...more] = named;
  expect(more).toEqual([]);
  fs.writeFileSync(path.join((await p.json(...start)).workspace, 'mark'), '');
  expect(await p.json(...evaluate)).toMatchObject({ outcome: 'success' });
});

test('the pages state the scope, the judges and the gates of the loop as it is', async () => {
  const p = project({ 'src/text.js': '', 'src/more.js': '' });
  const scope = ['--edit', 'src/**', '--protect', 'src/text.js', '--guard', 'test -d .', '--rubric', 'It is neat'];
  const made = await p.json('new', ...MARK, ...scope, '--pattern', 'verifier', '--agent-command', 'true');
  expect(made.plan.action).toEqual(['Edit only src/**. Never edit src/text.js']);
  expect(p.read(`${FOLDER}/SKILL.md`)).toMatch(/Allowed: Edit only src.*not get worse: test -d.*neat.*evaluator/s);
  expect((await p.json('lint', 'mark')).findings).toMatchObject([{ message: expect.stringContaining('a checker') }]);

  await p.json('new', 'job', ...MARK.slice(1), '--ops', 'touch ~/mark');
  expect(p.read('.claude/skills/job/HUMAN-GATES.md')).toContain('runs its job unasked');
});
