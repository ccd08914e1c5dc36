import type { OnActivity } from '../../core/activity.ts';
import type { State } from '../../core/state.ts';
import type { Context, Hooks } from '../context.ts';

interface Lane {
  context: Context;
  stopper?: AbortController;
  done?: Promise<void>;
}

/** The places of the makers that race. Each has copies of its own, and can be stopped alone. */
export class Lanes {
  private readonly lanes = new Map<number, Lane>();

  constructor(
    private readonly hooks: Hooks,
    private readonly open: (lane: number) => Context,
  ) {}

  /** Does the work of attempt `n` in a lane, after stopping what was under way there. */
  async run(place: number, n: number, work: (context: Context) => Promise<void>): Promise<void> {
    const lane = this.lanes.get(place) ?? { context: this.open(place) };
    this.lanes.set(place, lane);
    lane.stopper?.abort();
    await lane.done;

    lane.stopper = new AbortController();
    const signal = AbortSignal.any([this.hooks.signal, lane.stopper.signal]);
    const onActivity: OnActivity = (text, underway) => this.hooks.onActivity(`attempt ${n}: ${text}`, underway);
    Object.assign(lane.context.hooks, { signal, onActivity });
    lane.done = work(lane.context).catch((error: unknown) => {
      if (error !== signal.reason) throw error;
    });
    await lane.done;
  }

  stop(): void {
    for (const { stopper } of this.lanes.values()) stopper?.abort();
  }

  close(state: State): void {
    for (const { context } of this.lanes.values()) context.close(state);
  }
}
