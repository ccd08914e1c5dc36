import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { MARK, quoted, say } from '../support/sample.ts';
import { until } from '../system/alive.ts';
import { COUNTED, triggered } from '../triggers/sample.ts';
import { amending, client, dashboard } from './support.ts';

/** `fetch` would tidy the path, and set Host itself. */
async function raw(url, path, { method = 'GET', ...headers } = {}) {
  const [response] = await once(http.request(url, { path, method, headers }).end(), 'response');
  return response.resume();
}

test('answers only its own page, at its secret address, and moves from a busy port', async () => {
  const p = project();
  const { url, get, child } = await dashboard(p);
  const { hostname, port, pathname: base, origin } = new URL(url);
  const status = async (...args) => (await raw(url, ...args)).statusCode;
  expect(hostname).toBe('127.0.0.1');
  expect((await raw(url, base)).headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(await get('runs')).toMatchObject({ needs: [], runs: { total: 0 } });

  for (const path of ['/', '/api/runs', `/x${base.slice(1)}`, `${base}../api/runs`])
    expect(await status(path)).toBe(403);
  expect(await status(base, { host: `other.invalid:${port}` })).toBe(403);
  expect(await status(base, { origin: 'http://other.invalid' })).toBe(403);
  expect(await status(`${base}api/runs/1/stop`, { method: 'POST' })).toBe(403);
  expect(await status(`${base}api/runs/1/stop`, { method: 'POST', origin })).toBe(400);
  expect(await status(`${base}package.json`)).toBe(404);
  expect((await get('runs/..%2F..%2Froot')).error).toMatch(/no id of a run/);

  const second = new URL((await dashboard(p, { port })).url);
  expect(second.port).not.toBe(port);
  expect(second.pathname).not.toBe(base);
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('takes a rejection and a steer from a human, and neither from a dashboard that an agent started', async () => {
  const p = project();
  const { run, gates } = await p.run(amending());
  const gate = `runs/${run}/gates/${gates[0].id}`;
  for (const mark of ['PAWL_ROLE', 'CLAUDECODE']) {
    const { get, post } = await dashboard(p, { variables: { [mark]: '1' } });
    expect((await get(`runs/${run}`)).noGates).toContain(mark);
    expect((await post(gate, { approved: true })).error).toMatch(/Only a human may approve/);
    expect((await post(`runs/${run}/steer`, { text: 'Go on' })).error).toMatch(/Only a human may steer/);
  }

  const { get, post } = await dashboard(p);
  expect((await get('runs')).needs).toMatchObject([{ run, status: 'gate', label: '1 gate' }]);
  expect((await post(gate, { approved: 'yes' })).error).toMatch(/malformed/);
  expect((await post(`runs/${run}/steer`, { text: 'x'.repeat(100_000) })).error).toMatch(/64 KB/);
  expect((await post(`runs/${run}/steer`, { text: ' ' })).error).toMatch(/1 to 1000 bytes/);
  expect(await post(gate, { approved: false, why: 'Keep the manifest' })).toEqual({});
  expect((await post(gate, { approved: true })).error).toMatch(/No gate .* waits/);
  expect((await get(`runs/${run}`)).notes).toEqual([
    { text: expect.stringContaining('Keep the manifest'), fate: 'not read yet' },
  ]);
  expect(await p.json('status')).toMatchObject({ gates: [], best: { attempt: 0 } });

  const journal = p.sh('find "$PAWL_HOME" -name journal.jsonl').trim();
  fs.writeFileSync(journal, fs.readFileSync(journal, 'utf8').replace('Keep the', 'Drop the'));
  expect((await get('runs')).runs.rows).toMatchObject([{ status: 'error', text: expect.stringMatching(/altered/) }]);
});

test('applies only what its page shows, and for no agent and no other page', async () => {
  const p = project({});
  const { run, best } = await p.run({
    ...MARK,
    scope: { edit: ['mark', 'a*'] },
    maker: { command: `touch mark NOTES.md 'a"é'` },
  });
  const [path, body] = [`runs/${run}/steps`, { command: `pawl apply --run ${run}`, snapshot: best.snapshot }];
  const agent = await dashboard(p, { variables: { PAWL_ROLE: 'maker' } });
  expect((await agent.post(path, body)).error).toMatch(/Only a human may apply/);
  const { url, get, post } = await dashboard(p);
  const { origin, pathname } = new URL(url);
  const send = (to, headers) => fetch(to, { method: 'POST', headers, body: JSON.stringify(body) });
  expect((await send(`${origin}/api/${path}`, { origin })).status).toBe(403);
  for (const headers of [{}, { origin: 'http://127.0.0.1:1' }])
    expect((await send(`${origin}${pathname}api/${path}`, headers)).status).toBe(403);
  for (const change of [
    { snapshot: 'older' },
    { command: `${body.command} --force` },
    { command: `pawl diff --run ${run}` },
  ])
    expect((await post(path, { ...body, ...change })).error).toMatch(/^Nothing was changed/);
  expect(p.has('mark')).toBe(false);

  expect(JSON.stringify((await get(`runs/${run}`)).grounds)).toContain(
    'NOTES.md (outside the paths that may be edited)',
  );
  expect((await get(`runs/${run}/diff`)).files).toMatchObject([{ path: 'a"é' }, { path: 'mark' }]);
  await p.json('apply', '--branch', 'night', '--yes');
  const { place, delivery, steps } = await get(`runs/${run}`);
  expect([place, delivery.join()]).toEqual(['on a branch', expect.stringContaining('the branch night')]);
  expect(await post(path, { ...body, command: steps[0].command })).toEqual({ done: 'The branch night is gone.' });
  expect(p.sh('git branch --list night')).toBe('');
});

test('a scheduled loop leads to what it found, which waits until it is applied, and a renamed one is gone', async () => {
  const p = triggered(COUNTED);
  await p.tick();
  await p.tick();
  const { run } = await p.json('status');
  const { get } = await dashboard(p);
  expect(await get('runs')).toMatchObject({
    needs: [{ run, status: 'not applied', loop: 'loop.yaml' }],
    loops: [{ latest: { run, found: 'Failing at its start: mark', place: 'not applied' } }],
  });
  await p.apply();
  expect(await get('runs?find=APPLIED')).toMatchObject({ needs: [], runs: { rows: [{ run, place: 'applied' }] } });

  const record = p.sh('ls "$PAWL_HOME"/projects/*/ticks/*/record.json').trim();
  fs.writeFileSync(record, JSON.stringify({ ...JSON.parse(p.read(record)), failures: 3 }));
  expect((await get('runs')).needs).toMatchObject([{ title: 'loop.yaml', status: 'failing' }]);
  p.sh('mv loop.yaml night.yaml');
  expect(await get('runs')).toMatchObject({ needs: [], loops: [] });
});

needs('script')('a run whose terminal asks whether to start waits for the user, and no button starts it', async () => {
  const p = project({});
  const command = `exec ${quoted(process.execPath)} ${quoted(CLI)} run ${p.loop({ ...MARK, maker: { command: 'true' } })}`;
  const terminal = spawn('script', ['-qc', command, '/dev/null'], { cwd: p.dir, env: p.env });
  onTestFinished(() => void terminal.kill('SIGKILL'));
  const { get, post } = await dashboard(p);
  await expect.poll(async () => (await get('runs')).needs, { timeout: 30_000 }).toMatchObject([{ status: 'question' }]);
  const [{ run, status }] = (await get('runs')).runs.rows;
  expect(status).toBe('waiting');
  await post(`runs/${run}/stop`, {});
  expect((await get(`runs/${run}`)).steps).toEqual([{ command: `pawl resume --run ${run}` }]);
});

test("a plan's gate, and then its rejection, are told alike by the page and the report", async () => {
  const p = project({ 'PLAN.md': '- [ ] Add a\n- [ ] Add b\n', 'package.json': '{}' });
  const command = `touch "t$(ls | wc -l).js"; ${say({ no_test: 'It is empty' })}`;
  const { run, gates } = await p.run({ goal: 'Do the plan', discover: { tasks: 'PLAN.md' }, maker: { command } });
  const { get, post } = await dashboard(p);
  const waiting = await get(`runs/${run}`);
  expect(waiting.items.rows).toMatchObject([
    { title: '1. Add a', status: 'blocked' },
    { title: '2. Add b', status: 'blocked' },
  ]);
  expect(waiting.steps.filter(({ label }) => label)).toEqual([]);
  await post(`runs/${run}/gates/${gates[0].id}`, { approved: false, why: 'Empty files' });
  const { reason, notes, steps, isGoalMet } = await get(`runs/${run}`);
  expect([reason, notes[0].text, isGoalMet]).toEqual([
    expect.stringContaining('rejected'),
    expect.stringContaining('Empty files'),
    false,
  ]);
  expect(steps).toMatchObject([{ label: 'Go on with the run' }]);
  expect((await p.pawl('report')).stdout).toMatch(/was rejected[\s\S]*goal is not met[\s\S]*Empty files/);
});

test('ends at Ctrl-C while a steer waits for a suspended run', async () => {
  const p = project();
  const { child, get, post } = await dashboard(p);
  const maker = { command: `touch ${p.top}/began; while [ -e ${p.top}/began ]; do sleep 0.1; done` };
  const writer = p.start(['run', p.loop({ ...MARK, maker }), '--yes']).child;
  await until(() => p.has('../began'));
  writer.kill('SIGSTOP');
  const [{ run }] = (await get('runs')).runs.rows;
  const steering = post(`runs/${run}/steer`, { text: 'Go on' }).catch(() => 'cut');
  await until(() => p.sh('find "$PAWL_HOME" -path "*/inbox/*"') !== '');
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await steering).toBe('cut');
});

needs('script')("answers a step-mode run's gate only if it was started at a terminal", async () => {
  const p = project();
  await p.json('start', p.loop({ ...MARK, setup: 'true' }), '--yes');
  const { workspace } = await p.json('begin', '--hypothesis', 'It lacks a mark', '--approach', 'Leave one');
  p.sh(`cd ${quoted(workspace)}; touch mark; echo {} > package.json`);
  const { run, gates } = await p.json('evaluate', '--amend', 'It is out of date');
  const approve = ({ post }) => post(`runs/${run}/gates/${gates[0].id}`, { approved: true });
  expect((await approve(await dashboard(p))).error).toMatch(/takes a terminal/);

  const command = `exec ${quoted(process.execPath)} ${quoted(CLI)} ui --json --port 0`;
  const terminal = spawn('script', ['-qc', command, '/dev/null'], { cwd: p.dir, env: p.env });
  onTestFinished(() => void terminal.kill('SIGKILL'));
  let printed = '';
  terminal.stdout.on('data', (chunk) => (printed += chunk));
  await expect.poll(() => printed, { timeout: 30_000 }).toContain('}');
  expect(await approve(client(JSON.parse(printed).url))).toEqual({});
});

test('summarises binary and huge diffs, and gives no more of a holdout than show does', async () => {
  const p = project({ 'package.json': '{ }\n', 'held.sh': 'echo the-answer\n' });
  const shell = "seq 20000 > package.json; printf 'a\\0b' > 'a b.bin'; printf 'x\\rdiff --git a/y b/y\\n' > small";
  const holdouts = { held: { run: 'sh held.sh', files: ['held.sh'] } };
  const { run, gates } = await p.run({ ...amending(shell), holdouts });
  const { get, post } = await dashboard(p);
  const attempt = await get(`runs/${run}/attempts/1`);
  expect(attempt.diff.files).toEqual([
    { path: 'a b.bin', added: 0, removed: 0, notes: ['new', 'binary'], lines: [] },
    { path: 'mark', added: 0, removed: 0, notes: ['new'], lines: [] },
    { path: 'package.json', added: 20_000, removed: 1, notes: [] },
    { path: 'small', added: 1, removed: 0, notes: ['new'], lines: ['@@ -0,0 +1 @@', '+x\ufffddiff --git a/y b/y'] },
  ]);
  expect(await get(`runs/${run}/gates/${gates[0].id}`)).toMatchObject({ isWhole: false });
  expect((await post(`runs/${run}/gates/${gates[0].id}`, { approved: true })).error).toMatch(/too long to show/);
  expect(JSON.stringify(attempt)).toContain('held: passes');
  expect(JSON.stringify(attempt)).not.toContain('the-answer');
});

test('no other command loads the page', () => {
  const p = project();
  p.sh(`NODE_V8_COVERAGE=../loaded ${quoted(process.execPath)} ${quoted(CLI)} status || true`);
  const { result } = JSON.parse(p.sh('cat ../loaded/*'));
  // A chunk that the build has compiled goes by a relative name.
  const chunks = result.flatMap(({ url }) => /chunks\/[\w-]+\.js$/.exec(url) ?? []);
  const files = chunks.map((chunk) =>
    fs.readFileSync(`${CLI.replace(/cli\.js$/, '')}${chunk}`, 'utf8').replaceAll('\\\n', ''),
  );
  expect(files.filter((text) => text.includes('There is no run yet in'))).toHaveLength(1);
  expect(files.filter((text) => /What next|content-security-policy/.test(text))).toHaveLength(0);
});

test('the latest run needs you if it gave up with nothing to apply', async () => {
  const p = project();
  const { run } = await p.run({ ...MARK, maker: { command: 'true' }, budget: { attempts: 1 } });
  const { get } = await dashboard(p);
  expect((await get('runs')).needs).toMatchObject([{ run, status: 'exhausted' }]);
  const later = await p.run({ ...MARK, goal: 'Another goal', maker: { command: 'touch mark' } });
  expect((await get('runs')).needs).toMatchObject([{ run: later.run, status: 'not applied' }]);
});
