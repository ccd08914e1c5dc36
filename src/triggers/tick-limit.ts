import type { Event } from '../core/events.ts';
import type { Project } from '../storage/home.ts';
import { readJournal } from '../storage/journal.ts';
import { runFolder, type StoredRun } from '../storage/runs.ts';
import { instant } from '../storage/ticks.ts';
import type { Skipped } from './tick-choice.ts';

/** For a limit that states no reset. */
const DAY_MS = 86_400_000;

/** A run that was blocked at extra usage holds until the reset, since the first request of each new one would be billed. */
export function skipAtLimit(project: Project, { state }: StoredRun): Skipped | undefined {
  if (state.end?.outcome !== 'blocked') return undefined;
  const runs = state.list?.items.flatMap(({ run, result }) => (run && result?.halts ? run : [])) ?? [state.run];
  const resets = runs.flatMap((run) => {
    const { entries } = readJournal<Event & { at: number }>(runFolder(project, run));
    const lastTurn = entries.findLastIndex(({ type }) => type === 'made' || type === 'reviewed');
    const misses = entries.slice(lastTurn + 1).filter((event) => event.type === 'missed');
    return misses.flatMap(({ ending, at }) => (ending.billable ? (ending.until ?? at + DAY_MS) : []));
  });
  const until = Math.max(...resets);
  if (until <= Date.now()) return undefined;
  const reason = `Until ${instant(until)} an agent would be billed for extra usage. To allow that, give the loop a cost budget.`;
  return { result: 'waiting', reason };
}
