import type { Candidate } from '../../core/events.ts';
import { testBaseAtStart } from '../../core/loop/lineage.ts';
import { carriedReasons } from '../../core/loop/repair.ts';
import { type LoopState, turnStart } from '../../core/state.ts';
import type { Reply } from '../../core/turn.ts';
import type { Capture } from '../../workspace/candidate.ts';
import type { Supply } from '../../workspace/dependencies.ts';
import { isDocumentation, isInstruction, isTest } from '../../workspace/kinds.ts';
import type { Store } from '../../workspace/store.ts';
import { areAllTests } from '../../workspace/test-edits.ts';
import type { Context } from '../context.ts';
import { SetupError } from '../observe/dependencies.ts';
import { testsAreWork } from '../prompts/rules.ts';
import { keepingTests } from './veto-tests.ts';

export interface Work {
  n: number;
  candidate: Candidate;
  reply: Reply;
}

/** The state's start with those of a maker's edits that the loop allows. */
export function candidateOf(capture: Capture, state: LoopState, context: Context, reply: Reply): Promise<Candidate> {
  const amends = reply.amend !== undefined;
  return keepingTests(capture, state, context.store, amends, (kept) => filtered(kept, state, context, amends));
}

async function filtered(
  capture: Capture,
  state: LoopState,
  { editFilter, store }: Context,
  amends: boolean,
): Promise<Candidate> {
  const { start, contract, baseline } = state;
  const terms = {
    testBase: testBaseAtStart(state),
    amends,
    testsAreWork: testsAreWork(state),
  };
  const plain = await editFilter.filter(start.snapshot, capture, terms);
  const candidate = (await isScaffolding(plain, state, store))
    ? await editFilter.filter(start.snapshot, capture, { ...terms, amends: true })
    : plain;
  if (!contract.sentence && !contract.item?.task) return candidate;
  const all = await store.diff(baseline.snapshot, candidate.snapshot);
  const changes = all.filter(({ path }) => !state.vetoTests?.some((test) => test.path === path));
  const others = changes.filter(({ path }) => !isDocumentation(path));
  const isDocs = changes.length > 0 && others.length === 0;
  const isTests = others.length > 0 && (await areAllTests(store, others));
  const beside =
    baseline.plan && candidate.amended ? await editFilter.besideWork(baseline.snapshot, candidate.snapshot) : [];
  const isSetup =
    !isTests && others.length > 0 && others.every(({ path }) => beside.some((edit) => edit.path === path));
  return { ...candidate, dropped: await besideTicks(candidate, state, store), isDocs, isTests, isSetup };
}

/** Agents tick a task by habit. Pawl does that itself, so nothing is lost and nothing is to be mended. */
async function besideTicks(
  { dropped, raw }: Candidate,
  { baseline }: LoopState,
  store: Store,
): Promise<Candidate['dropped']> {
  const file = baseline.plan?.file;
  if (!dropped.some(({ path }) => path === file)) return dropped;
  const { before, after } = (await store.diff(baseline.snapshot, raw)).find(({ path }) => path === file) ?? {};
  const [from, to] = before && after ? await store.read([before, after]) : [];
  const { withTicksBetween } = await import('../list/ticks.ts');
  if (from && to && withTicksBetween(from, to, from)) return dropped.filter(({ path }) => path !== file);
  return dropped.map((edit) => (edit.path === file ? { ...edit, why: 'the plan, which Pawl ticks itself' } : edit));
}

/** A plan that starts a project must write its manifest and configuration. They are kept unasked, and wait for the yes. */
async function isScaffolding(
  { dropped }: Candidate,
  { baseline: { plan } }: LoopState,
  store: Store,
): Promise<boolean> {
  const paths = dropped.flatMap(({ path, kind }) => (kind === 'amendment' ? path : []));
  if (!plan?.isNewProject || paths.length === 0) return false;
  const given = await store.files(plan.first);
  return paths.every((path) => !given.has(path) && !isTest(path) && !isInstruction(path) && !path.endsWith('.rs'));
}

/** What attempt `n` would hand in now, from a workspace that is still in use. */
export async function workSoFar(
  n: number,
  said: Reply,
  state: LoopState,
  context: Context,
  supplies: Supply[],
): Promise<Work> {
  const reply = { ...carriedReasons(state), ...said };
  const capture = await context.copies.capture(turnStart(state, n), supplies, true);
  return { n, reply, candidate: await candidateOf(capture, state, context, reply) };
}

/** A start whose manifest broke `setup` still needs a workspace in which to mend it. */
export function suppliesAtStart({ start, baseline }: LoopState, { dependencies }: Context): Promise<Supply[]> {
  return dependencies.suppliesFor(start.snapshot).catch((error: unknown) => {
    if (error instanceof SetupError) return dependencies.suppliesFor(baseline.snapshot);
    throw error;
  });
}
