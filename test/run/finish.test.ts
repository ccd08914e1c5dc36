import { expect, test } from 'vitest';
import { amending, dashboard } from '../dashboard/support.ts';
import { long } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { say } from '../support/sample.ts';

const notify = 'cat >> ~/told';
const told = (p) =>
  p
    .read('../home/told')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).outcome);

long()('the last yes finishes a run, notifies and delivers, from the command and from the dashboard', async () => {
  const p = project({ 'package.json': '{ }' });
  p.sh('git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -q origin main');
  const loop = { ...amending(), notify, from: 'origin/main', deliver: 'branch' };
  const first = await p.run(loop);
  const done = { outcome: 'success', pushed: { branch: expect.stringContaining('pawl/') } };
  expect(await p.json('approve', first.gates[0].id)).toMatchObject({ code: 0, ...done });
  expect(await p.json('resume')).toMatchObject({ code: 0, ...done });

  const { run, gates } = await p.run(loop);
  expect(await (await dashboard(p)).post(`runs/${run}/gates/${gates[0].id}`, { approved: true })).toEqual({});
  expect(await p.json('status')).toMatchObject(done);
  expect(told(p)).toEqual(['blocked', 'success', 'blocked', 'success']);
});

test('a list is finished and merged by its last yes, and by none before it', async () => {
  const p = project({});
  const name = '$(echo "$PAWL_ITEM" | tr -dc 12)';
  const { gates } = await p.run({
    goal: 'Give each its Makefile',
    discover: { run: `echo '[{"id":"1"},{"id":"2"}]'` },
    checks: { it: `test -f ${name}/Makefile` },
    maker: { command: `mkdir ${name}; touch ${name}/Makefile; ${say({ amend: 'It needs one' })}` },
  });
  expect((await p.pawl('approve', gates[0].id)).stdout).toMatch(/Not finished +1 more gate waits/);
  expect(await p.json('approve', gates[1].id)).toMatchObject({ outcome: 'success', spend: { attempts: 2 } });
  await p.apply();
  expect(['1/Makefile', '2/Makefile'].every(p.has)).toBe(true);
});

test('a yes starts no action and no maker, and says what does', async () => {
  const p = project({});
  const { gates } = await p.run({
    goal: 'Send it',
    checks: { sent: { run: 'test -f ~/sent', live: true } },
    actions: { send: { run: 'touch ~/sent' } },
    maker: { command: say({ actions: [{ name: 'send', inputs: {} }] }) },
  });
  expect((await p.pawl('approve', gates[0].id)).stdout).toMatch(/Not finished .*\nNext +pawl resume\n$/);
  expect(p.has('../home/sent')).toBe(false);
});
