import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { MARK, quoted } from '../support/sample.ts';

const test = needs('tmux');
const PAWL = `${quoted(process.execPath)} ${quoted(CLI)}`;

/** Runs shell in a real terminal of its own. */
function terminal(p, script, columns = 80) {
  const options = { cwd: p.dir, env: { ...p.env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', path.join(p.top, 'tmux'), ...args], options);
  tmux('new-session', '-d', '-x', String(columns), '-y', '70', `${script}; echo "exit $?"; cat`);
  onTestFinished(() => void tmux('kill-server'));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  return {
    screen,
    press: (key) => tmux('send-keys', key),
    shows: (text) => expect.poll(() => screen(), { timeout: 60_000 }).toMatch(text),
  };
}

test('run asks once, shows the work as it goes, and apply asks before it writes', async () => {
  const p = project({});
  const command = `echo thinking hard; until [ -f '${p.top}/go' ]; do sleep 0.1; done; touch mark`;
  const t = terminal(p, `${PAWL} run ${quoted(p.loop({ ...MARK, maker: { command } }))} && ${PAWL} apply`);
  await t.shows(/Warnings[\s\S]*Start the run\?/);
  t.press('Enter');
  await t.shows(/Attempt 1 of 10: thinking hard \([1-9]\d*s\)\n+$/);
  p.write({ '../go': '' });
  await t.shows(/success[\s\S]*added +mark[\s\S]*Apply attempt 1 to your files\?/);
  expect(t.screen()).not.toContain('thinking hard (');
  expect(t.screen('-e')).toContain('msuccess\x1b[');
  expect(p.has('mark')).toBe(false);
  t.press('y');
  await t.shows('exit 0');
  expect(p.has('mark')).toBe(true);
});

test('a test command that Pawl found is named while it still runs', async () => {
  const p = project({ 'package.json': JSON.stringify({ scripts: { test: 'sleep 600' } }) });
  const t = terminal(p, `trap : INT; ${PAWL} run 'Mend it' --agent-command true`, 120);
  await t.shows(/Found +npm test.*--check\n. running "tests"/);
  t.press('C-c');
  await t.shows('exit 130');
});

test('the live line counts the tests of a suite, against those of best once it knows them', async () => {
  const p = project({});
  const until = (file) => `while (!fs.existsSync(${JSON.stringify(path.join(p.top, file))})) await pause(50);`;
  p.write({
    'a.test.mjs': `import fs from 'node:fs';
import test from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
await test('one', () => {});
await test('two', () => {});
await test('waits', async () => { if (fs.existsSync('mark')) ${until('work')} else ${until('baseline')} });`,
  });
  const loop = p.loop({ ...MARK, guards: { tests: 'node --test' }, maker: { command: 'touch mark' } });
  const t = terminal(p, `${PAWL} run ${quoted(loop)} --yes`, 140);
  await t.shows(/running "tests", 2 tests so far \(\d+s\)\n+$/);
  p.write({ '../baseline': '' });
  await t.shows(/Attempt 1 of 10: running "tests", 2 of 3 tests \(\d+s\) · best: 0 of 1 checks pass · .* in all\n+$/);
  p.write({ '../work': '' });
  await t.shows('exit 0');
});

test('the live line says that a silent maker and a silent checker are working', async () => {
  const p = project({});
  const until = (file) => `until [ -e ${quoted(path.join(p.top, file))} ]; do sleep 0.1; done`;
  const maker = { command: `${until('made')}; touch mark` };
  const checker = { command: `${until('read')}; echo '{"verdict":"pass","findings":[]}'` };
  const t = terminal(p, `${PAWL} run ${quoted(p.loop({ ...MARK, maker, checker }))} --yes`, 80);
  await t.shows(/Attempt 1 of 10: the maker is working \([1-9]\d*s\)/);
  p.write({ '../made': '' });
  await t.shows(/Attempt 1 of 10: the checker is working \([1-9]\d*s\)/);
  p.write({ '../read': '' });
  await t.shows('exit 0');
});

test('a no calls no maker and leaves no run, and NO_COLOR is honoured', async () => {
  const p = project({}, { variables: { NO_COLOR: '1' } });
  const t = terminal(
    p,
    `${PAWL} run ${quoted(p.loop({ ...MARK, maker: { command: `touch '${p.top}/called'` } }))}`,
    120,
  );
  await t.shows('Start the run?');
  expect(t.screen('-e')).not.toContain('\x1b');
  t.press('n');
  await t.shows('exit 130');
  expect(p.has('../called')).toBe(false);
  expect((await p.json('status')).error.message).toContain('no run yet');
});

test('a run that is stopped at the question is kept, and resume asks again', async () => {
  const p = project({});
  const t = terminal(p, `${PAWL} run ${quoted(p.loop({ ...MARK, maker: { command: 'touch mark' } }))}`);
  await t.shows('Start the run?');
  expect(await p.json('stop')).toMatchObject({ code: 0, outcome: null, attempts: [] });
  await t.shows('exit 130');
  await terminal({ ...p, top: p.home }, `${PAWL} resume`).shows('Start the run?');
});
