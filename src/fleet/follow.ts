import { setTimeout as delay } from 'node:timers/promises';
import type { Progress, Receipt } from './protocol.ts';
import { Failed, type Server } from './server.ts';

const LOOK_MS = 500;
const ANSWER_MS = 3000;
/** How long a driver that is stopped waits for a worker to hand in what it has. A resume collects the rest. */
const PATIENCE_MS = 10_000;

export interface Following {
  /** Cancels the job, and soon after ends the wait. */
  signal: AbortSignal;
  /** The job is to be cancelled at once, and waited for. */
  isUnwanted?: boolean;
  /** How long the server may be away. */
  waitMs: number | null;
  /** `worker` is null while nobody has the job. */
  onSeen(worker: string | null, activity: string | undefined): void;
  onProgress(progress: Progress): void;
  onSilence(): void;
}

/** The server has been away for longer than the run may wait. */
export class Silence extends Error {}

/** Gives `work` a signal that follows `signal` only after a while. */
export async function patience<T>(signal: AbortSignal, work: (late: AbortSignal) => Promise<T>): Promise<T> {
  const late = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const count = (): void => {
    timer = setTimeout(() => late.abort(signal.reason), PATIENCE_MS);
  };
  if (signal.aborted) count();
  else signal.addEventListener('abort', count);
  try {
    return await work(late.signal);
  } finally {
    signal.removeEventListener('abort', count);
    clearTimeout(timer);
  }
}

/** Waits for a job's end, through restarts of the server, and tells how it gets on. */
export async function follow(server: Server, id: string, following: Following): Promise<Receipt> {
  const ender = new AbortController();
  void watch(server, id, following, ender);
  try {
    return await patience(following.signal, (late) =>
      server.ask<Receipt, Receipt>(id, AbortSignal.any([ender.signal, late]), (handle) => handle.result()),
    );
  } catch (error) {
    // With no receipt, the last heartbeat is all that is known of the spend.
    if (error instanceof Failed) await look(server, id, following, AbortSignal.timeout(ANSWER_MS)).catch(() => {});
    throw error;
  } finally {
    ender.abort();
  }
}

async function watch(server: Server, id: string, following: Following, ender: AbortController): Promise<void> {
  const { signal, isUnwanted, waitMs, onSilence } = following;
  let seenAt = Date.now();
  let isCancelled = false;
  for (let pause = 100; !ender.signal.aborted; pause = LOOK_MS) {
    await delay(pause, undefined, { signal: ender.signal }).catch(() => {});
    // The SDK's own pauses between tries take no notice of a signal, and can last far longer.
    const alarm = setTimeout(() => ender.signal.aborted || onSilence(), ANSWER_MS).unref();
    const briefly = AbortSignal.any([ender.signal, AbortSignal.timeout(ANSWER_MS)]);
    try {
      if ((signal.aborted || isUnwanted) && !isCancelled) {
        await server.cancel(id, briefly);
        isCancelled = true;
      }
      await look(server, id, following, briefly);
      seenAt = Date.now();
    } catch {
      // The next look may fare better.
    }
    clearTimeout(alarm);
    if (Date.now() - seenAt > (waitMs ?? Infinity))
      ender.abort(new Silence('it has been away for longer than budget.wait'));
  }
}

async function look(server: Server, id: string, following: Following, signal: AbortSignal): Promise<void> {
  const description = await server.ask(id, signal, (handle) => handle.describe({ includeHeartbeatDetails: true }));
  const progress = await description.getHeartbeatDetails<Progress>();
  signal.throwIfAborted();
  if (progress) following.onProgress(progress);
  const isHeld = description.runState !== 'SCHEDULED';
  following.onSeen((isHeld && description.lastWorkerIdentity) || null, progress?.activity);
}
