import { factsOf } from '../core/loop/advance.ts';
import { resample } from '../core/loop/target.ts';
import { asLoop, type LoopState, type State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import { OBSERVERS } from '../core/verdict/ladder.ts';
import { usingCopies } from '../workspace/spare.ts';
import type { Context, Emit } from './context.ts';
import { keepConfirmed } from './memory.ts';
import { observe } from './observe/observer.ts';
import { afterBaseline } from './start/reframe.ts';
import { act } from './steps/act.ts';
import { baseline } from './steps/baseline.ts';
import { consult } from './steps/consult.ts';
import { make, stop } from './steps/make.ts';
import { merge } from './steps/merge.ts';
import { operate } from './steps/operate.ts';
import { review } from './steps/review.ts';
import { wait } from './steps/wait.ts';

const MANY_FILES = 1000;

/** A run can be resumed between any two steps, so none relies on a copy that another has prepared. */
export function perform(step: Step, run: State, context: Context, emit: Emit): Promise<void> {
  return usingCopies(() => dispatch(step, run, context, emit));
}

async function dispatch(step: Step, run: State, context: Context, emit: Emit): Promise<void> {
  if (step.kind === 'record') return emit(step.event);
  if (step.kind === 'wait') return wait(step, run, context, emit);
  const state = asLoop(run);
  switch (step.kind) {
    case 'baseline':
      if (isSlowToCopy(state)) context.copies.makeAhead('maker', state.baseline.snapshot);
      return emit(await baseline(state, context));
    case 'reframe':
      return emit(afterBaseline(state, context));
    case 'resample':
      return emit(await observe(resample(state), state, context));
    case 'consult':
      return consult(step.n, state, context, emit);
    case 'make':
      return state.contract.mode === 'ops' ? operate(step.n, state, context, emit) : make(step, state, context, emit);
    case 'stop':
      return stop(step.n, state, context, emit);
    case 'merge':
      return emit(await merge(step, state, context));
    case 'act':
      return act(step, state, context, emit);
    case 'confirm': {
      const found = await observe(OBSERVERS.confirm(factsOf(state, step.n), step.n), state, context);
      emit(found);
      return keepConfirmed(found, state, context);
    }
    case 'measure':
    case 'plant':
    case 'hold':
    case 'assess':
    case 'revert':
      return emit(await observe(OBSERVERS[step.kind](factsOf(state, step.n), step.n), state, context));
    case 'review':
      return review(step.n, state, context, emit);
    default:
      throw new Error(`A loop has no step "${step.kind}"`);
  }
}

/** Then the workspace is written beside the first clean copy. */
function isSlowToCopy({ baseline, contract }: LoopState): boolean {
  return baseline.files >= MANY_FILES && contract.mode === 'unattended';
}
