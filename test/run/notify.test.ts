import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { MARK, say, turns } from '../support/sample.ts';

test('notify gets the run once at each gate and each outcome', async () => {
  const p = project({});
  await p.run({
    goal: 'Leave two marks',
    checks: { one: 'test -f mark', two: 'test -f other' },
    maker: turns(`touch mark Makefile; ${say({ amend: 'It needs one' })}`, 'touch other'),
    notify: `cat >> ${p.top}/told`,
  });
  await p.json('approve', '--all', '--yes');
  await p.json('resume');
  const told = p
    .read('../told')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(told).toMatchObject([
    { outcome: null, running: true, gates: [{}] },
    { outcome: 'blocked', gates: [{}] },
    { outcome: 'success', gates: [] },
  ]);
});

test('a notify that fails is a warning', async () => {
  const p = project({});
  const loop = p.loop({ ...MARK, maker: turns('touch mark'), notify: 'echo No line; exit 7' });
  const { code, stdout } = await p.pawl('run', loop, '--yes');
  expect(code).toBe(0);
  expect(stdout).toContain('notify exited with 7: No line');
});
