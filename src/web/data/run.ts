import type { Attempt, State } from '../../core/state.ts';
import { clip, dollars, duration, grouped } from '../../core/words.ts';
import { whyNoHuman } from '../../engine/human.ts';
import { readActivity } from '../../journal/activity.ts';
import { Evidence } from '../../journal/evidence.ts';
import { type StoredRun, topRun } from '../../journal/runs.ts';
import { itemsOf, type RunItem } from '../../views/items.ts';
import { previewRows } from '../../views/preview.ts';
import { type Run, runOf } from '../../views/run.ts';
import { seenFrom } from '../../views/seen.ts';
import { attemptRow, costText, dutyLines, makingRows, outcomeRows, type Row, untilText } from '../../views/text.ts';
import { type Ground, groundsOf } from './grounds.ts';
import { mapPage, type Page, pageOf, type Query } from './paging.ts';
import { statusOf } from './runs.ts';

export const ATTEMPTS_A_PAGE = 20;

export interface RunView
  extends Pick<Run, 'run' | 'goal' | 'reason' | 'running' | 'risk' | 'basis' | 'gates' | 'next'> {
  status: string;
  hint?: string;
  /** The list whose item this run is. It is changed only through that. */
  list?: string;
  /** Changes whenever a result does, so that the page knows when to ask for the costly parts again. */
  version: string;
  has: { chart: boolean; grid: boolean; ledger: boolean; diff: boolean };
  /** Why this dashboard may not answer a gate, or steer. */
  noGates?: string;
  noSteering?: string;
  now?: { title: string; workers: string[]; activity: { at: number; text: string }[] };
  gauges: Gauge[];
  grounds: Ground[];
  uncovered: string[];
  delivery: Row[];
  notes: string[];
  preview: Row[];
  /** Newest first. */
  attempts: Page<{ n: number; verdict?: string; isBest: boolean; hypothesis?: string; lines: string[] }>;
  items?: Page<RunItem & { title: string }>;
}

/** One figure of spend against its budget. */
interface Gauge {
  name: string;
  spent: string;
  limit?: string;
  share?: number;
}

export function runView(stored: StoredRun, query: Query): RunView {
  const { project, folder, state } = stored;
  const { contract, attempts, best, baseline, list, ledger } = state;
  const seen = { ...seenFrom(project, state.run), running: stored.running };
  const { run, goal, reason, running, risk, basis, gates, next, uncovered, spend } = runOf(state, seen);
  const tasks = new Map(list?.items.map(({ id, task }) => [id, task?.text]));
  const items = list && pageOf(itemsOf(state, list), query.page, ATTEMPTS_A_PAGE);
  return {
    ...{ run, reason, running, risk, basis, gates, next, uncovered },
    goal: goal.slice(0, 4000),
    status: statusOf(stored),
    hint: state.end?.hint,
    list: contract.item && topRun(run),
    version: `${running ? spend.attempts : state.now} ${best.snapshot} ${best.standing?.evidence}`,
    has: {
      chart: baseline.standing?.metric !== undefined,
      grid: baseline.standing?.checks.some(({ tests }) => tests) ?? false,
      ledger: ledger !== undefined,
      diff: best.snapshot !== baseline.snapshot,
    },
    noGates: whyNoHuman(state),
    noSteering: whyNoHuman(),
    now:
      running && !state.end
        ? { title: nowText(state), workers: dutyLines(state, seen), activity: readActivity(folder).slice(-5) }
        : undefined,
    gauges: gaugesOf(stored, spend.attempts),
    grounds: groundsOf(state),
    delivery: outcomeRows(state, seen).filter(([label]) => ['Applied', 'To take back', 'Pushed'].includes(label)),
    notes: state.notes.slice(-5),
    preview: state.preview ? previewRows(JSON.parse(new Evidence(folder).get(state.preview))) : [],
    attempts: mapPage(pageOf(attempts.toReversed(), query.page, ATTEMPTS_A_PAGE), (one) => listed(one, state)),
    items: items && mapPage(items, (item) => ({ ...item, title: clip(tasks.get(item.id) ?? item.id, 200) })),
  };
}

function listed(attempt: Attempt, { best, ledger, revoked }: State): RunView['attempts']['rows'][number] {
  const { n, verdict, summary = 'Handed in, and not yet judged', reply } = attempt;
  const hypothesis = reply.hypothesis && clip(reply.hypothesis, 200);
  const undone = revoked.includes(n) ? ['undone: a human rejected it at its gate'] : [];
  const lines = [clip(summary, 400), ...attemptRow(attempt).slice(2), ...undone];
  return { n, verdict, isBest: n === best.attempt && !ledger, hypothesis, lines };
}

function nowText(state: State): string {
  const { wait, attempts, list, best } = state;
  if (wait) return `Waiting ${untilText(wait)}`;
  if (list) return 'Working through the items';
  const making = makingRows(state).map((row) => row.join(': '));
  if (making.length > 0) return making.length > 1 ? `${making.length} makers are racing` : making.join();
  if (!best.standing) return 'Measuring the baseline';
  const open = attempts.find(({ verdict }) => !verdict);
  return open ? `Attempt ${open.n} is on trial` : `Before attempt ${attempts.length + 1}`;
}

function gaugesOf({ state: { budget, spend, clock, list }, running }: StoredRun, attempts: number): Gauge[] {
  const gauge = (name: string, spent: number, limit: number | null, format: (amount: number) => string): Gauge => ({
    name,
    spent: format(spent),
    limit: limit === null ? undefined : `of ${format(limit)}`,
    share: limit ? spent / limit : undefined,
  });
  const ms = spend.ms + (running && clock ? Date.now() - clock : 0);
  const each = budget.attempts !== null &&
    list && { limit: `in all, up to ${budget.attempts} an item`, share: undefined };
  return [
    { ...gauge('Attempts', attempts, budget.attempts, grouped), ...each },
    gauge('Time', Math.round(ms / 1000) * 1000, budget.timeMs, duration),
    gauge('Tokens', spend.tokens, budget.tokens, grouped),
    { ...gauge('Cost', spend.cost ?? 0, budget.cost, dollars), spent: costText(spend).replace('cost ', '') },
  ];
}
