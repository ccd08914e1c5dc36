import path from 'node:path';
import { isFlipped, withoutVerdict } from '../../core/audit/claims.ts';
import { clip, count } from '../../core/words.ts';
import { listRuns } from '../../storage/runs.ts';
import { FAILING, type TickStatus, tickStatuses } from '../../storage/ticks.ts';
import { messageOf } from '../../system/errors.ts';
import { type RunView, viewOf } from '../../views/model.ts';
import { scoreText } from '../../views/text.ts';
import { type Page, pageOf, type Query } from './paging.ts';
import type { Runs } from './runs.ts';

export interface HomeView {
  project: string;
  /** What only a human can settle. */
  needs: Listed[];
  runs: Page<Listed>;
  loops: TickStatus[];
}

interface Listed {
  run?: string;
  status: string;
  /** What its badge says, where that is more than the status. */
  label?: string;
  title: string;
  text: string;
  at?: number;
}

export function homeView(runs: Runs, query: Query): HomeView {
  const needs: HomeView['needs'] = [];
  const goals = new Set<string>();
  const listed = (run: string): Listed => {
    try {
      const { state, running } = runs.read(run);
      const view = viewOf(state, { running, alone: false });
      const row = { run, status: view.status, title: clip(view.contract.goal, 200), at: view.now };
      const need = needOf(view, goals.has(view.contract.goal));
      goals.add(view.contract.goal);
      if (need) needs.push({ ...row, ...need });
      return { ...row, text: scoreText(view) };
    } catch (error) {
      return { run, status: 'error', title: `Run ${run} cannot be read`, text: messageOf(error) };
    }
  };
  const all = listRuns(runs.project).reverse().map(listed);
  const loops = tickStatuses(runs.project);
  return {
    project: path.basename(runs.project.root),
    needs: [...needs, ...loops.flatMap(troubleOf)],
    runs: pageOf(all, query.page, 20, (run) => run),
    loops,
  };
}

/** A gate waits until it is answered. Any other block is old news once a later run has taken up the goal. */
function needOf(view: RunView, isSuperseded: boolean): Omit<Listed, 'title'> | undefined {
  const gates = view.gates.map(({ summary }) => summary);
  if (gates.length > 0)
    return { status: 'gate', label: count(gates.length, 'gate'), text: clip(gates.join('; '), 300) };
  if (isSuperseded) return undefined;
  if (view.status === 'blocked') return { status: 'blocked', text: clip(view.reason, 300) };
  const flipped = view.ledger?.rows.filter((row) => isFlipped(row) && row.kept !== false).length;
  if (flipped) return { status: 'flipped', text: `The latest recheck flipped ${count(flipped, 'claim')}.` };
  const unfit = view.ledger && withoutVerdict(view.ledger).length;
  return unfit ? { status: 'does-not-fit', text: `No verdict fits ${count(unfit, 'claim')}.` } : undefined;
}

function troubleOf({ loop: title, missed, failures, last }: TickStatus): HomeView['needs'] {
  if (failures >= FAILING)
    return [{ title, status: 'failing', text: `${failures} ticks in a row have failed. ${last?.reason ?? ''}` }];
  const text = `The tick of ${missed} did not come on time. See: pawl schedule list`;
  if (missed) return [{ title, status: 'missed', text }];
  return last?.result === 'waiting' ? [{ title, status: 'waiting', text: `Its last tick: ${last.reason}` }] : [];
}
