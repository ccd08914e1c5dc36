import fs from 'node:fs';
import { isFlipped, verdictsText } from '../../core/audit/claims.ts';
import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import type { Portable } from '../../loop-file/ledger.ts';
import { portableOf, readPortable } from '../../run/audit/portable.ts';
import { merge as mergeLedgers, recheck as recheckLedger, type Setting } from '../../run/audit/recheck.ts';
import { requireEnforced } from '../../run/start/confining.ts';
import { createFolder, findProject, type Project } from '../../storage/home.ts';
import { send } from '../../storage/inbox.ts';
import { listRuns, readRun, runsWith, type StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { EXIT } from '../../system/exit.ts';
import { chooseSandbox } from '../../system/sandbox/sandbox.ts';
import { present } from '../../text/rows.ts';
import { claimLine, healthText, UNCONFINED } from '../../views/audit.ts';
import { FORMATS } from '../../views/audit-export.ts';
import { Live } from '../../views/live.ts';
import { summaryRows } from '../../views/outcome.ts';
import { jsonOf } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { headRows, type Row } from '../../views/text.ts';
import { choose, requireYes, willAsk } from '../ask.ts';
import { watched } from '../follow.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

export async function recheck(file: string | undefined, flags: CommonFlags & { accept?: boolean }): Promise<void> {
  const project = findProject(process.cwd());
  const source = sourceOf(project, file ?? flags.run);
  const run = await probing(project, [source], flags, async (setting) => {
    const id = 'state' in source ? source.state.run : await mergeLedgers(source, undefined, setting);
    await recheckLedger(readRun(project, id), flags.accept === true, setting);
    return id;
  });
  const { state } = readRun(project, run);
  const flips = state.ledger?.rows.filter(isFlipped).length;
  show(project, state, flags, [['Rechecked', flips ? `${flips} flipped` : 'no verdict has flipped']]);
  if (flips) process.exitCode = EXIT.attention;
}

export async function merge(first: string, second: string, flags: CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const sources = [sourceOf(project, first), sourceOf(project, second)];
  const [a, b] = sources.map((source) => ('state' in source ? portableOf(source) : source));
  const run = await probing(project, sources, flags, (setting) => mergeLedgers(a as Portable, b, setting));
  show(project, readRun(project, run).state, flags, []);
}

export function exportLedger(flags: CommonFlags & { format: keyof typeof FORMATS }): void {
  const stored = auditRun(findProject(process.cwd()), flags.run);
  process.stdout.write(FORMATS[flags.json ? 'json' : flags.format](portableOf(stored), stored.state));
}

export async function sort(kept: boolean, ids: string[], flags: CommonFlags): Promise<void> {
  const stored = auditRun(findProject(process.cwd()), flags.run);
  const { project, folder, state } = stored;
  const unknown = ids.find((id) => !state.ledger?.rows.some((row) => row.id === id));
  if (unknown) throw new PawlError(`Run ${state.run} has no row "${clip(unknown, 40)}".`, 'List them: pawl log');
  if (ids.length > 0) await send(folder, { type: 'sorted', ids, kept });
  else await sortByHand(stored, flags);
  const view = readView(readRun(project, state.run));
  answer(flags, jsonOf(view), [['Health', healthText(view)], earlierHealth(project, state)]);
}

async function sortByHand({ folder, state }: StoredRun, flags: CommonFlags): Promise<void> {
  if (!willAsk(flags))
    throw new PawlError('No row was named, and there is no terminal to ask on.', 'List them: pawl log');
  const live = new Live(progressStream(flags));
  for (const row of state.ledger?.rows.filter(({ kept }) => kept === undefined) ?? []) {
    live.print([
      ['Claim', claimLine(row)],
      ['Probe', ...(row.probe ? [row.probe.run, row.why] : [])],
    ]);
    const choice = await choose('Is it of use?', ['Keep', 'Bin', 'Skip', 'Stop'], flags, new AbortController().signal);
    if (!choice || choice === 'Stop') return;
    if (choice !== 'Skip') await send(folder, { type: 'sorted', ids: [row.id], kept: choice === 'Keep' });
  }
}

function show(project: Project, state: State, flags: CommonFlags, first: Row[]): void {
  const view = readView({ project, state });
  answer(flags, jsonOf(view), [...headRows(view), ...first, earlierHealth(project, state), ...summaryRows(view)]);
}

/** Under another list of verdicts the numbers mean something else, so only a run with the same one is shown. */
function earlierHealth(project: Project, state: State): Row {
  const listOf = ({ contract: { audit } }: State): string => (audit ? verdictsText(audit).sort().join() : '');
  const earlier = audits(project).findLast((one) => one.state.run < state.run && listOf(one.state) === listOf(state));
  return ['Before', ...(earlier ? [`in run ${earlier.state.run}, ${healthText(earlier.state)}`] : [])];
}

function audits(project: Project): StoredRun[] {
  return runsWith(project, '{"type":"surveyed"');
}

function auditRun(project: Project, id: string | undefined): StoredRun {
  const stored = id === undefined ? audits(project).at(-1) : readRun(project, id);
  if (stored?.state.ledger) return stored;
  throw new PawlError(
    id === undefined ? 'This project has no audit yet.' : `Run ${id} is no audit.`,
    'Start one from a loop file with  audit: { subject: [README.md] }',
  );
}

function sourceOf(project: Project, name: string | undefined): StoredRun | Portable {
  const isFile = name !== undefined && !listRuns(project).includes(name) && fs.existsSync(name);
  return isFile ? readPortable(name) : auditRun(project, name);
}

/** Asks before commands run that the user has not yet let run here, or not without a sandbox. */
async function probing<T>(
  project: Project,
  sources: (StoredRun | Portable)[],
  flags: CommonFlags,
  work: (setting: Setting) => Promise<T>,
): Promise<T> {
  createFolder(project);
  const sandbox = await chooseSandbox(project.home, project.folder);
  for (const source of sources) {
    const { network } = ('state' in source ? portableOf(source) : source).loop;
    if (Array.isArray(network)) requireEnforced({ hosts: network, checks: [], holdouts: [] }, sandbox);
  }
  const isNew = sources.some((source) => !('state' in source) || source.state.ledger?.sandboxed);
  const grants = sources.flatMap((source) => ('state' in source ? [] : grantsOf(source)));
  const warnings = [...(!sandbox.sandbox && isNew ? [UNCONFINED] : []), ...grants];
  if (warnings.length > 0 && !flags.yes) {
    new Live(process.stderr).print([['Beware', ...warnings]]);
    await requireYes('Run the probes?', 'run', flags);
  }
  return watched(project, flags, (observer) => work({ project, sandbox, observer }));
}

function grantsOf({ loop: { audit, setup, carry = [], network, from } }: Portable): string[] {
  return present([
    ...Object.values(audit.pins ?? {}).map((command) => `The file runs this outside the sandbox: ${command}`),
    setup && `The file sets up with: ${setup}`,
    from && `The file probes ${from}, and not your files.`,
    carry.length > 0 && `Its probes would see: ${[carry].flat().join(', ')}`,
    network && `Its probes would have the network${network === true ? '' : `, for ${network.join(', ')}`}.`,
  ]);
}
