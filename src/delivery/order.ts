import type { Project } from '../storage/home.ts';
import { journalFile } from '../storage/journal.ts';
import { listRuns, readableRun, runFolder } from '../storage/runs.ts';
import { readText } from '../system/files.ts';

/** A run that has something applied or pushed. */
export interface AppliedRun {
  run: string;
  order: number;
  isCutShort: boolean;
  /** False for a run that has only pushed, or whose journal is damaged. */
  canUndo: boolean;
}

/** The one that was applied last comes first, but for one that was cut short. */
export function appliedRuns(project: Project): AppliedRun[] {
  const all = listRuns(project).flatMap((run) => appliedRun(project, run) ?? []);
  return all.reverse().sort((a, b) => Number(b.isCutShort) - Number(a.isCutShort) || b.order - a.order);
}

/** The time, or just past the last apply if the clock was set back since. */
export function nextOrder(project: Project): number {
  return Math.max(Date.now(), ...appliedRuns(project).map(({ order }) => order + 1));
}

function appliedRun(project: Project, run: string): AppliedRun | undefined {
  const text = readText(journalFile(runFolder(project, run))) ?? '';
  if (!/"type":"(applying|pushed)"/.test(text)) return undefined;
  // Read as text, so that a damaged journal still has its place.
  const orders: number[] = [];
  let pushedAt = 0;
  for (const [line, type] of text.matchAll(/"event":\{"type":"(applying|undone|pushed)".*/g)) {
    const order = Number((line.match(/"order":(\d+)/) ?? line.match(/"at":(\d+)/))?.[1] ?? 0);
    if (type === 'applying') orders.push(order);
    else if (type === 'undone') orders.pop();
    else pushedAt = order;
  }
  const state = readableRun(project, run)?.state;
  const last = state?.deliveries.at(-1);
  const order = orders[(state?.deliveries ?? orders).length - 1];
  if (order !== undefined) return { run, order, isCutShort: last?.done === false, canUndo: last !== undefined };
  return state?.pushed?.branch ? { run, order: pushedAt, isCutShort: false, canUndo: false } : undefined;
}
