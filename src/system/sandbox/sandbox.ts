import fs from 'node:fs';
import path from 'node:path';
import { diskFull, isDiskFull, messageOf, PawlError } from '../errors.ts';
import { remove } from '../files.ts';
import { type Exit, type Job, runProcess, shell } from '../process.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { Confinement, Sandbox } from './confinement.ts';
import { installLine, loadRuntime } from './runtime.ts';

const MODES = ['off', 'auto', 'require'];
const PROBE_MS = 20_000;

/** The sandbox that works here, or why there is none. */
export type Choice = { sandbox: Sandbox } | { sandbox?: undefined; problem: string; hint?: string };

/** Follows `PAWL_SANDBOX`. A sandbox counts only once it has really kept a command in, with `folder` for its files. */
export async function chooseSandbox(home: string, folder: string): Promise<Choice> {
  const mode = (process.env.PAWL_SANDBOX || 'auto').trim().toLowerCase();
  if (!MODES.includes(mode)) throw new PawlError(`PAWL_SANDBOX is "${mode}".`, `Set it to one of ${MODES.join(', ')}.`);
  if (mode === 'off') return { problem: 'PAWL_SANDBOX is off' };

  // Whoever installs the optional sandbox means to use it.
  const runtime = await loadRuntime(home);
  const native = process.platform === 'linux' ? [bubblewrap(true), bubblewrap(false)] : [];
  let problem = 'none is installed';
  for (const sandbox of [...(runtime ? [runtime] : []), ...native]) {
    const { code, output } = await probe(sandbox, folder);
    if (code === 0) return { sandbox };
    // A run must not go without its sandbox for a cause that passes.
    if (isDiskFull(output)) throw diskFull();
    const cause = output.trim().split('\n')[0]?.slice(0, 200) || 'it let a command out';
    problem = code === 127 ? `${sandbox.name} is not installed` : `${sandbox.name} does not work here (${cause})`;
  }
  const hint = hintFor(problem, home);
  if (mode === 'require') throw new PawlError(`PAWL_SANDBOX is "require", and there is no sandbox: ${problem}.`, hint);
  return { problem, hint };
}

export async function runConfined(
  sandbox: Sandbox,
  job: Omit<Job, 'cwd' | 'env'>,
  confinement: Confinement,
): Promise<Exit> {
  const { argv, env, cleanUp } = await sandbox.wrap(job.argv, confinement);
  const cwd = path.join(confinement.dir, confinement.cwd);
  const exit = await runProcess({ ...job, argv, cwd, env: { ...confinement.env, ...env }, wrapped: true }).finally(
    cleanUp,
  );
  // A mount that failed says nothing about the command, which never started.
  if (exit.code === 1 && /^bwrap: .*\n$/.test(exit.output)) {
    if (isDiskFull(exit.output)) throw new Error(exit.output.trim());
    throw new PawlError(`The sandbox could not start: ${exit.output.trim()}`, 'To go on without it: PAWL_SANDBOX=off');
  }
  return exit;
}

/** Root needs a capability that the sandbox drops in order to start another, and macOS nests none. */
export function canNest(): boolean {
  return process.platform === 'linux' && process.getuid?.() !== 0;
}

function hintFor(problem: string, home: string): string {
  if (process.platform !== 'linux') return `Install one: ${installLine(home)}`;
  if (problem.endsWith('installed')) return 'Install one: sudo apt install bubblewrap (or dnf, pacman, apk)';
  return 'Bubblewrap needs user namespaces. Ubuntu 24.04 restricts them through AppArmor, and most containers do too.';
}

async function probe(sandbox: Sandbox, folder: string): Promise<Exit> {
  const top = fs.mkdtempSync(path.join(folder, 'probe-'));
  try {
    const [dir = '', project = '', source = '', secret = ''] = ['copy', 'project', 'source', 'secret'].map((name) => {
      fs.mkdirSync(path.join(top, name));
      fs.writeFileSync(path.join(top, name, name), '');
      return path.join(top, name);
    });
    const layers = sandbox.overlays ? [{ source, path: 'layer' }] : [];
    const test = `: > copy && test ! -e "$1/secret" && test ! -e "$2/project"${layers.length ? ' && : > layer/source' : ''}`;
    const job = { argv: [...shell(test), 'sh', secret, project], timeoutMs: PROBE_MS };
    const sight = { hidden: [secret], writable: [], readOnly: [], layers, network: true, sockets: false };
    return await runConfined(sandbox, job, { ...sight, dir, project, cwd: '', env: process.env, state: top });
  } catch (error) {
    return { code: 1, output: messageOf(error).replace(/^The sandbox could not start: /, ''), ms: 0 };
  } finally {
    remove(top);
  }
}
