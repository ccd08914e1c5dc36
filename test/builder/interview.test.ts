import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { quoted, SAMPLE } from '../support/sample.ts';

const test = needs('tmux');

/** Starts `pawl new` in a real terminal of its own. */
function interview(p, ...args) {
  const options = { cwd: p.dir, env: { ...p.env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...words) => execFileSync('tmux', ['-u', '-S', path.join(p.top, 'tmux'), ...words], options);
  const command = [process.execPath, CLI, 'new', ...args].map(quoted).join(' ');
  tmux('new-session', '-d', '-x', '200', '-y', '150', `${command}; echo "exit $?"; cat`);
  onTestFinished(() => void tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p', '-J');
  const shows = (text) => expect.poll(screen, { timeout: 60_000 }).toMatch(text);
  const press = async (question, ...keys) => {
    await shows(question);
    tmux('send-keys', ...keys);
  };
  return { screen, shows, press, type: (question, text) => press(question, 'C-u', text, 'Enter') };
}

test('one question at a time, with drafts and challenges, then the plan, a real FAIL and the files', async () => {
  const p = project({ ...SAMPLE, 'AGENTS.md': '', '.claude/skills/taken/SKILL.md': '' });
  const goal = `Every test passes: "it's" # $HOME é`;
  const t = interview(p);
  await t.press('Start from what?', 'Enter');
  await t.type("loop's name?", 'a: "b"');
  await t.type("cannot be a loop's name", 'taken');
  await t.type('exists already', 'green');
  await t.type(/when it is done\?\n.*Every test passes/, 'Make it better');
  // A paste of two lines arrives in one piece.
  await t.type('The goal is vague', goal.replace(': ', ':\r'));
  await t.press('every week', 'y');
  await t.press('means FAIL?', 'y');
  await t.press('all of it?', 'n');
  await t.press('matter of taste?', 'y');
  await t.type('stays with you?', 'Naming things');
  await t.press('Who does the work?', 'Enter');
  await t.press('When does it run?', 'Down', 'Enter');
  await t.type('How often?', 'soon');
  await t.type('is no trigger', '1h');
  await t.press('find its work?', 'Enter');
  await t.press('What may the agent do', 'Enter');
  await t.press(/says no while.*\n.*npm test/, 'Enter');
  await t.press('FAIL look like?', 'Enter');
  await t.press('outside world', 'Enter');
  await t.press('board or tracker?', 'Enter');
  await t.press('What else must?', 'Enter');
  await t.press('No gate of your own', 'Enter');
  await t.type(/No gate of your own[\s\S]*What else must\?/, `Tagging: "v1"`);
  await t.press('Another?', 'Enter');
  await t.press(/every run\?.*\n.*Follow AGENTS.md/, 'Enter');
  await t.press(/AGENTS.md[\s\S]*Another\?/, 'Enter');
  await t.type('How many attempts', 'unlimited');
  await t.type('no cap', '4');
  await t.type('Installed: taken. pawl reuse', 'github');
  await t.press(/pawl reuse[\s\S]*Another\?/, 'Enter');
  await t.type('without github?', 'Use git log');
  await t.press('Which pattern?', 'Enter');
  await t.press('becomes of a success?', 'Enter');
  await t.shows(
    /Manual +Naming things[\s\S]*FAIL +.*1 of 3 tests pass[\s\S]*shouts[\s\S]*Write .claude\/skills\/green\?/,
  );
  expect(p.sh('git status --porcelain')).toBe('');
  await t.press('Write', 'Enter');
  await t.shows(/\/loop 1h Run the green loop[\s\S]*exit 0/);

  expect(parse(p.read('.claude/skills/green/loop.yaml'))).toEqual({
    goal,
    checks: { 'npm test': 'npm test' },
    uses: { github: { fallback: 'Use git log' } },
    trigger: { every: '1h' },
    budget: { attempts: 4 },
  });
  expect(p.read('.claude/skills/green/HUMAN-GATES.md')).toContain('- Tagging: "v1"\n');
  expect(await p.json('lint', 'green')).toMatchObject({ code: 0 });
});

test('an ops loop over items is asked nothing about an agent', async () => {
  const p = project({});
  const known = ['--goal', 'Every backup exists', '--by-hand', 'None', '--check', 'test -f a', '--gate', 'standard'];
  const t = interview(p, 'backup', ...known, '--state', 'none');
  await t.press('Who does the work?', 'Down', 'Enter');
  await t.type('safe to run twice', 'touch a');
  await t.press('When does it run?', 'Down', 'Down', 'Enter');
  await t.press('five fields', 'Enter');
  await t.press('find its work?', 'Down', 'Enter');
  await t.type('prints them', `echo '{"id":1}'`);
  await t.type('How many items', 'lots');
  await t.type('whole number', '5');
  await t.press('How many attempts', 'Enter');
  await t.press('Write .claude', 'Enter');
  await t.shows(/pawl schedule install backup --on cron\s+exit 0/);
  expect(parse(p.read('.claude/skills/backup/loop.yaml'))).toMatchObject({
    maker: 'none',
    discover: { 'max-items': 5 },
    trigger: { cron: '0 8 * * 1-5' },
  });
});

test("a template's trigger is a draft, and its file must exist", async () => {
  const p = project({ 'Maildir/new/.keep': '', 'Maildir/cur/.keep': '' });
  const blanks = [`maildir=${p.dir}/Maildir`, 'send=cat', 'rubric=It is polite'].flatMap((pair) => ['--set', pair]);
  const t = interview(p, 'mail', '--template', 'inbox', ...blanks, '--use', 'a=b');
  await t.press(/When does it run\?\n.*● at an interval/, 'Enter');
  await t.type(/How often\?\n.*1h/, '2h');
  await t.press('attempts for each item', 'Enter');
  await t.shows(/Trigger +at an interval: 2h/);

  const other = interview(project({}), 'undo', '--template', 'undo-change');
  await other.press('holds the change?', 'Enter');
  await other.shows('no such file');
});

test('a plan is guarded by the tests, and needs no FAIL yet', async () => {
  const p = project({ ...SAMPLE, 'PLAN.md': '- [ ] Add reverse()\n' });
  const known = ['--goal', 'Every box is ticked', '--by-hand', 'None', '--trigger', 'demand', '--gate', 'standard'];
  const rest = ['--action', 'Edit', '--state', 'none', '--convention', 'None', '--use', 'a=b', '--attempts', '2'];
  const t = interview(p, 'plan', ...known, ...rest, '--pattern', 'verifier');
  await t.press('Who does the work?', 'Enter');
  await t.press('find its work?', 'Down', 'Down', 'Enter');
  await t.press('is the plan?', 'Enter');
  await t.press('runs the tests?', 'Enter');
  await t.press(/FAIL will be the new test[\s\S]*Write .claude/, 'Enter');
  await t.shows('exit 0');
  expect(await p.json('lint', 'plan')).toMatchObject({ code: 0 });
});

for (const question of ['How many attempts', 'Write .claude']) {
  test(`Ctrl-C at "${question}" leaves nothing behind`, async () => {
    const p = project({ 'README.md': '[a](gone.md)' });
    const before = p.everything();
    const budget = question.startsWith('Write') ? ['--attempts', '2'] : [];
    const t = interview(p, 'links', '--template', 'dead-links', '--trigger', 'demand', '--use', 'a=b', ...budget);
    await t.press('Which folder', 'Enter');
    await t.press(question, 'C-c');
    await t.shows('exit 130');
    expect(p.everything()).toBe(before);
  });
}

for (const [what, keys, refusal] of [
  ['no FAIL', 'yn', 'Without a FAIL'],
  ['one yes', 'nynn', 'only 1 of 4'],
]) {
  test(`a job with ${what} in the fit test is refused at that question`, async () => {
    const t = interview(project({}), 'design', '--goal', 'The design is right');
    const questions = ['every week', 'means FAIL?', 'all of it?', 'matter of taste?'];
    for (const [i, key] of [...keys].entries()) await t.press(questions[i], key);
    await t.shows(new RegExp(`${refusal}.*by hand.*exit 2`, 's'));
  });
}

test('when the check cannot run, the answers come back as a command that a shell reads unchanged', async () => {
  const p = project({});
  const gate = `It's "a": b\nand c`;
  const t = interview(p, 'hunt', '--template', 'flake-hunt', '--gate', gate, '--trigger', 'demand', '--attempts', '2');
  await t.type('only the flaky test?', 'no-such-program');
  await t.press('in a row?', 'Enter');
  await t.press('pawl reuse', 'Enter');
  await t.shows(/cannot run[\s\S]*exit 2/);
  const line = t
    .screen()
    .match(/^pawl (new hunt[\s\S]* --yes)/m)[1]
    .replace(/ +\n/g, '\n')
    .replace('no-such-program', 'false');
  const made = JSON.parse(p.sh(`${quoted(process.execPath)} ${quoted(CLI)} ${line} --json`));
  expect(made.plan.gates[0]).toContain(gate);
});
