import type { Candidate } from '../../core/events.ts';
import { testBaseAtStart } from '../../core/loop/lineage.ts';
import type { LoopState } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import type { Capture } from '../../workspace/candidate.ts';
import { isDocumentation } from '../../workspace/kinds.ts';
import { areAllTests } from '../../workspace/test-edits.ts';
import type { Context } from '../context.ts';
import { testsAreWork } from '../prompts/rules.ts';

/** The state's start with those of a maker's edits that the loop allows. */
export async function candidateOf(
  capture: Capture,
  state: LoopState,
  { editFilter, store }: Context,
  { amend }: Reply,
): Promise<Candidate> {
  const { start, contract, baseline } = state;
  const terms = {
    testBase: testBaseAtStart(state),
    amends: amend !== undefined,
    testsAreWork: testsAreWork(state),
  };
  const candidate = await editFilter.filter(start.snapshot, capture, terms);
  if (!contract.sentence && !(contract.item?.task && contract.prove)) return candidate;
  const changes = await store.diff(baseline.snapshot, candidate.snapshot);
  const others = changes.filter(({ path }) => !isDocumentation(path));
  const isDocs = changes.length > 0 && others.length === 0;
  return { ...candidate, isDocs, isTests: others.length > 0 && (await areAllTests(store, others)) };
}
