import { clip, dollars, duration, grouped } from '../../core/words.ts';
import { whyNoHuman } from '../../run/control/human.ts';
import { readActivity } from '../../storage/activity.ts';
import { Evidence } from '../../storage/evidence.ts';
import { type StoredRun, topRun } from '../../storage/runs.ts';
import { plain, type Row } from '../../text/rows.ts';
import type { ItemView, RunItem } from '../../views/items.ts';
import type { AttemptView, RunView } from '../../views/model.ts';
import { previewRows } from '../../views/preview.ts';
import {
  assignmentLines,
  attemptDetails,
  costText,
  deliveryRows,
  makingRow,
  spentMs,
  untilText,
} from '../../views/text.ts';
import { type Ground, groundsOf } from './grounds.ts';
import { type Page, pageOf, type Query } from './paging.ts';

export const ATTEMPTS_A_PAGE = 20;

export interface RunPage
  extends Pick<RunView, 'run' | 'reason' | 'hint' | 'running' | 'risk' | 'basis' | 'gates' | 'next' | 'isGoalMet'> {
  goal: string;
  status: string;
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
  items?: Page<ListedItem>;
}

type ListedItem = RunItem & { status: string; title: string };

/** One figure of spend against its budget. */
interface Gauge {
  name: string;
  spent: string;
  limit?: string;
  share?: number;
}

export function runPage(view: RunView, { folder, state }: StoredRun, query: Query): RunPage {
  const { run, status, reason, hint, isGoalMet, running, risk, basis, gates, next } = view;
  const { contract, attempts, best, baseline, items, ledger, spend } = view;
  return {
    ...{ run, status, reason, hint, isGoalMet, running, risk, basis, gates, next },
    goal: contract.goal.slice(0, 4000),
    list: contract.item && topRun(run),
    version: `${running ? spend.attempts : view.now} ${best.snapshot} ${best.scores?.evidence}`,
    has: {
      chart: baseline.scores?.metric !== undefined,
      grid: baseline.scores?.checks.some(({ tests }) => tests) ?? false,
      ledger: ledger !== undefined,
      diff: best.hasChanged,
    },
    noGates: whyNoHuman(state),
    noSteering: whyNoHuman(),
    now:
      running && !view.outcome
        ? { title: nowText(view), workers: assignmentLines(view), activity: readActivity(folder).slice(-5) }
        : undefined,
    gauges: gaugesOf(view),
    grounds: groundsOf(view),
    uncovered: view.notes.map(({ text }) => text),
    delivery: deliveryRows(view),
    notes: view.steering.slice(-5),
    preview: state.preview ? previewRows(JSON.parse(new Evidence(folder).get(state.preview))) : [],
    attempts: pageOf(attempts.toReversed(), query.page, ATTEMPTS_A_PAGE, (one) => listed(one, view)),
    items: items && pageOf(items, query.page, ATTEMPTS_A_PAGE, listedItem),
  };
}

function listedItem({ id, run, status, outcome, reason, task = id }: ItemView): ListedItem {
  return { id, run, status, outcome, reason, title: clip(task, 200) };
}

function listed(attempt: AttemptView, { best, ledger }: RunView): RunPage['attempts']['rows'][number] {
  const { n, verdict, summary = 'Handed in, and not yet judged', reply } = attempt;
  const hypothesis = reply.hypothesis && clip(reply.hypothesis, 200);
  const undone = attempt.isUndone ? ['undone: a human rejected it at its gate'] : [];
  const lines = [clip(summary, 400), ...attemptDetails(attempt).map(plain), ...undone];
  return { n, verdict, isBest: n === best.attempt && !ledger, hypothesis, lines };
}

function nowText(view: RunView): string {
  const { wait, attempts, items, best, making } = view;
  if (wait) return `Waiting ${untilText(wait)}`;
  if (items) return 'Working through the items';
  if (making.length > 1) return `${making.length} makers are racing`;
  if (making[0]) return makingRow(view, making[0]).join(': ');
  if (!best.scores) return 'Measuring the baseline';
  const open = attempts.find(({ verdict }) => !verdict);
  return open ? `Attempt ${open.n} is being checked` : `Before attempt ${attempts.length + 1}`;
}

function gaugesOf(view: RunView): Gauge[] {
  const { budget, spend, items } = view;
  const gauge = (name: string, spent: number, limit: number | null, format: (amount: number) => string): Gauge => ({
    name,
    spent: format(spent),
    limit: limit === null ? undefined : `of ${format(limit)}`,
    share: limit ? spent / limit : undefined,
  });
  const each = budget.attempts !== null &&
    items && { limit: `in all, up to ${budget.attempts} an item`, share: undefined };
  return [
    { ...gauge('Attempts', spend.attempts, budget.attempts, grouped), ...each },
    gauge('Time', spentMs(view), budget.timeMs, duration),
    gauge('Tokens', spend.tokens, budget.tokens, grouped),
    {
      ...gauge('Cost', spend.cost ?? 0, budget.cost, dollars),
      spent: spend.cost === null ? 'unknown' : costText(spend),
    },
  ];
}
