import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { CLI, project, verdicts } from '../support/project.ts';
import { MARK, quoted, save, say, turns } from '../support/sample.ts';
import { until } from '../system/alive.ts';

const checker = { command: say({ verdict: 'pass' }) };
const GRAVE = save({ mark: '', 'db/migrations/1.sql': 'DROP TABLE users;\n' });
const AMEND = `${save({ mark: 'plain work\n', Makefile: 'all:\n' })}; ${say({ amend: 'It needs a target' })}`;
const TWO = { goal: 'Leave two marks', checks: { one: 'test -f mark', two: 'test -f other' } };

/** Runs a command in a real terminal of its own. */
function terminal(p, ...args) {
  const options = { cwd: p.dir, env: { ...p.env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', `${p.top}/tmux`, ...args], options);
  const command = [process.execPath, CLI, ...args].map(quoted).join(' ');
  tmux('new-session', '-d', '-x', '100', '-y', '120', `${command}; echo "exit $?"; cat`);
  onTestFinished(() => void tmux('kill-server'));
  return async (text, ...keys) => {
    await expect.poll(() => tmux('capture-pane', '-p'), { timeout: 60_000 }).toMatch(text);
    for (const key of keys) tmux('send-keys', key);
  };
}

/** Runs a loop there, and says yes to the preview. */
async function inTerminal(p, loop) {
  const at = terminal(p, 'run', p.loop(loop));
  await at('Start the run?', 'Enter');
  return at;
}

test('T3 work waits for a human, whom no flag and no agent stands in for', async () => {
  const p = project({});
  const run = await p.run({ ...MARK, maker: turns(GRAVE), checker });
  expect(run).toMatchObject({ code: 3, risk: 'T3', gates: [{ summary: expect.stringContaining('migrations') }] });
  const [{ id }] = run.gates;
  expect(run.next).toEqual(['pawl diff', `pawl approve ${id}`, `pawl reject ${id} --why "…"`]);
  expect(await p.json('resume', '--yes')).toMatchObject({ code: 3 });
  expect((await p.json('apply', '--yes', '--force')).error.hint).toContain(id);
  expect((await p.json('approve', 'w-00000000')).error.hint).toContain(id);
  p.env.PAWL_ROLE = 'maker';
  expect((await p.json('approve', id, '--yes')).error.message).toContain('Only a human');
  delete p.env.PAWL_ROLE;

  expect((await p.pawl('approve', id)).stdout).toContain('+DROP TABLE users;');
  expect(await p.json('status')).toMatchObject({ gates: [], outcome: 'success' });
  expect(await p.json('resume')).toMatchObject({ outcome: 'success' });
});

test('a rejection shows the amendments alone, moves best back and tells the maker why', async () => {
  const p = project({});
  const { gates } = await p.run({ ...MARK, maker: turns(AMEND, 'grep -q "No make here" && touch mark') });
  expect((await p.json('reject', '--why', 'No make')).error.hint).toContain(
    `pawl reject ${gates[0].id} --why 'No make'`,
  );
  const { stdout } = await p.pawl('reject', gates[0].id, '--why', 'No make here');
  expect(stdout).toMatch(/It needs a target[\s\S]*\+all:/);
  expect(stdout.match(/It needs a target/g)).toHaveLength(1);
  expect(stdout).not.toContain('plain work');
  expect(await p.json('approve', gates[0].id)).toMatchObject({ code: 2 });
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', best: { attempt: 2 } });
  await p.apply();
  expect(p.has('Makefile')).toBe(false);
});

test('rejected files are not promoted again, even where a live check has them measured anew', async () => {
  const p = project({});
  const checks = { mark: { run: 'test -f mark', live: true } };
  await p.run({ ...MARK, checks, maker: turns(AMEND, AMEND, 'touch mark') });
  await p.json('reject', '--all', '--yes');
  expect(verdicts(await p.json('resume'))).toEqual(['promoted', 'repeat', 'promoted']);
});

test('a rejection while the next attempt is in flight takes that attempt with it', async () => {
  const p = project({});
  const waits = `touch ${p.top}/began; until [ -f ${p.top}/go ]; do sleep 0.05; done; touch other`;
  const { ended } = p.start(['run', p.loop({ ...TWO, maker: turns(AMEND, waits, 'touch mark other') }), '--yes']);
  await until(() => p.has('../began'));
  const [{ id }] = (await p.json('status')).gates;
  expect(await p.json('reject', id)).toMatchObject({ running: true, best: { attempt: 0 } });
  p.write({ '../go': '' });
  expect((await ended).stdout).toMatch(`pawl approve ${id}`);
  const run = await p.json('status');
  expect(verdicts(run)).toEqual(['promoted', 'rejected', 'promoted']);
  expect(run).toMatchObject({ outcome: 'success', gates: [] });
});

test('an approval belongs to one snapshot, so later work waits again', async () => {
  const p = project({});
  const { gates } = await p.run({ ...TWO, budget: { attempts: 1 }, maker: turns(AMEND, 'touch other') });
  await p.json('approve', gates[0].id);
  const run = await p.json('resume', '--attempts', '2');
  expect(run.outcome).toBe('blocked');
  expect((await p.json('approve', gates[0].id)).error.hint).toContain(run.gates[0].id);
});

test('a halting guard ends the run, and steering reaches the next brief and not the contract', async () => {
  const p = project({});
  const run = await p.run({
    ...MARK,
    guards: { calm: { run: 'test ! -f fire', halt: true } },
    maker: turns('touch mark fire', `cat > ${p.top}/brief`),
    budget: { attempts: 2 },
  });
  expect(run).toMatchObject({ code: 3, best: { attempt: 0 }, reason: expect.stringContaining('halting guard') });
  expect(await p.json('steer', ' ')).toMatchObject({ code: 2 });
  await p.json('steer', 'budget: { attempts: 9 }');
  expect(await p.json('resume')).toMatchObject({ outcome: 'exhausted', spend: { attempts: 2 } });
  expect(p.read('../brief')).toMatch(/From the human[\s\S]*attempts: 9[\s\S]*root cause/);
});

needs('tmux')('on a terminal a gate is asked in place, and the run goes on', async () => {
  const p = project({});
  const at = await inTerminal(p, { ...MARK, maker: turns(AMEND, `grep -q Nope && ${GRAVE}`), checker });
  await at(/\+all:[\s\S]*Decide later/, 'Down', 'Down', 'Enter');
  await at('Why?', 'Nope', 'Enter');
  await at(/\+DROP TABLE[\s\S]*Decide later/, 'Down', 'Enter');
  await at(/success[\s\S]*exit 0/);
});

needs('tmux')('of two answers to one gate the first stands, and the second is refused', async () => {
  const p = project({});
  await p.run({ ...MARK, maker: turns(AMEND) });
  const at = terminal(p, 'approve', '--all');
  await at('Approve this gate');
  await p.json('reject', '--all', '--yes');
  await at('Approve this gate', 'y');
  await at(/was rejected elsewhere[\s\S]*exit 2/);
  expect(await p.json('status')).toMatchObject({ best: { attempt: 0 } });
});

needs('tmux')('a run that asks at a gate goes on once that is answered elsewhere', async () => {
  const p = project({});
  const at = await inTerminal(p, { ...MARK, maker: turns(AMEND) });
  await at('Decide later');
  await p.json('approve', '--all', '--yes');
  await at(/success[\s\S]*exit 0/);
});

needs('tmux')('apply shows a waiting gate, and one yes finishes the run and applies it', async () => {
  const p = project({});
  await p.run({ ...MARK, maker: turns(AMEND) });
  const at = terminal(p, 'apply');
  await at(/\+all:[\s\S]*Approve this gate, and apply/, 'y');
  await at('exit 0');
  expect([p.has('Makefile'), (await p.json('status')).outcome]).toEqual([true, 'success']);
});

needs('tmux')('a gate that happens to wait does not talk a human past a halting guard', async () => {
  const guards = { calm: { run: 'test ! -f fire', halt: true } };
  const at = await inTerminal(project({}), { ...TWO, guards, maker: turns(AMEND, 'touch fire') });
  await at(/halting guard[\s\S]*exit 3/);
});
