import path from 'node:path';
import { isFinal, type State } from '../../core/state.ts';
import { findProject, type Project } from '../../storage/home.ts';
import { runsOf } from '../../storage/runs.ts';
import { targetFolders } from '../../storage/ticks.ts';
import { PawlError } from '../../system/errors.ts';
import { shellWord } from '../../system/quote.ts';
import { layOut, printable } from '../../text/terminal.ts';
import { applyProposal, type Proposal, propose, schedulerOf, uninstall } from '../../triggers/schedule/install.ts';
import { type Installed, installedIn } from '../../triggers/schedule/installed.ts';
import { findTarget } from '../../triggers/trigger.ts';
import type { Row } from '../../views/text.ts';
import { requireYes } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

type Flags = CommonFlags & { on: string };

export async function show(loop: string | undefined, flags: Flags): Promise<void> {
  const proposal = await proposalFor(loop, flags);
  const { on, subject, notes } = proposal;
  if (flags.json) answer(flags, { loop: subject.target.loop, on, files: filesOf(proposal), notes }, []);
  else print(proposal, flags);
}

export async function install(loop: string | undefined, flags: Flags): Promise<void> {
  const proposal = await proposalFor(loop, flags);
  const { project, target } = proposal.subject;
  const name = shellWord(target.loop);
  if (!runsOf(project, target.file).some(({ state }) => endedWell(state))) {
    throw new PawlError(
      `No run of ${target.loop} has ended well yet, and a schedule would repeat it with nobody watching.`,
      `Run it by hand first: pawl run ${name}`,
    );
  }
  print(proposal, flags);
  await requireYes('Install it? Each tick may spend the whole budget of the loop.', 'installed', flags);
  const installed = await applyProposal(proposal);
  const next = ['pawl status', `pawl schedule remove ${name} --on ${installed.on}`];
  answer(flags, documentOf([installed]), [rowOf('Installed', [installed]), ['Next', ...next]]);
}

export function list(flags: CommonFlags): void {
  const all = allIn(findProject(process.cwd()));
  answer(flags, documentOf(all), [all.length > 0 ? rowOf('Schedules', all) : ['Schedules', 'None is installed.']]);
}

export async function remove(loop: string | undefined, flags: Partial<Flags>): Promise<void> {
  const project = findProject(process.cwd());
  const on = flags.on?.toLowerCase();
  if (on) schedulerOf(on);
  // The loop file may be gone.
  const named = allIn(project).filter(({ target }) => target.loop === loop || target.file === path.resolve(loop ?? ''));
  const own = named.length > 0 ? named : installedIn(findTarget(project, loop).folder);
  const chosen = own.filter((installed) => !on || installed.on === on);
  if (chosen.length === 0) throw new PawlError('No such schedule is installed.', 'See: pawl schedule list');
  for (const installed of chosen) await uninstall(installed);
  answer(flags, documentOf(chosen), [rowOf('Removed', chosen, false)]);
}

/** Its cap is a usual end for an audit. */
function endedWell(state: State): boolean {
  return isFinal(state) || (state.end?.outcome === 'exhausted' && Boolean(state.ledger?.rows.length));
}

function proposalFor(loop: string | undefined, { on }: Flags): Promise<Proposal> {
  const project = findProject(process.cwd());
  return propose(project, findTarget(project, loop), on.toLowerCase());
}

function filesOf({ pieces, launcher }: Proposal): Proposal['pieces'] {
  return launcher ? [...pieces, launcher] : pieces;
}

function print(proposal: Proposal, flags: CommonFlags): void {
  const stream = progressStream(flags);
  for (const { path, text } of filesOf(proposal))
    stream.write(`${layOut([['Into', path]], stream)}\n${printable(text)}\n`);
  stream.write(layOut([['Mind', ...proposal.notes]], stream));
}

function allIn(project: Project): Installed[] {
  return targetFolders(project).flatMap(installedIn);
}

function logOf({ target, on }: Installed): string | null {
  return schedulerOf(on).local ? path.join(target.folder, 'log') : null;
}

interface Listed {
  loop: string;
  on: Installed['on'];
  files: Installed['files'];
  log: ReturnType<typeof logOf>;
}

function documentOf(all: Installed[]): { schedules: Listed[] } {
  return { schedules: all.map((one) => ({ loop: one.target.loop, on: one.on, files: one.files, log: logOf(one) })) };
}

function rowOf(label: string, all: Installed[], hasLogs = true): Row {
  const lines = all.flatMap((one) => {
    const log = hasLogs && logOf(one);
    return [`${one.target.loop} on ${one.on}: ${one.files.join(', ')}`, ...(log ? [`  its log: ${log}`] : [])];
  });
  return [label, ...lines];
}
