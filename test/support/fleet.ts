import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { until } from '../system/alive.ts';
import { write } from './folder.ts';
import { lacking, needs } from './needs.ts';
import { CLI, project } from './project.ts';

export const RUNTIME = process.env.PAWL_TEST_RUNTIME;
const hasSdk = RUNTIME && fs.existsSync(path.join(RUNTIME, 'node_modules/@temporalio/worker'));

/** A `test` that needs a Temporal server and the SDK. */
export const onFleet = hasSdk ? needs('temporal', 'openssl', 'bwrap') : lacking("Temporal's SDK in PAWL_TEST_RUNTIME");

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function linkSdk(state) {
  fs.mkdirSync(state, { recursive: true, mode: 0o700 });
  if (!fs.existsSync(path.join(state, 'optional'))) fs.symlinkSync(RUNTIME, path.join(state, 'optional'));
}

/** A real server and a bare remote, as yet without workers. `atEnd` is told how to take it all down. */
export async function fleet(atEnd = onTestFinished) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-test-')));
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const remote = path.join(top, 'remote.git');
  const base = { PATH: process.env.PATH, HOME: top, TEMPORAL_ADDRESS: address };
  const git = (...args) => execFileSync('git', ['--git-dir', remote, ...args], { env: base, stdio: 'pipe' });
  git('init', '--bare');

  const started = [];
  atEnd(async () => {
    await Promise.all(started.map((one) => one.end('SIGKILL')));
    execFileSync('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', top]);
  });

  function start(program, args, env) {
    const child = spawn(program, args, { cwd: top, env: { ...base, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    const ended = once(child, 'exit').then(([code]) => code);
    const end = (signal) => {
      child.kill(signal);
      return ended;
    };
    started.push({ end });
    return { child, output, ended, end };
  }

  /** Starts the server, always on the same port and file. */
  async function serve() {
    const place = ['--ip', '127.0.0.1', '--port', String(port), '--db-filename', path.join(top, 'temporal.db')];
    const server = start('temporal', ['server', 'start-dev', '--headless', ...place]);
    await until(() => {
      if (server.child.exitCode !== null) throw new Error(`The server did not start: ${server.output.stderr}`);
      return server.output.stdout.includes(`:${port}`);
    });
    return server;
  }

  /** Starts a worker. Its name is that of its home, and its commands see it as $WORKER. */
  async function worker(name, { cli = CLI, url = remote, variables = {} } = {}) {
    const home = path.join(top, name);
    const state = path.join(home, 'state');
    linkSdk(state);
    const env = { HOME: home, PAWL_HOME: state, PAWL_SANDBOX: 'off', WORKER: name, ...variables };
    const { child, output, ended, end } = start(process.execPath, [cli, 'worker', '--fleet', url, '--json'], env);
    await until(() => child.exitCode !== null || output.stdout.endsWith('}\n'));
    const document = JSON.parse(output.stdout);
    return { ...document, id: document.worker, name, home, output, ended, end };
  }

  /** A project whose `run` and `begin` use this fleet. */
  function driver(files = {}, variables = {}) {
    const p = project(files, { variables: { TEMPORAL_ADDRESS: address, WORKER: 'driver', ...variables } });
    linkSdk(p.state);
    const args = (loop) => ['run', p.loop(loop), '--fleet', remote, '--yes'];
    const journal = () => p.sh(`cat ${p.state}/projects/*/runs/*/journal.jsonl`).trim().split('\n');
    return {
      ...p,
      run: (loop) => p.json(...args(loop)),
      /** Starts a run. `result` gives its document. */
      begin(loop) {
        const { child, ended } = p.start([...args(loop), '--json']);
        return { child, ended, result: async () => JSON.parse((await ended).stdout) };
      },
      events: (type) => journal().flatMap((line) => [JSON.parse(line).event].filter((event) => event.type === type)),
      /** Waits until the driver has heard a worker say this. */
      heard: (text) =>
        until(
          () => spawnSync('sh', ['-c', 'grep -q "$1" "$0"/projects/*/runs/*/activity', p.state, text]).status === 0,
        ),
    };
  }

  /** What runs have left on the remote, but for each project's last baseline. */
  const payloads = () => String(git('for-each-ref', '--format=%(refname)')).match(/^(?!.*\/base$).+/gm) ?? [];
  return { top, address, remote, git, payloads, serve, worker, driver, server: await serve() };
}

/** One fleet for a file's tests, started by the first that asks for it. */
export function sharedFleet(prepare = async (_fleet) => ({})) {
  const endings: (() => Promise<void>)[] = [];
  afterAll(() => Promise.all(endings.map((end) => end())));
  const make = async () => {
    const one = await fleet((end) => endings.push(end));
    return { ...one, ...(await prepare(one)) };
  };
  let made: ReturnType<typeof make> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/** Copies the built command as version 0.0.0-old, and gives its path. */
export function otherVersion(p, version) {
  const [dist, old] = [path.dirname(CLI), path.join(p.top, 'old')];
  for (const name of fs.readdirSync(dist, { recursive: true })) {
    if (!name.endsWith('.js')) continue;
    const text = fs.readFileSync(path.join(dist, name), 'utf8');
    write(old, { [name]: text.replaceAll(`"${version}"`, '"0.0.0-old"') });
  }
  write(old, { 'package.json': '{ "type": "commonjs" }' });
  return path.join(old, 'cli.js');
}

/** Shell that hangs with a child of its own. `pids` are there once it does. */
export function hang(p, name = 'pids') {
  return `sleep 600 & echo $$ $! > ${p.top}/${name}.new; mv ${p.top}/${name}.new ${p.top}/${name}; wait`;
}
