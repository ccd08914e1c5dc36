import { stopRun } from '../../run/control/intervene.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun, runningRuns } from '../../storage/runs.ts';
import { row } from '../../text/rows.ts';
import { readSummary } from '../../views/outcome.ts';
import { jsonOf } from '../../views/run.ts';
import { readView } from '../../views/seen.ts';
import { headRows } from '../../views/text.ts';
import { answer, type CommonFlags } from '../output.ts';

const PAUSED =
  'The chat is no longer sent back to this run. Its workspace is kept, and pawl resume hands it over again.';

export async function stop(flags: CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const running = runningRuns(project);
  const stored = chooseRun(project, flags.run ?? (running.length === 1 ? running[0] : undefined));
  const state = await stopRun(stored);
  if (state.contract.fleet) await (await import('../../fleet/recall.ts')).recall({ ...stored, state });
  const view = readView({ project, state });
  const isPaused = state.contract.mode === 'step' && !state.end;
  answer(flags, jsonOf(view), [
    ...headRows(view),
    row('Stopped', isPaused && PAUSED),
    ...(await readSummary(project, view)),
  ]);
}
