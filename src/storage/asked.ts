import fs from 'node:fs';
import path from 'node:path';
import type { Hash, Snapshot } from '../core/events.ts';
import { takesSubAgent } from '../core/loop/sub-agent.ts';
import { next } from '../core/next.ts';
import type { State } from '../core/state.ts';
import type { Finding } from '../core/verdict/review.ts';
import { tried } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import type { Project } from './home.ts';
import { readableRun } from './runs.ts';

/** A checker's question that was put to the chat, for a sub-agent of its own. If the note is lost, it is asked again. */
export interface Asked {
  n: number;
  snapshot: Snapshot;
  question: Hash;
  /** The findings of a first reply, one of whose tests was set aside. */
  first?: Finding[];
}

export function writeAsked(folder: string, asked: Asked): void {
  fs.writeFileSync(path.join(folder, 'asked.json'), JSON.stringify(asked));
}

/** The question, for as long as the run waits for its answer. */
export function readAsked(folder: string, state: State): Asked | undefined {
  if (!takesSubAgent(state)) return undefined;
  const asked: Asked | undefined = tried(() => JSON.parse(readText(path.join(folder, 'asked.json')) ?? ''));
  const [step] = asked ? next(state) : [];
  return step?.kind === 'review' && step.n === asked?.n ? asked : undefined;
}

/** A patch of what the chat edited after it had handed in the work that met the goal. */
export function lateEditsFile(folder: string): string {
  return path.join(folder, 'late-edits.patch');
}

/** The run that a chat works on. In a plan it is that of the task which is under way. */
export function runInChat(project: Project, state: State): State {
  const run = state.contract.mode === 'step' && state.list?.items.find(({ run, result }) => run && !result)?.run;
  return (run && !state.end && readableRun(project, run)?.state) || state;
}
