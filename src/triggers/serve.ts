import { setTimeout as delay } from 'node:timers/promises';
import type { LoopTrigger } from '../loop-file/loop.ts';
import { askForTick, readRecord, type TriggerTarget } from '../storage/ticks.ts';
import { type Job, runProcess } from '../system/process.ts';
import { nextTime } from './trigger.ts';

/** A timer stands still while the machine sleeps, so the clock is read at least this often. */
const WAKE_MS = 30_000;
/** How soon a tick is tried again after it met a run of the user's. */
const BUSY_MS = 10_000;

/** Runs the ticks of one loop, one process at a time. All requests during one fold into one more. */
export class Ticker {
  private isAsked = false;
  /** Settles once no tick is at work or asked for. */
  working?: Promise<void>;

  constructor(
    private readonly target: TriggerTarget,
    private readonly job: Job & { signal: AbortSignal },
  ) {}

  readonly ask = (): void => {
    this.isAsked = true;
    this.working ??= this.work().finally(() => {
      this.working = undefined;
    });
  };

  private async work(): Promise<void> {
    const { signal } = this.job;
    while (this.isAsked && !signal.aborted) {
      this.isAsked = false;
      // The process takes a moment to start, in which a kill would lose the request.
      askForTick(this.target);
      await runProcess(this.job);
      if (readRecord(this.target.folder).result === 'busy') this.isAsked = await sleep(BUSY_MS, signal);
    }
  }
}

/** Calls `onTime` at each time of a trigger. Times that pass while the machine sleeps are one. */
export async function tickOnSchedule(trigger: LoopTrigger, onTime: () => void, signal: AbortSignal): Promise<void> {
  let due = nextTime(trigger, Date.now());
  while (due && (await sleep(Math.min(due - Date.now(), WAKE_MS), signal))) {
    if (Date.now() < due) continue;
    due = nextTime(trigger, Date.now());
    onTime();
  }
}

/** False if it was cut short. */
function sleep(ms: number, signal: AbortSignal): Promise<boolean> {
  return delay(Math.max(0, ms), true, { signal }).catch(() => false);
}
