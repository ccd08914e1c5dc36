import type { IgnoredWork, Outcome } from '../core/events.ts';
import { firstUncleared, isFinished } from '../core/items.ts';
import type { List, Listed, State } from '../core/state.ts';
import { clip, count, some } from '../core/words.ts';

/** One item of a list. This shape is public. */
export interface RunItem {
  id: string;
  /** Null until its run has ended. */
  outcome: Outcome | null;
  reason: string;
  /** Its own run, which `--run` names. Null until that starts. */
  run: string | null;
}

export function itemsOf(state: State, { items }: List): RunItem[] {
  const gated = firstUncleared(state);
  return items.map((item) => {
    const { id, run = null, result, join } = item;
    const isBehind = gated?.join && join && join.before.attempt >= gated.join.after.attempt && isFinished(item);
    if (isBehind)
      return {
        id,
        run,
        outcome: 'blocked',
        reason: `Its goal is met, on top of item ${gated.id}, which waits at a gate.`,
      };
    return {
      id,
      run,
      outcome: result?.outcome ?? null,
      reason: result?.reason ?? `It ${progressOf(item)}.`,
    };
  });
}

function progressOf({ run, isReopened }: Listed): string {
  if (isReopened) return 'waits to be resumed';
  return run ? 'is under way' : 'has not started';
}

export function itemLine(item: Listed): string {
  const { id, task, run, result, isReopened } = item;
  const name = clip(task ? `${id}. ${task.text}` : id, 80);
  if (!result) return `${isReopened ? 'to be resumed' : run ? 'under way' : 'not started'}: ${name}`;
  return `${result.outcome}: ${name}${isFinished(item) ? '' : ` (${clip(result.reason, 300)})`}`;
}

/** New files that an ignore rule kept out of the work, and how to get them. */
export function ignoredNotes(ignored: IgnoredWork[], run: string): string[] {
  return ignored.map(
    ({ n, paths }) =>
      `The project ignores ${some(paths, 5)}, which attempt ${n} wrote. No check saw that, and apply leaves it out. It is in: pawl diff ${n} --run ${run}`,
  );
}

/** What discovery found and this run leaves alone. */
export function listNotes({ items, skipped, held, left }: List): string[] {
  const runs = [...new Set(held.map(({ run }) => run))];
  const notes = [
    skipped > 0 && `Skipped ${count(skipped, 'item')} that an earlier run has done, applied or not.`,
    held.length > 0 &&
      `Left ${some(held.map(({ id }) => id))} to an earlier run, which waits: pawl status --run ${runs[0]}`,
    ...items.flatMap(({ run = '', latest }) => ignoredNotes(latest?.ignored ?? [], run)),
    left > 0 && `Left ${count(left, 'item')} beyond max-items for the next run.`,
  ];
  return notes.filter((note) => typeof note === 'string');
}

/** Of a long list, the items that failed or wait come first. */
export function itemLines({ items }: List, most: number): string[] {
  const troubled = items.filter((item) => item.result && !isFinished(item));
  const shown = items.length > most ? [...new Set([...troubled, ...items])].slice(0, most) : items;
  return [...shown.map(itemLine), ...(items.length > most ? [`and ${items.length - most} more: pawl log`] : [])];
}
