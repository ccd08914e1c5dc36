import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { write } from '../../support/folder.ts';
import { CHECKOUT, project } from '../../support/project.ts';

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

/** Root can try both. Anyone else is an ordinary user, and cannot become root. */
export const USERS = isRoot ? ['root', 'an ordinary user'] : ['an ordinary user'];

export function located(program) {
  return execFileSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).trim();
}

/** Bubblewrap as it was before it had overlays. */
function withoutOverlays() {
  return `#!/bin/sh
for word; do
  case $word in --overlay-src) echo "bwrap: Unknown option $word" >&2; exit 1 ;; --) break ;; esac
done
exec ${located('bwrap')} "$@"
`;
}

/**
 * A project whose commands run in a sandbox, with Pawl's state in its usual place below the home folder.
 * `kind` is 'overlays' or 'no overlays'.
 */
export function stage(files, { user = USERS[0], kind = 'overlays', home = {}, variables = {} } = {}) {
  const base = project(files);
  const { top, dir } = base;
  const state = path.join(base.home, '.local/state/pawl');
  const PATH = `${top}/tools/bin:${process.env.PATH}`;
  const env = { ...base.env, PATH, PAWL_HOME: undefined, PAWL_SANDBOX: 'require', ...variables };
  write(base.home, home);
  if (kind === 'no overlays') write(top, { 'tools/bin/bwrap': withoutOverlays() });

  // Root's checkout and root's Node may be closed to others.
  const drops = isRoot && user !== 'root';
  const identity = drops ? { uid: NOBODY, gid: NOBODY } : {};
  const checkout = drops ? path.join(top, 'tools') : CHECKOUT;
  const node = drops ? readableNode(top) : process.execPath;
  if (drops) execFileSync('cp', ['-R', 'dist', 'package.json', checkout], { cwd: CHECKOUT });

  function start(args, cwd = dir) {
    if (drops) execFileSync('chown', ['-Rh', `${NOBODY}:${NOBODY}`, top]);
    const child = spawn(node, [path.join(checkout, 'dist/cli.js'), ...args], { cwd, env, ...identity });
    onTestFinished(() => void child.kill('SIGKILL'));
    const all = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
    return { child, ended: all.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
  }
  const pawl = (...args) => start(args).ended;

  async function json(args, cwd = dir) {
    const { code, stdout, stderr } = await start([...args, '--json'], cwd).ended;
    expect(code, stderr).not.toBe(1);
    return { ...JSON.parse(stdout), code };
  }
  const run = (loop, cwd = dir) =>
    json(['run', base.loop({ goal: 'Leave a mark', budget: { attempts: 1 }, ...loop }), '--yes'], cwd);

  /** Runs a loop that must succeed. Otherwise the failure shows what the commands printed. */
  async function succeeds(loop, cwd = dir) {
    const result = await run(loop, cwd);
    const receipt = result.outcome === 'success' ? '' : (await start(['show', '1'], cwd).ended).stdout;
    expect(result.outcome, `${JSON.stringify(result)}\n${receipt}`).toBe('success');
    return result;
  }
  return { ...base, state, env, start, pawl, json, run, succeeds };
}

function readableNode(top) {
  const copy = path.join(top, 'tools/bin/node');
  fs.mkdirSync(path.dirname(copy), { recursive: true });
  try {
    execFileSync(process.execPath, ['--version'], { cwd: '/', uid: NOBODY, gid: NOBODY });
    return process.execPath;
  } catch {
    fs.copyFileSync(process.execPath, copy);
    return copy;
  }
}

/** Shell that stops at the first line which fails, and prints each. */
export function strictly(...lines) {
  return ['set -ex', ...lines].join('\n');
}

/** Shell that fails if `command` succeeds. `set -e` passes over a plain `!`. */
export function never(command) {
  return `if ${command}; then exit 1; fi`;
}

/** A loop that succeeds only if the lines hold both for the maker and for the check. */
export function holding(...lines) {
  return {
    maker: { command: strictly(...lines, 'touch mark') },
    checks: { mark: strictly(...lines, 'test -f mark') },
  };
}
