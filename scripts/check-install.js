// Installs Pawl outside the checkout, from a packed file and from a git URL, and has each install do the main job.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const checkout = process.cwd();
const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-install-')));
const env = { ...process.env, PAWL_HOME: path.join(top, 'state') };
// The example's maker is a script of this repository, so it may run where no sandbox works.
fs.mkdirSync(env.PAWL_HOME);
fs.writeFileSync(path.join(env.PAWL_HOME, 'allow-unconfined'), '');
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function example(name) {
  const dir = path.join(top, name);
  fs.cpSync(path.join(checkout, 'examples/first-loop'), dir, { recursive: true });
  return dir;
}

function checkCommand(name, source) {
  const prefix = path.join(top, `${name}-prefix`);
  run(top, 'npm', 'install', '--global', '--prefix', prefix, source);
  const pawl = path.join(prefix, 'bin/pawl');
  const dir = example(name);
  const result = JSON.parse(run(dir, pawl, 'run', '--yes', '--json'));
  assert.deepEqual(
    result.attempts.map((attempt) => attempt.verdict),
    ['repeat', 'regressed', 'promoted'],
  );
  run(dir, pawl, 'apply', '--yes');
  run(dir, 'npm', 'test');
  console.log(`Installed from ${name}: the example ran to success, and its applied fix passes.`);
}

/** The types must stand alone: a user has none of the packages that Pawl is built with. */
function checkLibrary(tarball) {
  const dir = example('library');
  run(dir, 'npm', 'install', tarball);
  const program = `import { apply, read, run, type Run } from 'pawl';
    const result: Run = await run('loop.yaml');
    const { files } = await apply({ run: (await read()).run });
    console.log(result.outcome, files[0]?.path);`;
  fs.writeFileSync(path.join(dir, 'main.ts'), program);
  const tsc = path.join(checkout, 'node_modules/typescript/bin/tsc');
  run(dir, process.execPath, tsc, '--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts');
  assert.equal(run(dir, process.execPath, 'main.js'), 'success src/median.js\n');
  console.log('Installed as a library: a typed program ran the example and applied it.');
}

try {
  run(checkout, 'npm', 'pack', '--pack-destination', top);
  const tarball = path.join(
    top,
    fs.readdirSync(top).find((name) => name.endsWith('.tgz')),
  );
  checkCommand('tarball', tarball);
  checkLibrary(tarball);
  const head = run(checkout, 'git', 'rev-parse', 'HEAD').trim();
  checkCommand('git', `git+${pathToFileURL(checkout)}#${head}`);
} finally {
  fs.rmSync(top, { recursive: true, force: true });
}
