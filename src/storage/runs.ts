import fs from 'node:fs';
import path from 'node:path';
import type { Entry, Event } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import type { State } from '../core/state.ts';
import { some } from '../core/words.ts';
import { PawlError, tried } from '../system/errors.ts';
import { list, rebased } from '../system/files.ts';
import { sign } from '../system/lock.ts';
import { foldJournal } from './folded.ts';
import { createFolder, type Project } from './home.ts';
import { readInbox } from './inbox.ts';
import { journalFile, readJournal, writerOf } from './journal.ts';
import { readMeters } from './meter.ts';
import { strayRuns } from './moved.ts';

export const RUN_ID = /^\d{8}-\d{6}-\d{3}$/;

/** A run as it lies on disk. */
export interface StoredRun {
  project: Project;
  folder: string;
  state: State;
  /** A process is working on it. */
  running: boolean;
}

/** The run of a list's item is `LIST.N`, and lies inside the list's folder. */
export function runFolder(project: Project, id: string): string {
  return path.join(project.folder, 'runs', id.replace('.', '/items/'));
}

/** The run itself, or the list that it belongs to. */
export function topRun(id: string): string {
  return id.replace(/\.\d+$/, '');
}

/**
 * Reserves an id, which is the time in UTC. After the clock was set back it is just past the last id, so that ids
 * stay in the order of their runs. A draft's id is one that no listing shows.
 */
export function newRunId(project: Project, draft: boolean): string {
  createFolder(project);
  const taken = list(path.join(project.folder, 'runs')).filter((id) => RUN_ID.test(id));
  const last = timeOf(taken.sort().at(-1) ?? '') || 0;
  for (let time = Math.max(Date.now(), last + 1); ; time++) {
    const stamp = new Date(time).toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
    const id = draft ? `${stamp}-preview` : stamp;
    if (!fs.mkdirSync(runFolder(project, id), { recursive: true })) continue;
    // Until the run has a journal, this tells `gc` whether it is starting or was killed.
    sign(path.join(runFolder(project, id), 'starter'));
    return id;
  }
}

/** When a run started. */
export function timeOf(id: string): number {
  return Date.parse(id.replace(/^(....)(..)(..)-(..)(..)(..)-(...)$/, '$1-$2-$3T$4:$5:$6.$7Z'));
}

/** Oldest first. */
export function listRuns(project: Project): string[] {
  const ids = list(path.join(project.folder, 'runs')).filter((id) => RUN_ID.test(id));
  return ids.filter((id) => fs.existsSync(journalFile(runFolder(project, id)))).sort();
}

export function runningRuns(project: Project): string[] {
  return listRuns(project).filter((id) => writerOf(runFolder(project, id)));
}

/** The run with that id, or else the latest. */
export function readRun(project: Project, id?: string): StoredRun {
  const ids = listRuns(project);
  const found = id ?? ids.at(-1);
  if (ids.length === 0 || found === undefined) {
    const hints = ['Start one: pawl run "Make the tests pass"', ...strayRuns(project.home, project.root)];
    throw new PawlError(`There is no run yet in ${project.root}.`, hints.join('\n'));
  }
  if (!ids.includes(topRun(found)) || !fs.existsSync(journalFile(runFolder(project, found)))) {
    throw new PawlError(`This project has no run "${found}".`, `Its runs are: ${some(ids.reverse(), 5)}`);
  }
  const folder = runFolder(project, found);
  const running = writerOf(folder) !== undefined;
  // Read before the journal, to which they may be moving just now.
  const pending = pendingIn(folder);
  const { state, messages } = foldJournal(folder, foldIn(project), `${project.hasMoved} ${project.root}`);
  const owed = pending.filter(({ message = '' }) => !messages.includes(message));
  return { project, folder, state: owed.reduce(foldIn(project), state), running };
}

/** The fold for a project's journals, which name the path that it had when each run started. */
export function foldIn({ root, hasMoved }: Project): typeof fold {
  return (state, event) => fold(state, hasMoved && event.type === 'started' ? { ...event, project: root } : event);
}

function pendingIn(folder: string): Entry[] {
  try {
    return [...readInbox(folder), ...readMeters(folder)];
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new PawlError(
      `A file in inbox or meters of ${folder} is damaged.`,
      'Delete the one that is no whole JSON, or start a new run.',
    );
  }
}

/** As `readRun`, for a look through all runs, which one that is damaged must not bar. */
export function readableRun(project: Project, id: string): StoredRun | undefined {
  try {
    return readRun(project, id);
  } catch (error) {
    if (error instanceof PawlError) return undefined;
    throw error;
  }
}

/** As `readRun`, for a command that changes the run: with several at work, it does not guess. */
export function chooseRun(project: Project, id?: string): StoredRun {
  const running = runningRuns(project);
  if (id === undefined && running.length > 1) {
    throw new PawlError(`Several runs are working: ${running.join(', ')}.`, 'Name one with --run ID.');
  }
  const stored = readRun(project, id);
  const top = topRun(stored.state.run);
  if (top === stored.state.run) return stored;
  throw new PawlError(`Run ${id} is one item of a list, and is changed only through that.`, `Use --run ${top}`);
}

/** The runs that a list's items have now. A kill may have come before one of them had a journal. */
export function itemRuns({ project, state }: StoredRun): StoredRun[] {
  const ids = state.list?.items.flatMap(({ run }) => run ?? []) ?? [];
  return ids.filter((id) => fs.existsSync(journalFile(runFolder(project, id)))).map((id) => readRun(project, id));
}

/** The runs of one loop file, oldest first. */
export function runsOf(project: Project, file: string): StoredRun[] {
  if (!project.hasMoved) return runsWith(project, `"file":${JSON.stringify(file)},`);
  // A contract names the file where it lay when the run started.
  return runsWith(project, '"file":').filter(({ folder, state: { contract } }) => {
    const [first] = readJournal<Event>(folder).entries;
    return first?.type === 'started' && contract.file && rebased(contract.file, first.project, project.root) === file;
  });
}

/** The runs whose journal holds this text, which spares folding the others. One that cannot be read is left out. */
export function runsWith(project: Project, mark: string): StoredRun[] {
  return listRuns(project).flatMap((id) => {
    const has = tried(() => fs.readFileSync(journalFile(runFolder(project, id))).includes(mark));
    return (has && tried(() => readRun(project, id))) || [];
  });
}
