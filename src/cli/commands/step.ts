import { parseObject } from '../../agents/json.ts';
import { replyOf } from '../../agents/reply.ts';
import { answerTo } from '../../core/gates.ts';
import type { State } from '../../core/state.ts';
import { asLoop } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import { clip } from '../../core/words.ts';
import { beginAttempt, evaluateAttempt, noteCaller } from '../../run/control/step-mode.ts';
import { resumeRun } from '../../run/open.ts';
import type { Session } from '../../run/session.ts';
import { requireUnaltered } from '../../run/start/sources.ts';
import { readCalling } from '../../storage/callers.ts';
import { findProject, type Project } from '../../storage/home.ts';
import { chooseRun, listRuns, readableRun, readRun, type StoredRun } from '../../storage/runs.ts';
import { callingAgent } from '../../system/caller.ts';
import { PawlError } from '../../system/errors.ts';
import type { MarkedRow } from '../../views/rows.ts';
import { readView } from '../../views/seen.ts';
import { printable } from '../../views/terminal.ts';
import { attemptRow } from '../../views/text.ts';
import { EXIT } from '../exit.ts';
import { report, watched } from '../follow.ts';
import { answer, type CommonFlags } from '../output.ts';

/** Commander takes `--no-test` for a value of `test`. */
type EvaluateFlags = CommonFlags & Reply & { action?: string[]; test?: string | true };

export async function begin(flags: CommonFlags & Reply): Promise<void> {
  const stored = stepRun(flags);
  const { project } = stored;
  const begun =
    isOpen(stored.state) && (await within(stored, flags, (session) => beginAttempt(session, replyOf({ ...flags }))));
  if (!begun) throw ended(project, readRun(project, stored.state.run).state);
  answer(flags, begun, [
    ['Attempt', String(begun.attempt)],
    ['Workspace', begun.workspace],
    ['Next', 'Edit there, and not in the project. Then: pawl evaluate'],
    ['If refused', ...grantFor(begun.workspace)],
  ]);
  if (!flags.json) process.stdout.write(`\n${printable(begun.brief)}`);
}

export async function evaluate(flags: EvaluateFlags): Promise<void> {
  const stored = stepRun(flags);
  const { project } = stored;
  const before = asLoop(stored.state);
  if (before.begun.length === 0 && before.attempts.length === 0 && !before.end) {
    throw new PawlError('No attempt has begun, so there is nothing to evaluate.', 'Begin one: pawl begin');
  }
  const actions = (flags.action ?? []).map(actionOf);
  const said = replyOf({ ...flags, no_test: flags.test === true ? undefined : flags.test });
  const isNew = isOpen(before) && (await within(stored, flags, (session) => evaluateAttempt(session, said, actions)));

  const state = asLoop(readRun(project, before.run).state);
  if (!isNew && state.end && Object.keys(said).length + actions.length > 0) throw ended(project, state);
  const last = state.attempts.at(-1);
  const isRepeated = last && !isNew && before.attempts.at(-1)?.verdict;
  const rows: MarkedRow[] = isRepeated ? [attemptRow(last), ['Note', repeatNote(state)]] : [];
  if (last?.candidate?.raw === last?.start.snapshot) rows.push(['Note', 'Only edits in the workspace count.']);
  report(project, state, flags, rows);
  process.exitCode = state.end || last?.verdict ? 0 : EXIT.interrupted;
}

function repeatNote({ end }: State): string {
  return end
    ? 'That is the earlier verdict. The run has ended, so no later edit is judged.'
    : 'That is the earlier verdict: nothing in the workspace has changed since.';
}

function ended(project: Project, state: State): PawlError {
  const { outcome, reason, next } = readView({ project, state });
  return new PawlError(`The run has ended, as ${outcome}: ${reason}`, `Tell the user. Next: ${next.join(', or ')}`);
}

/** Claude Code asks before each read or edit outside its folders. */
function grantFor(workspace: string): string[] {
  return callingAgent()?.agent === 'claude' ? [`Ask the user to type: /add-dir ${workspace}`] : [];
}

/** The run that this chat works on, else the latest in step mode: a schedule may have started others since. */
function stepRun(flags: CommonFlags): StoredRun {
  const project = findProject(process.cwd());
  const own = readCalling(project.home, callingAgent()?.session ?? '');
  const runs = listRuns(project);
  if (runs.length === 0) throw new PawlError('No run has been started.', 'Start one: pawl start "GOAL"');
  const mine = own?.root === project.root && runs.includes(own.run) ? own.run : undefined;
  const isStep = (run: string): boolean => readableRun(project, run)?.state.contract.mode === 'step';
  const stored = chooseRun(project, flags.run ?? mine ?? runs.findLast(isStep));
  if (stored.state.contract.mode === 'step') return stored;
  throw new PawlError(
    `Run ${stored.state.run} has a maker of its own, and is not in step mode.`,
    'Go on with it by pawl resume, or start one: pawl start "GOAL"',
  );
}

/** Any other ending is for a human to see, and only `resume` goes past it. */
function isOpen(state: State): boolean {
  const { end } = state;
  return !end || (end.gate !== undefined && answerTo(state, end.gate) !== undefined);
}

function within<T>(stored: StoredRun, flags: CommonFlags, work: (session: Session) => Promise<T>): Promise<T> {
  requireUnaltered(stored.state);
  return watched(stored.project, flags, async (observer) => {
    const session = await resumeRun(stored, { budget: {} }, observer);
    try {
      noteCaller(session, stored.project);
      return await work(session);
    } finally {
      session.close();
    }
  });
}

function actionOf(text: string): object {
  const action = parseObject(text);
  if (action) return action;
  throw new PawlError(
    `--action is no JSON object: ${clip(text, 100)}`,
    'Write: {"name": "send", "inputs": {"to": "…"}}',
  );
}
