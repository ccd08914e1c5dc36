// What the sandbox adds to one command, with a dependency layer and a home folder that has toolchains, caches and credentials.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { figure, inScratch, median, write } from './support.js';

const ROUNDS = 100;
const PARTS = `
export { runProcess, shell } from './system/process.ts';
export { chooseSandbox } from './system/sandbox/sandbox.ts';
export { Runner } from './workspace/runner.ts';
`;
const CACHES = ['.cache/go-build', '.npm/_cacache', '.cargo/registry', '.m2/repository', 'go/pkg'];
const TOOLS = ['.nvm/versions/node/v20/bin', '.pyenv/shims', '.rustup/toolchains', '.local/bin'];
const LOGINS = ['.ssh/id', '.aws/credentials', '.config/gh/hosts.yml', '.gnupg/keys', '.netrc', '.claude/login'];

const filesIn = (folder, count) => Array.from({ length: count }, (_, n) => `${folder}/${n % 100}/${n}`);
const empty = (files) => Object.fromEntries(files.map((file) => [file, '']));

await inScratch(async (project) => {
  const [home, dir, state] = ['home', 'state/copy', 'state/sandbox'].map((name) => path.join(project, '..', name));
  for (const folder of [dir, state]) fs.mkdirSync(folder, { recursive: true });
  write(project, empty(filesIn('node_modules', 10_000)));
  write(home, empty([...filesIn('.', 100), ...CACHES.flatMap((cache) => filesIn(cache, 500)), ...LOGINS]));
  write(home, {
    ...empty(TOOLS.flatMap((tool) => filesIn(tool, 50))),
    '.gitconfig': '[user]\n',
    '.npmrc': 'fund=false',
  });
  const { runProcess, shell, chooseSandbox, Runner } = await load(path.join(state, 'parts.cjs'));

  const PATH = [...TOOLS.map((tool) => path.join(home, tool)), process.env.PATH].join(':');
  Object.assign(process.env, { HOME: home, PATH, PAWL_SANDBOX: 'auto' });
  const { sandbox, problem } = await chooseSandbox(process.env.PAWL_HOME, state);
  if (!sandbox) return console.log(`The sandbox was not measured: ${problem}.`);

  const job = { argv: shell('true') };
  const env = { PATH, HOME: home };
  const layers = sandbox.overlays ? [{ source: path.join(project, 'node_modules'), path: 'node_modules' }] : [];
  const contract = { dir: '', holdouts: [], carry: { home: [], variables: [] } };
  const runner = new Runner({ dir: state, project, unseen: [process.env.PAWL_HOME], contract, sandbox });
  const confinement = { dir, project, cwd: '', env, writable: [], readOnly: [], layers, state, network: true };
  const confined = () => runner.run(job, { access: { network: true }, scratch: state, confinement });
  const added = [];
  for (let round = 0; round < ROUNDS; round++) {
    added.push((await timed(confined)) - (await timed(() => runProcess({ ...job, cwd: dir, env }))));
  }
  const detail = `${sandbox.name} ${sandbox.overlays ? 'with' : 'without'} overlays, median of ${ROUNDS}`;
  figure('The sandbox adds to a command', median(added), ' ms', { most: 25, detail });
});

async function load(outfile) {
  const resolveDir = fileURLToPath(new URL('../src', import.meta.url));
  await build({ stdin: { contents: PARTS, resolveDir }, bundle: true, platform: 'node', outfile, logLevel: 'error' });
  return createRequire(import.meta.url)(outfile);
}

async function timed(run) {
  const start = performance.now();
  const { code, output } = await run();
  if (code !== 0) throw new Error(output);
  return performance.now() - start;
}
