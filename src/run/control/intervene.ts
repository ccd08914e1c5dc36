import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import type { Answer } from '../../core/events.ts';
import { canFinish } from '../../core/finishing.ts';
import { answerTo } from '../../core/gates.ts';
import { isFinal, type State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { send } from '../../storage/inbox.ts';
import { writerOf } from '../../storage/journal.ts';
import { readRun, type StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';

const MAX_STEER_BYTES = 1000;
const PATIENCE_MS = 60_000;

// What a human can do to a run, from the command line or the dashboard. Each returns the state afterwards.

/** For a caller that cannot follow a run itself. A `pawl resume` of its own finishes one that has had its last yes, and notifies and delivers. */
export async function answerGates(stored: StoredRun, ids: string[], approved: boolean, said = ''): Promise<State> {
  const { project, folder } = stored;
  const state = await recordAnswers(stored, ids, approved, said);
  if (!canFinish(state) || writerOf(folder)) return state;
  const args = [process.argv[1] ?? '', 'resume', '--run', state.run, '--yes'];
  const child = spawn(process.execPath, args, { cwd: project.root, stdio: ['ignore', 'ignore', 'pipe'] });
  const [complaint, [code]] = await Promise.all([readAll(child.stderr), once(child, 'exit')]);
  const after = readRun(project, state.run).state;
  // A list whose merge went wrong says so in its outcome.
  if (code === 0 || !complaint) return after;
  throw new PawlError('The gate is approved, and what follows on that failed.', clip(complaint, 1000));
}

export async function recordAnswers(stored: StoredRun, ids: string[], approved: boolean, said = ''): Promise<State> {
  const why = said.trim() ? clip(said, 1000) : undefined;
  const answers = ids.map((gate) => ({ gate, approved, why }));
  const now = (): State => readRun(stored.project, stored.state.run).state;
  // The human may have read for long, and somebody else been quicker.
  const before = now();
  const late = ids.find((id) => answerTo(before, id));
  if (late !== undefined) throw tooLate(before, late);
  for (const answer of answers) await send(stored.folder, { type: 'answered', answer });
  const after = now();
  requireHeard(after, answers);
  return after;
}

/** The first answer to a gate stands, and whoever gave another must not think that theirs did. */
export function requireHeard(state: State, answers: Answer[]): void {
  const isHeard = ({ gate, approved, why }: Answer): boolean => {
    const first = answerTo(state, gate);
    return first?.approved === approved && first.why === why;
  };
  const missed = answers.find((answer) => !isHeard(answer));
  if (missed) throw tooLate(state, missed.gate);
}

function tooLate(state: State, gate: string): PawlError {
  const first = answerTo(state, gate);
  const what = first
    ? `was ${first.approved ? 'approved' : 'rejected'} elsewhere, and that first answer stands`
    : 'stopped waiting just now: the run has moved on';
  return new PawlError(`Gate ${gate} ${what}.`, `See where the run is: pawl status --run ${state.run}`);
}

export function steeringText(text: string): string {
  if (text.trim() && Buffer.byteLength(text) <= MAX_STEER_BYTES) return text.trim();
  throw new PawlError(
    `The text must be 1 to ${MAX_STEER_BYTES} bytes long.`,
    'It goes into every later brief, so keep it short.',
  );
}

export async function steerRun({ project, folder, state }: StoredRun, text: string): Promise<State> {
  if (isFinal(state)) throw new PawlError(`Run ${state.run} is over, so no maker would read this.`, 'Start a new run.');
  await send(folder, { type: 'steered', text });
  return readRun(project, state.run).state;
}

export async function stopRun({ project, folder, state: { run, caller } }: StoredRun): Promise<State> {
  const writer = writerOf(folder);
  const patience = AbortSignal.timeout(PATIENCE_MS);
  if (writer) await send(folder, { type: 'stop' }, patience);
  while (writer && writerOf(folder) === writer) {
    if (patience.aborted) throw new PawlError(`Run ${run} has not stopped.`, `It is safe to kill: kill -9 ${writer}`);
    await delay(50);
  }
  if (caller) await send(folder, { type: 'called' });
  return readRun(project, run).state;
}
