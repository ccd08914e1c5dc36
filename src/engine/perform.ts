import type { State } from '../core/state.ts';
import type { Step } from '../core/step.ts';
import type { Context, Emit } from './context.ts';
import { towardsProof } from './reframe.ts';
import { act } from './steps/act.ts';
import { assess } from './steps/assess.ts';
import { baseline } from './steps/baseline.ts';
import { confirm } from './steps/confirm.ts';
import { consult } from './steps/consult.ts';
import { hold } from './steps/hold.ts';
import { make, stop } from './steps/make.ts';
import { measure } from './steps/measure.ts';
import { merge } from './steps/merge.ts';
import { operate } from './steps/operate.ts';
import { review } from './steps/review.ts';
import { wait } from './steps/wait.ts';

export async function perform(step: Step, state: State, context: Context, emit: Emit): Promise<void> {
  switch (step.kind) {
    case 'baseline':
      return emit(await baseline(state, context));
    case 'reframe':
      return emit(towardsProof(state, context));
    case 'consult':
      return consult(step.n, state, context, emit);
    case 'make':
      return state.contract.mode === 'ops' ? operate(step.n, state, context, emit) : make(step, state, context, emit);
    case 'stop':
      return stop(step.n, state, context, emit);
    case 'merge':
      return emit(await merge(step, state, context));
    case 'wait':
      return wait(step, state, context, emit);
    case 'measure':
      return emit(await measure(step, state, context));
    case 'act':
      return act(step, state, context, emit);
    case 'confirm':
      return emit(await confirm(step, state, context));
    case 'hold':
      return emit(await hold(step, state, context));
    case 'assess':
      return emit(await assess(step, state, context));
    case 'review':
      return review(step.n, state, context, emit);
    case 'record':
      return emit(step.event);
    default:
      throw new Error(`A loop has no step "${step.kind}"`);
  }
}
