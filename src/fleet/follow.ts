import { setTimeout as delay } from 'node:timers/promises';
import type { Progress, Receipt, Spending } from './protocol.ts';
import { Failed, noServer, type Server } from './server.ts';
import { withGrace, withTimeout } from './signals.ts';

const POLL_MS = 500;
const ANSWER_MS = 3000;

export interface FollowOptions {
  /** Cancels the job, and soon after ends the wait. */
  signal: AbortSignal;
  /** The job is to be cancelled at once, and waited for. */
  isUnwanted?: boolean;
  /** How long the server may be away. */
  waitMs: number | null;
  /** `worker` is null while nobody has the job. */
  onSeen(worker: string | null, activity: string | undefined): void;
  onSpent(spent: Spending): void;
  onSilence(): void;
}

/** Waits for a job's end, through restarts of the server, and tells how it gets on. */
export async function follow(server: Server, id: string, options: FollowOptions): Promise<Receipt> {
  const finished = new AbortController();
  void watch(server, id, options, finished);
  try {
    return await withGrace(options.signal, (late) =>
      server.result<Receipt>(id, AbortSignal.any([finished.signal, late])),
    );
  } catch (error) {
    // With no receipt, the last heartbeat is all that is known of the spend.
    if (error instanceof Failed) await poll(server, id, options, AbortSignal.timeout(ANSWER_MS)).catch(() => {});
    throw error;
  } finally {
    finished.abort();
  }
}

async function watch(server: Server, id: string, options: FollowOptions, finished: AbortController): Promise<void> {
  const { signal, isUnwanted, waitMs, onSilence } = options;
  let seenAt = Date.now();
  let isCancelled = false;
  for (let pause = 100; !finished.signal.aborted; pause = POLL_MS) {
    await delay(pause, undefined, { signal: finished.signal }).catch(() => {});
    // The SDK's own pauses between tries take no notice of a signal, and can last far longer.
    const alarm = setTimeout(() => finished.signal.aborted || onSilence(), ANSWER_MS).unref();
    await withTimeout(ANSWER_MS, finished.signal, async (briefly) => {
      if ((signal.aborted || isUnwanted) && !isCancelled) {
        await server.cancel(id, briefly);
        isCancelled = true;
      }
      await poll(server, id, options, briefly);
      seenAt = Date.now();
    }).catch(() => {
      // The next poll may fare better.
    });
    clearTimeout(alarm);
    if (Date.now() - seenAt > (waitMs ?? Infinity))
      finished.abort(noServer(server.settings, new Error('it has been away for longer than budget.wait')));
  }
}

async function poll(server: Server, id: string, options: FollowOptions, signal: AbortSignal): Promise<void> {
  const description = await server.describe(id, signal);
  const progress = await description.getHeartbeatDetails<Progress>();
  signal.throwIfAborted();
  if (progress) options.onSpent(progress.spent);
  const isHeld = description.runState !== 'SCHEDULED';
  options.onSeen((isHeld && description.lastWorkerIdentity) || null, progress?.activity);
}
