import { randomUUID } from 'node:crypto';
import type { Agent } from '../core/agent.ts';
import type { Event, Snapshot } from '../core/events.ts';
import { startOf } from '../core/loop/lineage.ts';
import { asLoop, type State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import { clip } from '../core/words.ts';
import type { Context, Emit } from '../run/context.ts';
import type { Fleet } from '../run/environment.ts';
import { perform } from '../run/perform.ts';
import { writeBrief } from '../run/prompts/brief.ts';
import { type Assignment, writeAssignments } from '../storage/assignments.ts';
import { Evidence } from '../storage/evidence.ts';
import type { Project } from '../storage/home.ts';
import { runFolder, topRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import type { Choice } from '../system/sandbox/sandbox.ts';
import { follow } from './follow.ts';
import { inputFor } from './input.ts';
import { requireSupplied } from './portable.ts';
import { faultOn, JOB_QUEUE, type Job, RESULTS, type Receipt, type Reply, type Spending, titleOf } from './protocol.ts';
import type { Remote } from './remote.ts';
import { Failed, type Server } from './server.ts';
import { withGrace, withTimeout } from './signals.ts';
import { Refused, Transport } from './transport.ts';

/** A worker that is silent for this long is taken for lost, and another gets its step. */
const HEARTBEAT_MS = 15_000;
const TRIES = 5;
/** Temporal demands a limit. The real ones are the loop's own, which the worker enforces. */
const LONGEST_STEP_MS = 30 * 24 * 3_600_000;

/** One job, as the driver has it. Only a step's is in the journal, under `key`. */
interface Dispatch {
  id: string;
  key?: string;
  job: Job;
  /** A killed driver has left it out, and the run has no more use for it. */
  isUnwanted?: boolean;
  state: State;
  context: Context;
  emit: Emit;
}

/** The driver's `perform` on a fleet: it sends a step to a worker, and records what comes back. */
export class Dispatcher implements Fleet {
  private readonly transport: Transport;
  private readonly assignments = new Map<string, Assignment>();
  /** The jobs that this driver has sent or collected. */
  private readonly known = new Set<string>();
  private lacking: string[] = [];

  constructor(
    private readonly project: Project,
    private readonly server: Server,
    remote: Remote,
    readonly worker: string,
    readonly sandbox: Choice,
  ) {
    this.transport = new Transport(project, remote);
  }

  async perform(step: Step, state: State, context: Context, emit: Emit): Promise<void> {
    const key = this.keyFor(step, state);
    const isUnwanted = key !== step.key;
    const dispatch = { id: state.dispatched[key] ?? randomUUID(), key, job: step, isUnwanted, state, context, emit };
    const isLocal = !RESULTS[step.kind] || (step.kind === 'make' && state.contract.mode === 'ops');
    // A driver that was killed has left this one out. Once it is in, the machine says anew what is due.
    if (state.dispatched[key]) await this.collect(dispatch);
    else if (isLocal) await perform(step, state, context, emit);
    else await this.send(dispatch);
  }

  async lackingUses(maker: Agent, state: State, context: Context): Promise<string[]> {
    if (!state.contract.uses.some(({ probe }) => probe)) return [];
    this.lacking = (await this.ask({ kind: 'uses', maker }, state, context)) as string[];
    // A preview ends here.
    await this.tidy(state, context);
    return this.lacking;
  }

  async lossOn(snapshot: Snapshot, state: State, context: Context): Promise<string | undefined> {
    return (await this.ask({ kind: 'loss', snapshot }, state, context)) as string | undefined;
  }

  async tidy(state: State, { store }: Context): Promise<void> {
    // What stays on the remote only takes room, so a fault here must not hide the run's result.
    await this.transport.tidy(state, store).catch(() => {});
  }

  /** The key of the job that a step must call in first. No run ends while a worker may still spend for it. */
  private keyFor(step: Step, { dispatched }: State): string {
    if (step.kind === 'stop') return `make-${step.n}`;
    const left = step.key === 'end' && Object.keys(dispatched).find((key) => !this.known.has(dispatched[key] ?? ''));
    return left || step.key;
  }

  private async ask(job: Job, state: State, context: Context): Promise<Reply['answer']> {
    const reply = await this.send({ id: randomUUID(), job, state, context, emit: () => {} });
    context.hooks.signal.throwIfAborted();
    if (!reply) throw new PawlError(`Someone has cancelled ${titleOf(job)} in Temporal.`, 'Go on with: pawl resume');
    return reply.answer;
  }

  private async send(dispatch: Dispatch): Promise<Reply | undefined> {
    const { id, key, job, state, context, emit } = dispatch;
    const { signal } = context.hooks;
    this.known.add(id);
    requireSupplied(state);
    const input = { ...inputFor(job, state, this.project), isSandboxed: this.sandbox.sandbox !== undefined };
    const order = await this.transport.send(id, input, context.store, signal);
    if (key) emit({ type: 'sent', key, id });
    if (job.kind === 'make') {
      // The worker's own word of this comes only with its result.
      const start = startOf(asLoop(state), job.n);
      const brief = context.evidence.put(await writeBrief({ ...asLoop(state), start }, job.n, context, this.lacking));
      const began = { type: 'began', n: job.n, maker: job.maker, brief, start } as const;
      emit(began, beganId(id, began));
    }
    const options = {
      id,
      taskQueue: JOB_QUEUE,
      args: [order],
      summary: `${state.run}: ${titleOf(job)}`,
      // Work that is paid for is judged before more is made.
      priority: { priorityKey: job.kind === 'make' ? 3 : 1 },
      heartbeatTimeout: HEARTBEAT_MS,
      startToCloseTimeout: LONGEST_STEP_MS,
      retry: { maximumAttempts: TRIES, initialInterval: 200 },
    };
    await withTimeout(state.budget.waitMs ?? Infinity, signal, (limited) => this.server.start('job', options, limited));
    return this.collect(dispatch);
  }

  private async collect(dispatch: Dispatch): Promise<Reply | undefined> {
    const { id, key, state, context, emit } = dispatch;
    const { signal } = context.hooks;
    this.known.add(id);
    let receipt: Receipt | undefined;
    let spent: Spending = {};
    const charge = (): void => {
      for (const [once, event] of Object.entries(receipt?.spent ?? spent)) emit(event, once);
    };
    const close = (): void => {
      if (key) emit({ type: 'returned', key });
      this.transport.finish(id, state, receipt?.ticket);
    };
    try {
      const isForeign = await this.isOfOtherVersion(dispatch);
      dispatch.isUnwanted ||= isForeign;
      receipt = await this.wait(dispatch, (seen) => {
        spent = seen;
      });
      charge();
      const { worker, ticket, fault }: Omit<Receipt, 'spent'> = isForeign ? { worker: receipt.worker } : receipt;
      const reply =
        ticket &&
        (await withGrace(signal, (late) => this.transport.receive(worker, ticket, state, context.store, late)));
      const evidence = new Evidence(context.folder);
      for (const text of reply?.evidence ?? []) evidence.put(text);
      for (const [event, once] of reply?.events ?? []) {
        emit(naming(worker, event), event.type === 'began' ? beganId(id, event) : once);
      }
      close();
      if (fault) throw faultOn(worker, fault);
      return reply;
    } catch (error) {
      if (!(error instanceof Failed || error instanceof Refused)) throw error;
      charge();
      close();
      if (error instanceof Refused) throw error;
      // Temporal gives a cancelled job no second try, so it fails if its worker is lost or cut short.
      if (error.isCancelled || dispatch.isUnwanted || signal.aborted) return undefined;
      throw new PawlError(
        `The workers could not finish a step, in up to ${TRIES} tries. The last: ${clip(error.message, 400)}`,
        'Look at their output, and go on with: pawl resume',
      );
    }
  }

  /** No worker of this version takes such a job, and its reply may be misread. So only its spend counts. */
  private async isOfOtherVersion({ id, state, context }: Dispatch): Promise<boolean> {
    if (!Object.values(state.dispatched).includes(id)) return false;
    const { taskQueue } = await withTimeout(state.budget.waitMs ?? Infinity, context.hooks.signal, (limited) =>
      this.server.describe(id, limited),
    );
    return taskQueue !== JOB_QUEUE;
  }

  private async wait(dispatch: Dispatch, onSpent: (spent: Spending) => void): Promise<Receipt> {
    const { id, job, isUnwanted, state, context } = dispatch;
    const { signal, onActivity } = context.hooks;
    const step = isUnwanted ? 'stopping a step' : titleOf(job);
    const publish = (): void =>
      writeAssignments(runFolder(this.project, topRun(state.run)), [...this.assignments.values()]);
    let said = '';
    const say = (text: string): void => {
      if (text !== said) onActivity(text);
      said = text;
    };
    try {
      return await follow(this.server, id, {
        signal,
        isUnwanted,
        waitMs: state.budget.waitMs,
        onSilence: () => say('the Temporal server does not answer, and the run waits for it'),
        onSpent,
        onSeen: (worker, activity) => {
          const isNews = this.assignments.get(id)?.worker !== worker;
          this.assignments.set(id, { worker, run: state.run, step });
          if (isNews) publish();
          say(worker ? `${worker}: ${activity || step}` : 'waiting for a worker');
        },
      });
    } finally {
      this.assignments.delete(id);
      publish();
    }
  }
}

/** An agent may be missing, or logged out, on one worker alone. */
function naming(worker: string, event: Event): Event {
  if (event.type !== 'missed') return event;
  return { ...event, ending: { ...event.ending, why: `On worker ${worker}: ${event.ending.why}` } };
}

/** The driver and the worker write the same brief, unless a probe says otherwise there. Then both are on record. */
function beganId(dispatch: string, { brief }: { brief: string }): string {
  return `${dispatch}/${brief.slice(0, 12)}`;
}
