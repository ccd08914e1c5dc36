import path from 'node:path';
import { spentBudgets } from '../core/budget.ts';
import type { Event } from '../core/events.ts';
import { charge } from '../core/spend.ts';
import type { State } from '../core/state.ts';
import type { AgentRole } from '../core/turn.ts';
import { Evidence } from '../storage/evidence.ts';
import { readMeters } from '../storage/meter.ts';
import { explained, PawlError } from '../system/errors.ts';
import { list, sha256 } from '../system/files.ts';
import { unwrap, wrap } from './payload.ts';
import {
  type Fault,
  type Job,
  type JobInput,
  type Order,
  type Progress,
  type Receipt,
  type Reply,
  type Spending,
  snapshotsIn,
  titleOf,
} from './protocol.ts';
import { NotThere, type Remote } from './remote.ts';
import type { Activity } from './sdk.ts';
import type { WorkerFolder } from './worker-folder.ts';

export const BEAT_MS = 500;
/** The payloads by which git knows what this worker has. */
const LAST_IN = 'refs/fleet/in';
const LAST_OUT = 'refs/fleet/out';
const ROLES: Partial<Record<Job['kind'], AgentRole>> = { make: 'maker', review: 'checker', consult: 'council' };

export interface WorkerParts {
  worker: string;
  remote: Remote;
  workerFolder: WorkerFolder;
  say(line: string): void;
}

/** One try at a job, on a worker. What it throws, Temporal has another try at. */
export async function runJob(order: Order, activity: Activity, parts: WorkerParts): Promise<Receipt> {
  const { worker, remote, workerFolder } = parts;
  const { area, ticket } = order;
  const earlier = activity.info.heartbeatDetails as Progress | undefined;
  const progress: Progress = { activity: '', spent: earlier?.spent ?? {} };
  let folder: string | undefined;
  const beat = (): void => {
    for (const { at: _, message, ...event } of folder ? readMeters(folder) : []) progress.spent[message] = event;
    activity.heartbeat(progress);
  };
  const heartbeat = setInterval(beat, BEAT_MS);
  try {
    const store = workerFolder.store(area);
    // If this worker had an earlier try, the ref would tell git that the input is here, which was read and is gone.
    if (activity.info.attempt > 1) await store.git(['update-ref', '-d', LAST_IN]);
    await remote.fetch(store, `+${ticket.ref}:${LAST_IN}`, [], activity.cancellationSignal);
    const { body: input } = await unwrap<JobInput>(store, ticket);
    const { job, state } = input;
    folder = workerFolder.runFolder(area, state);
    parts.say(`${state.run}: ${titleOf(job)}`);
    const { fault, ...results } = await attempt(order, input, activity, progress, workerFolder);

    const given = new Set(input.evidence.map((text) => sha256(text)));
    const fresh = list(path.join(folder, 'evidence')).filter((hash) => !given.has(hash));
    const evidence = new Evidence(folder);
    const reply: Reply = { kind: job.kind, ...results, evidence: fresh.map((hash) => evidence.get(hash)) };
    const snapshots = [state.baseline.snapshot, (state.start ?? state.best).snapshot, ...snapshotsIn(reply.events)];
    const payload = { ref: `${ticket.ref}-${activity.info.attempt}`, body: reply, snapshots };
    const sent = await wrap(store, payload, async ({ ref, commit }) => {
      await Promise.all([remote.push(store, [`+${commit}:${ref}`]), store.git(['update-ref', LAST_OUT, commit])]);
    });
    return { worker, spent: progress.spent, ticket: sent, fault };
  } catch (error) {
    if (!(error instanceof NotThere)) throw error;
    return { worker, spent: progress.spent, fault: faultOf(error) };
  } finally {
    clearInterval(heartbeat);
    beat();
    workerFolder.clear(area);
  }
}

async function attempt(
  { area, ticket }: Order,
  input: JobInput,
  activity: Activity,
  progress: Progress,
  workerFolder: WorkerFolder,
): Promise<Pick<Reply, 'events' | 'answer'> & { fault?: Fault }> {
  const { job } = input;
  const role = ROLES[job.kind];
  const state = afterLosses(input.state, progress.spent);
  // The lost tries have used up a budget, and the driver ends the run. Work that is paid for is still reviewed.
  if (role !== 'checker' && spentBudgets(state).length > spentBudgets(input.state).length) return { events: [] };

  const id = path.basename(ticket.ref);
  const { cancellationSignal: signal, info } = activity;
  // Should this try be lost, it has spent more than its last heartbeat says, and how much nobody knows.
  const rest = `${id}/lost-${info.attempt}`;
  if (role && 'n' in job) progress.spent[rest] = { type: 'spent', n: job.n, role, usage: { tokens: 0, cost: null } };
  activity.heartbeat(progress);

  const events: [Event, string][] = [];
  const emit = (event: Event, meter = ''): void => {
    if (event.type === 'spent') progress.spent[meter] = event;
    else events.push([event, `${id}/${events.length}`]);
  };
  const onActivity = (text: string): void => void Object.assign(progress, { activity: text.slice(0, 300) });

  const outcome = await workerFolder.work(area, { ...input, state }, { signal, onActivity }, emit).then(
    (answer) => ({ answer }),
    (error: unknown) => (error === signal.reason ? {} : { fault: faultOf(error) }),
  );
  delete progress.spent[rest];
  // Only the run itself may cut a step short. After any other stop, another worker does it whole.
  if (signal.aborted && !activity.cancellationDetails?.cancelRequested) throw new Error('The worker was stopped');
  return { ...outcome, events };
}

/** A job's input is written once, and so knows nothing of what earlier tries at it have spent. */
function afterLosses(state: State, spent: Spending): State {
  const spend = Object.values(spent).reduce((sum, { role, usage }) => charge(sum, role, usage), state.spend);
  return { ...state, spend };
}

/** Only a fault that the user can mend is an answer. */
export function faultOf(given: unknown): Fault {
  const error = explained(given);
  if (!(error instanceof PawlError)) throw error;
  return { message: error.message, hint: error.hint };
}
