import { answerTo, waitingGates } from './gates.ts';
import { isFinished } from './list/fold.ts';
import { next } from './next.ts';
import { isFinal, type ListItem, type State } from './state.ts';

/** The run has waited only for a human's yes, and has it: it can end well with no agent, action or worker. */
export function canFinish(state: State): boolean {
  if (isFinal(state) || state.contract.fleet || waitingGates(state).length > 0) return false;
  if (!state.answers.some(({ approved }) => approved)) return false;
  const isApproved = ({ latest }: ListItem): boolean =>
    latest?.work !== undefined && latest.gates.every(({ id }) => answerTo(state, id)?.approved);
  if (state.list) return state.list.items.every((item) => isFinished(item) || isApproved(item));
  const [step] = next({ ...state, end: undefined });
  return step?.kind === 'record' && step.event.type === 'ended' && isFinal({ ...state, end: step.event });
}
