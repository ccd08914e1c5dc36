// What the sandbox adds to one command when the loop lists its hosts, and how fast data passes through the proxy.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { figure, inScratch, median } from './support.js';

const ROUNDS = 50;
const MEGABYTES = 200;
const PARTS = `
export { runProcess, shell } from './system/process.ts';
export { chooseSandbox, runConfined } from './system/sandbox/sandbox.ts';
`;

await inScratch(async (project) => {
  const [dir, state] = ['state/copy', 'state/sandbox'].map((name) => path.join(project, '..', name));
  for (const folder of [dir, state]) fs.mkdirSync(folder, { recursive: true });
  const { runProcess, shell, chooseSandbox, runConfined } = await load(path.join(state, 'parts.cjs'));
  process.env.PAWL_SANDBOX = 'auto';
  const { sandbox, problem } = await chooseSandbox(process.env.PAWL_HOME, state);
  if (!sandbox) return console.log(`The allowlist was not measured: ${problem}.`);

  const megabyte = Buffer.alloc(1024 ** 2);
  const server = http.createServer((_, response) => {
    for (let i = 0; i < MEGABYTES; i++) response.write(megabyte);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${server.address().port}`;

  const env = { PATH: process.env.PATH };
  const sight = { hidden: [process.env.PAWL_HOME], writable: [], readOnly: [], layers: [], network: true };
  const confinement = { ...sight, dir, project, cwd: '', env, state, allowlist: { hosts: [host], onRefused() {} } };
  const limited = (command) => timed(() => runConfined(sandbox, { argv: shell(command) }, confinement));
  const added = [];
  for (let round = 0; round < ROUNDS; round++) {
    added.push((await limited('true')) - (await timed(() => runProcess({ argv: shell('true'), cwd: dir, env }))));
  }
  const detail = `${sandbox.name}, median of ${ROUNDS}`;
  figure('With a list of hosts, it adds to a command', median(added), ' ms', { most: 120, detail });

  const ms = await limited(`curl --fail --silent --noproxy '' --proxytunnel --output /dev/null http://${host}`);
  figure('A download through the proxy', Math.round((1000 * MEGABYTES) / ms), ' MB/s', { detail: 'from loopback' });
});

async function load(outfile) {
  const resolveDir = fileURLToPath(new URL('../src', import.meta.url));
  const loader = { '.cjs': 'text' };
  await build({ stdin: { contents: PARTS, resolveDir }, bundle: true, platform: 'node', loader, outfile });
  return createRequire(import.meta.url)(outfile);
}

async function timed(run) {
  const start = performance.now();
  const { code, output } = await run();
  if (code !== 0) throw new Error(output);
  return performance.now() - start;
}
