import { setTimeout as delay } from 'node:timers/promises';
import type { LoopState } from '../../core/state.ts';
import { candidateAt } from '../../core/verdict/facts.ts';
import type { Context, Emit } from '../context.ts';

const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 5 * 60_000;

/** An attempt of a loop without a maker: it proposes each action that has not yet succeeded, and changes no file. */
export async function operate(n: number, state: LoopState, { evidence, hooks }: Context, emit: Emit): Promise<void> {
  if (n > 1) {
    hooks.onActivity('pausing before the next try');
    await delay(Math.min(FIRST_PAUSE_MS * 3 ** (n - 2), LONGEST_PAUSE_MS), 0, hooks).catch(() => {});
    hooks.signal.throwIfAborted();
  }
  const done = state.attempts.flatMap(({ proposals = [] }) => proposals).filter(({ result }) => result?.ok);
  const due = state.contract.actions.filter((action) => !done.some(({ name }) => name === action.name));
  emit({
    type: 'made',
    n,
    ending: { kind: 'done' },
    reply: {},
    output: evidence.put(''),
    candidate: candidateAt(state.start.snapshot),
    proposals: due.map(({ name }) => ({ name, inputs: {}, starts: 0 })),
  });
}
