import type { Snapshot } from '../../core/events.ts';
import type { LoopState } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import { PawlError } from '../../system/errors.ts';
import type { Outlook } from '../../text/outlook.ts';
import type { Supply } from '../../workspace/dependencies.ts';
import { Context } from '../context.ts';
import { type Work, workSoFar } from '../turn/edits.ts';
import { supplied } from '../turn/supplied.ts';
import { judgeDryRun } from './judge.ts';
import { outlookOf } from './outlook.ts';

/** The dry runs of one attempt, one at a time. A question about newer files ends those about older ones, which may hang. */
export class DryRunner {
  private latest?: Snapshot;
  private stopper = new AbortController();
  private readonly pending = new Set<Promise<unknown>>();
  private queue: Promise<unknown> = Promise.resolve();
  private isClosed = false;
  private apart?: Context;
  private given?: Promise<Supply[]>;

  constructor(
    private readonly n: number,
    private readonly state: LoopState,
    private readonly context: Context,
  ) {}

  /** With `isFree`, it does only what the real verdict will not have to do again. */
  outlook(said: Reply, isFree = false): Promise<Outlook> {
    const answer = this.supplies()
      .then((supplies) => workSoFar(this.n, said, this.state, this.context, supplies))
      .then((work) => this.enqueue(work, isFree));
    this.pending.add(answer);
    return answer.finally(() => this.pending.delete(answer));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.stopper.abort();
    await Promise.allSettled(this.pending);
    this.apart?.close();
  }

  /** Asked once, since that may run `setup`, in the very copy in which a dry run has it run for the work. */
  private supplies(): Promise<Supply[]> {
    this.given ??= supplied(this.state, this.context);
    return this.given;
  }

  private enqueue(work: Work, isFree: boolean): Promise<Outlook> {
    if (work.candidate.snapshot !== this.latest && !this.isClosed) {
      this.stopper.abort(new PawlError('Your folder has changed since.', 'The later pawl check has the answer.'));
      this.stopper = new AbortController();
      this.latest = work.candidate.snapshot;
    }
    const { signal } = this.stopper;
    const judge = (): Promise<Outlook> => this.judge(work, isFree, signal);
    const answer = this.queue.then(judge, judge);
    this.queue = answer;
    return answer;
  }

  private async judge(work: Work, isFree: boolean, stopped: AbortSignal): Promise<Outlook> {
    stopped.throwIfAborted();
    const context = await this.measuringContext();
    const { signal } = context.hooks;
    context.hooks.signal = AbortSignal.any([signal, stopped]);
    try {
      return await outlookOf(await judgeDryRun(work, this.state, context, isFree), this.state, context);
    } finally {
      context.hooks.signal = signal;
    }
  }

  /** What `setup` has made lies beneath the maker's workspace, and must not be made anew while that is in use. */
  private async measuringContext(): Promise<Context> {
    const { state, context } = this;
    const isBeneath = (await this.supplies()).some(({ root }) => root !== state.project);
    if (!isBeneath || !context.sandbox?.overlays || state.contract.mode === 'step') return context;
    this.apart ??= new Context(context.project, state, context.hooks, context.sandbox);
    return this.apart;
  }
}
