import type { Answer } from '../core/events.ts';
import type { Gate } from '../core/gates.ts';
import type { State } from '../core/state.ts';
import type { Project } from '../storage/home.ts';
import { decisionOf } from '../views/gate.ts';
import { colouredPatch, layOut } from '../views/terminal.ts';
import { askText, choose } from './ask.ts';
import { type CommonFlags, progressStream } from './output.ts';

export async function showGate(project: Project, state: State, gate: Gate, flags: CommonFlags): Promise<void> {
  const stream = progressStream(flags);
  const { rows, patch } = await decisionOf(project, state, gate);
  stream.write(`${layOut(rows, stream)}\n${patch && `${colouredPatch(patch, stream)}\n`}`);
}

/** Asks about a gate while the run waits. Undefined leaves it for later, which is also what a stray Enter does. */
export async function askInPlace(gate: Gate, flags: CommonFlags, signal: AbortSignal): Promise<Answer | undefined> {
  const choice = await choose(`Approve gate ${gate.id}?`, ['Decide later', 'Approve', 'Reject'], flags, signal);
  if (choice === 'Approve') return { gate: gate.id, approved: true };
  if (choice !== 'Reject') return undefined;
  return { gate: gate.id, approved: false, why: await askText('Why? The maker will be told.', flags, signal) };
}
