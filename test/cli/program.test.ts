import { expect, test } from 'vitest';
import { CLI, project } from '../support/project.ts';
import { MARK, turns } from '../support/sample.ts';

const COMMANDS = ['run', 'preview', 'doctor', 'status', 'log', 'show', 'diff', 'stop', 'resume', 'apply', 'undo'];

test('the help fits one screen, and each command has --json and an example', async () => {
  const p = project({}, { git: false });
  const { stdout } = await p.pawl('--help');
  expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  expect(stdout).not.toMatch(/.{81}/);
  const helps = COMMANDS.map(async (name) => {
    expect(stdout).toMatch(new RegExp(` ${name}\\b`));
    expect((await p.pawl(name, '--help')).stdout).toMatch(new RegExp(`--json[\\s\\S]*Example:\n  pawl ${name}`));
  });
  await Promise.all(helps);
  expect((await p.pawl('--version')).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test.each([
  [['runn'], 'Did you mean run?'],
  [['run', 'Fix', 'the', 'crash'], 'in quotes'],
  [['run', '--quiet prints a banner'], 'pawl run -- "TEXT"'],
  [['run', 'Fix it', '--chek', 'x'], 'Did you mean --check?'],
  [['run', 'Fix it', '--prove'], '--check'],
  [['show', 'last'], 'number of an attempt'],
  [['resume', '--attempts', 'many'], '--attempts must be'],
  [['apply'], 'no run yet'],
])('%j is exit 2, with a cure and no stack', async (args, cure) => {
  const { code, stdout, stderr } = await project({}, { git: false }).pawl(...args, '--json');
  expect(code).toBe(2);
  expect(stderr).toContain(cure);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(JSON.parse(stdout)).toEqual({ error: { message: expect.any(String), hint: expect.any(String) } });
});

test('a current folder that is gone is no fault of Pawl', () => {
  const p = project({}, { git: false });
  const output = p.sh(`mkdir gone; cd gone; rmdir ../gone; node '${CLI}' status 2>&1; echo "exit $?"`);
  expect(output).toMatch(/The current folder is gone[\s\S]*exit 2/);
});

test('a state folder inside the project is refused', async () => {
  const p = project({}, { git: false, variables: { PAWL_HOME: 'state' } });
  expect(await p.json('status')).toMatchObject({ code: 2, error: { hint: expect.stringContaining('PAWL_HOME') } });
});

test('log, show and diff read a run, and refuse one whose journal was altered', async () => {
  const p = project({ 'package.json': '{}\n' });
  await p.run({ ...MARK, maker: turns('echo [] > package.json', 'echo hello > mark') });
  const [log, receipt, brief, raw, best, absent] = await Promise.all([
    p.pawl('log'),
    p.json('show', '2'),
    p.pawl('show', '2', '--brief'),
    p.json('diff', '1'),
    p.pawl('diff'),
    p.json('show', '3'),
  ]);
  expect(log.stdout).toMatch(/^Attempt 1 +repeat.*\n +dropped package.json.*\nAttempt 2 +promoted/m);
  expect(receipt).toMatchObject({
    attempt: 2,
    maker: 'command',
    verdict: 'promoted',
    confirmation: [{ passed: true }],
  });
  expect(receipt.files).toEqual([{ path: 'mark', change: 'added' }]);
  expect(brief.stdout).toContain(MARK.goal);
  expect(raw.files).toMatchObject([{ path: 'package.json' }]);
  expect(absent.error.message).toContain('has no attempt 3');
  p.write({ '../best.patch': best.stdout });
  expect(p.sh('git apply ../best.patch && cat mark')).toBe('hello\n');

  const journal = p.sh('ls "$PAWL_HOME"/projects/*/runs/*/journal.jsonl').trim();
  p.write({ [journal]: p.read(journal).replace('"repeat"', '"promoted"') });
  expect(await p.json('apply')).toMatchObject({ code: 2, error: { message: expect.stringContaining('altered') } });
});
