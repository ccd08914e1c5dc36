import type { State } from '../../core/state.ts';
import { clip } from '../../core/words.ts';
import { whyNoHuman } from '../../run/control/human.ts';
import { readActivity } from '../../storage/activity.ts';
import { Evidence } from '../../storage/evidence.ts';
import { type StoredRun, timeOf, topRun } from '../../storage/runs.ts';
import { plain, type Row, row } from '../../text/rows.ts';
import type { ItemView, RunItem } from '../../views/items.ts';
import type { AttemptView, RunView } from '../../views/model.ts';
import { isUnmet } from '../../views/notes.ts';
import { previewRows } from '../../views/preview.ts';
import { assignmentLines, attemptDetails, deliveryRows, makingRow, untilText } from '../../views/text.ts';
import { type Told, toldIn } from '../../views/told.ts';
import { type Gauge, gaugesOf } from './gauges.ts';
import { type Ground, groundsOf } from './grounds.ts';
import { headingOf, placeOfWork } from './heading.ts';
import { type Page, pageOf, type Query } from './paging.ts';
import { type Step, stepsOf } from './steps.ts';

export const ATTEMPTS_A_PAGE = 20;
const SHOWN_NOTES = 10;

export interface RunPage extends Pick<RunView, 'run' | 'reason' | 'hint' | 'running' | 'gates' | 'isGoalMet'> {
  goal: string;
  status: string;
  started: number;
  /** Where its work is. */
  place?: string;
  /** Best's, to which a button's yes is bound. */
  snapshot: string;
  steps: Step[];
  /** No maker will have another turn. */
  isOver: boolean;
  /** The list whose item this run is. It is changed only through that. */
  list?: string;
  /** Changes whenever a result does, so that the page knows when to ask for the costly parts again. */
  version: string;
  has: { chart: boolean; grid: boolean; ledger: boolean; diff: boolean };
  /** Why this dashboard may not answer a gate or use a step's button, or steer. */
  noGates?: string;
  noSteering?: string;
  now?: { title: string; rows: Row[]; activity: { at: number; text: string }[] };
  gauges: Gauge[];
  grounds: Ground[];
  unmet: string[];
  uncovered: string[];
  delivery: Row[];
  notes: Told[];
  preview: Row[];
  /** Newest first. */
  attempts: Page<{ n: number; verdict: string; isBest: boolean; hypothesis?: string; lines: string[] }>;
  items?: Page<ListedItem>;
}

type ListedItem = RunItem & { status: string; title: string };

export function runPage(
  view: RunView,
  { folder, state }: StoredRun,
  query: Query,
  stateOf: (run: string) => State,
): RunPage {
  const { run, outcome, hint, isGoalMet, running, gates } = view;
  const { contract, attempts, best, baseline, items, ledger, spend } = view;
  return {
    ...{ run, hint, isGoalMet, running, gates },
    ...headingOf(view),
    started: timeOf(topRun(run)),
    place: placeOfWork(view),
    snapshot: best.snapshot,
    steps: stepsOf(view, state),
    isOver: outcome === 'success' || outcome === 'no-op',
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
        ? { title: nowText(view), rows: nowRows(view), activity: readActivity(folder).slice(-5) }
        : undefined,
    gauges: gaugesOf(view),
    grounds: groundsOf(view),
    unmet: view.notes.filter(isUnmet).map(({ text }) => text),
    uncovered: view.notes.filter((note) => !isUnmet(note)).map(({ text }) => text),
    delivery: [...deliveryRows({ ...view, undo: undefined }), row('Nearest', view.offer)],
    notes: toldIn(state, stateOf).slice(-SHOWN_NOTES),
    preview: state.preview ? previewRows(JSON.parse(new Evidence(folder).get(state.preview))) : [],
    attempts: pageOf(attempts.toReversed(), query.page, ATTEMPTS_A_PAGE, (one) => listed(one, view)),
    items: items && pageOf(listedItems(items), query.page, ATTEMPTS_A_PAGE, (item) => item),
  };
}

/** In a list of several pages, those that failed or wait come first. */
function listedItems(items: ItemView[]): ListedItem[] {
  const troubled = items.length > ATTEMPTS_A_PAGE ? items.filter(({ outcome, isDone }) => outcome && !isDone) : [];
  return [...new Set([...troubled, ...items])].map(({ id, run, status, outcome, reason, task }) => {
    return { id, run, status, outcome, reason, title: clip(task ? `${id}. ${task}` : id, 200) };
  });
}

function listed(attempt: AttemptView, { best, ledger, running }: RunView): RunPage['attempts']['rows'][number] {
  const { n, summary, reply, isUndone, whyUndone = 'no reason was given' } = attempt;
  const hypothesis = reply.hypothesis && clip(reply.hypothesis, 200);
  const told = isUndone ? `You rejected it at a gate: ${whyUndone}` : summary;
  const lines = [...(told ? [clip(told, 400)] : []), ...attemptDetails(attempt).map(plain)];
  const verdict = isUndone ? 'rejected' : (attempt.verdict ?? (running ? 'being checked' : 'no verdict yet'));
  return { n, verdict, isBest: n === best.attempt && !ledger, hypothesis, lines };
}

function nowText(view: RunView): string {
  const { wait, attempts, items, best, making, status } = view;
  if (making.length > 1) return `${making.length} makers are racing`;
  if (making[0]) return makingRow(view, making[0]).join(': ');
  if (wait) return `Waiting ${untilText(wait)}`;
  if (status === 'waiting') return 'Waiting for your answer in its terminal';
  if (items) return 'Working through the items';
  if (!best.scores) return 'Measuring the baseline';
  const open = attempts.find(({ verdict }) => !verdict);
  return open ? `Attempt ${open.n} is being checked` : `Before attempt ${attempts.length + 1}`;
}

/** In a race, some may work while others wait. */
function nowRows(view: RunView): Row[] {
  const { making, wait } = view;
  return [
    ...(making.length > 1 ? making.map((one) => makingRow(view, one)) : []),
    row('Waiting', wait && making.length > 0 && untilText(wait)),
    ['Workers', ...assignmentLines(view)],
  ];
}
