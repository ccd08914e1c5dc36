import { duration } from '../../core/words.ts';
import { readActivity } from '../../journal/activity.ts';
import { findProject } from '../../journal/home.ts';
import { listRuns, readRun, runningRuns } from '../../journal/runs.ts';
import { FAILING, type TickStatus, tickStatuses } from '../../standing/tick-record.ts';
import { runOf } from '../../views/run.ts';
import { seenFrom } from '../../views/seen.ts';
import { attemptRow, dutyLines, headRows, makingRows, outcomeRows, type Row } from '../../views/text.ts';
import { answer, type CommonFlags } from '../output.ts';

export function status(flags: CommonFlags): void {
  const project = findProject(process.cwd());
  const ticks = tickStatuses(project);
  if (ticks.length > 0 && !flags.run && listRuns(project).length === 0) {
    answer(flags, { run: null, ticks }, [['Run', 'None yet.'], ...ticks.flatMap(tickRows)]);
    return;
  }
  const { state, folder, running } = readRun(project, flags.run);
  const seen = seenFrom(project, state.run);
  const now = running && !state.wait && readActivity(folder).at(-1);
  answer(flags, { ...runOf(state, seen), ...(ticks.length > 0 && { ticks }) }, [
    ...headRows(state),
    ...state.attempts.slice(state.race ? state.race.first - 1 : -1).map(attemptRow),
    ...(running ? makingRows(state) : []),
    ['Workers', ...dutyLines(state, seen)],
    ['Now', ...(now ? [`${now.text} (${duration(Math.ceil((Date.now() - now.at) / 1000) * 1000)} ago)`] : [])],
    ...outcomeRows(state, seen),
    ['Also running', ...runningRuns(project).filter((id) => id !== state.run)],
    ...ticks.flatMap(tickRows),
  ]);
}

function tickRows({ loop, working, last, due, missed, failures }: TickStatus): Row[] {
  const past = last ? `${last.result} at ${last.at}. ${last.reason}` : 'no tick yet';
  return [
    [
      'Trigger',
      `${loop}: ${working ? 'a tick is at work' : past}`,
      ...(due && due !== missed ? [`Due at ${due}`] : []),
    ],
    ['Missed', ...(missed ? [`The tick of ${missed} did not come on time. See: pawl schedule list`] : [])],
    ['Failing', ...(failures >= FAILING ? [`${failures} ticks in a row have failed.`] : [])],
  ];
}
