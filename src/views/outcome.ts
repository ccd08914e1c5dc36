import { spread } from '../core/metric.ts';
import { RISK } from '../core/verdict/risk.ts';
import { count, some } from '../core/words.ts';
import type { Project } from '../storage/home.ts';
import { atMost, type MarkedRow, type Row, row } from '../text/rows.ts';
import { totalText } from '../text/stat.ts';
import type { FileStat } from '../workspace/stat.ts';
import { claimLines, healthText } from './audit.ts';
import { evidenceLines } from './evidence.ts';
import type { ListEvidence } from './list-evidence.ts';
import type { RunView } from './model.ts';
import { isUnmet } from './notes.ts';
import {
  deliveryRows,
  itemLine,
  itemTitle,
  outcomeRow,
  passing,
  roleSpend,
  scoreText,
  spendText,
  untilText,
} from './text.ts';

const SHOWN_ITEMS = 12;
const SHOWN_FILES = 4;
const UNDO = 'To take back';

/** `summaryRows`, with the files that best changes, and what a list's items have shown. */
export async function readSummary(project: Project, view: RunView): Promise<MarkedRow[]> {
  const { best, baseline } = view;
  if (!best.hasChanged) return summaryRows(view);
  const [{ storeOf }, { statsOf }] = await Promise.all([
    import('../workspace/area.ts'),
    import('../workspace/stat.ts'),
  ]);
  // How a run ended can be told without its snapshots or its items' runs. What needs them says that they are damaged.
  const files = await statsOf(storeOf(project, view), baseline.snapshot, best.snapshot).catch(() => undefined);
  const ofItems = await (view.items && import('./list-evidence.ts'))
    ?.then(({ readListEvidence }) => readListEvidence(project, view))
    .catch(() => undefined);
  return summaryRows(view, files, ofItems);
}

/** How a run stands or ended: is it done, what changed, why to believe it, what nobody checked, and what to type. */
export function summaryRows(view: RunView, files?: FileStat[], ofItems?: ListEvidence): MarkedRow[] {
  const { notes, offer, next } = view;
  const delivery = deliveryRows(view);
  return [
    ...doneRows(view),
    ...resultRows(view),
    changedRow(view, files),
    ...delivery.filter(([label]) => label !== UNDO),
    ...beliefRows(view, ofItems?.evidence ?? []),
    ['Not covered', ...(ofItems?.uncovered ?? []), ...notes.flatMap((note) => (isUnmet(note) ? [] : note.text))],
    row('Nearest', offer),
    ['Next', ...next],
    ...delivery.filter(([label]) => label === UNDO),
  ];
}

function doneRows(view: RunView): MarkedRow[] {
  const { wait, notes, gates } = view;
  return [
    outcomeRow(view),
    row('Waiting', wait && untilText(wait)),
    ['Not done', ...notes.filter(isUnmet).map(({ text }) => text)],
    ['Gates', ...gates.map(({ id, summary, isReason }) => (isReason ? `${id} waits` : `${id} waits: ${summary}`))],
    ['Spent', spendText(view), ...roleSpend(view)],
  ];
}

function resultRows(view: RunView): MarkedRow[] {
  const { best, baseline, contract, items, ledger } = view;
  if (items) {
    // Of a long list, the items that failed or wait come first.
    const troubled = items.length > SHOWN_ITEMS ? items.filter(({ outcome, isDone }) => outcome && !isDone) : [];
    // The outcome has given the reason of the item that decides it.
    const lines = [...new Set([...troubled, ...items])].map((item) =>
      view.reason.endsWith(`${item.id}: ${item.reason}`) ? itemTitle(item) : itemLine(item),
    );
    return [['Items', ...atMost(lines, SHOWN_ITEMS, (n) => `and ${n} more: pawl log`)]];
  }
  if (ledger) return [row('Claims', ...claimLines(ledger, SHOWN_ITEMS)), ['Health', healthText(view)]];
  const which = best.attempt === 0 ? 'the baseline' : `attempt ${best.attempt}`;
  const before = best.attempt > 0 && baseline.scores?.metric?.samples;
  const from = before ? [`the baseline had ${spread(before, contract.metric?.unit)} when the run began`] : [];
  return [['Best', best.scores ? `${which}: ${scoreText(view)}` : which, ...from]];
}

function changedRow({ best, outcome, ledger, contract }: RunView, files: FileStat[] = []): Row {
  const paths = files.map(({ path }) => path);
  if (paths.length > 0) return ['Changed', `${totalText(files)}: ${some(paths, SHOWN_FILES)}`];
  const keepsEdits = !ledger && contract.mode !== 'ops';
  return row('Changed', outcome && keepsEdits && !best.hasChanged && 'Nothing was kept.');
}

function beliefRows({ best, evidence, holdouts, risk, riskReasons }: RunView, ofItems: string[]): Row[] {
  const held = best.held && holdouts;
  const needs = `${RISK[risk]}, so it needs a checker${risk === 'T3' ? ' and your approval' : ''}`;
  const why = riskReasons.length > 0 ? `: ${some(riskReasons, 2)}` : '';
  return [
    ['Evidence', ...evidenceLines(evidence), ...ofItems],
    row('Holdouts', held && `${passing(best.held)} pass on best; they ran ${count(held.asked, 'time')}`),
    row('Risk', (risk === 'T3' || (risk === 'T2' && why)) && needs + why),
  ];
}
