import { readDuties } from '../journal/duties.ts';
import type { Project } from '../journal/home.ts';
import { listRuns, runFolder, runningRuns, topRun } from '../journal/runs.ts';
import type { Seen } from './run.ts';

/** How a run stands among the project's other runs. */
export function seenFrom(project: Project, run: string): Seen {
  const running = runningRuns(project);
  const alone = listRuns(project).at(-1) === run && running.every((id) => id === run);
  const duties = running.includes(topRun(run)) ? readDuties(runFolder(project, topRun(run))) : [];
  return {
    running: running.includes(run),
    alone,
    duties: duties.filter((duty) => [duty.run, topRun(duty.run)].includes(run)),
  };
}
