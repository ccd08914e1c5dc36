import type { Event } from '../../core/events.ts';
import { named, type Result } from '../../core/results.ts';
import type { LoopState } from '../../core/state.ts';
import { type BaselineMeasurement, measureTwice } from '../../core/verdict/baseline.ts';
import type { CopyName } from '../../core/verdict/observe.ts';
import { sampleBaseline } from '../../core/verdict/sampling.ts';
import type { Context } from '../context.ts';
import { observe } from '../observe/observer.ts';
import { requireSameNames } from '../observe/verifier.ts';
import { requireReadsCopy } from '../start/preflight.ts';
import { isCountable, requireReady } from '../start/ready.ts';
import { proving, reframed, requireProvable } from '../start/reframe.ts';

/** Measures the baseline, and refuses one that no maker should be paid to work on. */
export async function baseline(state: LoopState, context: Context): Promise<Event> {
  const { contract } = state;
  const { evidence } = context;
  if (contract.prove) requireProvable(contract, [...(await context.store.files(state.baseline.snapshot)).keys()]);
  const visible = await twice(state, context, ['trial', 'confirm']);
  const useless = contract.checks.find(
    (check) => check.optional && visible.results.some((one) => one.name === check.name && !isCountable(one)),
  );
  if (useless) return reframed({ ...contract, checks: contract.checks.filter((check) => check !== useless) });
  // A test command that is red for lack of tests has no failures that could be the goal.
  const isEmpty = (result: Result): boolean => result.role === 'check' && !isCountable(result);
  if (contract.guessed && !state.baseline.hasTests && visible.results.some(isEmpty)) return reframed(proving(state));
  const hidden = await twice(state, context, ['holdout', 'holdout']);
  const sampled = contract.metric && (await observe(sampleBaseline(contract.metric, state), state, context));
  await requireReadsCopy({ ...state, renamings: visible.renamings }, context, visible.results, sampled?.reading);
  return {
    type: 'baselined',
    scores: evidence.putResults(visible.results, sampled?.reading, contract.prove ? [] : undefined),
    held: contract.holdouts.length > 0 ? evidence.putResults(hidden.results) : undefined,
    flaky: [...visible.flaky, ...hidden.flaky],
    renamings: [...visible.renamings, ...hidden.renamings],
    noise: sampled?.noise,
    sampleMs: sampled?.ms,
    rewritten: [...visible.rewritten, ...hidden.rewritten],
  };
}

function twice(state: LoopState, context: Context, copies: [CopyName, CopyName]): Promise<BaselineMeasurement> {
  let first: Result[] | undefined;
  const inspect = (results: Result[], copy: CopyName): void => {
    const wanted = results.filter((result) => !named(state.contract.checks, result)?.optional);
    requireReady(state, wanted, context.copies.copy(copy).dir);
    first ??= results;
    requireSameNames(first, results);
  };
  return observe(measureTwice(state, copies, inspect), state, context);
}
