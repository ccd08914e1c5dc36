import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { temporary, write } from './folder.ts';
import { isUsable } from './needs.ts';
import { SAMPLE } from './sample.ts';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = path.join(CHECKOUT, 'dist/cli.js');

/** A throwaway project for the built command, with its own home and state, and no variable of this machine but PATH. */
export function project(files = SAMPLE, { git = true, name = 'project', variables = {}, launcher = [] } = {}) {
  const top = temporary({ 'home/.gitconfig': '[user]\nname = Pawl tests\nemail = tests@example.invalid\n' });
  const dir = path.join(top, name);
  const home = path.join(top, 'home');
  const state = path.join(top, 'state');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    PAWL_HOME: state,
    // Most tests watch a maker through files outside its copy. Those about the sandbox turn it on.
    PAWL_SANDBOX: 'off',
    npm_config_update_notifier: 'false',
    ...variables,
  };
  // A test that takes whatever sandbox this machine has must also pass where it has none.
  if (env.PAWL_SANDBOX === 'auto' && !isUsable('bwrap')) write(state, { 'allow-unconfined': '' });
  fs.mkdirSync(dir);
  write(dir, files);

  const sh = (script) => execFileSync('sh', ['-c', script], { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' });
  if (git) sh('git init -q -b main && git add -A && git commit -q --allow-empty -m first');

  /** Starts the command. `ended` gives its exit code and output. */
  function start(args, cwd = dir) {
    const [program, ...words] = [...launcher, process.execPath, CLI, ...args];
    const child = spawn(program, words, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    const all = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
    return { child, ended: all.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
  }
  const pawl = (...args) => start(args).ended;

  /** The command's JSON document, with its exit code. */
  async function json(...args) {
    const { code, stdout, stderr } = await pawl(...args, '--json');
    expect(code, stderr).not.toBe(1);
    return { ...JSON.parse(stdout), code };
  }

  /** Saves a loop outside the project, and returns the file's path. */
  function loop(content) {
    write(top, { 'loop.yaml': typeof content === 'string' ? content : JSON.stringify(content, null, 2) });
    return path.join(top, 'loop.yaml');
  }

  return {
    top,
    dir,
    home,
    state,
    env,
    sh,
    start,
    pawl,
    json,
    loop,
    run: (content) => json('run', loop(content), '--yes'),
    apply: async () => expect(await json('apply', '--yes')).toMatchObject({ code: 0 }),
    write: (more) => write(dir, more),
    read: (file) => fs.readFileSync(path.resolve(dir, file), 'utf8'),
    has: (file) => fs.existsSync(path.resolve(dir, file)),
    /** Every path and every file's checksum, `.git` included. */
    everything: () => sh('find . | sort; find . -type f -exec cksum {} + | sort'),
  };
}

export function verdicts(run) {
  return run.attempts?.map((attempt) => attempt.verdict) ?? run.error;
}
