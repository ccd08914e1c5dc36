import { lastLines } from '../../checks/command.ts';
import type { Check } from '../../core/contract.ts';
import type { Event } from '../../core/events.ts';
import { named, type Result } from '../../core/results.ts';
import type { LoopState } from '../../core/state.ts';
import { type BaselineMeasurement, measureBaseline } from '../../core/verdict/baseline.ts';
import type { CopyName } from '../../core/verdict/observe.ts';
import { mayStand } from '../../core/verdict/remembered.ts';
import { sampleBaseline } from '../../core/verdict/sampling.ts';
import { succeeds } from '../../system/errors.ts';
import type { Context } from '../context.ts';
import { keep, type Measured, noteBaselined, recall, requireStartable } from '../memory.ts';
import { observe } from '../observe/observer.ts';
import { requireSameNames } from '../observe/verifier.ts';
import {
  BuildTrial,
  fallsShort,
  suspectedPaths,
  type Trial,
  trialIn,
  withKnownBuild,
  withoutNeedlessBuild,
} from '../start/build.ts';
import { requireReadsCopy } from '../start/preflight.ts';
import { isCountable, requireReady } from '../start/ready.ts';
import { proving, reframed, requireProvable } from '../start/reframe.ts';
import { requireComparable } from '../start/same.ts';
import { inStages } from '../start/stages.ts';
import { requireResolved } from '../start/unresolved.ts';

const SHOWN_LINES = 6;

/** The first measurement shows that the checks may have to change, so a second would be wasted. */
class Unfit extends Error {
  constructor(readonly refit: () => Promise<Check[] | undefined>) {
    super('The checks do not fit the project yet');
  }
}

/** Each run as it stood before its checks were fitted to the project. */
const asked = new WeakMap<Context, LoopState>();

/** Measures the baseline, and refuses one that no maker should be paid to work on. */
export async function baseline(state: LoopState, context: Context): Promise<Event> {
  const { contract } = state;
  if (contract.prove) requireProvable(contract, [...(await context.store.files(state.baseline.snapshot)).keys()]);
  const isFirst = asked.get(context)?.baseline.snapshot !== state.baseline.snapshot;
  if (isFirst) asked.set(context, state);
  const known = context.hooks.remembers && (await recall(state, context));
  if (known) {
    const isFit = JSON.stringify(known.checks) === JSON.stringify(contract.checks);
    if (!isFit && isFirst) return reframed({ ...contract, checks: known.checks });
    const rules = { ...state, renamings: known.renamings };
    const stands = isFit && (await observe(mayStand(known.results, rules), state, context));
    // The loop that measured them may have been allowed more.
    if (stands && succeeds(() => requireStartable(known.results, state, context)))
      return concluded(state, context, known);
  }
  const trial = await trialIn('trial', contract.dir, state, context);
  const built = withKnownBuild(contract.checks, trial);
  if (built) return reframed({ ...contract, checks: built });
  const requireFit = (results: Result[]): void => {
    const plain = withoutNeedlessBuild(results, trial);
    if (plain) throw new Unfit(async () => plain);
    const checks = inStages(contract.checks, results, trial.tree, contract.dir) ?? allowingNoTests(state, results);
    const build = new BuildTrial(contract.checks, results, trial);
    // The build comes first, since a chain that is green with it can run as it is written.
    if (build.isDue) throw new Unfit(async () => (await build.answer(checks ?? contract.checks)) ?? checks);
    if (checks) throw new Unfit(async () => checks);
  };
  try {
    // Checks that a plan's own tests have made red were fitted before that.
    return await measured(state, trial, state.baseline.plan?.red ? undefined : requireFit);
  } catch (error) {
    if (!(error instanceof Unfit)) throw error;
    const checks = await error.refit();
    return checks ? reframed({ ...contract, checks }) : measured(state, trial);
  }
}

async function measured(state: LoopState, trial: Trial, onFirst?: (results: Result[]) => void): Promise<Event> {
  const { context } = trial;
  const { contract } = state;
  const visible = await inCopy('trial', state, context, onFirst);
  const useless = contract.checks.find(
    (check) => check.optional && visible.results.some((one) => one.name === check.name && !isCountable(one)),
  );
  if (useless) return reframed({ ...contract, checks: contract.checks.filter((check) => check !== useless) });
  const lacking = suspectedPaths(trial);
  const results = visible.results.map((result) => ({
    ...result,
    ...(fallsShort(result) && lacking.length > 0 && { lacking }),
    ...(!isCountable(result) && { lastLines: lastLines(result.output, SHOWN_LINES) }),
  }));
  return concluded(state, context, { ...visible, results });
}

/** Adds the holdouts and the metric, which are never remembered. `visible` has its `at` where an earlier run measured it. */
async function concluded(
  state: LoopState,
  context: Context,
  visible: BaselineMeasurement & Partial<Measured>,
): Promise<Event> {
  const { contract } = state;
  const { evidence } = context;
  const { results, renamings, at: remembered } = visible;
  // A test command that is red for lack of tests has no failures that could be the goal.
  const isEmpty = (result: Result): boolean => result.role === 'check' && !isCountable(result);
  if (contract.guessed && !state.baseline.hasTests && results.some(isEmpty)) return reframed(proving(state));
  const hidden = await inCopy('holdout', state, context);
  const sampled = contract.metric && (await observe(sampleBaseline(contract.metric, state), state, context));
  const untried = { ...contract, checks: remembered ? [] : contract.checks };
  await requireComparable(state, context);
  if (!remembered || sampled || contract.same)
    await requireReadsCopy({ ...state, contract: untried, renamings }, context, results, sampled?.reading);
  const states = [asked.get(context) ?? state, state];
  if (!remembered) await keep({ ...visible, at: Date.now(), checks: contract.checks }, states, context);
  noteBaselined(state, context);
  return {
    type: 'baselined',
    scores: evidence.putResults(results, sampled?.reading, contract.prove ? [] : undefined),
    held: contract.holdouts.length > 0 ? evidence.putResults(hidden.results) : undefined,
    flaky: [...visible.flaky, ...hidden.flaky],
    renamings: [...renamings, ...hidden.renamings],
    noise: sampled?.noise,
    sampleMs: sampled?.ms,
    rewritten: [...visible.rewritten, ...hidden.rewritten],
    remembered,
  };
}

/** A runner that finds no tests, in a project that has none, is no failure to mend. */
function allowingNoTests({ contract, baseline }: LoopState, results: Result[]): Check[] | undefined {
  if (!contract.sentence || baseline.hasTests) return undefined;
  const checks = contract.checks.map((check) => {
    const result = named(results, check);
    const isEmpty = check.found && check.exitWhenEmpty === undefined && result?.tests?.length === 0 && !result.cut;
    return isEmpty && !result.passed ? { ...check, exitWhenEmpty: result.exit } : check;
  });
  return checks.some((check) => !contract.checks.includes(check)) ? checks : undefined;
}

/** What fails is the work of earlier tasks, and so for a maker to mend. */
function isPlansOwn({ baseline: { plan, snapshot } }: LoopState): boolean {
  return plan !== undefined && (plan.red !== undefined || (plan.isNewProject && snapshot !== plan.first));
}

function inCopy(
  copy: CopyName,
  state: LoopState,
  context: Context,
  onFirst?: (results: Result[]) => void,
): Promise<BaselineMeasurement> {
  let first: Result[] | undefined;
  const inspect = (results: Result[]): void => {
    const wanted = results.filter((result) => !named(state.contract.checks, result)?.optional);
    const wasReady = isPlansOwn(state);
    if (!wasReady) requireResolved(state, wanted, context.copies.copy(copy).dir);
    if (!first) onFirst?.(results);
    if (!wasReady) requireReady(state, wanted, context.copies.copy(copy).dir);
    first ??= results;
    requireSameNames(first, results);
  };
  // The names of holdouts, and those of a verifier, get no later chance to show that they change.
  const isTwice = copy === 'holdout' || state.contract.verifier !== undefined;
  return observe(measureBaseline(state, copy, inspect, isTwice), state, context);
}
