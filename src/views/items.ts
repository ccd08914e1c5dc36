import type { Outcome } from '../core/events.ts';
import { answerTo } from '../core/gates.ts';
import { firstUncleared, isBehindGate, isFinished } from '../core/list/fold.ts';
import { ownWords, type Unworked } from '../core/list/item.ts';
import type { State } from '../core/state.ts';
import { some } from '../core/words.ts';

const SHOWN_UNWORKED = 8;
const SHOWN_REASONS = 20;
const SHOWN_LINES = 100;

const REASONS = {
  'not started': 'It has not started.',
  running: 'It is under way.',
  stopped: 'It was stopped before it ended. Nothing is lost.',
  'to be resumed': 'It waits to be resumed.',
};

/** One item of a list. This shape is public. */
export interface RunItem {
  id: string;
  /** Null until its run has ended. */
  outcome: Outcome | null;
  reason: string;
  /** Its own run, which `--run` names. Null until that starts. */
  run: string | null;
}

export interface ItemView extends RunItem {
  status: Outcome | keyof typeof REASONS;
  task?: string;
  isGoalMet: boolean;
  /** Its goal is met, and no gate stands before its work. */
  isDone: boolean;
  attempts: number;
  /** The number of the list's first best that holds its work. */
  mergedAt?: number;
}

export function itemsOf(state: State, running: boolean): ItemView[] | undefined {
  const gated = firstUncleared(state);
  return state.list?.items.map((item): ItemView => {
    const { id, run = null, result, latest, join, isReopened } = item;
    const isBehind = gated && isBehindGate(item, gated);
    const ending = isBehind
      ? { outcome: 'blocked' as const, reason: `Its goal is met, on top of item ${gated.id}, which waits at a gate.` }
      : result;
    const open = !run ? 'not started' : isReopened ? 'to be resumed' : running ? 'running' : 'stopped';
    const isRejected = latest?.gates.some((gate) => answerTo(state, gate.id)?.approved === false);
    return {
      ...{ id, run, task: ownWords(item) },
      status: ending?.outcome ?? open,
      outcome: ending?.outcome ?? null,
      reason: ending?.reason ?? REASONS[open],
      isGoalMet: isFinished(item) || (latest?.work !== undefined && !isRejected),
      isDone: isFinished(item) && !isBehind,
      attempts: latest?.attempts ?? 0,
      mergedAt: join?.after.attempt,
    };
  });
}

/** What looks like an open task and is not worked: a few with their words, or else their lines, reason by reason. */
export function unworkedLines(unworked: Unworked[] = []): string[] {
  if (unworked.length <= SHOWN_UNWORKED)
    return unworked.map(({ line, text, reason }) => `Line ${line} of the plan is not worked: "${text}". ${reason}`);
  const byReason = new Map<string, string[]>();
  for (const { line, reason } of unworked) {
    const key = byReason.has(reason) || byReason.size < SHOWN_REASONS ? reason : 'The JSON of the run says why.';
    if (!byReason.get(key)?.push(String(line))) byReason.set(key, [String(line)]);
  }
  return Array.from(byReason, ([why, lines]) => `Not worked in the plan: line ${some(lines, SHOWN_LINES)}. ${why}`);
}
