import type { Candidate } from '../../core/events.ts';
import { testBaseAtStart } from '../../core/loop/lineage.ts';
import { carriedReasons } from '../../core/loop/repair.ts';
import { type LoopState, turnStart } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import type { Capture } from '../../workspace/candidate.ts';
import type { Supply } from '../../workspace/dependencies.ts';
import { isDocumentation } from '../../workspace/kinds.ts';
import { areAllTests } from '../../workspace/test-edits.ts';
import type { Context } from '../context.ts';
import { SetupError } from '../observe/dependencies.ts';
import { testsAreWork } from '../prompts/rules.ts';

export interface Work {
  n: number;
  candidate: Candidate;
  reply: Reply;
}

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

/** What attempt `n` would hand in now, from a workspace that is still in use. */
export async function workSoFar(n: number, said: Reply, state: LoopState, context: Context): Promise<Work> {
  const reply = { ...carriedReasons(state), ...said };
  const capture = await context.copies.capture(turnStart(state, n), await suppliesAtStart(state, context), true);
  return { n, reply, candidate: await candidateOf(capture, state, context, reply) };
}

/** A start whose manifest broke `setup` still needs a workspace in which to mend it. */
export function suppliesAtStart({ start, baseline }: LoopState, { dependencies }: Context): Promise<Supply[]> {
  return dependencies.suppliesFor(start.snapshot).catch((error: unknown) => {
    if (error instanceof SetupError) return dependencies.suppliesFor(baseline.snapshot);
    throw error;
  });
}
