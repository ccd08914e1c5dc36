import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { fleet, hang, onFleet, otherVersion } from '../support/fleet.ts';
import { verdicts } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { done, standIn, thinking } from '../support/stand-in.ts';
import { isAlive, until } from '../system/alive.ts';

const gone = (p) => until(() => !p.read('../pids').trim().split(' ').some(isAlive));
const WORKS = `touch mark; ${done()}`;

/** A maker whose first turn spends 1,000 tokens and hangs, and whose second does the work for 100. */
const hangsOnce = (p, first = '') =>
  standIn(p.top, 'maker', [`${first} echo $WORKER > ${p.top}/who; ${thinking(1000)}; ${hang(p)}`, WORKS]);

/** A maker that works once it is let go. */
const waits = (p) =>
  standIn(p.top, 'maker', [`${thinking(90)}; until [ -f ${p.top}/go ]; do sleep 0.05; done; ${WORKS}`]);

async function underWay(p, maker, loop = {}) {
  const run = p.begin({ ...MARK, maker: maker.agent, checker: 'none', ...loop });
  await p.heard('Thinking');
  return run;
}

onFleet('the step of a killed worker goes to another, and what the lost try spent shows', async () => {
  const { worker, driver, payloads } = await fleet();
  const workers = await Promise.all([worker('one'), worker('two')]);
  const p = driver();
  const maker = hangsOnce(p);
  const { result } = await underWay(p, maker);
  await workers.find(({ name }) => name === p.read('../who').trim()).end('SIGKILL');
  await gone(p);

  const run = await result();
  expect(verdicts(run)).toEqual(['promoted']);
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 1, tokens: 1100, cost: 0.25 } });
  expect(run.spend.unpriced).toBeGreaterThan(0);
  expect((await p.pawl('status')).stdout).toContain('at least $0.25');
  expect([maker.calls().length, p.events('began').length, p.events('made').length]).toEqual([2, 1, 1]);
  expect(payloads()).toEqual([]);
});

onFleet('a killed driver takes up the step that its worker went on with', async () => {
  const { worker, driver, payloads } = await fleet();
  await worker('one');
  const p = driver();
  const maker = waits(p);
  const { child, ended } = await underWay(p, maker);
  child.kill('SIGKILL');
  await ended;
  p.write({ '../go': '' });

  const run = await p.json('resume');
  expect(verdicts(run)).toEqual(['promoted']);
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 1, tokens: 100, cost: 0.25, unpriced: 0 } });
  expect([maker.calls().length, p.events('began').length, p.events('made').length]).toEqual([1, 1, 1]);
  expect(payloads()).toEqual([]);
});

onFleet('a step that was out during an upgrade is done again', async () => {
  const { worker, driver, remote, payloads } = await fleet();
  const p = driver();
  const cli = otherVersion(p, (await p.pawl('--version')).stdout.trim());
  const old = await worker('one', { cli });
  const maker = hangsOnce(p);
  const args = [cli, 'run', p.loop({ ...MARK, maker: maker.agent, checker: 'none' }), '--fleet', remote, '--yes'];
  const child = spawn(process.execPath, args, { cwd: p.dir, env: p.env, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  await p.heard('Thinking');
  child.kill('SIGKILL');
  await once(child, 'exit');
  await old.end('SIGINT');
  await worker('one');

  expect(await p.json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 1, tokens: 1100 } });
  expect([maker.calls().length, p.events('made').length]).toEqual([2, 1]);
  expect(payloads()).toEqual([]);
});

onFleet('a run that ends as it is resumed first calls in what its killed driver left out', async () => {
  const { worker, driver, payloads } = await fleet();
  await worker('one');
  const p = driver();
  const maker = standIn(p.top, 'maker', [`touch idle; ${done()}`, `${thinking(1000)}; ${hang(p)}`]);
  const { child, ended } = await underWay(p, maker);
  child.kill('SIGKILL');
  await ended;

  expect(await p.json('resume', '--attempts', '1')).toMatchObject({ outcome: 'exhausted', spend: { tokens: 1100 } });
  await gone(p);
  expect(payloads()).toEqual([]);
});

onFleet('stop cancels what a killed driver left out, and its spend still counts', async () => {
  const { worker, driver } = await fleet();
  await worker('one');
  const p = driver();
  const { child, ended } = await underWay(p, hangsOnce(p));
  child.kill('SIGKILL');
  await ended;
  expect((await p.json('status')).reason).toContain('Workers go on');

  expect(await p.json('stop')).toMatchObject({ code: 0 });
  await gone(p);
  expect(await p.json('stop')).toMatchObject({ code: 0 });
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 1, tokens: 1100 } });
});

onFleet('a step that is tried again gets only what its lost tries have left of the budget', async () => {
  const { worker, driver } = await fleet();
  const p = driver();
  const first = await worker('one');
  const maker = standIn(p.top, 'maker', [`${thinking(1000)}; ${hang(p)}`]);
  const { result } = await underWay(p, maker, { budget: { tokens: 1500 } });
  await first.end('SIGINT');
  await worker('one');

  expect(await result()).toMatchObject({ outcome: 'exhausted', spend: { tokens: 2000 } });
  expect(maker.calls()).toHaveLength(2);
});

onFleet('a step goes on while the server is killed and started again', async () => {
  const { worker, driver, payloads, server, serve } = await fleet();
  await worker('one');
  const p = driver();
  const maker = waits(p);
  const { result } = await underWay(p, maker);
  await server.end('SIGKILL');
  await p.heard('the Temporal server does not answer');
  p.write({ '../go': '' });
  await serve();

  const run = await result();
  expect(verdicts(run)).toEqual(['promoted']);
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 1, cost: 0.25 } });
  expect([p.events('began').length, p.events('made').length]).toEqual([1, 1]);
  // A server that is slow to come back takes the first try for lost.
  expect(run.spend.tokens).toBe(maker.calls().length === 1 ? 100 : 190);
  expect(payloads()).toEqual([]);
});

onFleet('Ctrl-C ends a worker and its maker, and the same home then does the step whole', async () => {
  const { worker, driver } = await fleet();
  const first = await worker('one');
  const p = driver();
  const { result } = await underWay(p, hangsOnce(p, 'touch half;'));
  expect(await first.end('SIGINT')).toBe(0);
  await gone(p);
  await p.heard('waiting for a worker');
  await until(async () => (await p.json('status')).workers[0]?.worker === null);
  expect((await p.pawl('status')).stdout).toContain('waiting for a worker: making attempt 1');
  await worker('one');

  expect(await result()).toMatchObject({ outcome: 'success', spend: { attempts: 1, tokens: 1100, cost: 0.25 } });
  expect((await p.json('diff')).files).toMatchObject([{ path: 'mark' }]);
});

onFleet('a race is won although the worker of a rival is killed', async () => {
  const { worker, driver, payloads } = await fleet();
  const workers = await Promise.all([worker('one'), worker('two')]);
  const p = driver();
  const winner = { command: `until [ -f ${p.top}/go ]; do sleep 0.05; done; touch mark` };
  const rival = standIn(p.top, 'rival', [`echo $WORKER > ${p.top}/who; ${thinking(1000)}; ${hang(p)}`, done()]);
  const { result } = p.begin({ ...MARK, candidates: [winner, rival.agent], checker: 'none' });
  await p.heard('Thinking');
  await workers.find(({ name }) => name === p.read('../who').trim()).end('SIGKILL');
  p.write({ '../go': '' });

  const run = await result();
  expect(run).toMatchObject({ outcome: 'success', best: { attempt: 1 }, spend: { attempts: 2 } });
  expect(run.spend.tokens).toBeGreaterThanOrEqual(1000);
  await gone(p);
  expect(payloads()).toEqual([]);
});
