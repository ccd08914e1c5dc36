import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, onFleet, otherVersion, sharedFleet } from '../support/fleet.ts';
import { write } from '../support/folder.ts';
import { CHECKOUT, project, verdicts } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { BAD_LOGIN, done, standIn } from '../support/stand-in.ts';

const LOOP = { ...MARK, maker: { command: 'touch mark' } };
const shared = sharedFleet();

/** A worker for one test alone. */
async function hired(name, options = {}) {
  const one = await (await shared()).worker(name, options);
  onTestFinished(() => one.end('SIGKILL'));
  return one;
}

async function expectRefused(p, loop, message, hint = '') {
  const error = { message: expect.stringMatching(message), hint: expect.stringMatching(hint) };
  expect(await p.run(loop)).toMatchObject({ code: 2, error });
  expect(p.sh(`find ${p.state}/ -name journal.jsonl`)).toBe('');
}

test('without the SDK, both commands give the line that installs what CI tests with', async () => {
  const p = project({}, { variables: { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` } });
  const ci = fs.readFileSync(path.join(CHECKOUT, '.ci/run'), 'utf8');
  for (const command of [['run', p.loop(LOOP)], ['worker']]) {
    const { error } = await p.json(...command, '--fleet', p.dir);
    expect(error.hint).toContain(`npm install --prefix '${p.state}/optional'`);
    expect(ci).toContain(error.hint.match(/@temporalio.*/)[0]);
  }
});

test('a remote that is not named, not there or has a password is refused', async () => {
  const p = project({}, { variables: { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` } });
  const run = async (...flags) => (await p.json('run', p.loop(LOOP), ...flags)).error.message;
  expect(await run('--fleet', '--yes')).toContain('needs a git remote');
  expect(await run('--fleet', `${p.top}/none`)).toMatch(/remote .*none cannot be reached/);
  const url = new URL(`http://${p.env.TEMPORAL_ADDRESS}/r.git`);
  Object.assign(url, { username: 'me', password: 'zebra' });
  expect(await run('--fleet', url.href)).toMatch(/^(?!.*zebra).*holds a password/);
});

onFleet('both commands name a server that is not there, and a namespace that it does not know', async () => {
  const { driver } = await shared();
  const address = `127.0.0.1:${await freePort()}`;
  const both = async (variables, message) => {
    const [one] = await Promise.all([
      hired('lost', { variables }),
      expectRefused(driver({}, variables), LOOP, message),
    ]);
    expect(one.error.message).toMatch(message);
    expect(await one.ended).toBe(2);
  };
  await both({ TEMPORAL_ADDRESS: address }, `No Temporal server answers at ${address}`);
  await both({ TEMPORAL_NAMESPACE: 'nowhere' }, /refuses namespace "nowhere": [^{]+$/);
});

onFleet('without a worker, it says how to start one', async () => {
  const { driver, remote } = await shared();
  await expectRefused(driver(), LOOP, 'No worker answers', `pawl worker --fleet '${remote}'`);
});

onFleet('a worker of another version is named', async () => {
  const p = (await shared()).driver();
  const version = (await p.pawl('--version')).stdout.trim();
  const { id } = await hired('old', { cli: otherVersion(p, version) });
  await expectRefused(p, LOOP, `${id} has Pawl 0.0.0-old, and this run needs ${version}`, 'Install Pawl');
});

onFleet("a worker that lacks the driver's agent, or has another remote, is named", async () => {
  const { driver, payloads } = await shared();
  const p = driver();
  p.write({ '../bin/my-agent': '#!/bin/sh\ntouch mark\n' });
  p.env.PATH += `:${p.top}/bin`;
  p.sh('git init -q --bare ../other.git');
  const { id } = await hired('odd', { url: `${p.top}/other.git` });
  await expectRefused(p, { ...MARK, maker: { command: 'my-agent' } }, `On worker ${id}: .*my-agent was not found`);
  await expectRefused(
    p,
    { ...MARK, maker: { agent: 'claude', bin: 'my-agent' } },
    `${id}: Claude Code is not installed`,
  );
  await expectRefused(p, LOOP, `On worker ${id}: .*other.git`, 'the same remote');
  expect(payloads()).toEqual([]);
});

onFleet('a worker on which the agent fails later is named', async () => {
  const p = (await shared()).driver();
  const { id } = await hired('out');
  const run = await p.run({ ...MARK, maker: standIn(p.top, 'maker', [BAD_LOGIN]).agent });
  expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringMatching(`^On worker ${id}: `) });
});

onFleet('a loop that needs more than a worker has is refused', async () => {
  const p = (await shared()).driver();
  await expectRefused(p, { ...LOOP, checks: { mark: `test -f ${p.dir}/mark` } }, 'does not have the project');
  await expectRefused(p, { ...MARK, maker: { agent: 'claude', bin: './agent' } }, 'does not have the project');
  await expectRefused(p, { ...MARK, maker: { ...LOOP.maker, env: { MY_KEY: 'zebra' } } }, 'logins do not travel');
});

onFleet('a snapshot that does not match its id is refused, its spend counts, and resume does it again', async () => {
  const { driver, remote, payloads } = await shared();
  const { id } = await hired('one');
  const p = driver();
  const objectOf = (id) => `${remote}/objects/$(${id} | sed 's,..,&/,')`;
  const forged = objectOf('echo forged | git hash-object -w --stdin');
  // The remote swaps the payload's content as soon as the worker has pushed it.
  const swap = `cp -f ${forged} ${objectOf('git rev-parse $new:body')}`;
  write(remote, { 'hooks/post-receive': `#!/bin/sh\nread old new ref\nrm ${p.top}/made && ${swap}\n` });
  const maker = standIn(p.top, 'maker', [`echo honest > mark; touch ${p.top}/made; ${done()}`]);

  const { error } = await p.run({ ...MARK, maker: maker.agent, checker: 'none' });
  expect(error.message).toContain(`The result from worker ${id} is refused, since a snapshot does not match its id`);
  expect(await p.json('status')).toMatchObject({ attempts: [], spend: { cost: 0.25 } });
  expect(payloads()).toEqual([]);

  p.sh(`rm ${remote}/hooks/post-receive`);
  const run = await p.json('resume');
  expect(verdicts(run)).toEqual(['promoted']);
  expect(run.spend).toMatchObject({ attempts: 1, cost: 0.5 });
  expect((await p.json('diff')).patch).toContain('+honest');
});
