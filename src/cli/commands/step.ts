import fs from 'node:fs';
import { parseObject } from '../../agents/json.ts';
import { closingObject, replyOf } from '../../agents/reply.ts';
import { answerTo } from '../../core/gates.ts';
import type { State } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import { clip } from '../../core/words.ts';
import type { LoopFlags } from '../../loop-file/flags.ts';
import { type Begun, handoverOf } from '../../run/control/handover.ts';
import { evaluateInChat, noteCaller, reviewInChat, workInChat } from '../../run/control/step-mode.ts';
import { resumeRun } from '../../run/open.ts';
import type { Session } from '../../run/session.ts';
import { requireUnaltered } from '../../run/start/sources.ts';
import { runInChat } from '../../storage/asked.ts';
import { readCalling } from '../../storage/callers.ts';
import { findProject, type Project } from '../../storage/home.ts';
import { chooseRun, listRuns, readableRun, readRun, type StoredRun } from '../../storage/runs.ts';
import { callingAgent } from '../../system/caller.ts';
import { PawlError, tried } from '../../system/errors.ts';
import { type MarkedRow, row } from '../../text/rows.ts';
import { layOut, printable } from '../../text/terminal.ts';
import { readView } from '../../views/seen.ts';
import { attemptRow } from '../../views/text.ts';
import { readInput } from '../ask.ts';
import { report, watched } from '../follow.ts';
import { handoverRows, printBrief } from '../handover.ts';
import { answer, type CommonFlags, print, progressStream } from '../output.ts';
import { run } from './run.ts';

/** Commander takes `--no-test` for a value of `test`. */
type EvaluateFlags = CommonFlags & Reply & { action?: string[]; test?: string | true; claims?: string };

const RECENT_RUNS = 5;
const MAX_INPUT_BYTES = 16 * 1024 ** 2;
const ONLY_THERE = 'Only edits in the workspace count.';

/** A chat that has lost its thread would start the same goal again, so the runs that it could go on with come first. */
export async function start(loop: string | undefined, flags: LoopFlags & CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const open = listRuns(project)
    .slice(-RECENT_RUNS)
    .flatMap((id) => readableRun(project, id)?.state ?? [])
    .filter(({ contract, end }) => contract.mode === 'step' && !end)
    .map(({ run, contract }) => `${clip(contract.goal, 80)}: pawl resume --run ${run}`);
  const stream = progressStream(flags);
  stream.write(layOut([['Still open', ...open]], stream));
  return run(loop, { ...flags, step: true });
}

export async function begin(flags: CommonFlags & Reply): Promise<void> {
  const stored = stepRun(flags);
  const { project } = stored;
  const plan = replyOf({ ...flags });
  if (isOpen(stored.state)) await within(stored, flags, (session) => workInChat(session, { plan }));
  const { state } = readRun(project, stored.state.run);
  const { begun } = handoverOf(project, state);
  if (!begun) throw noAttempt(project, state);
  answer(flags, begun, [
    ['Attempt', String(begun.attempt)],
    ...handoverRows({ begun }),
    ['Next', ...readView({ project, state }).next],
  ]);
  printBrief(flags, begun);
}

export async function evaluate(flags: EvaluateFlags): Promise<void> {
  const stored = stepRun(flags);
  const { project, state: before } = stored;
  const actions = (flags.action ?? []).map(actionOf);
  const reply = replyOf({ ...flags, no_test: flags.test === true ? undefined : flags.test });
  const claims = flags.claims === undefined ? undefined : await claimsIn(flags.claims, before);
  const own = runInChat(project, before);
  const said = { reply, actions, claims };
  const isNew = isOpen(before) && (await within(stored, flags, (session) => evaluateInChat(session, said)));

  const { state } = readRun(project, before.run);
  const { begun, asked } = handoverOf(project, state);
  const last = readRun(project, own.run).state.attempts?.at(-1);
  // The same command again, as after a host has cut it short, is no fault.
  const heard = Object.values(last?.reply ?? {});
  const isUnheard =
    Object.values(reply).some((text) => !heard.includes(text)) ||
    actions.length > (last?.proposals?.length ?? 0) ||
    (claims !== undefined && before.end !== undefined);
  if (!isNew && isUnheard && (state.end || asked)) throw noAttempt(project, state);
  const isRepeated = !isNew && last?.verdict === own.attempts?.at(-1)?.verdict;
  if (isRepeated && begun && own.begun?.length && (!last || state.ledger)) throw nothingToJudge(state, begun);
  // A plan's live view shows its tasks, and not their attempts.
  const isShown = last?.verdict && (isRepeated || state.list);
  const isEmpty = last && last.candidate?.raw === last.start.snapshot;
  await tell(project, state, flags, [
    ...(isShown ? [attemptRow(last)] : []),
    row('Note', isShown && isRepeated && repeatNote(state), isEmpty && !state.list && ONLY_THERE),
  ]);
}

export async function review(snapshot: string | undefined, flags: CommonFlags & { reply?: string }): Promise<void> {
  const stored = stepRun(flags);
  const { project, state } = stored;
  const { asked } = handoverOf(project, state);
  if (!asked) {
    const { next } = readView(stored);
    throw new PawlError(`No question waits for a sub-agent in run ${state.run}.`, `Next: ${next[0] ?? 'pawl status'}`);
  }
  if (snapshot === undefined && flags.reply === undefined) {
    return flags.json ? answer(flags, asked, []) : print([printable(asked.question)]);
  }
  if (snapshot === undefined || flags.reply === undefined) {
    throw new PawlError('A review needs both its snapshot and its reply.', readView(stored).next[1] ?? 'pawl status');
  }
  const reply = await textIn(flags.reply, 'the reply');
  const own = runInChat(project, state);
  await within(stored, flags, (session) => reviewInChat(session, snapshot, reply));
  const last = state.list && readRun(project, own.run).state.attempts?.at(-1);
  await tell(project, readRun(project, state.run).state, flags, last ? [attemptRow(last)] : []);
}

/** A step that was done exits with 0, whatever the verdict. */
async function tell(project: Project, state: State, flags: CommonFlags, rows: MarkedRow[] = []): Promise<void> {
  await report(project, state, flags, rows);
  if (state.end) process.exitCode = 0;
}

function repeatNote({ end }: State): string {
  return end
    ? 'That is the earlier verdict. The run has ended, so no later edit is checked.'
    : 'That is the earlier verdict: nothing in the workspace has changed since.';
}

function nothingToJudge({ ledger, list }: State, { workspace }: Begun): PawlError {
  const orDone = list ? '\nIf this task is done already: pawl evaluate --approach "why it needs no edit"' : '';
  return ledger
    ? new PawlError('A round of an audit is its claims.', 'pawl evaluate --claims FILE. For none, give {"claims": []}')
    : new PawlError(
        `Nothing has changed, so there is nothing to evaluate. ${ONLY_THERE}`,
        `Edit in ${workspace}${orDone}`,
      );
}

function noAttempt(project: Project, state: State): PawlError {
  const { outcome, reason, next } = readView({ project, state });
  return outcome
    ? new PawlError(`The run has ended, as ${outcome}: ${reason}`, `Tell the user. Next: ${next.join(', or ')}`)
    : new PawlError(`No attempt is open. ${reason}`, `Next: ${next.join(', and then ')}`);
}

/** A slip in the JSON costs no round. */
async function claimsIn(file: string, { ledger }: State): Promise<unknown[]> {
  if (!ledger) throw new PawlError('This run is no audit, so it takes no claims.', 'Leave out --claims.');
  const text = await textIn(file, 'the claims');
  const { claims } = parseObject(text) ?? closingObject(text) ?? {};
  if (Array.isArray(claims)) return claims;
  throw new PawlError(
    '--claims is not one JSON object with a list of "claims".',
    'Write: {"claims": [{"text": "…", "where": "README.md:12", "probe": {"run": "…"}}]}',
  );
}

async function textIn(file: string, what: string): Promise<string> {
  const stats = file === '-' ? undefined : tried(() => fs.statSync(file));
  if (file !== '-' && !stats?.isFile())
    throw new PawlError(`${clip(file, 200)} is no file.`, `Write ${what} to one, or give - and use standard input.`);
  const isSmall = (stats?.size ?? 0) <= MAX_INPUT_BYTES;
  const bytes = isSmall && (stats ? fs.readFileSync(file) : await readInput(what, MAX_INPUT_BYTES));
  if (bytes && bytes.length <= MAX_INPUT_BYTES) return bytes.toString();
  throw new PawlError(`There is a limit of 16 MB for ${what}.`, 'Hand in less.');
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

export function within<T>(stored: StoredRun, flags: CommonFlags, work: (session: Session) => Promise<T>): Promise<T> {
  requireUnaltered(stored.state);
  return watched(stored.project, flags, async (observer) => {
    const session = await resumeRun(stored, { budget: {} }, observer);
    try {
      noteCaller(session);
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
