import type { Candidate } from '../../core/events.ts';
import { testBaseOf } from '../../core/loop/lineage.ts';
import type { LoopState } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import type { Capture } from '../../workspace/candidate.ts';
import type { Context } from '../context.ts';
import { testsAreWork } from '../prompts/rules.ts';

const PROSE =
  /\.(md|mdx|markdown|rst|adoc)$|(^|\/)(README|CHANGELOG|LICEN[CS]E)[^/]*$|(^|\/)docs?\/.*\.(txt|html|svg|png|jpg)$/i;

/** The state's start with those of a maker's edits that the loop allows. */
export async function candidateOf(
  capture: Capture,
  state: LoopState,
  { editFilter, store }: Context,
  { amend }: Reply,
): Promise<Candidate> {
  const { start, contract, baseline } = state;
  const terms = {
    testBase: testBaseOf(state, start.attempt),
    amends: amend !== undefined,
    testsAreWork: testsAreWork(state),
  };
  const candidate = await editFilter.filter(start.snapshot, capture, terms);
  if (!contract.item?.task || !contract.prove) return candidate;
  const changes = await store.diff(baseline.snapshot, candidate.snapshot);
  return { ...candidate, isDocs: changes.length > 0 && changes.every(({ path }) => PROSE.test(path)) };
}
