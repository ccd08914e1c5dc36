import type { Event } from '../core/events.ts';
import { type Gate, isCleared, waitingGates, workGate } from '../core/gates.ts';
import { firstUncleared } from '../core/list/fold.ts';
import { needsReview } from '../core/loop/advance.ts';
import { asLoop, type State } from '../core/state.ts';
import { Context, type Hooks } from '../run/context.ts';
import { confinedBy, fitForAgents, sandboxFor } from '../run/start/confining.ts';
import { review } from '../run/steps/review.ts';
import { send } from '../storage/inbox.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import type { Chosen } from './take.ts';

/** Best is the baseline, and that is the user's own. */
export function hasNoWork({ best, baseline }: State): boolean {
  return best.snapshot === baseline.snapshot && !baseline.earlier;
}

/** Best needs the checker and the gate that success would need. An attempt that the user has named needs only its gate. */
export async function requireCleared(stored: Chosen, hooks: Hooks): Promise<void> {
  const { project, state, taken } = stored;
  const { best, run } = state;
  if (taken) return requireNoGate((state.list && gateBefore(state)) ?? taken.gate, run);
  if (needsReview(state)) await reviewNow(stored, hooks);
  const reviewed = readRun(project, run).state.reviews?.[best.snapshot];
  if (reviewed?.passed === false) {
    const what = best.attempt > 0 ? `attempt ${best.attempt}` : 'the work that this run starts from';
    const anyway = best.attempt > 0 ? `\nOr take it as it is: pawl apply --attempt ${best.attempt} --run ${run}` : '';
    throw new PawlError(
      `Nothing was changed: the checker vetoed ${what}: ${reviewed.findings[0]?.text ?? 'no reason was given'}`,
      `Go on with: pawl resume --run ${run}${anyway}`,
    );
  }
  requireNoGate(gateBefore(state), run);
}

/** The gate that keeps best from being delivered. */
export function gateBefore(state: State): Pick<Gate, 'id' | 'summary'> | undefined {
  if (state.list) return waitingGates(state).find((gate) => 'parts' in gate) ?? firstUncleared(state)?.join?.gates[0];
  return isCleared(state, state.best) ? undefined : workGate(state, state.best);
}

function requireNoGate(gate: Pick<Gate, 'id' | 'summary'> | undefined, run: string): void {
  if (!gate) return;
  throw new PawlError(
    `Nothing was changed: a gate waits. ${gate.summary}`,
    `Decide it first: pawl approve ${gate.id} --run ${run}`,
  );
}

/** An unfinished best has not met the goal, so no checker has seen it yet. */
async function reviewNow({ project, folder, state }: StoredRun, hooks: Hooks): Promise<void> {
  const found = await sandboxFor(project, state.contract);
  const choice = state.checker ? await fitForAgents(found, hooks, 'pawl apply') : found;
  const events: Event[] = [];
  const emit = (event: Event): void => void events.push({ ...event, confined: confinedBy(choice) });
  const onRefused = (host: string): void => emit({ type: 'refused', host });
  const context = new Context(project, state, { ...hooks, onRefused }, choice.sandbox);
  try {
    await review(state.best.attempt, asLoop(state), context, emit);
  } finally {
    context.close();
    for (const event of events) if (event.type !== 'ended' && event.type !== 'missed') await send(folder, event);
  }
  const missed = events.find((event) => event.type === 'missed');
  if (missed) {
    const why = `Nothing was changed. The checker could not work: ${missed.ending.why}`;
    throw new PawlError(why, `${missed.ending.remedy ?? 'Mend that'}, then run \`pawl apply\`.`);
  }
  const blocked = events.find((event) => event.type === 'ended');
  if (blocked)
    throw new PawlError(
      `Nothing was changed. ${blocked.reason}`,
      state.checker ? 'Apply again to ask it again.' : (blocked.hint ?? ''),
    );
}
