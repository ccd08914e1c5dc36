import type { Draft } from '../contract/contract.ts';
import type { Answer, Entry, Event } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import { next } from '../core/next.ts';
import { awaited } from '../core/race.ts';
import { isFinal, type State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import { some } from '../core/words.ts';
import { noteActivity } from '../journal/activity.ts';
import type { Project } from '../journal/home.ts';
import { drain } from '../journal/inbox.ts';
import { Journal, writerOf } from '../journal/journal.ts';
import { clearMeter, readMeters } from '../journal/meter.ts';
import { newRunId, runFolder, type StoredRun } from '../journal/runs.ts';
import { stayAwake, type Vigil } from '../system/awake.ts';
import { PawlError } from '../system/errors.ts';
import { remove } from '../system/files.ts';
import type { Env } from '../system/process.ts';
import { type Asker, confinedBy, fitForAgents, requireEnforced } from './confining.ts';
import { Context, type Emit } from './context.ts';
import { drive } from './driver.ts';
import { requireHeard } from './intervene.ts';
import { forgetKeys, stowedKeys, stowKeys } from './keys.ts';
import { Lanes } from './lanes.ts';
import { type Means, meansFor, sandboxOf, withChecker } from './means.ts';
import { perform } from './perform.ts';
import { towardsProof } from './reframe.ts';
import { remember, secretsHere } from './secrets.ts';
import { startEvent } from './start.ts';
import { connectorsOf, lackingUses } from './uses.ts';

const INBOX_MS = 200;

export interface Observer extends Asker {
  signal?: AbortSignal;
  onEvent?(event: Entry, state: State): void;
  onActivity?(text: string): void;
}

/** What a human may change when a run goes on. */
export type Changes = Omit<Extract<Event, { type: 'resumed' }>, 'type'>;

/** One process's hold on a run: it is the journal's writer from here until `close`. */
export class Session {
  readonly means: Means;
  readonly context: Context;
  protected readonly project: Project;
  private readonly journal: Journal<State, Event>;
  private readonly observer: Observer;
  private readonly lanes: Lanes;
  private readonly stopper = new AbortController();
  private readonly poll: NodeJS.Timeout;
  private readonly stop = (): void => this.stopper.abort();
  private unwanted = false;
  private hasToldSandbox = false;
  private vigil?: Vigil;

  // biome-ignore-start lint/complexity/noThisInStatic: a subclass starts one of its own kind
  /** Starts a run and measures its baseline. A loop that is not ready throws, and leaves no run behind. */
  static async start(project: Project, draft: Draft, observer: Observer, isPreview = false): Promise<Session> {
    const means = await admitted(await this.findMeans(project, draft, true), draft, isPreview ? undefined : observer);
    const cast = { ...draft, makers: means.makers.map(({ agent }) => agent), checker: means.checker?.agent };
    const run = newRunId(project, isPreview);
    let session: Session | undefined;
    try {
      observer.onActivity?.('taking a snapshot of the project');
      remember(runFolder(project, run), secretsHere(project.root, draft.carry));
      const first = await startEvent(project, run, stowKeys(cast, runFolder(project, run)));
      session = new this(project, writer(project, run, first), means, observer);
      await session.measureBaseline();
      return session;
    } catch (error) {
      session?.discard();
      if (session) session.close();
      else remove(runFolder(project, run));
      throw withRefusals(error, session?.state.refusedHosts);
    }
  }

  static async resume({ project, folder, state }: StoredRun, changes: Changes, observer: Observer): Promise<Session> {
    const loop = { ...state.contract, checker: changes.checker ?? state.checker };
    remember(folder, secretsHere(project.root, loop.carry));
    const means = await admitted(await this.findMeans(project, loop, false, stowedKeys(folder)), loop, observer);
    if (changes.checker && means.checker?.fault) throw means.checker.fault;
    return new this(
      project,
      reopened(project, state.run, () => [{ type: 'resumed', ...changes, confined: confinedBy(sandboxOf(means)) }]),
      means,
      observer,
    );
  }
  // biome-ignore-end lint/complexity/noThisInStatic: as above

  protected static async findMeans(project: Project, loop: Draft, isNew: boolean, keys?: Env): Promise<Means> {
    const means = await meansFor(project, loop, keys);
    return isNew ? withChecker(means, loop) : means;
  }

  constructor(project: Project, journal: Journal<State, Event>, means: Means, observer: Observer) {
    this.project = project;
    this.journal = journal;
    this.means = means;
    this.observer = observer;
    const onActivity = (text: string): void => {
      noteActivity(journal.folder, text);
      observer.onActivity?.(text);
    };
    const onRefused = (host: string): void => this.emit({ type: 'refused', host });
    const hooks = { signal: this.stopper.signal, onActivity, onRefused, askUnconfined: observer.askUnconfined };
    try {
      this.context = new Context(project, journal.state, hooks, means.sandbox.sandbox);
    } catch (error) {
      journal.close();
      throw error;
    }
    this.lanes = new Lanes(
      this.context.hooks,
      (lane) => new Context(project, this.state, hooks, means.sandbox.sandbox, lane),
    );
    this.poll = setInterval(() => this.readInbox(), INBOX_MS).unref();
    observer.signal?.addEventListener('abort', this.stop);
    if (observer.signal?.aborted) this.stop();
  }

  get state(): State {
    return this.journal.state;
  }

  /** The state whose baseline the preview shows. */
  get sample(): State {
    return this.state;
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  /** All that comes before an agent is paid. */
  async measureBaseline(): Promise<void> {
    const { means } = this;
    if (this.state.contract.mode !== 'step') this.vigil ??= await stayAwake();
    means.sleeps = this.vigil?.problem;
    await this.work((step) => ['baseline', 'reframe', 'discover'].includes(step.kind));
    if (!this.signal.aborted) means.lacking = await this.probeUses();
  }

  /** The `uses` that the first maker would lack. */
  async probeUses(): Promise<string[]> {
    const { state, means, context } = this;
    const maker = state.contract.makers[means.makers.findIndex(({ fault }) => !fault)] ?? { command: '' };
    if (means.fleet) return means.fleet.lackingUses(maker, state, context);
    const lacking = await lackingUses(maker, state, context);
    // A fault in the servers' definitions shows now, and not after the user has left.
    connectorsOf(maker, lacking, state, context);
    return lacking;
  }

  /** The user says that the failing tests are not the goal. */
  proveInstead(): void {
    this.emit(towardsProof(this.state, this.context));
  }

  /** Takes answers that were given in place, and opens the run again. */
  answer(answers: Answer[]): void {
    this.readInbox();
    for (const answer of answers) this.emit({ type: 'answered', answer });
    requireHeard(this.state, answers);
    this.emit({ type: 'resumed', budget: {} });
  }

  /** Works until the run ends or is stopped, or in step mode until it needs the maker. */
  work(allows = (step: Step): boolean => step.kind !== 'make' || this.state.contract.mode !== 'step'): Promise<void> {
    return drive({
      state: () => this.state,
      next: (state) => next(state).filter(allows),
      perform: (step) =>
        this.perform(step).catch((error: unknown) => {
          this.lanes.stop();
          throw error;
        }),
      signal: this.signal,
    });
  }

  protected perform(step: Step): Promise<void> {
    const { race } = this.state;
    const work = (context: Context): Promise<void> =>
      (this.means.fleet ?? { perform }).perform(step, this.state, context, this.emit);
    // A checker's wait has no lane, and is told apart by its attempt being handed in.
    const isLane = race && 'n' in step && awaited(this.state).includes(step.n);
    return isLane ? this.lanes.run(step.n - race.first, step.n, work) : work(this.context);
  }

  /** Waits for the user without spending the run's time. */
  async pauseFor<T>(wait: () => Promise<T>): Promise<T> {
    this.journal.append({ type: 'stopped' });
    const answer = await wait();
    this.journal.append({ type: 'resumed', budget: {} });
    return answer;
  }

  /** `close` will leave no trace of the run. */
  discard(): void {
    this.unwanted = true;
  }

  close(): void {
    clearInterval(this.poll);
    this.observer.signal?.removeEventListener('abort', this.stop);
    try {
      if (!this.state.end && !this.unwanted) this.journal.append({ type: 'stopped' });
    } finally {
      this.vigil?.release();
      if (isFinal(this.state)) forgetKeys(this.journal.folder);
      this.lanes.close(this.state);
      this.context.close(this.state);
      this.journal.close();
      if (this.unwanted) {
        remove(this.journal.folder);
        this.context.store.forget();
      }
    }
  }

  readonly emit: Emit = (given, message) => {
    const event = this.hasToldSandbox ? given : { ...given, confined: confinedBy(sandboxOf(this.means)) };
    // A contract is hashed, and holds only what the user wrote.
    const entry = this.journal.append('contract' in event ? event : this.context.scrub(event), message);
    if (entry) this.hasToldSandbox = true;
    if (event.type === 'ended') this.lanes.stop();
    if (entry) this.observer.onEvent?.(entry, this.state);
  };

  private readInbox(): void {
    try {
      drain(this.journal.folder, (message, id) => (message.type === 'stop' ? this.stop() : this.emit(message, id)));
    } catch {
      // The message stays for the next look, and the run's own next write will meet the same fault.
    }
  }
}

/** Refuses a run whose sandbox is lacking, before anything is paid. A preview has no `asker`, and starts no agent. */
async function admitted(means: Means, loop: Draft, asker?: Asker): Promise<Means> {
  requireEnforced(loop, sandboxOf(means));
  // A worker has asked its own user.
  if (!asker || loop.mode !== 'unattended' || means.fleet) return means;
  return { ...means, sandbox: await fitForAgents(means.sandbox, asker) };
}

/** A loop that is not ready leaves no run behind to tell what was refused. */
function withRefusals(error: unknown, hosts: string[] = []): unknown {
  if (!(error instanceof PawlError) || hosts.length === 0) return error;
  return new PawlError(
    error.message,
    `These hosts were refused. If it needs them, list them under "network": ${some(hosts, 12)}\n${error.hint}`,
  );
}

export function writer(project: Project, run: string, first?: Event): Journal<State, Event> {
  const folder = runFolder(project, run);
  const journal = Journal.open(folder, fold, first);
  if (journal) return journal;
  throw new PawlError(
    `Run ${run} is already being worked on, by process ${writerOf(folder)}.`,
    `Look at it with pawl status --run ${run}, or stop it with pawl stop --run ${run}`,
  );
}

/** Becomes the writer of a run that goes on, and records what came while it had none. */
export function reopened(project: Project, run: string, opening: (state: State) => Event[]): Journal<State, Event> {
  const journal = writer(project, run);
  const { folder } = journal;
  // A request to stop that is still lying there was meant for an earlier process.
  drain(folder, (message, id) => message.type !== 'stop' && journal.append(message, id));
  for (const spent of readMeters(folder)) {
    journal.append(spent, spent.message);
    clearMeter(folder, spent.message);
  }
  for (const event of opening(journal.state)) journal.append(event);
  return journal;
}
