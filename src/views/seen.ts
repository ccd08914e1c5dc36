import fs from 'node:fs';
import type { State } from '../core/state.ts';
import { lateEditsFile, readAsked, runInChat } from '../storage/asked.ts';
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
  return viewOf(state, { ...seenFrom(project, state.run), ...seenInChat(project, state) });
}

/** What a run in step mode has beside its journal, and in those of a plan's tasks. */
export function seenInChat(project: Project, state: State): Pick<Seen, 'asked' | 'chat'> {
  if (state.contract.mode !== 'step') return {};
  const own = runInChat(project, state);
  const tasks = state.list?.items.flatMap(({ run }) => (run && readableRun(project, run)?.state) || []) ?? [];
  const patches = [state, ...tasks].flatMap(({ run, end }) => (end ? lateEditsFile(runFolder(project, run)) : []));
  return {
    asked: readAsked(runFolder(project, own.run), own),
    chat: {
      reviews: tasks.flatMap(({ reviews, best }) => reviews?.[best.snapshot] ?? []),
      tasksMs: tasks.reduce((sum, { spend }) => sum + spend.ms, 0),
      lateEdits: patches.filter((file) => fs.existsSync(file)),
    },
  };
}
