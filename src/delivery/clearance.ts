import type { Event } from '../core/events.ts';
import { isCleared, workGate } from '../core/gates.ts';
import { firstUncleared } from '../core/list/fold.ts';
import { needsReview } from '../core/loop/advance.ts';
import { asLoop } from '../core/state.ts';
import { Context, type Hooks } from '../run/context.ts';
import { confinedBy, fitForAgents, sandboxFor } from '../run/start/confining.ts';
import { review } from '../run/steps/review.ts';
import { send } from '../storage/inbox.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';

/** Nothing is delivered without the checker and the gate that success would need. No flag overrides this. */
export async function requireCleared(stored: StoredRun, hooks: Hooks): Promise<void> {
  const { project, state } = stored;
  const { best, run } = state;
  if (needsReview(state)) await reviewNow(stored, hooks);
  const reviewed = readRun(project, run).state.reviews?.[best.snapshot];
  if (reviewed?.passed === false) {
    throw new PawlError(
      `Nothing was changed: the checker vetoed attempt ${best.attempt}: ${reviewed.findings[0]?.text ?? 'no reason was given'}`,
      `Read it with pawl show ${best.attempt}, and go on with pawl resume`,
    );
  }
  const uncleared = firstUncleared(state)?.join?.gates[0];
  const gate = state.list ? uncleared : !isCleared(state, best) && workGate(state, best);
  if (gate) {
    throw new PawlError(
      `Nothing was changed: a gate waits. ${gate.summary}`,
      `Decide it first: pawl approve ${gate.id} --run ${run}`,
    );
  }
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
