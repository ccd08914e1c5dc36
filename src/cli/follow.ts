import { setFlagsFromString } from 'node:v8';
import type { Answer } from '../core/events.ts';
import { canFinish } from '../core/finishing.ts';
import { answerTo, waitingGates } from '../core/gates.ts';
import { needsReview } from '../core/loop/advance.ts';
import { isDone } from '../core/loop/next.ts';
import { needsDelivery, type State } from '../core/state.ts';
import { deliver } from '../delivery/deliver.ts';
import { watchRun } from '../delivery/watch.ts';
import { handoverOf } from '../run/control/handover.ts';
import { agentMark } from '../run/control/human.ts';
import { noteCaller, workInChat } from '../run/control/step-mode.ts';
import type { OpenOptions } from '../run/open.ts';
import type { Observer, Session } from '../run/session.ts';
import type { Project } from '../storage/home.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import { writeTyped } from '../storage/typed.ts';
import { PawlError } from '../system/errors.ts';
import { EXIT } from '../system/exit.ts';
import type { MarkedRow } from '../text/rows.ts';
import { UNCONFINED } from '../views/audit.ts';
import { Live } from '../views/live.ts';
import { readSummary } from '../views/outcome.ts';
import { overviewRows } from '../views/overview.ts';
import { previewOf, previewRows } from '../views/preview.ts';
import { jsonOf, type Run } from '../views/run.ts';
import { readView } from '../views/seen.ts';
import { ask, choose, declined, interrupts, willAsk } from './ask.ts';
import { askInPlace, showGate } from './gates.ts';
import { handoverRows, printBrief } from './handover.ts';
import { answer, type CommonFlags, progressStream } from './output.ts';
import { unconfinedAsker } from './unconfined.ts';

const YES = 'Yes, or let the agent tell: start the run';
const NO = 'No: tolerate them, and start the run on my goal alone';

// Loaded only for a run with --fleet.
const connect: OpenOptions['connect'] = async (...args) => (await import('../fleet/connect.ts')).connect(...args);

/** Runs `work` under a live view and the user's Ctrl-C. */
export async function watched<T>(
  project: Project,
  flags: CommonFlags,
  work: (observer: Required<Observer> & OpenOptions, live: Live) => Promise<T>,
): Promise<T> {
  // Under a flood of output, which is garbage at once, V8 would grow its young generation by some 50 MB.
  setFlagsFromString('--semi-space-growth-factor=1');
  const live = new Live(progressStream(flags));
  const signal = interrupts(() => live.print([['Stopping', 'Ctrl-C again ends it at once.']]));
  const notifier = watchRun(project, (text) => live.print([['Warning', text]]));
  const onEvent: Observer['onEvent'] = (event, state) => {
    live.onEvent(event, state);
    notifier.onEvent(event, state);
  };
  const asker = unconfinedAsker(project.home, live, flags, signal);
  try {
    return await work({ signal, onEvent, onActivity: live.onActivity, connect, ...asker }, live);
  } finally {
    live.pause();
    await notifier.done();
  }
}

/** Shows the preview, and asks once before an agent is paid. */
export async function requireStart(session: Session, live: Live, flags: CommonFlags): Promise<void> {
  const { state, sample, signal } = session;
  const args = process.argv.slice(2);
  if (args[0] === 'run' || args[0] === 'start') writeTyped(session.context.folder, session.context.scrub(args));
  if (!sample.baseline.scores || signal.aborted) return;
  live.pause();
  // It is journalled, so that it can be read again as it was shown.
  const preview = previewOf(session);
  session.emit({ type: 'previewed', preview: session.context.evidence.put(JSON.stringify(preview)) });
  live.print([['Run', state.run], ...(flags.full ? previewRows(preview) : overviewRows(session, preview))], '\n');
  if (state.ledger && !session.environment.sandbox.sandbox && !flags.yes && !willAsk(flags)) {
    throw new PawlError(UNCONFINED, 'There is no terminal to ask on. Install a sandbox (pawl doctor), or add --yes.');
  }
  if ((isDone(state) && !needsReview(state)) || !willAsk(flags)) return;
  const choice = await session.pauseFor(async () =>
    state.contract.guessed
      ? choose('Are these failures the goal?', [YES, NO, 'Cancel'], flags, signal)
      : (await ask('Start the run?', flags, signal)) && YES,
  );
  if (choice === NO) {
    session.proveInstead();
    return requireStart(session, live, flags);
  }
  // A run that is stopped at the question is not declined: resume asks again.
  if (choice !== YES && !signal.aborted) throw declined();
}

/** Works until the run ends. On a terminal, a gate is asked in place, and the run goes on. */
export async function workOn(session: Session, project: Project, live: Live, flags: CommonFlags): Promise<void> {
  if (session.state.contract.mode === 'step') noteCaller(session);
  for (;;) {
    await (session.state.contract.mode === 'step' ? workInChat(session) : session.work());
    const { state, signal } = session;
    // Going on clears whatever blocked the run, so any other cause is left for the user to read.
    if (state.end?.gate === undefined || !willAsk(flags) || agentMark()) return;
    live.pause();
    if (state.attempts?.at(-1)?.verdict) live.print([], '\n');
    const answers: Answer[] = [];
    for (const gate of waitingGates(state)) {
      await showGate(project, state, gate, flags);
      const given = await askInPlace(gate, flags, signal, () => answerTo(session.state, gate.id) !== undefined);
      if (!given) break;
      answers.push(given);
    }
    // A gate may also have been answered from another terminal meanwhile.
    if (answers.length === 0 && session.state.answers.length === state.answers.length) return;
    session.answer(answers);
  }
}

/** Ends a run that has had its last yes, unless its own process is there to do so. */
export async function finish({ project, state: { run } }: StoredRun, flags: CommonFlags): Promise<State> {
  const stored = readRun(project, run);
  if (stored.running || !canFinish(stored.state)) return stored.state;
  const { finishRun } = await import('../run/control/finish.ts');
  return withDelivery(project, await watched(project, flags, (observer) => finishRun(stored, observer)), flags);
}

/** Carries out a `deliver` that is owed, and then reports. The run's session must be closed. */
export async function conclude(project: Project, state: State, flags: CommonFlags): Promise<void> {
  await report(project, await withDelivery(project, state, flags), flags);
}

async function withDelivery(project: Project, state: State, flags: CommonFlags): Promise<State> {
  return needsDelivery(state) ? watched(project, flags, (hooks) => deliver(project, state, hooks)) : state;
}

/** Prints how a run ended, and sets the exit code. */
export async function report(
  project: Project,
  state: State,
  flags: CommonFlags,
  first: MarkedRow[] = [],
): Promise<void> {
  const view = readView({ project, state });
  const summary = await readSummary(project, view);
  if (flags.json) new Live(process.stderr).print(summary);
  else if ((state.attempts?.length || state.list) && first.length === 0) process.stdout.write('\n');
  const { begun, asked } = handoverOf(project, state);
  const rows = [...first, ...summary, ...handoverRows({ begun, asked })];
  const run: Run = { ...jsonOf(view), ...begun, asked };
  answer(flags, run, rows);
  printBrief(flags, begun);
  process.exitCode = state.end ? EXIT[state.end.outcome] : begun || asked ? 0 : EXIT.interrupted;
}
