import { runCheck } from '../../checks/check.ts';
import { checkTimeout } from '../../core/budget.ts';
import type { Check } from '../../core/contract.ts';
import type { Part, Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { diskFull } from '../../system/errors.ts';
import { isNearlyFull } from '../../system/files.ts';
import type { Role } from '../../workspace/copies.ts';
import type { Context } from '../context.ts';
import { withNews } from './news.ts';

/** Runs one check in a copy that is prepared. */
export async function measureCheck(
  copy: Role,
  check: Check,
  state: State,
  context: Context,
  part?: Part,
): Promise<Result> {
  const { copies, hooks, scrub, slot } = context;
  const activity = `${copy === 'confirm' ? 'confirming' : 'measuring'}: ${check.name}`;
  const limits = { timeoutMs: checkTimeout(state, check.name), signal: hooks.signal, part };
  const result = await withNews(activity, hooks.onActivity, (onChunk) =>
    // A maker in a chat reads the same screen.
    runCheck(check, copies.site(copy, check), check.role === 'holdout' ? limits : { ...limits, onChunk }),
  );
  // A check that failed for lack of room says nothing about the work.
  if (isNearlyFull(slot.dir)) throw diskFull();
  return scrub(result);
}
