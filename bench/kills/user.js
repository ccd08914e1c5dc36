import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CLI, write } from '../support.js';

const HANG_MS = 120_000;
const LINGER_MS = 10_000;
// Objects that nothing refers to are no part of a repository's state.
const LISTING = `find . -path ./.git/objects -prune -o -printf '%p %y %m %l\\n' | sort
find . -path ./.git/objects -prune -o -type f -exec cksum {} + | sort -k3`;

/** Someone with a project, a home and a state folder, all under `top`. */
export class User {
  /** The longest that any process has outlived its command, in milliseconds. */
  lingered = 0;

  constructor(top, sandbox) {
    this.top = top;
    this.dir = path.join(top, 'project');
    this.state = path.join(top, 'state');
    this.env = {
      PATH: process.env.PATH,
      HOME: path.join(top, 'home'),
      // Every process that Pawl starts has this, even git, and so can be found.
      TMPDIR: path.join(top, 'tmp'),
      PAWL_HOME: this.state,
      PAWL_SANDBOX: sandbox === 'on' ? 'require' : 'off',
      GIT_AUTHOR_DATE: '2020-01-01T00:00:00Z',
      GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z',
    };
    for (const folder of ['project', 'state', 'tmp', 'logs']) fs.mkdirSync(path.join(top, folder), { mode: 0o700 });
    write(top, { 'home/.gitconfig': '[user]\nname = Bench\nemail = bench@example.invalid\n' });
  }

  async sh(script) {
    return (await promisify(execFile)('sh', ['-ec', script], { cwd: this.dir, env: this.env })).stdout;
  }

  /** A committed project, with a stash, a staged file, an edited one and an untracked one. */
  async begin(files) {
    write(this.dir, { staged: '', edited: '', ...files });
    await this.sh(`git init -q -b main --template=; git add -A; git commit -qm first
      echo stashed > edited; git stash -q; git pack-refs --all
      echo mine | tee staged edited untracked; git add staged`);
  }

  /** Saves a loop, and gives the command that runs it. */
  loop(content) {
    write(this.top, { 'loop.yaml': JSON.stringify({ goal: 'Be interrupted', ...content }) });
    return ['run', path.join(this.top, 'loop.yaml'), '--yes'];
  }

  /** The lines that commands have logged. A sandbox lets only actions do so. */
  logged(name) {
    const file = path.join(this.top, 'logs', name);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  /** Every path, mode, link and checksum in the project and its `.git`. */
  async files() {
    return (await this.sh(LISTING)).split('\n');
  }

  /** Runs a command to its end. `meanwhile` gets the process. */
  async pawl(args, meanwhile) {
    const options = { cwd: this.dir, env: this.env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] };
    const child = spawn(process.execPath, [CLI, ...args], { ...options, timeout: HANG_MS, killSignal: 'SIGABRT' });
    const began = performance.now();
    meanwhile?.(child);
    const output = Promise.all([text(child.stdout), text(child.stderr)]);
    const [code, signal] = await once(child, 'exit');
    const ms = performance.now() - began;
    await this.requireNoneLeft();
    const [stdout, stderr] = await output;
    const said = `pawl ${args.join(' ')} ended with ${code ?? signal}:\n${stderr.slice(-900)}${stdout.slice(0, 500)}`;
    assert(signal === 'SIGKILL' || (signal === null && code !== 1 && !/^\s+at .*:\d+/m.test(stderr)), said);
    return { code, signal, stdout, stderr, ms, said };
  }

  async json(...args) {
    return JSON.parse((await this.pawl([...args, '--json'])).stdout);
  }

  async requireNoneLeft() {
    const began = performance.now();
    for (let left = this.processes(); left.length > 0; left = this.processes()) {
      const waited = performance.now() - began;
      this.lingered = Math.max(this.lingered, waited);
      if (waited > LINGER_MS) {
        const names = left.map((pid) => proc(pid, 'cmdline').replaceAll('\0', ' ').slice(0, 200));
        await this.sh(`kill -KILL ${left.join(' ')} || true`);
        assert.fail(`Processes were left: ${names.join('; ')}`);
      }
      await delay(20);
    }
  }

  processes() {
    const pids = fs.readdirSync('/proc').filter(Number);
    return pids.filter((pid) => proc(pid, 'environ').includes(`TMPDIR=${this.env.TMPDIR}\0`));
  }
}

function proc(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
