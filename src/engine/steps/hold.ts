import { compare } from '../../core/compare.ts';
import type { Candidate, Event } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import type { Context } from '../context.ts';
import { editedJudges } from '../judges/judges.ts';
import { Measuring } from '../measuring.ts';

/** Asks the holdouts, in the only copy that has their files. It has none of the new tests, which could disarm them. */
export async function hold(
  { n, candidate }: { n: number; candidate: Candidate },
  state: State,
  context: Context,
): Promise<Event> {
  const before = context.evidence.results(state.best.held);
  const measuring = new Measuring(state, context, 'holdout', candidate.bare);
  const { results, flaky } = await measuring.all(before);
  const worse =
    compare(before, results).losses.length > 0 ||
    (await measuring.rewritten()).length > 0 ||
    (await editedJudges(candidate.bare, 'holdout', state, context)).length > 0;
  return { type: 'held', n, flaky, holding: { worse, standing: context.evidence.putResults(results) } };
}
