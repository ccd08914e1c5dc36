import { readAsked } from '../storage/asked.ts';
import { readAssignments } from '../storage/assignments.ts';
import type { Project } from '../storage/home.ts';
import { writerOf } from '../storage/journal.ts';
import { listRuns, readableRun, runFolder, runningRuns, type StoredRun, topRun } from '../storage/runs.ts';
import { readTyped } from '../storage/typed.ts';
import { type RunView, type Seen, viewOf } from './model.ts';

/** How a run stands among the project's other runs. */
export function seenFrom(project: Project, run: string): Seen {
  const top = topRun(run);
  const running = runningRuns(project);
  const assignments = running.includes(top) ? readAssignments(runFolder(project, top)) : [];
  return {
    running: writerOf(runFolder(project, run)) !== undefined,
    alone: listRuns(project).at(-1) === run && running.every((id) => id === run),
    assignments: assignments.filter((assignment) => [assignment.run, topRun(assignment.run)].includes(run)),
    typed: readTyped(runFolder(project, run)),
    list: top === run ? undefined : readableRun(project, top),
  };
}

export function readView({ project, state }: Pick<StoredRun, 'project' | 'state'>): RunView {
  return viewOf(state, { ...seenFrom(project, state.run), asked: readAsked(runFolder(project, state.run), state) });
}
