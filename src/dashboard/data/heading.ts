import { isFlipped } from '../../core/audit/claims.ts';
import { count } from '../../core/words.ts';
import type { RunView } from '../../views/model.ts';

/** How a run stands, where that is more than how it ended. */
export function headingOf(view: RunView): { status: string; reason: string } {
  const flips = flipsOf(view);
  if (flips === 0 || view.running) return { status: view.status, reason: view.reason };
  return { status: 'flipped', reason: `The latest recheck changed the verdict on ${count(flips, 'claim')}.` };
}

export function flipsOf({ ledger }: RunView): number {
  return ledger?.rows.filter((row) => isFlipped(row) && row.kept !== false).length ?? 0;
}

/** Where a run's work is, in two or three words. Undefined if it has none. */
export function placeOfWork({ best, applied, deliveries, pushed }: RunView): string | undefined {
  const last = deliveries.at(-1);
  if (last?.done === false) return 'apply cut short';
  if (applied === 'yes') return last?.to === 'branch' ? 'on a branch' : 'applied';
  if (pushed?.branch && (pushed.taken || pushed.attempt === best.attempt)) return 'pushed';
  if (last) return last.taken ? 'applied by hand' : 'partly applied';
  return best.hasChanged ? 'not applied' : undefined;
}
