import { randomUUID } from 'node:crypto';
import type { Agent } from '../core/contract.ts';
import type { Event, Snapshot } from '../core/events.ts';
import { isFinal, type State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import { clip } from '../core/words.ts';
import { writeBrief } from '../engine/brief.ts';
import type { Context, Emit } from '../engine/context.ts';
import type { Fleet } from '../engine/means.ts';
import { perform } from '../engine/perform.ts';
import { type Duty, writeDuties } from '../journal/duties.ts';
import { Evidence } from '../journal/evidence.ts';
import type { Project } from '../journal/home.ts';
import { runFolder, topRun } from '../journal/runs.ts';
import { PawlError } from '../system/errors.ts';
import type { Choice } from '../system/sandbox/sandbox.ts';
import { ERRAND_QUEUE, faultOn, type Job, RESULTS, type Receipt, type Reply, titleOf } from './errand.ts';
import { requireSupplied } from './fit.ts';
import { follow, Silence } from './follow.ts';
import { letterFor } from './letter.ts';
import { Post, Refused } from './post.ts';
import type { Remote } from './remote.ts';
import { Failed, noServer, type Server } from './server.ts';

/** A worker that is silent for this long is taken for lost, and another gets its step. */
const HEARTBEAT_MS = 15_000;
const TRIES = 5;
/** Temporal demands a limit. The real ones are the loop's own, which the worker enforces. */
const LONGEST_STEP_MS = 30 * 24 * 3_600_000;

interface Parts {
  project: Project;
  server: Server;
  remote: Remote;
  worker: string;
  sandbox: Choice;
}

/** One errand, as the driver has it. Only a step's is in the journal, under `key`. */
interface Errand {
  id: string;
  key?: string;
  job: Job;
  state: State;
  context: Context;
  emit: Emit;
}

/** The driver's `perform` on a fleet: it sends a step to a worker, and records what comes back. */
export class Dispatcher implements Fleet {
  readonly worker: string;
  readonly sandbox: Choice;
  private readonly project: Project;
  private readonly server: Server;
  private readonly post: Post;
  private readonly duties = new Map<string, Duty>();
  private lacking: string[] = [];

  constructor({ project, server, remote, worker, sandbox }: Parts) {
    this.project = project;
    this.server = server;
    this.post = new Post(project, remote);
    this.worker = worker;
    this.sandbox = sandbox;
  }

  async perform(step: Step, state: State, context: Context, emit: Emit): Promise<void> {
    const key = step.kind === 'stop' ? `make-${step.n}` : step.key;
    const errand = { id: state.errands[key] ?? randomUUID(), key, job: step, state, context, emit };
    const isLocal = !RESULTS[step.kind] || (step.kind === 'make' && state.contract.mode === 'ops');
    // A driver that was killed has left this one out. Once it is in, the machine says anew what is due.
    if (state.errands[key]) await this.collect(errand);
    else if (isLocal) await perform(step, state, context, emit);
    else await this.send(errand);
  }

  async lackingUses(maker: Agent, state: State, context: Context): Promise<string[]> {
    if (!state.contract.uses.some(({ probe }) => probe)) return [];
    this.lacking = (await this.ask({ kind: 'uses', maker }, state, context)) as string[];
    return this.lacking;
  }

  async lossOn(snapshot: Snapshot, state: State, context: Context): Promise<string | undefined> {
    return (await this.ask({ kind: 'loss', snapshot }, state, context)) as string | undefined;
  }

  async tidy(state: State, { store }: Context): Promise<void> {
    // What stays on the remote only takes room, so a fault here must not hide the run's result.
    await this.post.tidy(state, store, isFinal(state)).catch(() => {});
  }

  private async ask(job: Job, state: State, context: Context): Promise<Reply['answer']> {
    const reply = await this.send({ id: randomUUID(), job, state, context, emit: () => {} });
    context.hooks.signal.throwIfAborted();
    if (!reply) throw new PawlError(`Someone has cancelled ${titleOf(job)} in Temporal.`, 'Go on with: pawl resume');
    return reply.answer;
  }

  private async send(errand: Errand): Promise<Reply | undefined> {
    const { id, key, job, state, context, emit } = errand;
    const { signal } = context.hooks;
    requireSupplied(state);
    const letter = { ...letterFor(job, state, this.project), isSandboxed: this.sandbox.sandbox !== undefined };
    const order = await this.post.send(id, letter, context.store, signal);
    if (key) emit({ type: 'sent', key, id });
    if (job.kind === 'make') {
      // The worker's own word of this comes only with its result.
      const brief = context.evidence.put(await writeBrief(state, job.n, context, this.lacking));
      const began = { type: 'began', n: job.n, maker: job.maker, brief, start: state.start } as const;
      emit(began, beganId(id, began));
    }
    const options = {
      id,
      taskQueue: ERRAND_QUEUE,
      args: [order],
      summary: `${state.run}: ${titleOf(job)}`,
      // Work that is paid for is judged before more is made.
      priority: { priorityKey: job.kind === 'make' ? 3 : 1 },
      heartbeatTimeout: HEARTBEAT_MS,
      startToCloseTimeout: LONGEST_STEP_MS,
      retry: { maximumAttempts: TRIES, initialInterval: 200 },
    };
    const limit = AbortSignal.timeout(Math.min(state.budget.waitMs ?? Infinity, 2 ** 31 - 1));
    await this.server.start('errand', options, AbortSignal.any([signal, limit])).catch((error: unknown) => {
      throw error === limit.reason ? noServer(this.server.settings, error) : error;
    });
    return this.collect(errand);
  }

  private async collect(errand: Errand): Promise<Reply | undefined> {
    const { id, key, state, context, emit } = errand;
    const close = (): void => {
      if (key) emit({ type: 'returned', key });
      this.post.finish(id, state);
    };
    const spent: Record<string, Event> = {};
    try {
      const { worker, ticket, fault } = await this.wait(errand, spent);
      const reply = ticket && (await this.post.receive(worker, ticket, state, context.store));
      const evidence = new Evidence(context.folder);
      for (const text of reply?.evidence ?? []) evidence.put(text);
      for (const [event, once] of reply?.events ?? []) emit(event, event.type === 'began' ? beganId(id, event) : once);
      close();
      if (fault) throw faultOn(worker, fault);
      return reply;
    } catch (error) {
      if (error instanceof Silence) throw noServer(this.server.settings, error);
      if (!(error instanceof Failed || error instanceof Refused)) throw error;
      for (const [once, event] of Object.entries(spent)) emit(event, once);
      close();
      if (error instanceof Refused) throw error;
      if (error.isCancelled) return undefined;
      throw new PawlError(
        `The workers failed ${TRIES} times at one step. The last: ${clip(error.message, 400)}`,
        'Look at their output, and go on with: pawl resume',
      );
    }
  }

  private async wait({ id, job, state, context }: Errand, spent: Record<string, Event>): Promise<Receipt> {
    const { signal, onActivity } = context.hooks;
    const duty: Duty = {
      worker: null,
      run: state.run,
      step: titleOf(job.kind === 'stop' ? { ...job, kind: 'make', maker: 0 } : job),
    };
    const publish = (): void => writeDuties(runFolder(this.project, topRun(state.run)), [...this.duties.values()]);
    let said = '';
    const say = (text: string): void => {
      if (text !== said) onActivity(text);
      said = text;
    };
    try {
      return await follow(this.server, id, {
        signal,
        isUnwanted: job.kind === 'stop',
        waitMs: state.budget.waitMs,
        onSilence: () => say('the Temporal server does not answer, and the run waits for it'),
        onSight: (worker, progress) => {
          Object.assign(spent, progress?.spent);
          const isNews = this.duties.get(id)?.worker !== worker;
          this.duties.set(id, { ...duty, worker });
          if (isNews) publish();
          say(worker ? `${worker}: ${progress?.activity || duty.step}` : 'waiting for a worker');
        },
      });
    } finally {
      if (this.duties.delete(id)) publish();
    }
  }
}

/** The driver and the worker write the same brief, unless a probe says otherwise there. Then both are on record. */
function beganId(errand: string, { brief }: { brief: string }): string {
  return `${errand}/${brief.slice(0, 12)}`;
}
