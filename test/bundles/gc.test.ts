import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK, turns } from '../support/sample.ts';
import { until } from '../system/alive.ts';

const noise = (file) => `head -c 2000000 /dev/urandom > ${file}`;
const oneLiner = (file, maker) => ['run', 'Leave a mark', '--check', `test -f ${file}`, '--agent-command', maker, '-y'];

long()('gc frees failed runs and copies, and keeps what apply, undo and resume need', async () => {
  const user = project({ 'a.txt': 'a\n' });
  const failed = await user.json(...oneLiner('mark', noise('package.json')), '--attempts', '1');
  const applied = await user.json(...oneLiner('one', 'touch one'));
  await user.apply();
  const unapplied = await user.json(...oneLiner('two', 'touch two'));
  const later = await user.json(...oneLiner('three', 'touch three'), '--from', unapplied.run);
  const open = await user.json('start', 'Leave a mark', '--check', 'test -f four');
  const { workspace } = await user.json('begin', '--hypothesis', 'h', '--approach', 'a');
  user.write({ [`${workspace}/four`]: '' });

  const shown = await user.json('gc');
  expect(shown).toMatchObject({ removed: [], freed: 0 });
  expect(shown.runs.map(({ kept }) => kept)).toEqual([
    null,
    'undo needs it',
    'its best is not applied',
    'its best is not applied',
    'it is open',
  ]);
  const done = await user.json('gc', '--yes');
  expect(done.removed).toEqual([failed.run]);
  expect(done.freed).toBeGreaterThan(1_900_000);
  expect(await user.json('evaluate', '--run', open.run)).toMatchObject({ outcome: 'success' });

  expect((await user.json('gc', unapplied.run, '--yes')).error.hint).toMatch('Name both');
  expect((await user.json('gc', open.run, '--yes')).removed).toEqual([open.run]);
  expect(await user.json('verify', '--run', later.run)).toMatchObject({ verified: true });
  expect(await user.json('undo', '--run', applied.run, '--yes')).toMatchObject({ code: 0 });
  expect(await user.json('apply', '--run', later.run, '--yes')).toMatchObject({ code: 0 });
  expect(user.sh('ls')).toBe('a.txt\nthree\ntwo\n');
  expect((await user.json('gc', 'nonsense')).error.message).toMatch('no run "nonsense"');
});

test('gc beside a working run leaves it whole, and refuses it by name', async () => {
  const user = project({});
  const loop = user.loop({ ...MARK, maker: turns('touch mark ~/began; until [ -f ~/go ]; do sleep 0.1; done') });
  const { ended } = user.start(['run', loop, '--yes']);
  await until(() => user.has('../home/began'));
  const { run } = await user.json('status');
  expect((await user.json('gc', run, '--yes')).error.message).toMatch('is working');
  expect((await user.pawl('gc', '--yes')).stdout).toMatch('Snapshots stay for now');
  user.sh('touch ~/go');
  expect(await ended).toMatchObject({ code: 0 });
});

test('gc clears what a killed gc and a killed start have left, but waits for a start that lives', async () => {
  const user = project({ '.gitattributes': 'a filter=slow\n', a: '' });
  const { run } = await user.json(...oneLiner('mark', 'touch mark'));
  user.sh(`git config filter.slow.smudge 'touch ~/began; exec sleep 600'`);
  const { child, ended } = user.start([...oneLiner('mark', 'touch mark'), '--from', 'HEAD']);
  await until(() => user.has('../home/began'));
  expect((await user.pawl('gc', '--yes')).stdout).toMatch('Snapshots stay for now');
  child.kill('SIGKILL');
  await ended;

  user.sh('cd "$PAWL_HOME"/projects/*; mkdir -p runs/20200101-000000-000-gone/evidence');
  expect((await user.pawl('gc', '--yes')).stdout).not.toMatch('Snapshots stay for now');
  expect(user.sh('ls "$PAWL_HOME"/projects/*/runs')).toBe(`${run}\n`);
});
