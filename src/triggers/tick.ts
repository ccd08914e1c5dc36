import fs from 'node:fs';
import path from 'node:path';
import type { Draft } from '../core/contract.ts';
import type { Outcome } from '../core/events.ts';
import type { Item } from '../core/list/item.ts';
import type { State } from '../core/state.ts';
import { clip } from '../core/words.ts';
import { createFolder, type Project } from '../storage/home.ts';
import { readRun, runsOf } from '../storage/runs.ts';
import {
  amendRecord,
  askedFile,
  askForTick,
  FAILING,
  instant,
  keepNotify,
  overdue,
  readRecord,
  type TickRecord,
  type TriggerTarget,
} from '../storage/ticks.ts';
import { explained, messageOf } from '../system/errors.ts';
import { lstat, remove } from '../system/files.ts';
import { tryLock } from '../system/lock.ts';
import { type Alerts, tell } from './tick-alerts.ts';
import { choose, type Skipped, toResume } from './tick-choice.ts';
import { skipAtLimit } from './tick-limit.ts';
import { readingOf } from './tick-reading.ts';
import { dueAfter } from './trigger.ts';

const MAX_LOG_BYTES = 1024 ** 2;

export interface Ticked {
  result: Skipped['result'] | Outcome | 'stopped' | 'folded';
  reason: string;
  /** The run that it worked on. */
  run?: string;
}

/** What a tick needs of the command. That starts and resumes runs through the same code as a user. */
export interface TickActions {
  signal: AbortSignal;
  start(found?: Item[]): Promise<void>;
  resume(run: string): Promise<void>;
  warn(text: string): void;
}

/** Ticks once. All ticks that come meanwhile fold into one more. */
export async function tick(project: Project, target: TriggerTarget, actions: TickActions): Promise<Ticked> {
  const asked = askedFile(target);
  createFolder(project);
  // Asking comes before the lock, and the holder looks after giving it up, so that no request falls between.
  askForTick(target);
  let ticked: Ticked = { result: 'folded', reason: 'A tick is at work, and will look once more when it is done.' };
  while (lstat(asked) && !actions.signal.aborted) {
    const lock = tryLock(path.join(target.folder, 'lock'));
    if (!lock) break;
    ticked = await recorded({ project, target, warn: actions.warn }, actions).finally(() => lock.release());
  }
  return ticked;
}

/** Keeps the record around a tick, and tells of trouble. */
async function recorded(alerts: Alerts, actions: TickActions): Promise<Ticked> {
  const { project, target } = alerts;
  const log = path.join(target.folder, 'log');
  if ((lstat(log)?.size ?? 0) > MAX_LOG_BYTES) fs.truncateSync(log);
  const reading = readingOf(project, target);
  // A loop that cannot be read fails the tick below, and nothing is missed until it is mended.
  const loop = await reading.catch(() => undefined);
  const nextDue = (now: number): TickRecord['due'] =>
    loop ? dueAfter(loop.trigger, now) : { at: now, missedAt: Number.MAX_SAFE_INTEGER };
  if (loop) keepNotify(target, loop.draft);

  const record = readRecord(target.folder);
  const missed = overdue(record);
  if (missed) await tell(alerts, 'missed', `The tick of ${instant(missed)} did not come on time.`);
  // This tick has come, however it ends, and stays owed until it does. So the request can go.
  amendRecord(target, { isWorking: true, due: record.due && nextDue(Date.now()), missed });
  remove(askedFile(target));

  const close = async ({ result, reason, run }: TickRecord, hasFailed?: boolean): Promise<void> => {
    const { failures: before = 0, greenAt, due } = readRecord(target.folder);
    const failures = hasFailed === undefined ? before : hasFailed ? before + 1 : 0;
    const at = Date.now();
    // No scheduler is installed on a runner of GitHub's, which ticks all the same.
    const next = due || process.env.GITHUB_ACTIONS ? nextDue(at) : undefined;
    const ending = { at, result, reason, run, failures, isWorking: actions.signal.aborted };
    amendRecord(target, { ...ending, due: next, greenAt: result === 'quiet' ? at : greenAt });
    if (hasFailed && failures === FAILING)
      await tell(alerts, 'failing', `${FAILING} ticks in a row have failed. The last: ${reason}`);
  };
  try {
    const { hasFailed, ...ticked } = await work(alerts, (await reading).draft, actions);
    await close(ticked, hasFailed);
    return ticked;
  } catch (error) {
    if (actions.signal.aborted) await close({ result: 'stopped', reason: 'It was interrupted.' });
    else await close({ result: 'error', reason: clip(messageOf(explained(error)), 500) }, true);
    throw error;
  }
}

async function work(alerts: Alerts, draft: Draft, actions: TickActions): Promise<Ticked & { hasFailed?: boolean }> {
  const { project, target } = alerts;
  const { signal } = actions;
  const { cut, greenAt = 0 } = readRecord(target.folder);
  let runs = runsOf(project, target.file);
  const busy = (): Ticked | undefined => {
    const run = runs.find(({ running }) => running)?.state.run;
    return run ? { result: 'busy', reason: `Run ${run} of this loop is working.` } : undefined;
  };
  const occupied = busy();
  if (occupied) return occupied;

  /** Has a run worked on: the one named, or a new one. */
  const drive = async (act: () => Promise<void>, run?: string): Promise<State> => {
    const known = runs.length;
    const own = (): string | undefined => run ?? runsOf(project, target.file)[known]?.state.run;
    let isCut = true;
    try {
      await act();
      isCut = signal.aborted;
    } finally {
      amendRecord(target, { cut: isCut ? (own() ?? cut) : undefined });
    }
    return readRun(project, own()).state;
  };
  let resumed: State | undefined;
  for (const run of toResume(runs, cut)) {
    resumed = await drive(() => actions.resume(run), run);
    if (!resumed.end || signal.aborted) return endOf(resumed);
    runs = runsOf(project, target.file);
  }
  // A list may have new items. Any other loop has just had its turn.
  if (resumed && !(draft.discover && 'run' in draft.discover)) return endOf(resumed);

  const tick = { ...alerts, draft, hooks: { signal, onActivity: () => {} } };
  const rechecked = draft.audit && (await (await import('./tick-audit.ts')).recheckLatest(tick, runs));
  const choice = rechecked ?? (await choose(tick, runs, greenAt));
  signal.throwIfAborted();
  if ('result' in choice) return resumed ? endOf(resumed) : { ...choice, hasFailed: choice.result === 'held' };
  const last = runs.at(-1);
  const limited = last && !draft.budget.cost && skipAtLimit(project, last);
  if (limited) return limited;
  // The checks took time, in which the user may have started a run.
  runs = runsOf(project, target.file);
  return busy() ?? endOf(await drive(() => actions.start(choice.found)));
}

function endOf({ run, end }: State): Ticked & { hasFailed?: boolean } {
  if (!end) return { result: 'stopped', reason: `Run ${run} was stopped.`, run };
  const hasFailed = !['success', 'no-op'].includes(end.outcome) && end.gate === undefined;
  return { result: end.outcome, reason: end.reason, run, hasFailed };
}
