import path from 'node:path';
import type { State } from '../../core/state.ts';
import { readAsked, runInChat } from '../../storage/asked.ts';
import { Evidence } from '../../storage/evidence.ts';
import type { Project } from '../../storage/home.ts';
import { runFolder } from '../../storage/runs.ts';
import { areaOf } from '../../workspace/area.ts';
import { Slot } from '../../workspace/slot.ts';

/** The attempt that waits for the calling agent. This shape is public. */
export interface Begun {
  attempt: number;
  workspace: string;
  brief: string;
}

/** The checker's question that waits for a sub-agent of the chat. This shape is public. */
export interface Question {
  snapshot: string;
  /** A throwaway copy of that snapshot. */
  folder: string;
  question: string;
  /** The last reply had a test that was set aside, and the question now says why. */
  again?: boolean;
}

/** What a run in step mode has handed to its chat. It follows from what is stored, so any command can tell it. */
export function handoverOf(project: Project, whole: State): { begun?: Begun; asked?: Question } {
  const state = runInChat(project, whole);
  const { run, contract, baseline, end, begun: [open] = [] } = state;
  const slot = contract.mode === 'step' && !end && Slot.heldBy(areaOf(project.folder, baseline.hidden), run);
  if (!slot) return {};
  const copy = (role: string): string => path.join(slot, role, path.basename(project.root));
  const folder = runFolder(project, run);
  const evidence = new Evidence(folder);
  const asked = readAsked(folder, state);
  if (asked) {
    const question = evidence.get(asked.question);
    return {
      asked: { snapshot: asked.snapshot, folder: copy('checker'), question, ...(asked.first && { again: true }) },
    };
  }
  return open ? { begun: { attempt: open.n, workspace: copy('maker'), brief: evidence.get(open.brief) } } : {};
}
