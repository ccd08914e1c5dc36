import type { Candidate, Event, Snapshot } from '../../core/events.ts';
import { type Attempt, attemptAt, type LoopState } from '../../core/state.ts';
import { type Merged, merge as mergeSnapshots } from '../../workspace/merge.ts';
import type { Context } from '../context.ts';
import { candidateOf } from '../turn/edits.ts';

/** Puts an attempt's edits onto the rival that has become best, as if its maker had started there. */
export async function merge(
  { n, candidate }: { n: number; candidate: Candidate },
  state: LoopState,
  context: Context,
): Promise<Event> {
  const { start, reply } = attemptAt(state, n) as Attempt;
  const onto = { attempt: state.best.attempt, snapshot: state.best.snapshot };
  const ontoBest = (own: Snapshot): Promise<Merged> =>
    mergeSnapshots(context.store, start.snapshot, onto.snapshot, own);
  const merged = await ontoBest(candidate.snapshot);
  if ('conflicts' in merged) return { type: 'clashed', n, conflicts: merged.conflicts.slice(0, 20) };
  const capture = { raw: merged.snapshot, ignored: candidate.ignored, links: [] };
  const filtered = await candidateOf(capture, { ...state, start: onto }, context, reply);
  const dropped = [...candidate.dropped, ...filtered.dropped];
  // `pawl diff N` shows the dropped edits too, where they still apply.
  const whole = candidate.raw === candidate.snapshot ? merged : await ontoBest(candidate.raw);
  const raw = 'snapshot' in whole ? whole.snapshot : merged.snapshot;
  return { type: 'merged', n, onto, candidate: { ...filtered, raw, dropped, ignoredWork: candidate.ignoredWork } };
}
