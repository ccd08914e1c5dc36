import { DOES_NOT_FIT, type Finding, type Row, verdictsText } from '../../core/audit/claims.ts';
import type { Audit } from '../../core/contract.ts';
import { count } from '../../core/words.ts';
import { draftContract } from '../../loop-file/contract.ts';
import type { Portable } from '../../loop-file/ledger.ts';
import type { Loop } from '../../loop-file/loop.ts';
import { Evidence } from '../../storage/evidence.ts';
import { createFolder, type Project } from '../../storage/home.ts';
import { send } from '../../storage/inbox.ts';
import { newRunId, runFolder, type StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { remove } from '../../system/files.ts';
import type { Choice } from '../../system/sandbox/sandbox.ts';
import { type Observer, Session, writer } from '../session.ts';
import { startEvent } from '../start/start.ts';
import { AuditMachine } from './machine.ts';
import { loopOf } from './portable.ts';

export interface Setting {
  project: Project;
  sandbox: Choice;
  observer: Observer;
  /** A recheck that changes no verdict is not recorded, so that ticks do not fill the journal. */
  onlyNews?: boolean;
}

/** Runs an audit's probes again on today's sources. With `accepts`, today's findings become the rows' own. */
export async function recheck({ folder, state }: StoredRun, accepts: boolean, setting: Setting): Promise<void> {
  const rows = state.ledger?.rows.filter(({ probe, kept }) => probe && kept !== false) ?? [];
  await today(loopOf(state), setting, false, async ({ session, probing, ledger, audit }) => {
    const weak = rows.map((row) => row.weak);
    const found = await probing.findings(rows, ledger.pins, weak);
    const findings = found.map((finding, i) => stillDisputed(rows[i] as Row, finding, audit));
    if (setting.onlyNews && rows.every((row, i) => (row.now ?? row).verdict === findings[i]?.verdict)) return;
    const [hash] = findings[0]?.output ?? [];
    if (hash) new Evidence(folder).put(session.context.evidence.get(hash));
    const byId = Object.fromEntries(rows.map(({ id }, i) => [id, findings[i] as Finding]));
    await send(folder, session.context.scrub({ type: 'rechecked', findings: byId, accepts } as const));
  });
}

/** A merge keeps one of two probes that disagree. While that shows the same, the row is still for a human to settle. */
function stillDisputed({ verdict, result, why, isDisputed }: Row, now: Finding, audit: Audit): Finding {
  if (verdict !== DOES_NOT_FIT || result !== now.result) return now;
  // An older ledger lacks the field. There a dispute is what has kept a row from the verdict for its result.
  return (isDisputed ?? audit.verdicts.some(({ when }) => when === result)) ? { ...now, verdict, why } : now;
}

/** Makes a finished run of one ledger, or of two. Where they disagree, both probes run again. Returns the run's id. */
export async function merge(first: Portable, second: Portable | undefined, setting: Setting): Promise<string> {
  const draftOf = ({ loop }: Portable) =>
    draftContract({ loop, flags: {}, cwd: setting.project.root, root: setting.project.root });
  if (second) requireSameVerdicts(draftOf(first).audit as Audit, draftOf(second).audit as Audit);
  const subject = [first.loop.audit.subject, second?.loop.audit.subject ?? []].flat();
  const pins = { ...second?.loop.audit.pins, ...first.loop.audit.pins };
  const loop = { ...first.loop, audit: { ...first.loop.audit, subject: [...new Set(subject)], pins } };

  return today(loop, setting, true, async ({ session, probing, ledger }) => {
    const stored = ({ rows }: Portable): Row[] => {
      const hash = session.context.evidence.put(JSON.stringify(rows.map(({ output }) => output)));
      return rows.map((row, i) => ({ ...row, now: undefined, output: [hash, i] }));
    };
    const rows = second ? await joined(stored(first), stored(second), { probing, ledger }) : stored(first);
    const reason = second
      ? `Merged ${first.run} and ${second.run}: ${originsText(rows)}.`
      : `The ledger of run ${first.run} was read from a file.`;
    session.emit({ type: 'probed', n: 0, rows, skipped: 0, summary: reason });
    session.emit({ type: 'ended', outcome: 'success', reason });
    return session.state.run;
  });
}

function originsText(rows: Row[]): string {
  const from = (origin: Row['origin']): number => rows.filter((row) => row.origin === origin).length;
  const apart = `${from('first')} only in the first, ${from('second')} only in the second`;
  return `${from('both')} in both, ${apart}, and ${count(from('conflict'), 'conflict')} probed again`;
}

async function joined(
  first: Row[],
  second: Row[],
  { probing, ledger }: Pick<AuditMachine, 'probing' | 'ledger'>,
): Promise<Row[]> {
  const theirs = new Map(second.map((row) => [row.id, row]));
  const pairs = first.flatMap((row) => {
    const twin = theirs.get(row.id);
    return twin && twin.verdict !== row.verdict ? [row, twin] : [];
  });
  const findings = await probing.findings(pairs, ledger.pins);
  const again = pairs.map((row, i) => ({ ...row, ...findings[i] }));
  const settled = new Map(
    again.flatMap((row, i) => (i % 2 ? [] : [[row.id, settle(row, again[i + 1] as Row)] as const])),
  );

  const ours = new Set(first.map(({ id }) => id));
  return [
    ...first.map((row): Row => settled.get(row.id) ?? { ...row, origin: theirs.has(row.id) ? 'both' : 'first' }),
    ...second.filter(({ id }) => !ours.has(id)).map((row): Row => ({ ...row, origin: 'second' })),
  ];
}

/** A probe that looks at something beats a weak one, and that beats one that cannot run. Two equals that differ go to a human. */
function settle(a: Row, b: Row): Row {
  const weight = ({ result, weak }: Row): number =>
    ({ 'no-probe': 0, 'cannot-run': 1, passes: 3, fails: 3 })[result] - Number(weak);
  const isDisputed = weight(a) === weight(b) && a.verdict !== b.verdict;
  const winner: Row = { ...(weight(b) > weight(a) ? b : a), origin: 'conflict', kept: undefined, isDisputed };
  const why = `its two probes still disagree: ${a.verdict} by this, and ${b.verdict} by ${b.probe?.run}`;
  return isDisputed ? { ...winner, verdict: DOES_NOT_FIT, why } : winner;
}

function requireSameVerdicts(first: Audit, second: Audit): void {
  const [ours, theirs] = [verdictsText(first), verdictsText(second)];
  const only = (own: string[], other: string[]): string => own.filter((line) => !other.includes(line)).join(', ');
  if (!only(ours, theirs) && !only(theirs, ours)) return;
  throw new PawlError(
    `The two runs have different verdicts. Only the first has: ${only(ours, theirs) || 'none'}. Only the second: ${only(theirs, ours) || 'none'}.`,
    'Their rows cannot be compared. Run one again with the verdicts of the other.',
  );
}

/** A run without a maker on the project as it is now. */
async function today<T>(
  loop: Loop,
  setting: Setting,
  isKept: boolean,
  work: (machine: AuditMachine) => Promise<T>,
): Promise<T> {
  const { project, sandbox, observer } = setting;
  const draft = draftContract({ loop, flags: {}, cwd: project.root, root: project.root });
  createFolder(project);
  const run = newRunId(project, !isKept);
  const first = await startEvent(project, run, draft).catch((error: unknown) => {
    remove(runFolder(project, run));
    throw error;
  });
  const environment = { sandbox, makers: [], council: [] };
  const machine = (session: Session): AuditMachine => new AuditMachine(session);
  const silent = { ...observer, onEvent: undefined };
  const session = new Session(project, writer(project, run, first), environment, silent, machine);
  try {
    await session.work(({ kind }) => kind === 'baseline');
    session.signal.throwIfAborted();
    return await work(machine(session));
  } finally {
    if (!session.state.end) session.discard();
    session.close();
  }
}
