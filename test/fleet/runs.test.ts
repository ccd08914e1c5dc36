import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { expect, onTestFinished } from 'vitest';
import type { JobInput } from '../../src/fleet/protocol.ts';
import { unseal } from '../../src/fleet/seal.ts';
import { fleet, hang, onFleet, RUNTIME, sharedFleet } from '../support/fleet.ts';
import { verdicts } from '../support/project.ts';
import { MARK, save, say, turns } from '../support/sample.ts';
import { done, standIn, thinking } from '../support/stand-in.ts';
import { isAlive, until } from '../system/alive.ts';

const variables = { OWN_KEY: 'of-a-worker' };
const shared = sharedFleet(async ({ worker }) => ({
  workers: await Promise.all(['one', 'two'].map((name) => worker(name, { variables }))),
}));
const lines = (p, name) => p.read(`../${name}`).trim().split('\n');
const isHanging = (p) => p.read('../pids').trim().split(' ').some(isAlive);
const filesWith = (text, dir) => spawnSync('grep', ['-rl', text, dir], { encoding: 'utf8' }).stdout;

/** Each job's input of a project's runs, opened as a worker opens it. */
async function inputsOf(p, { address, git }) {
  const { Client, Connection } = createRequire(`${RUNTIME}/`)('@temporalio/client');
  const connection = await Connection.connect({ address });
  onTestFinished(() => connection.close());
  const { activity } = new Client({ connection });
  const open = async ({ id }) => {
    const [{ ticket }] = await (await activity.getHandle(id).describe({ includeInput: true })).getInput();
    return unseal<{ body: JobInput }>(git('cat-file', 'blob', `${ticket.commit}:body`), ticket.key).value.body;
  };
  return Promise.all(p.events('sent').map(open));
}

onFleet('a metric is measured on workers, and the run can be verified, applied and collected', async () => {
  const { driver, payloads } = await shared();
  const p = driver({ cost: '100' });
  const metric = { run: `echo $PAWL_SEED $WORKER >> ${p.top}/samples; cat cost`, direction: 'lower', target: 50 };
  const maker = turns(...['70', '80', '50'].map((cost) => save({ cost })));
  const run = await p.run({ goal: 'Make it cheaper', metric, maker });
  expect(verdicts(run)).toEqual(['promoted', 'regressed', 'promoted']);
  expect(run).toMatchObject({ outcome: 'success', best: { metric: 50 }, workers: [] });
  expect(payloads()).toEqual([]);

  // The two samples of a pair share a seed, and so must share a worker.
  const samples = lines(p, 'samples');
  const seeds = new Set(samples.map((line) => line.split(' ')[0]));
  expect(seeds.size).toBeLessThan(samples.length);
  expect(new Set(samples).size).toBe(seeds.size);
  expect(samples.join()).not.toContain('driver');

  expect(await p.json('gc', '--yes')).toMatchObject({ code: 0, removed: [] });
  expect(await p.json('verify', '--yes')).toMatchObject({ verified: true });
  expect((await p.json('diff', '2')).patch).toContain('+80');
  await p.apply();
  expect(p.read('cost')).toBe('50');
  expect((await p.json('gc', run.run, '--yes')).removed).toEqual([run.run]);
});

onFleet('a worker measures a target again that a busy spell hid', async () => {
  const p = (await shared()).driver({ cost: '100' });
  const metric = { run: `test -e ${p.top}/calm && echo 40 ms || echo 70 ms`, target: 50 };
  const run = await p.run({ goal: 'Make it faster', metric, maker: turns(`touch ${p.top}/calm`) });
  expect(run).toMatchObject({ outcome: 'no-op', best: { metric: 40 } });
});

onFleet('a maker on a worker gets the verdict within its turn, and what it was told stands', async () => {
  const p = (await shared()).driver({ 'a.txt': 'a' });
  const checks = { mark: `test -f mark && echo run >> ${p.top}/runs` };
  const run = await p.run({ ...MARK, checks, maker: { command: `touch mark; pawl check > ${p.top}/said` } });
  expect(verdicts(run)).toEqual(['promoted']);
  expect(p.read('../said')).toContain('sound');
  // One in the turn, and the fresh passes that a gain needs.
  expect(lines(p, 'runs')).toHaveLength(1 + 7);
});

onFleet('holdouts reach only the steps that judge by them, and stay nowhere in the clear', async () => {
  const fleet = await shared();
  const p = fleet.driver({ 'double.sh': 'echo 0', 'exam/cases.sh': 'echo zebra; test "$(sh double.sh 21)" = 42' });
  const look = `{ cat; env; grep -r "" ~/state/workers; git cat-file --batch-all-objects --batch; } >> ${p.top}/seen`;
  const edits = turns(save({ 'double.sh': 'echo 4' }), save({ 'double.sh': 'echo $(($1 * 2))' }));
  const run = await p.run({
    goal: 'Double a number',
    checks: { visible: 'test "$(sh double.sh 2)" = 4' },
    holdouts: { zebra: { run: 'sh exam/cases.sh zebra', files: ['exam/**'] } },
    scope: { edit: ['double.sh'] },
    maker: { command: `${look}\n${edits.command}` },
  });
  expect(verdicts(run)).toEqual(['rejected', 'promoted']);
  expect(p.read('../seen')).toContain('Double a number');
  expect(p.read('../seen')).not.toContain('zebra');

  const inputs = await inputsOf(p, fleet);
  const kinds = (some) => [...new Set(some.map(({ job }) => job.kind))];
  expect(kinds(inputs)).toEqual(expect.arrayContaining(['make', 'measure', 'confirm']));
  expect(kinds(inputs.filter(({ holdouts }) => Object.keys(holdouts).length > 0))).toEqual(['baseline', 'hold']);
  expect(kinds(inputs.filter((input) => JSON.stringify(input).includes('zebra')))).toEqual(['baseline', 'hold']);

  expect(String(fleet.git('cat-file', '--batch-all-objects', '--batch'))).not.toContain('zebra');
  for (const { home } of fleet.workers) {
    const objects = 'for store in "$0"/state/workers/*/projects/*/store.git; do git -C "$store" cat-file "$@"; done';
    const { stdout } = spawnSync('sh', ['-c', objects, home, '--batch-all-objects', '--batch']);
    expect(String(stdout)).not.toContain('zebra');
    expect(filesWith('zebra', home)).toBe('');
  }
});

onFleet("no secret lies on the remote in the clear, be it the project's or a maker's, and none is lost", async () => {
  const fleet = await shared();
  const p = fleet.driver({ 'plain.txt': 'in the open\n' }, { SHOP_TOKEN: 'tapir-4471-of-the-shell' });
  p.write({ '.env': 'MAIL_FROM=tapir\n', 'notes/todo.txt': 'Try tapir-4471-of-the-shell\n' });
  const run = await p.run({ ...MARK, maker: { command: 'cat .env notes/todo.txt > mark' } });
  expect(run.outcome).toBe('success');
  expect((await p.json('diff')).patch).toMatch(/\+MAIL_FROM=tapir\n\+Try /);
  const onRemote = String(fleet.git('cat-file', '--batch-all-objects', '--batch'));
  expect(onRemote).toContain('in the open');
  expect(onRemote).not.toContain('tapir');
});

onFleet("what is carried reaches a worker, and neither the driver's logins nor the way to the server do", async () => {
  const fleet = await shared();
  const logins = { ANTHROPIC_API_KEY: 'okapi-1', OWN_KEY: 'okapi-2', PLAIN: 'okapi-3', SHOP_KEY: 'carried-quagga' };
  const p = fleet.driver({ '.gitignore': 'local/\n', 'local/settings': 'filed-quagga\n' }, logins);
  p.sh('mkdir local/empty');
  const maker = standIn(p.top, 'maker', [
    `{ env; ls local; cat local/settings; } > ${p.top}/seen; touch mark; ${done()}`,
  ]);
  const run = await p.run({
    goal: 'Leave a quagga',
    checks: { mark: 'test -f mark -a -f local/settings -a -n "$SHOP_KEY"' },
    carry: ['local', '$SHOP_KEY'],
    maker: { ...maker.agent, env: { MAKER_KEY: '$OWN_KEY' } },
    checker: 'none',
  });
  expect(run.outcome).toBe('success');
  const given = ['SHOP_KEY=carried-quagga', 'filed-quagga', 'empty', 'MAKER_KEY=of-a-worker'];
  expect(lines(p, 'seen')).toEqual(expect.arrayContaining(given));
  expect(p.read('../seen')).not.toMatch(/okapi|TEMPORAL_/);
  expect(JSON.stringify(await inputsOf(p, fleet))).not.toContain('okapi');
  // This folder has the server's database and the workers' homes. Only their copies keep a carried file.
  const kept = filesWith('quagga', fleet.top).trim().split('\n');
  expect(kept.filter((file) => !/\/slots\/1\/\w+\/project\/local\/settings$/.test(file))).toEqual([]);
});

onFleet('status names who has which step, and stop ends the maker and keeps its work and spend', async () => {
  const { driver, workers, payloads } = await shared();
  const p = driver();
  const maker = standIn(p.top, 'maker', [`echo $WORKER > mark; ${thinking(1000)}; ${hang(p)}`]);
  const { ended } = p.begin({ ...MARK, maker: maker.agent, checker: 'none' });
  await p.heard('Thinking');
  const status = await p.json('status');
  expect(status.workers).toEqual([{ worker: expect.any(String), run: status.run, step: 'making attempt 1' }]);
  const holder = workers.find(({ id }) => id === status.workers[0].worker);
  expect((await p.pawl('status')).stdout).toMatch(new RegExp(`Workers +${holder.id}: making attempt 1`));

  expect(await p.json('stop')).toMatchObject({ outcome: null, workers: [], spend: { tokens: 1000 } });
  await ended;
  await until(() => !isHanging(p));
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 1, tokens: 1000 } });
  expect((await p.json('diff')).patch).toContain(`+${holder.name}`);
  expect(maker.calls()).toHaveLength(1);
  expect(payloads()).toEqual([]);
});

onFleet('candidates race on two workers, and the goal stops the rest', async () => {
  const { driver, payloads } = await shared();
  const p = driver();
  const loser = standIn(p.top, 'loser', [`touch half; ${thinking(1000)}; ${hang(p)}`]);
  const winner = standIn(p.top, 'winner', [`until [ -f ${p.top}/pids ]; do sleep 0.05; done; touch mark; ${done()}`]);
  const run = await p.run({ ...MARK, candidates: [loser.agent, winner.agent], checker: 'none' });
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 2, tokens: 1100 } });
  expect(run.attempts).toMatchObject([{ summary: 'attempt 2 met the goal first' }, { verdict: 'promoted' }]);
  expect(isHanging(p)).toBe(false);
  expect((await p.json('diff', '1')).files).toMatchObject([{ path: 'half' }]);
  expect(payloads()).toEqual([]);
});

onFleet("a list's items are worked on two workers, and merged", async () => {
  const { driver, payloads } = await shared();
  const p = driver();
  const id = `id=$(printf %s "$PAWL_ITEM" | cut -d'"' -f4)`;
  const meet = `echo $WORKER > ${p.top}/$id; until [ -f ${p.top}/a -a -f ${p.top}/b ]; do sleep 0.05; done`;
  const maker = standIn(p.top, 'maker', [`${id}; ${meet}; touch $id.txt; ${done()}`]);
  const run = await p.run({
    goal: 'Every page has a summary',
    discover: { run: `printf '{"id":"%s"}\\n' a b`, workers: 2 },
    checks: { summary: `${id}; echo $WORKER >> ${p.top}/checked; test -f $id.txt` },
    maker: maker.agent,
    checker: 'none',
  });
  expect(run).toMatchObject({ outcome: 'success', spend: { attempts: 2, cost: 0.5 } });
  expect([...lines(p, 'a'), ...lines(p, 'b')].sort()).toEqual(['one', 'two']);
  expect(lines(p, 'checked')).not.toContain('driver');
  expect(payloads()).toEqual([]);
  await p.apply();
  expect(p.sh('ls *.txt')).toBe('a.txt\nb.txt\n');
});

onFleet('the checker runs on a worker, while a gate and an action stay with the driver', async () => {
  const { driver, payloads } = await shared();
  const p = driver();
  const blocked = await p.run({
    ...MARK,
    risk: 'T2',
    maker: turns(`touch mark; ${say({ actions: [{ name: 'send', inputs: {} }] })}`),
    checker: { command: `echo $WORKER > ${p.top}/checker; ${say({ verdict: 'pass' })}` },
    actions: { send: { run: `test -f "$PAWL_CANDIDATE/mark" && echo $WORKER >> ${p.top}/sent` } },
  });
  expect(blocked).toMatchObject({ outcome: 'blocked', gates: [{}] });
  expect(p.has('../sent')).toBe(false);
  expect(payloads()).toEqual([]);

  await p.json('approve', '--all', '--yes');
  expect(await p.json('resume')).toMatchObject({ outcome: 'success', spend: { attempts: 1 } });
  expect(lines(p, 'sent')).toEqual(['driver']);
  expect(p.read('../checker')).toMatch(/^(one|two)\n$/);
});

onFleet("a worker on the driver's machine hides the driver's project and state", async () => {
  const { driver, worker } = await fleet();
  await worker('near', { variables: { PAWL_SANDBOX: 'require' } });
  const p = driver({ 'exam/answer': 'zebra' });
  const run = await p.run({
    ...MARK,
    holdouts: { exam: { run: 'test -f exam/answer', files: ['exam/**'] } },
    maker: { command: `cat ${p.dir}/exam/answer ${p.state}/projects/*/runs/*/holdouts/exam/answer > mark; true` },
  });
  expect(run.outcome).toBe('success');
  await p.apply();
  expect(p.read('mark')).toBe('');
});
