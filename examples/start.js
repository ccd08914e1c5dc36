// Runs a bundled example with the built command, in a copy that is thrown away afterwards.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const here = path.dirname(fileURLToPath(import.meta.url));
const name = process.argv[2] ?? 'first-loop';
if (!fs.existsSync(path.join(here, name, 'loop.yaml'))) {
  const names = fs.readdirSync(here).filter((entry) => fs.existsSync(path.join(here, entry, 'loop.yaml')));
  console.error(`There is no example "${name}". Try one of: ${names.join(', ')}`);
  process.exit(2);
}

const top = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-example-'));
const cwd = path.join(top, name);
fs.cpSync(path.join(here, name), cwd, { recursive: true });
// The maker is a script of this repository, so it may run where no sandbox works. This consent goes with the copy.
const state = path.join(top, 'state');
fs.mkdirSync(state);
fs.writeFileSync(path.join(state, 'allow-unconfined'), '');

function pawl(...args) {
  console.log(`\n$ pawl ${args.join(' ')}`);
  const env = { ...process.env, PAWL_HOME: state };
  const { status } = spawnSync(process.execPath, [path.join(here, '../dist/cli.js'), ...args], {
    cwd,
    env,
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
  return status === 0;
}

console.log(`This is a real loop on a copy of examples/${name}. Its maker is a script, not a model: it needs no key.`);
if (pawl('run', 'loop.yaml', '--yes') && pawl('diff')) pawl('apply', '--yes');
fs.rmSync(top, { recursive: true, force: true });
