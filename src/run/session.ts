import { sandboxOf } from '../agents/environment.ts';
import type { OnActivity } from '../core/activity.ts';
import type { Answer, Entry, Event } from '../core/events.ts';
import { awaited } from '../core/loop/race.ts';
import { next } from '../core/next.ts';
import { asLoop, isFinal, type LoopState, type State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import { noteActivity } from '../storage/activity.ts';
import type { Project } from '../storage/home.ts';
import { drain } from '../storage/inbox.ts';
import { Journal, writerOf } from '../storage/journal.ts';
import { clearMeter, readMeters } from '../storage/meter.ts';
import { foldIn, runFolder } from '../storage/runs.ts';
import { forgetSessions } from '../storage/sessions.ts';
import { stayAwake, type WakeLock } from '../system/awake.ts';
import { PawlError } from '../system/errors.ts';
import { remove } from '../system/files.ts';
import { Context, type Emit, type Hooks } from './context.ts';
import { requireHeard } from './control/intervene.ts';
import { keepLateEdits } from './control/late-edits.ts';
import { drive } from './driver.ts';
import type { RunEnvironment } from './environment.ts';
import { perform } from './perform.ts';
import { type Asker, confinedBy } from './start/confining.ts';
import { towardsProof } from './start/reframe.ts';
import { forgetKeys } from './turn/keys.ts';
import { Lanes } from './turn/lanes.ts';
import { connectorsOf, lackingUses } from './turn/uses.ts';

const INBOX_MS = 200;

export interface Observer extends Asker {
  signal?: AbortSignal;
  onEvent?(event: Entry, state: State): void;
  onActivity?: OnActivity;
}

/** What one kind of run does with a session. Which step is due is for `core/` to say. */
export interface Machine {
  perform(step: Step): Promise<void>;
  /** After the baseline, and before an agent is paid. It may give another state for the preview to show. */
  ready?(): Promise<State | undefined>;
  /** A human has said something to the run. */
  onMessage?(): void;
}

/** One process's hold on a run: it is the journal's writer from here until `close`. */
export class Session {
  readonly context: Context;
  /** For a plan in step mode: works on a task's run until it ends, or needs the chat. */
  chat?: (task: Session) => Promise<void>;
  private readonly lanes: Lanes;
  private readonly stopper = new AbortController();
  private readonly poll: NodeJS.Timeout;
  private readonly stop = (): void => this.stopper.abort();
  private readonly machine?: Machine;
  private shown?: State;
  private unwanted = false;
  private hasToldSandbox = false;
  private wakeLock?: WakeLock;

  constructor(
    readonly project: Project,
    private readonly journal: Journal<State, Event>,
    readonly environment: RunEnvironment,
    private readonly observer: Observer & Pick<Hooks, 'remembers'>,
    machineFor?: (session: Session) => Machine,
  ) {
    const onActivity: OnActivity = (text, underway) => {
      noteActivity(journal.folder, text);
      observer.onActivity?.(text, underway);
    };
    const onRefused = (host: string): void => this.emit({ type: 'refused', host });
    const { askUnconfined, remembers } = observer;
    const hooks = { signal: this.stopper.signal, onActivity, onRefused, askUnconfined, remembers };
    try {
      this.context = new Context(project, journal.state, hooks, environment.sandbox.sandbox);
    } catch (error) {
      journal.close();
      throw error;
    }
    this.lanes = new Lanes(
      this.context.hooks,
      (lane) => new Context(project, this.state, hooks, environment.sandbox.sandbox, lane),
    );
    this.machine = machineFor?.(this);
    this.poll = setInterval(() => this.readInbox(), INBOX_MS).unref();
    observer.signal?.addEventListener('abort', this.stop);
    if (observer.signal?.aborted) this.stop();
  }

  get state(): State {
    return this.journal.state;
  }

  get loop(): LoopState {
    return asLoop(this.state);
  }

  /** The state whose baseline the preview shows. */
  get sample(): State {
    return this.shown ? { ...this.shown, budget: this.state.budget } : this.state;
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  /** All that comes before an agent is paid. */
  async measureBaseline(): Promise<void> {
    const { environment } = this;
    if (this.state.contract.mode !== 'step') this.wakeLock ??= await stayAwake();
    environment.sleeps = this.wakeLock?.problem;
    await this.work((step) => ['baseline', 'reframe', 'discover'].includes(step.kind));
    if (!this.signal.aborted) environment.lacking = await this.probeUses();
    if (!this.signal.aborted) this.shown = await this.machine?.ready?.();
  }

  /** The `uses` that the first maker would lack. */
  async probeUses(): Promise<string[]> {
    const { state, environment, context } = this;
    const maker = state.contract.makers[environment.makers.findIndex(({ fault }) => !fault)] ?? { command: '' };
    if (environment.fleet) return environment.fleet.lackingUses(maker, state, context);
    const lacking = await lackingUses(maker, state, context);
    // A fault in the servers' definitions shows now, and not after the user has left.
    connectorsOf(maker, lacking, state, context);
    return lacking;
  }

  /** The user says that the failing tests are not the goal. */
  proveInstead(): void {
    this.emit(towardsProof(this.loop, this.context));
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
        (this.machine ?? this).perform(step).catch((error: unknown) => {
          this.lanes.stop();
          throw error;
        }),
      signal: this.signal,
    }).finally(() => (this.state.contract.item ? undefined : this.environment.fleet?.tidy(this.state, this.context)));
  }

  /** A loop's own steps, which the other machines share. */
  async perform(step: Step): Promise<void> {
    const { race, contract } = this.state;
    if (contract.mode === 'step' && step.kind === 'record' && step.event.type === 'ended')
      await keepLateEdits(this.state, this.context);
    const work = (context: Context): Promise<void> =>
      (this.environment.fleet ?? { perform }).perform(step, this.state, context, this.emit);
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
      this.wakeLock?.release();
      if (isFinal(this.state)) {
        forgetKeys(this.journal.folder);
        forgetSessions(this.journal.folder);
      }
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
    const event = this.hasToldSandbox ? given : { ...given, confined: confinedBy(sandboxOf(this.environment)) };
    // A contract is hashed, and holds only what the user wrote.
    const entry = this.journal.append('contract' in event ? event : this.context.scrub(event), message);
    if (entry) this.hasToldSandbox = true;
    if (event.type === 'ended') this.lanes.stop();
    if (entry) this.observer.onEvent?.(entry, this.state);
  };

  private readInbox(): void {
    try {
      drain(this.journal.folder, (message, id) => {
        if (message.type === 'stop') return this.stop();
        this.emit(message, id);
        this.machine?.onMessage?.();
      });
    } catch {
      // The message stays for the next look, and the run's own next write will meet the same fault.
    }
  }
}

export function writer(project: Project, run: string, first?: Event): Journal<State, Event> {
  const folder = runFolder(project, run);
  const journal = Journal.open(folder, foldIn(project), first);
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
