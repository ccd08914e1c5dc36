import fs from 'node:fs';
import path from 'node:path';
import { diskFull, isDiskFull, messageOf, PawlError } from '../errors.ts';
import { remove } from '../files.ts';
import { type Exit, type Job, runProcess, shell } from '../process.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { Confinement, Sandbox } from './confinement.ts';
import { type Consent, consentIn, sandboxMode } from './consent.ts';
import { cureFor, isOutOfNamespaces } from './cure.ts';
import { bubblewraps } from './programs.ts';
import { keepProven, recallProven } from './proven.ts';
import { seatbelt } from './seatbelt.ts';

const PROBE_MS = 20_000;

export interface NoSandbox {
  sandbox?: undefined;
  problem: string;
  /** The cure. A sandbox that was switched off needs none. */
  hint?: string;
  /** Without it, no agent may start. */
  consent?: Consent;
}

/** The sandbox that works here, or why there is none. */
export type Choice = { sandbox: Sandbox } | NoSandbox;

/**
 * Follows `PAWL_SANDBOX`. A sandbox counts only once it has really kept a command in, with `folder` for its files.
 * With a file for `memory`, it need do that only once between two boots.
 */
export async function chooseSandbox(home: string, folder: string, memory?: string): Promise<Choice> {
  const mode = sandboxMode();
  if (mode === 'off') return { problem: 'PAWL_SANDBOX is off', consent: consentIn(home) };

  const proven = memory && recallProven(memory);
  if (proven) return { sandbox: bubblewrap(proven.overlays, proven.program) };

  let failed: { name: string; said: string } | undefined;
  for (const { sandbox, program } of candidates()) {
    const { code, output } = await probe(sandbox, folder);
    if (code === 0 && memory && program) keepProven(memory, { program, overlays: sandbox.overlays });
    if (code === 0) return { sandbox };
    // A run must not go without its sandbox for a cause that passes.
    if (isOutOfRoom(output)) throw diskFull();
    // That one lacks overlays does not tell why it fails without them too.
    if (!sandbox.overlays) failed ??= { name: sandbox.name, said: output.trim() };
  }
  const cause = failed?.said.split('\n')[0]?.slice(0, 200) || 'it let a command out';
  const problem = failed ? `${failed.name} does not work here (${cause})` : 'bubblewrap is not installed';
  const hint = cureFor(failed?.said);
  if (mode === 'require') throw new PawlError(`PAWL_SANDBOX is "require", and there is no sandbox: ${problem}.`, hint);
  return { problem, hint, consent: consentIn(home) };
}

function* candidates(): Iterable<{ sandbox: Sandbox; program?: string }> {
  if (process.platform === 'darwin') return yield { sandbox: seatbelt() };
  for (const program of bubblewraps())
    for (const overlays of [true, false]) yield { sandbox: bubblewrap(overlays, program), program };
}

export async function runConfined(
  sandbox: Sandbox,
  job: Omit<Job, 'cwd' | 'env'>,
  confinement: Confinement,
): Promise<Exit> {
  const { allowlist, network } = confinement;
  const { env, cleanUp, ...launch } = await (network && allowlist
    ? (await import('./allowlist.ts')).wrapLimited(sandbox, job.argv, confinement, allowlist)
    : sandbox.wrap(job.argv, confinement));
  const place = { cwd: path.join(confinement.dir, confinement.cwd), env: { ...confinement.env, ...env } };
  const exit = await runProcess({ ...job, ...launch, ...place, wrapped: true }).finally(cleanUp);
  // A mount that failed says nothing about the command, which never started.
  if (exit.code === 1 && /^bwrap: .*\n$/.test(exit.output)) {
    const said = exit.output.trim();
    if (isOutOfRoom(said)) throw new Error(said);
    const hint = isOutOfNamespaces(said) ? cureFor(said) : 'To go on without it: PAWL_SANDBOX=off';
    throw new PawlError(`The sandbox could not start: ${said}`, hint);
  }
  return exit;
}

function isOutOfRoom(output: string): boolean {
  return isDiskFull(output) && !isOutOfNamespaces(output);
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
    const limits = { hidden: [secret], writable: [], readOnly: [], layers, network: true, sockets: false };
    return await runConfined(sandbox, job, { ...limits, dir, project, cwd: '', env: process.env, state: top });
  } catch (error) {
    return { code: 1, output: messageOf(error).replace(/^The sandbox could not start: /, ''), ms: 0 };
  } finally {
    remove(top);
  }
}
