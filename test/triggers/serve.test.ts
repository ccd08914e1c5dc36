import { expect, test } from 'vitest';
import { say } from '../support/sample.ts';
import { isAlive, until } from '../system/alive.ts';
import { COUNTED, triggered } from './sample.ts';

/** Sets the clock of each later command to `time`, from where it runs on. */
function travel({ env, write, top }, time) {
  write({ '../clock.cjs': `const { now } = Date;\nDate.now = () => now() + ${Date.parse(time) - Date.now()};\n` });
  env.NODE_OPTIONS = `--require ${top}/clock.cjs`;
}

test('an interval ticks again and again, a loop has one server, and after Ctrl-C no tick is due', async () => {
  const { serve, json, lines } = triggered({ ...COUNTED, trigger: { every: '1s' } }, { mark: '' });
  const server = await serve();
  expect((await json('serve')).error.message).toContain('serves loop.yaml already');
  await server.ticked(2);
  expect(await server.end('SIGINT')).toEqual([0, null]);
  expect((await json('status')).ticks).toMatchObject([{ due: null, missed: null }]);
  expect(lines('made')).toEqual([]);
});

test('a cron tick that was missed is shown, made up for once, and told', async () => {
  const p = triggered({ ...COUNTED, trigger: { cron: '0 8 * * *', timezone: 'Asia/Tokyo' } }, { mark: '' });
  travel(p, '2040-01-01T12:00Z');
  await (await p.serve()).end('SIGKILL');
  expect((await p.json('status')).ticks).toMatchObject([{ last: null, due: '2040-01-01T23:00:00Z', missed: null }]);

  travel(p, '2040-01-04T12:00Z');
  expect((await p.pawl('status')).stdout).toMatch(/Missed +The tick of 2040-01-01T23:00:00Z/);
  await (await p.serve()).ticked(1);
  expect(p.troubles()).toMatchObject([{ trouble: 'missed' }]);
  expect([p.lines('checked').length, (await p.json('status')).ticks[0].due]).toEqual([1, '2040-01-04T23:00:00Z']);
});

test('watched files tick once for a burst of changes', async () => {
  const { serve, write, lines } = triggered(
    { ...COUNTED, checks: { list: 'echo $(ls src) >> ~/checked' }, trigger: { watch: ['./src/', '!src/*.tmp'] } },
    { 'src/a': '' },
  );
  const server = await serve();
  await server.ticked(1);
  write({ 'src/b': '', 'src/c': '', 'src/d/e': '' });
  await server.ticked(2);
  await server.end('SIGINT');
  expect(lines('checked')).toEqual(['a', 'a b c d']);
});

test('kill -9 in the middle of an item loses nothing and repeats no action', async () => {
  const id = `id=$(printf %s "$PAWL_ITEM" | cut -d'"' -f4)`;
  const hang = 'if [ $id = b ] && [ ! -f ~/pid ]; then echo $$ > ~/pid; sleep 600; fi';
  const { serve, lines, json, troubles } = triggered({
    ...COUNTED,
    discover: { run: `printf '{"id":"%s"}\\n' a b c` },
    checks: {
      sent: { run: `${id}; grep -qx $id ~/sent || exit 1; ${hang}`, live: true },
    },
    actions: { send: { run: `${id}; echo $id >> ~/sent`, gate: false } },
    maker: { command: `${id}; echo $id >> ~/made; ${say({ actions: [{ name: 'send' }] })}` },
    trigger: { every: '1h' },
  });
  const first = await serve();
  await until(() => lines('pid').length > 0);
  await first.end('SIGKILL');
  await until(() => !isAlive(lines('pid')[0]));

  const second = await serve();
  await second.ticked(1);
  const { outcome, items } = await json('status');
  expect([outcome, items.map((item) => item.outcome)]).toEqual(['success', ['success', 'success', 'success']]);
  expect([lines('sent').join(), lines('made').join(), troubles()]).toEqual(['a,b,c', 'a,b,c', []]);
});

test('with no trigger, or a bad one, it says what is wrong', async () => {
  const { json, loop } = triggered(COUNTED);
  expect((await json('serve')).error.message).toContain('No loop of this project has a "trigger"');
  const bad = await json('serve', loop('goal: Tick\nchecks: { a: "true" }\ntrigger:\n  cron: 0 25 * * *\n'));
  expect([bad.code, bad.error.message]).toEqual([2, expect.stringMatching(/line 4.*its hour is 25, and takes 0-23/)]);
});
