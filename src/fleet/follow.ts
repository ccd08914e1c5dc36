import { setTimeout as delay } from 'node:timers/promises';
import type { Progress, Receipt } from './errand.ts';
import type { Server } from './server.ts';

const LOOK_MS = 500;
/** How long a driver that is stopped waits for a worker to hand in what it has. A resume collects the rest. */
const PATIENCE_MS = 10_000;

export interface Following {
  /** Cancels the errand, and soon after ends the wait. */
  signal: AbortSignal;
  /** The errand is to be cancelled at once, and waited for. */
  isUnwanted?: boolean;
  /** How long the server may be away. */
  waitMs: number | null;
  /** `worker` is null while nobody has the errand, and `progress` undefined before a first heartbeat. */
  onSight(worker: string | null, progress: Progress | undefined): void;
  onSilence(): void;
}

/** The server has been away for longer than the run may wait. */
export class Silence extends Error {}

/** Waits for an errand's end, through restarts of the server, and tells how it gets on. */
export async function follow(server: Server, id: string, following: Following): Promise<Receipt> {
  const ender = new AbortController();
  void watch(server, id, following, ender);
  try {
    return await server.ask<Receipt, Receipt>(id, ender.signal, (handle) => handle.result());
  } finally {
    ender.abort();
  }
}

async function watch(server: Server, id: string, following: Following, ender: AbortController): Promise<void> {
  const { signal, isUnwanted, waitMs, onSight, onSilence } = following;
  let [seenAt, wantedAt, isCancelled] = [Date.now(), Date.now(), false];
  for (let pause = 100; !ender.signal.aborted; pause = LOOK_MS) {
    await delay(pause, undefined, { signal: ender.signal }).catch(() => {});
    const briefly = AbortSignal.any([ender.signal, AbortSignal.timeout(3000)]);
    try {
      if ((signal.aborted || isUnwanted) && !isCancelled) {
        await server.ask(id, briefly, (handle) => handle.cancel('The run no longer wants it'));
        isCancelled = true;
      }
      const sight = await server.ask(id, briefly, (handle) => handle.describe({ includeHeartbeatDetails: true }));
      const progress = await sight.getHeartbeatDetails<Progress>();
      seenAt = Date.now();
      const isHeld = sight.runState !== 'SCHEDULED' && sight.lastWorkerIdentity;
      if (!ender.signal.aborted) onSight(isHeld || null, progress);
    } catch {
      if (briefly.aborted && !ender.signal.aborted) onSilence();
    }
    if (!signal.aborted) wantedAt = Date.now();
    if (Date.now() - wantedAt > PATIENCE_MS) ender.abort(signal.reason);
    if (Date.now() - seenAt > (waitMs ?? Infinity))
      ender.abort(new Silence('it has been away for longer than budget.wait'));
  }
}
