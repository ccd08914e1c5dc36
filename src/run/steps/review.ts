import { spentBudgets } from '../../core/budget.ts';
import type { Snapshot } from '../../core/events.ts';
import { restsOnChecker } from '../../core/loop/advance.ts';
import { attemptAt, type LoopState, type State } from '../../core/state.ts';
import { readReview } from '../../core/verdict/review.ts';
import { some } from '../../core/words.ts';
import { isChatOffline } from '../../system/caller.ts';
import { putBeside } from '../../workspace/beside.ts';
import type { Context, Emit } from '../context.ts';
import { firstOf, REVIEW_SCHEMA, writeQuestion } from '../prompts/question.ts';
import { turnOf } from '../turn/turn.ts';

/** A larger project's baseline is only a branch, since writing it out would take longer than the review. */
const MAX_FILES_BESIDE = 20_000;

/** Asks the checker about one snapshot. Where the work rests on it, any answer but a pass or a veto blocks the run until `resume`. */
export async function review(n: number, state: LoopState, context: Context, emit: Emit): Promise<void> {
  const { checker, risk, riskReasons } = state;
  const { evidence, hooks } = context;
  // Attempt 0 is the work of the run that this one starts from.
  const snapshot = attemptAt(state, n)?.candidate?.snapshot ?? state.baseline.snapshot;
  const block = (reason: string, hint: string): void => emit({ type: 'ended', outcome: 'blocked', reason, hint });
  if (!checker) {
    const why = some(riskReasons, 2) || 'the earlier run made it so';
    const reason = `Attempt ${n} needs a checker, and this run has none. It is ${risk} work: ${why}`;
    return block(
      reason,
      `Read it with pawl diff${n > 0 ? ` ${n}` : ''}. To name a checker: pawl resume --checker claude`,
    );
  }

  const isOptional = !restsOnChecker(state);
  const goWithout = (why: string): void => emit({ type: 'unreviewed', snapshot, why });
  const hindrance = isOptional && hindranceIn(state);
  if (hindrance) return goWithout(hindrance);

  hooks.onActivity('the checker is starting');
  const brief = await questionOn(n, snapshot, state, context);
  const asking = { agent: checker, role: 'checker', copy: 'checker', n, brief, schema: REVIEW_SCHEMA } as const;
  const turn = await turnOf(asking, state, context, emit);
  hooks.signal.throwIfAborted();

  const { ending } = turn;
  if (ending.kind === 'unavailable' && !isOptional) return emit({ type: 'missed', agentId: 'checker', ending });
  const read = 'why' in ending ? ending.why : readReview(turn.answer);
  if (typeof read === 'string') {
    if (isOptional) return goWithout(read);
    return block(
      `The checker gave no verdict on ${n > 0 ? `attempt ${n}` : 'the baseline'}: ${read}`,
      'That is never a pass. pawl resume asks it again.',
    );
  }
  const texts = { question: evidence.put(brief), output: evidence.put(turn.output) };
  emit({ type: 'reviewed', snapshot, review: { ...read, ...texts } });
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
