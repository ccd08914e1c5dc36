import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { BAD_LOGIN, done, limited, SERVER_ERROR, standIn, thinking, verdict } from '../support/stand-in.ts';
import { until } from '../system/alive.ts';

const MARKS = `touch mark; ${done()}`;
const ONCE = { attempts: 1, stall: 1 };

test('a usage limit is waited out, is told to notify, and costs no attempt', async () => {
  const { top, run, read } = project({});
  const maker = standIn(top, 'maker', [limited(2), MARKS]);
  const result = await run({
    ...MARK,
    maker: maker.agent,
    checker: 'none',
    budget: ONCE,
    notify: `cat >> ${top}/told`,
  });
  expect(result).toMatchObject({ outcome: 'success', waiting: null, spend: { attempts: 1, cost: 0.25 } });
  const [first, last] = read('../told').trim().split('\n').map(JSON.parse);
  expect(first).toMatchObject({ outcome: null, waiting: { why: expect.stringContaining('usage limit') } });
  expect(last.outcome).toBe('success');
});

test('the next maker goes on with what the limited one had done, in the same attempt', async () => {
  const { top, run, apply, has } = project({});
  const first = standIn(top, 'first', [`touch half; ${limited(3600)}`]);
  const second = { command: `cat > ${top}/brief; test -f half && touch mark` };
  const result = await run({ ...MARK, maker: [first.agent, second], budget: ONCE });
  expect(result).toMatchObject({ outcome: 'success', attempts: [{ n: 1, maker: 'command' }], spend: { cost: null } });
  await apply();
  expect([has('half'), has('mark')]).toEqual([true, true]);
});

long()('the first maker is left alone until its reset, and then takes over again', async () => {
  const { top, run } = project({});
  const isDue = `[ $(($(date +%s) - $(cat ${top}/hit))) -ge 4 ]`;
  const first = standIn(top, 'first', [`date +%s > ${top}/hit; ${limited(4)}`, `${isDue} && ${MARKS}`]);
  const second = { command: 'touch "try-$PAWL_ATTEMPT"; sleep 1' };
  const result = await run({ ...MARK, maker: [first.agent, second], checker: 'none', budget: { stall: 'unlimited' } });
  expect([result.attempts[0].maker, result.attempts.at(-1).maker]).toEqual(['command', 'claude']);
  expect(first.calls()).toHaveLength(2);
});

test.each([
  [{}, 3 * 86_400, /longest wait of 8h/],
  [{ wait: '10m' }, 3600, /longest wait of 10m/],
  [{ time: '30m' }, 3600, /time budget of 30m/],
])('a reset beyond %j blocks at once, and resume tries again', async (budget, seconds, reason) => {
  const { top, run, json } = project({});
  const maker = standIn(top, 'maker', [`touch half; ${limited(seconds)}`, `test -f half && ${MARKS}`]);
  const result = await run({ ...MARK, maker: maker.agent, budget });
  expect(result).toMatchObject({ code: 3, attempts: [], reason: expect.stringMatching(reason) });
  expect(verdicts(await json('resume'))).toEqual(['promoted']);
  expect(maker.calls()[1]).toContain('unfinished edits');
});

long()('a wait survives a kill, and is told once', async () => {
  const { top, start, loop, json, read, has } = project({});
  const maker = standIn(top, 'maker', [limited(3600), MARKS]);
  const first = start(['run', loop({ ...MARK, maker: maker.agent, notify: `cat >> ${top}/told` }), '--yes']);
  await until(() => has('../told') && read('../told').endsWith('\n'));
  first.child.kill('SIGKILL');
  await first.ended;
  const { waiting } = await json('status');

  const second = start(['resume']);
  await until(async () => (await json('status')).running);
  expect(await json('status')).toMatchObject({ waiting, attempts: [] });
  await json('stop');
  expect((await second.ended).code).toBe(130);
  expect(maker.calls()).toHaveLength(1);
  expect(read('../told').trim().split('\n')).toHaveLength(1);
  // Whoever stops the run may have bought more.
  expect((await json('resume')).outcome).toBe('success');
});

long()('a server error backs off, and one that lasts blocks the run', async () => {
  const { top, run } = project({});
  const maker = standIn(top, 'maker', [SERVER_ERROR]);
  const result = await run({ ...MARK, maker: maker.agent, budget: { wait: '15s' } });
  expect(result).toMatchObject({ outcome: 'blocked', attempts: [] });
  expect(maker.calls()).toHaveLength(2);
});

test('a bad login passes to the next maker, and blocks when none is left', async () => {
  const { top, run } = project({});
  const [first, second] = ['first', 'second'].map((name) => standIn(top, name, [BAD_LOGIN]));
  const absent = { agent: 'codex', bin: 'no-such-program' };
  const result = await run({ ...MARK, maker: [first.agent, absent, second.agent] });
  expect(result).toMatchObject({ code: 3, attempts: [], reason: expect.stringMatching(/login.*not found.*login/) });
  expect([first.calls().length, second.calls().length]).toEqual([1, 1]);
});

test("a checker's usage limit is waited out too, and spend is told by role", async () => {
  const { top, run } = project({});
  const maker = standIn(top, 'maker', [MARKS]);
  const checker = standIn(top, 'checker', [limited(1), verdict({ verdict: 'pass', findings: [] })]);
  const { outcome, spend, attempts } = await run({ ...MARK, maker: maker.agent, checker: checker.agent });
  expect(outcome).toBe('success');
  expect(spend).toMatchObject({ tokens: 107, cost: 0.75, roles: { maker: { cost: 0.25 }, checker: { tokens: 7 } } });
  expect(attempts[0].spend).toEqual({ tokens: 100, cost: 0.25, unpriced: 0 });
});

test("a limit in the model's own words is none", async () => {
  const { top, run } = project({});
  const maker = standIn(top, 'maker', [done("You've hit your 5-hour limit · resets 8:03am (UTC)")]);
  expect(verdicts(await run({ ...MARK, maker: maker.agent, budget: ONCE }))).toEqual(['repeat']);
});

long()('a killed turn is counted, once', async () => {
  const { top, start, loop, json } = project({});
  const maker = standIn(top, 'maker', [`${thinking(4000)}; sleep 100`, MARKS]);
  const { child, ended } = start(['run', loop({ ...MARK, maker: maker.agent, checker: 'none' }), '--yes']);
  await until(async () => (await json('status')).spend?.tokens === 4000);
  child.kill('SIGKILL');
  await ended;
  expect((await json('resume')).spend).toMatchObject({ attempts: 1, tokens: 4100, cost: 0.25, unpriced: 1 });
  expect((await json('status')).spend.tokens).toBe(4100);
});

test('a silent maker is ended, and what it left is measured', async () => {
  const { run, json } = project({});
  const result = await run({ ...MARK, maker: { command: 'touch mark; sleep 100' }, budget: { silence: '1s' } });
  expect(result.outcome).toBe('success');
  expect((await json('show', '1')).turn).toMatch(/: silence/);
});

long()('extra usage is tried only at a stated reset, and the offered command allows it', async () => {
  const { top, run, json, pawl } = project({});
  const extra = (reset) =>
    `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","isUsingOverage":true,"resetsAt":'${reset}'}}'`;
  const turns = [`touch half; ${extra('$(($(date +%s) + 2))')}; sleep 20`, `${extra('null')}; ${done()}`];
  const maker = standIn(top, 'maker', [...turns, `${extra('null')}; test -f half && ${MARKS}`]);
  const result = await run({ ...MARK, maker: maker.agent, budget: ONCE });
  expect(result).toMatchObject({ code: 3, attempts: [], reason: expect.stringContaining('extra usage') });
  expect(maker.calls()).toHaveLength(2);
  const [, offered] = /`pawl (resume --cost \d+)`/.exec((await pawl('status')).stdout);
  expect(verdicts(await json(...offered.split(' ')))).toEqual(['promoted']);
});

long()('ticks do not try extra usage again, and a cost budget allows it to the checker too', async () => {
  const { top, json, loop } = project({});
  const info = { status: 'rejected', isUsingOverage: true, resetsAt: Math.ceil(Date.now() / 1000) + 3 * 86_400 };
  const extra = `echo '${JSON.stringify({ type: 'rate_limit_event', rate_limit_info: info })}'`;
  const maker = standIn(top, 'maker', [`${extra}; ${MARKS}`]);
  const checker = standIn(top, 'checker', [`${extra}; ${verdict({ verdict: 'pass', findings: [] })}`]);
  for (const [i, kind] of [MARK, { ...MARK, discover: { run: `echo '{"id":"a"}'` } }].entries()) {
    const file = loop({ ...kind, maker: maker.agent, checker: checker.agent, trigger: { every: '1h' } });
    await json('serve', file, '--once');
    expect(JSON.stringify(await json('serve', file, '--once'))).toContain('would be billed');
    expect(maker.calls()).toHaveLength(2 * i + 1);
    expect(await json('resume', '--cost', '5')).toMatchObject({ outcome: 'success' });
  }
});
