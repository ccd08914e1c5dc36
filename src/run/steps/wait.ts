import { setTimeout as delay } from 'node:timers/promises';
import type { State } from '../../core/state.ts';
import type { Wait } from '../../core/turn.ts';
import type { Context, Emit } from '../context.ts';

/** Waits by the wall clock, which goes on while the machine sleeps, as a timer may not. */
export async function wait({ until, why }: Wait, state: State, { hooks }: Context, emit: Emit): Promise<void> {
  // After a kill, it is the same wait, and has been told already.
  if (state.wait?.until !== until) emit({ type: 'waiting', wait: { until, why } });
  hooks.onActivity('waiting');
  while (Date.now() < until && !hooks.signal.aborted) await delay(Math.min(200, until - Date.now()));
  hooks.signal.throwIfAborted();
  emit({ type: 'waited' });
}
