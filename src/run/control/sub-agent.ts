import { closingObject } from '../../agents/reply.ts';
import { restsOnChecker } from '../../core/loop/advance.ts';
import { takesSubAgent } from '../../core/loop/sub-agent.ts';
import { next } from '../../core/next.ts';
import { asLoop, attemptAt, type LoopState, type State } from '../../core/state.ts';
import type { Step } from '../../core/step.ts';
import { readReview } from '../../core/verdict/review.ts';
import { type Asked, readAsked, writeAsked } from '../../storage/asked.ts';
import { topRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import type { Context } from '../context.ts';
import { onceMore } from '../prompts/answer.ts';
import type { Session } from '../session.ts';
import { isCutOff, questionOn } from '../steps/review.ts';
import { weigh } from '../steps/weigh.ts';

/** A review that Pawl cannot get by itself from this chat. An agent that is cut off would be taken for an outage, and waited for. */
export function lacksChecker(step: Step, state: State): boolean {
  const { checker } = state;
  if (step.kind === 'review') return checker ? isCutOff(state) && restsOnChecker(state) : takesSubAgent(state);
  const givesUp = step.kind === 'record' && step.event.type === 'ended' && state.outages?.checker !== undefined;
  return givesUp && dueForChat(asLoop(state)) !== undefined;
}

/** The attempt whose review is due, if a sub-agent may give it. */
function dueForChat(state: LoopState): number | undefined {
  const [step] = next({ ...state, outages: {} });
  return step?.kind === 'review' && takesSubAgent(state) ? step.n : undefined;
}

/** Puts the checker's question to the chat, or else leaves it to the user's own terminal. */
export async function askChat({ loop: state, context, emit }: Session): Promise<void> {
  const n = dueForChat(state);
  if (n === undefined) {
    return emit({
      type: 'ended',
      outcome: 'blocked',
      reason: "The work waits for the checker, which cannot reach its model from this chat's sandbox.",
      hint: `Ask the user to run this in their own terminal: pawl resume --run ${topRun(state.run)}`,
    });
  }
  const snapshot = attemptAt(state, n)?.candidate?.snapshot ?? state.baseline.snapshot;
  // A sub-agent may be reading the copy.
  if (readAsked(context.folder, { ...state, outages: {} }) && context.outside.copy('checker').exists()) return;
  await putQuestion({ n, snapshot }, state, context);
}

async function putQuestion(asked: Omit<Asked, 'question'>, state: LoopState, context: Context): Promise<void> {
  const question = await questionOn(asked.n, asked.snapshot, state, context, context.outside);
  // No other run may take that copy before the answer is in.
  context.slot.claim(state.attempts.length + 1);
  const text = `Your folder is ${context.outside.copy('checker').dir}\n\n${question}${asked.first ? onceMore(asked.first) : ''}`;
  writeAsked(context.folder, { ...asked, question: context.evidence.put(text) });
}

/** Records the sub-agent's reply. `id` starts the name of the snapshot that it was asked about. */
export async function answerForChat({ loop: state, context, emit }: Session, id: string, reply: string): Promise<void> {
  const asked = readAsked(context.folder, state);
  if (!asked || id.length < 8 || !asked.snapshot.startsWith(id)) {
    throw new PawlError(
      `No question about snapshot ${id} waits, and a review counts only for the files that it was asked about.`,
      asked ? 'Have a new sub-agent answer the one that waits: pawl review' : 'To see what is next: pawl status',
    );
  }
  const read = readReview(closingObject(reply));
  if (typeof read === 'string') {
    throw new PawlError(
      `The sub-agent gave no verdict: ${read}.`,
      'That is never a pass. Ask a new one, and hand in its reply word for word.',
    );
  }
  const { passed, findings, isInDoubt } = await weigh(read, asked, state, context, asked.first);
  if (isInDoubt && !asked.first) return putQuestion({ ...asked, first: findings }, state, context);
  const review = { passed, findings, question: asked.question, output: context.evidence.put(reply), bySubAgent: true };
  emit({ type: 'reviewed', snapshot: asked.snapshot, review });
}
