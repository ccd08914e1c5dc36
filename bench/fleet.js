// What workers gain, what they add to a step, and what travels. Everything is on this machine, so a network costs nothing.
//
// It needs `temporal` on PATH, and Temporal's SDK in the folder that PAWL_TEST_RUNTIME names, as `.ci/run` installs both.
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CLI, commit, figure, inScratch, largeProject, median, NO_CERTIFICATES, write } from './support.js';

const FILES = Number(process.argv[2] ?? 20_000);
const ATTEMPTS = 15;
const ITEMS = 8;
const SDK = path.resolve(process.env.PAWL_TEST_RUNTIME ?? '');
/** Stands in for ssh, and keeps a copy of all that passes between git and the remote. */
const TAP = '#!/bin/sh\nfor command; do :; done\ntee -a "$0.up" | sh -c "$command" | tee -a "$0.down"\n';

function refuse(why) {
  console.error(`The fleet was not measured: ${why}. See what .ci/run installs.`);
  process.exit(1);
}

if (spawnSync('temporal', ['--version']).status !== 0) refuse('the temporal command is not on PATH');
if (!process.env.PAWL_TEST_RUNTIME || !fs.existsSync(path.join(SDK, 'node_modules/@temporalio/worker')))
  refuse("PAWL_TEST_RUNTIME names no folder whose node_modules has Temporal's SDK");

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function awaitServer(env) {
  const ask = ['operator', 'namespace', 'describe', '--namespace', 'default'];
  for (let tries = 0; spawnSync('temporal', ask, { env }).status !== 0; tries++) {
    if (tries === 100) throw new Error('The Temporal server did not start');
    await delay(200);
  }
}

/** Runs `work` beside a server, a remote and workers of its own. Each worker has a home to itself. */
function onFleet(workers, work) {
  return inScratch(async (cwd) => {
    const top = path.dirname(cwd);
    const port = await freePort();
    const own = Object.entries(process.env).filter(([name]) => !name.startsWith('TEMPORAL_'));
    const env = {
      ...Object.fromEntries(own),
      ...NO_CERTIFICATES,
      TEMPORAL_ADDRESS: `127.0.0.1:${port}`,
      TEMPORAL_CONFIG_FILE: path.join(top, 'temporal.toml'),
      GIT_SSH_COMMAND: path.join(top, 'tap'),
      GIT_SSH_VARIANT: 'ssh',
    };
    write(top, { tap: TAP, 'tap.up': '', 'tap.down': '', 'temporal.toml': '[profile.default]' });
    execFileSync('git', ['init', '-q', '--bare', 'remote.git'], { cwd: top });
    const remote = `tap:${top}/remote.git`;

    function envOf(name) {
      const home = path.join(top, name);
      fs.mkdirSync(home);
      fs.symlinkSync(SDK, path.join(home, 'optional'));
      return { ...env, PAWL_HOME: home };
    }

    const children = [];
    function start(program, args, childEnv) {
      const child = spawn(program, args, { cwd: top, env: childEnv, stdio: ['ignore', 'pipe', 'inherit'] });
      const ended = once(child, 'exit');
      children.unshift({ child, ended });
      return Promise.race([once(child.stdout.resume(), 'data'), ended]).then(() => {
        if (child.exitCode !== null) throw new Error(`${args.join(' ')} exited with ${child.exitCode}`);
      });
    }

    const driver = envOf('driver');
    const traffic = () => ['up', 'down'].map((way) => fs.statSync(path.join(top, `tap.${way}`)).size);

    /** Returns the run, its events, and the bytes that went to the remote and came from it. */
    async function run(loop, flags = ['--fleet', remote]) {
      write(top, { 'loop.yaml': JSON.stringify({ goal: 'Be measured', ...loop }) });
      const [before, began] = [traffic(), performance.now()];
      const args = [CLI, 'run', '../loop.yaml', '--json', ...flags];
      // Only success exits with 0.
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env: driver }).catch((end) => end);
      const seconds = (performance.now() - began) / 1000;
      const result = JSON.parse(stdout);
      if (result.error) throw new Error(result.error.message);
      const [up, down] = traffic().map((bytes, way) => bytes - before[way]);
      return { ...result, seconds, up, down, events: eventsOf(driver.PAWL_HOME, result.run) };
    }

    try {
      const where = ['--ip', '127.0.0.1', '--port', String(port), '--db-filename', 'temporal.db'];
      await start('temporal', ['server', 'start-dev', '--headless', '--log-level', 'never', ...where], env);
      await awaitServer(env);
      for (let n = 1; n <= workers; n++)
        await start(process.execPath, [CLI, 'worker', '--fleet', remote], envOf(`worker-${n}`));
      return await work(cwd, run);
    } finally {
      for (const { child, ended } of children) {
        child.kill();
        await ended;
      }
    }
  });
}

function eventsOf(home, run) {
  const [project] = fs.readdirSync(path.join(home, 'projects'));
  const journal = fs.readFileSync(path.join(home, 'projects', project, 'runs', run, 'journal.jsonl'), 'utf8');
  return journal
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).event);
}

/** Each attempt edits one line and loses, in two steps: making and measuring. */
function losing(attempts, mark) {
  return {
    checks: { check: 'false' },
    maker: { command: `echo "// ${mark} $PAWL_ATTEMPT" >> src/0/0/0.js` },
    budget: { attempts, stall: 'unlimited' },
  };
}

/** The median passes over the steps in which a worker first makes its copies. */
function stepMs({ attempts, events }) {
  const odd = attempts.find(({ verdict }) => verdict !== 'no-gain');
  if (odd || attempts.length !== ATTEMPTS) throw new Error(`Expected ${ATTEMPTS} without a gain: ${odd?.summary}`);
  const ends = events.filter(({ type }) => type === 'judged').map(({ at }) => at);
  return median(ends.slice(1).map((at, i) => at - ends[i])) / 2;
}

function costs(files) {
  return onFleet(2, async (cwd, run) => {
    await largeProject(cwd, files);
    const first = await run(losing(ATTEMPTS, 'cold'));
    const warm = await run(losing(ATTEMPTS, 'warm'));
    const local = await run(losing(ATTEMPTS, 'local'), []);
    figure(`The fleet adds to a step, ${files} files`, Math.round(stepMs(warm) - stepMs(local)), ' ms', {
      most: 1000,
      detail: `${stepMs(warm)} ms against ${stepMs(local)} ms`,
    });
    if (files !== FILES) return;

    fs.appendFileSync(path.join(cwd, 'src/0/0/1.js'), '// edited\n');
    const again = await run({ checks: { check: 'true' }, prove: false, maker: { command: 'true' } });
    if (again.outcome !== 'no-op') throw new Error(again.reason);
    const sent = (name, { up, down, seconds }, share = 1) =>
      figure(name, Math.round(up / share / 1000), ' KB', {
        detail: `${Math.round(down / share / 1000)} KB from it; ${(seconds / share).toFixed(1)} s`,
      });
    sent('To the remote: a first run', first);
    sent('To the remote: an attempt that edits a line', warm, ATTEMPTS);
    sent("To the remote: a later run's baseline", again);
  });
}

function listSeconds(workers, pause) {
  return onFleet(workers, async (cwd, run) => {
    write(cwd, { 'items/.keep': '' });
    commit(cwd);
    const file = '"items/$(printf %s "$PAWL_ITEM" | tr -dc 0-9)"';
    const { outcome, reason, seconds } = await run({
      discover: { run: `seq ${ITEMS} | sed 's/.*/{"id":&}/'`, workers },
      checks: { there: `test -f ${file}` },
      maker: { command: `sleep ${pause}; touch ${file}` },
    });
    if (outcome !== 'success') throw new Error(reason);
    return seconds;
  });
}

await costs(20);
await costs(FILES);

// Joins are serial, so the gain depends on how long a maker takes. A real one takes minutes.
const PAUSE = 30;
const [one, four] = [await listSeconds(1, PAUSE), await listSeconds(4, PAUSE)];
figure(`Four workers against one, makers waiting ${PAUSE} s`, one / four, 'x', {
  least: 3.2,
  detail: `${four.toFixed(1)} s against ${one.toFixed(1)} s for ${ITEMS} items`,
});
