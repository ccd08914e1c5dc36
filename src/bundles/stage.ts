import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { hiddenFolder } from '../run/context.ts';
import { Evidence } from '../storage/evidence.ts';
import { journalFile, readJournal } from '../storage/journal.ts';
import { itemRuns, runFolder, type StoredRun } from '../storage/runs.ts';
import { isDiskFull, PawlError } from '../system/errors.ts';
import { lstat, remove, writeAtomic } from '../system/files.ts';
import { GitError } from '../system/git.ts';
import { storeOf } from '../workspace/area.ts';
import { evidenceOf } from './evidence.ts';
import { leaveOutHoldouts } from './holdouts.ts';

export const PACK = 'snapshots.pack';
export const CARRIED = 'carried';

export type Extra = 'holdouts' | 'carried' | 'secrets';

/** Copies into `dir` what it takes to measure a run again, laid out like a project's folder. */
export async function stage(stored: StoredRun, dir: string, extras: Extra[]): Promise<void> {
  const { project, state } = stored;
  const there = { ...project, folder: dir };
  const copy = (from: string, to: string): void => fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  if (stored.running) {
    throw new PawlError(`Run ${state.run} is still working.`, `Let it end, or stop it: pawl stop --run ${state.run}`);
  }
  for (const part of [stored, ...itemRuns(stored)]) {
    const folder = runFolder(there, part.state.run);
    copy(journalFile(part.folder), journalFile(folder));
    // What a kill left of a last line was never acknowledged.
    fs.truncateSync(journalFile(folder), readJournal(part.folder).bytes);
    if (part.state.contract.holdouts.length > 0 && !extras.includes('holdouts')) leaveOutHoldouts(folder, part.state);
    fs.mkdirSync(path.join(folder, 'evidence'));
    for (const { hash, isHeld } of evidenceOf(folder)) {
      if (isHeld && !extras.includes('holdouts')) continue;
      fs.writeFileSync(path.join(folder, 'evidence', hash), new Evidence(part.folder).get(hash));
    }
  }
  const holdouts = hiddenFolder(project, state.run);
  if (extras.includes('holdouts') && lstat(holdouts)) copy(holdouts, hiddenFolder(there, state.run));
  for (const file of extras.includes('carried') ? state.contract.carry.files : []) {
    const source = path.join(project.root, file);
    if (!fs.existsSync(source)) throw new PawlError(`The run carried ${file}, which is gone.`, 'Put it back.');
    fs.cpSync(source, path.join(dir, CARRIED, file), { recursive: true, dereference: true });
  }
  await pack(stored, dir);
}

/** Baseline and best, of the run and of each of its items. */
export function snapshotsOf(stored: StoredRun): Snapshot[] {
  const states = [stored, ...itemRuns(stored)].map(({ state }) => state);
  return [...new Set(states.flatMap(({ baseline, best }) => [baseline.snapshot, best.snapshot]))];
}

async function pack(stored: StoredRun, dir: string): Promise<void> {
  const store = storeOf(stored.project, stored.state);
  const input = `${snapshotsOf(stored).join('\n')}\n`;
  // Git drafts a pack among its objects, and the store may be read-only or on another disk.
  const objects = path.join(dir, 'packing');
  writeAtomic(path.join(objects, 'info/alternates'), path.join(store.dir, 'objects'));
  const base = path.join(objects, 'new');
  const call = { input, env: { GIT_OBJECT_DIRECTORY: objects } };
  const id = await store.git(['pack-objects', '--quiet', '--revs', base], call).catch((error: unknown) => {
    if (!(error instanceof GitError) || isDiskFull(error)) throw error;
    throw new PawlError(`The snapshots of run ${stored.state.run} are damaged: ${error.message}`, 'Start a new run.');
  });
  fs.renameSync(`${base}-${String(id).trim()}.pack`, path.join(dir, PACK));
  remove(objects);
}
