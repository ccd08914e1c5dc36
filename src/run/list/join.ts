import type { Event, Snapshot } from '../../core/events.ts';
import { isLastReview } from '../../core/list/plan.ts';
import type { ListItem, State } from '../../core/state.ts';
import { some } from '../../core/words.ts';
import { merge } from '../../workspace/merge.ts';
import type { Store } from '../../workspace/store.ts';
import { withTick } from './plan.ts';

/** How a snapshot is worse than the best of an item's run, by that run's checks. */
export type LossOn = (snapshot: Snapshot, run: string) => Promise<string | undefined>;

/** Merges an item's work into what is joined so far, and measures the result unless it is that very work. */
export async function join(item: Required<ListItem>, state: State, store: Store, lossOn: LossOn): Promise<Event> {
  const { run, start, task, result } = item;
  const { best, contract } = state;
  const work = result.work ?? start;
  const merged = best.snapshot === start ? { snapshot: work } : await merge(store, start, best.snapshot, work);
  if ('conflicts' in merged)
    return voided(item, `Its work conflicts with another item's in ${some(merged.conflicts)}.`);

  const plan = contract.discover && 'tasks' in contract.discover ? contract.discover.tasks : '';
  const snapshot = task && !isLastReview(item) ? await withTick(store, merged.snapshot, plan, task) : merged.snapshot;
  const loss = snapshot !== work && (await lossOn(snapshot, run));
  return loss
    ? voided(item, `Merged with the other items' work, it is worse: ${loss}.`)
    : { type: 'joined', run, work, snapshot };
}

/** Runs a merged item's checks on all that has been merged since. */
export async function rejoin(item: Required<ListItem>, { best }: State, lossOn: LossOn): Promise<Event> {
  const loss = await lossOn(best.snapshot, item.run);
  return loss
    ? voided(item, `A later item's work broke it: ${loss}.`)
    : { type: 'rejoined', run: item.run, snapshot: best.snapshot };
}

function voided({ run, result }: Required<ListItem>, why: string): Event {
  const reason = `${why} \`pawl resume\` works on it again, from what is merged.`;
  return {
    type: 'closed',
    run,
    result: { outcome: 'blocked', reason, attempts: result.attempts, gates: [], isVoid: true },
  };
}
