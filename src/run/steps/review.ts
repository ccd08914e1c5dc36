import type { Agent } from '../../core/agent.ts';
import { spentBudgets } from '../../core/budget.ts';
import type { Snapshot } from '../../core/events.ts';
import { restsOnChecker } from '../../core/loop/advance.ts';
import { attemptAt, type LoopState, type State } from '../../core/state.ts';
import type { Unavailable } from '../../core/turn.ts';
import { type Review, readReview } from '../../core/verdict/review.ts';
import { RISK } from '../../core/verdict/risk.ts';
import { some } from '../../core/words.ts';
import { isChatOffline } from '../../system/caller.ts';
import { putBeside } from '../../workspace/beside.ts';
import type { Context, Emit } from '../context.ts';
import { onceMore, REVIEW_SCHEMA } from '../prompts/answer.ts';
import { firstOf, writeQuestion } from '../prompts/question.ts';
import { turnOf } from '../turn/turn.ts';
import { type Weighed, weigh } from './weigh.ts';

/** A larger project's baseline is only a branch, since writing it out would take longer than the review. */
const MAX_FILES_BESIDE = 20_000;

/** Asks the checker about one snapshot. Where the work rests on it, any answer but a pass or a veto blocks the run until `resume`. */
export async function review(n: number, state: LoopState, context: Context, emit: Emit): Promise<void> {
  const { checker, risk, riskReasons } = state;
  // Attempt 0 is the work of the run that this one starts from.
  const snapshot = attemptAt(state, n)?.candidate?.snapshot ?? state.baseline.snapshot;
  const block = (reason: string, hint: string): void => emit({ type: 'ended', outcome: 'blocked', reason, hint });
  if (!checker) {
    const why = some(riskReasons, 2) || 'the earlier run made it so';
    const reason = `Attempt ${n} needs a checker, and this run has none. It is ${RISK[risk]}-risk work: ${why}`;
    return block(
      reason,
      `Read it with pawl diff${n > 0 ? ` ${n}` : ''}. To name a checker: pawl resume --checker claude`,
    );
  }

  const isOptional = !restsOnChecker(state);
  const goWithout = (why: string): void => emit({ type: 'unreviewed', snapshot, why });
  const hindrance = isOptional && hindranceIn(state);
  if (hindrance) return goWithout(hindrance);

  const first = await answerOf(checker, { n, snapshot }, state, context, emit);
  const second =
    'findings' in first && first.isInDoubt && (await answerOf(checker, { n, snapshot }, state, context, emit, first));
  // A veto that its own test has not refuted needs no second answer.
  const stands = 'findings' in first && !first.isRefuted;
  const answer = second && ('findings' in second || !stands) ? second : first;
  if ('findings' in answer) {
    const { passed, findings, question, output } = answer;
    return emit({ type: 'reviewed', snapshot, review: { passed, findings, question, output } });
  }
  if (isOptional) return goWithout(answer.why);
  if (answer.kind === 'unavailable') return emit({ type: 'missed', agentId: 'checker', ending: answer });
  block(
    `The checker gave no verdict on ${n > 0 ? `attempt ${n}` : 'the baseline'}: ${answer.why}`,
    'That is never a pass. pawl resume asks it again.',
  );
}

/** One turn of the checker's, with its tests run. After a `first` answer, it is told what became of those. */
async function answerOf(
  agent: Agent,
  { n, snapshot }: { n: number; snapshot: Snapshot },
  state: LoopState,
  context: Context,
  emit: Emit,
  first?: Weighed,
): Promise<(Weighed & Review) | Unavailable | { kind: 'silent'; why: string }> {
  const { evidence, hooks } = context;
  hooks.onActivity('the checker is working');
  const brief = (await questionOn(n, snapshot, state, context)) + (first ? onceMore(first.findings) : '');
  const asking = { agent, role: 'checker', copy: 'checker', n, brief, schema: REVIEW_SCHEMA } as const;
  const { ending, answer, output } = await turnOf(asking, state, context, emit);
  hooks.signal.throwIfAborted();
  if (ending.kind === 'unavailable') return ending;
  const said = 'why' in ending ? ending.why : readReview(answer);
  if (typeof said === 'string') return { kind: 'silent', why: said };
  const weighed = await weigh(said, { n, snapshot }, state, context, first?.findings);
  return { ...weighed, question: evidence.put(brief), output: evidence.put(output) };
}

/** In step mode the checker starts inside the chat's own sandbox, which may have no network. */
export function isCutOff({ contract, checker }: State): boolean {
  return contract.mode === 'step' && checker !== undefined && 'agent' in checker && isChatOffline();
}

/** Why a second opinion is not even asked for. */
function hindranceIn(state: LoopState): string | undefined {
  const spent = spentBudgets(state).find(({ key }) => key !== 'attempts');
  if (spent) return `the budget of ${spent.limit} is spent`;
  return isCutOff(state) ? "it cannot reach its model from this chat's sandbox" : undefined;
}

/** Prepares the checker's copy, and writes its question. */
export async function questionOn(
  n: number,
  snapshot: Snapshot,
  state: LoopState,
  context: Context,
  copies = context.copies,
): Promise<string> {
  const first = firstOf(state);
  const supplies = await context.dependencies.suppliesFor(snapshot);
  const site = await copies.prepare('checker', snapshot, supplies, { baseline: first });
  const isWorthIt = first !== snapshot && state.baseline.files <= MAX_FILES_BESIDE;
  const beside = isWorthIt ? await putBeside(site, first, state.baseline.dependencies, context.store) : undefined;
  return writeQuestion(state, n, snapshot, context, beside);
}
