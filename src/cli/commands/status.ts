import { duration } from '../../core/words.ts';
import { readActivity } from '../../storage/activity.ts';
import { findProject } from '../../storage/home.ts';
import { listRuns, readRun, runningRuns } from '../../storage/runs.ts';
import { FAILING, type TickStatus, tickStatuses } from '../../storage/ticks.ts';
import { type Row, row } from '../../text/rows.ts';
import { readSummary } from '../../views/outcome.ts';
import { jsonOf, type Run } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { assignmentLines, attemptRow, headRows, makingRow } from '../../views/text.ts';
import { answer, type CommonFlags } from '../output.ts';

export async function status(flags: CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const ticks = tickStatuses(project);
  if (ticks.length > 0 && !flags.run && listRuns(project).length === 0) {
    answer(flags, { run: null, ticks }, [['Run', 'None yet.'], ...ticks.flatMap(tickRows)]);
    return;
  }
  const stored = readRun(project, flags.run);
  const view = readView(stored);
  // Only a run in step mode hands anything over, and the others need not load the store for it.
  const chat = view.contract.mode === 'step' ? await import('../../run/control/handover.ts') : undefined;
  const { begun, asked } = chat?.handoverOf(project, stored.state) ?? {};
  if (flags.json) {
    const run: Run = { ...jsonOf(view), ...begun, asked };
    return answer(flags, { ...run, ...(ticks.length > 0 && { ticks }) }, []);
  }
  const now = view.status === 'running' && readActivity(stored.folder).at(-1);
  answer(flags, {}, [
    ...headRows(view),
    ...view.attempts.slice(view.race ? view.race.first - 1 : -1).map(attemptRow),
    ...(view.running ? view.making.map((making) => makingRow(view, making)) : []),
    ['Workers', ...assignmentLines(view)],
    row('Now', now && `${now.text} (${duration(Math.ceil((Date.now() - now.at) / 1000) * 1000)} ago)`),
    ...(await readSummary(project, view)),
    row('Workspace', begun?.workspace),
    ['Also running', ...runningRuns(project).filter((id) => id !== view.run)],
    ...ticks.flatMap(tickRows),
  ]);
}

function tickRows({ loop, working, last, due, missed, failures }: TickStatus): Row[] {
  const past = last ? `${last.result} at ${last.at}. ${last.reason}` : 'no tick yet';
  const look = !working && last?.run && `pawl status --run ${last.run}`;
  return [
    row('Trigger', `${loop}: ${working ? 'a tick is at work' : past}`, look, due && due !== missed && `Due at ${due}`),
    row('Missed', missed && `The tick of ${missed} did not come on time. See: pawl schedule list`),
    row('Failing', failures >= FAILING && `${failures} ticks in a row have failed.`),
  ];
}
