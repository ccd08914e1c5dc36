import type { Answer } from '../core/events.ts';
import type { Gate } from '../core/gates.ts';
import type { State } from '../core/state.ts';
import type { Project } from '../storage/home.ts';
import { colouredPatch, layOut } from '../text/terminal.ts';
import { decisionOf } from '../views/gate.ts';
import { askText, choose } from './ask.ts';
import { type CommonFlags, progressStream } from './output.ts';

const POLL_MS = 100;

export async function showGate(
  project: Project,
  state: State,
  gate: Gate,
  flags: CommonFlags,
  faults: string[] = [],
): Promise<void> {
  const stream = progressStream(flags);
  const { rows, patch } = await decisionOf(project, state, gate);
  stream.write(
    `${layOut(rows.toSpliced(1, 0, ['Faults', ...faults]), stream)}\n${patch && `${colouredPatch(patch, stream)}\n`}`,
  );
}

/** Asks about a gate while the run waits. Undefined leaves it for later, which is also what a stray Enter does. */
export async function askInPlace(
  gate: Gate,
  flags: CommonFlags,
  signal: AbortSignal,
  isAnswered: () => boolean,
): Promise<Answer | undefined> {
  // An answer from the dashboard or another terminal ends the question.
  const elsewhere = new AbortController();
  const poll = setInterval(() => (signal.aborted || isAnswered()) && elsewhere.abort(), POLL_MS);
  const choices = ['Decide later', 'Approve', 'Reject'];
  const choice = await choose(`Approve gate ${gate.id}?`, choices, flags, elsewhere.signal).finally(() =>
    clearInterval(poll),
  );
  if (choice === 'Approve') return { gate: gate.id, approved: true };
  if (choice !== 'Reject') return undefined;
  return { gate: gate.id, approved: false, why: await askText('Why? The maker will be told.', flags, signal) };
}
