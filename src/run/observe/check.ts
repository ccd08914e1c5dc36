import { runCheck } from '../../checks/check.ts';
import type { Limits } from '../../checks/command.ts';
import { checkTimeout } from '../../core/budget.ts';
import type { Check } from '../../core/contract.ts';
import { named, type Part, type Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import type { CheckScore } from '../../core/verdict/scores.ts';
import { count, duration, grouped } from '../../core/words.ts';
import { diskFull } from '../../system/errors.ts';
import { isNearlyFull } from '../../system/files.ts';
import type { Role } from '../../workspace/copies.ts';
import type { Context } from '../context.ts';
import { withNews } from './news.ts';

const WORTH_TELLING_MS = 3000;

/** Runs one check in a copy that is prepared. */
export async function measureCheck(
  copy: Role,
  check: Check,
  state: State,
  context: Context,
  part?: Part,
): Promise<Result> {
  const { copies, hooks, scrub, slot } = context;
  const activity = `running ${part ? 'part of ' : ''}"${check.name}"${copy === 'confirm' ? ' again' : ''}`;
  const limits = { timeoutMs: checkTimeout(state, check.name), signal: hooks.signal, part };
  let finished = (): number => 0;
  const onCount: Limits['onCount'] = (counter) => {
    finished = counter;
  };
  const before = part ? undefined : named(state.best.scores?.checks ?? [], check);
  const result = await withNews(
    activity,
    hooks.onActivity,
    // A maker in a chat reads the same screen.
    (onChunk) =>
      runCheck(check, copies.site(copy, check), check.role === 'holdout' ? limits : { ...limits, onChunk, onCount }),
    () => progressText(finished(), before),
  );
  // A check that failed for lack of room says nothing about the work.
  if (isNearlyFull(slot.dir)) throw diskFull();
  return scrub(result);
}

/** "140 of 412 tests", by how the check went on best. Where no test can be counted, its time is the guide. */
function progressText(finished: number, before: CheckScore | undefined): string | undefined {
  const { passed = 0, failed = 0, skipped = 0 } = before?.tests ?? {};
  const all = passed + failed + skipped;
  if (finished > all) return `${count(finished, 'test')} so far`;
  if (finished > 0) return `${grouped(finished)} of ${count(all, 'test')}`;
  return before && before.ms >= WORTH_TELLING_MS ? `it took ${duration(before.ms)} before` : undefined;
}
