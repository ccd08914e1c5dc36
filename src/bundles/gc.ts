import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../storage/home.ts';
import { journalFile } from '../storage/journal.ts';
import { listRuns, runFolder, topRun } from '../storage/runs.ts';
import { list, lstat, pathsIn, readText, remove, writeAtomic } from '../system/files.ts';
import { GitError, plainGitEnv } from '../system/git.ts';
import { tryLock } from '../system/lock.ts';
import { runProcess, shell } from '../system/process.ts';
import { Slot } from '../workspace/slot.ts';
import { forgetFolder } from '../workspace/snapshot.ts';
import { Store } from '../workspace/store.ts';
import { areasOf, type DiskUse, isBusy } from './disk-use.ts';

/** What killed commands leave in a store, and git itself never removes. */
const DEBRIS = 'objects/pack/*.keep objects/pack/.tmp-* fast_import_crash_* merge-*';

/**
 * Frees what `plan` finds to be spare, and was so when it was `shown`. False if snapshots had to stay, since another
 * command is at work. A kill at any instant leaves every other run whole.
 */
export async function collect(project: Project, shown: DiskUse, plan: () => DiskUse): Promise<boolean> {
  // The user may have taken a while to answer.
  const { runs, slots, leftovers } = plan();
  const agreed = new Set(shown.runs.flatMap(({ run, kept }) => (kept ? [] : run)));
  // The newest goes first, since it may need the run that it starts from.
  for (const { run, kept } of runs.toReversed()) if (!kept && agreed.has(run)) removeRun(runFolder(project, run));
  const left = new Set(listRuns(project));
  for (const slot of slots) Slot.clear(slot, (run) => left.has(topRun(run)));
  for (const leftover of leftovers) remove(leftover);

  for (const store of areasOf(project).map((area) => new Store(area, ''))) {
    // The lock comes before the look, and a command shows itself before it opens a store, so one sees the other.
    const lock = tryLock(store.gcLock);
    try {
      if (!lock || isBusy(project)) return false;
      await compact(project, store);
    } finally {
      lock?.release();
    }
  }
  return true;
}

/** A rename takes the run away at once. What a kill then leaves is a leftover. */
function removeRun(folder: string): void {
  const lock = tryLock(path.join(folder, 'lock'));
  if (!lock) return;
  remove(`${folder}-gone`);
  fs.renameSync(folder, `${folder}-gone`);
  lock.release();
  remove(`${folder}-gone`);
}

async function compact(project: Project, store: Store): Promise<void> {
  const runs = listRuns(project);
  const refs = path.join(store.dir, 'refs/runs');
  // A run may name snapshots that another has written, such as the best that it starts from.
  for (const run of runs) {
    const input = `${[...idsIn(runFolder(project, run))].join('\n')}\n`;
    const known = String(await store.git(['cat-file', '--batch-check'], { input })).match(/^[\da-f]{40}(?= commit)/gm);
    const held = new Set(pathsIn(path.join(refs, run)).map((ref) => readText(ref)?.trim()));
    for (const id of known ?? []) if (!held.has(id)) writeAtomic(path.join(refs, run, id), `${id}\n`);
  }
  for (const run of list(refs)) if (!runs.includes(run)) remove(path.join(refs, run));
  forgetFolder(store);
  // Pruning comes first too, since a new pack needs room.
  const argv = shell(`rm -rf ${DEBRIS} && git prune && git repack -a -d -q --no-write-bitmap-index && git prune`);
  const { code, output } = await runProcess({ argv, cwd: store.dir, env: { ...plainGitEnv(), GIT_DIR: store.dir } });
  if (code !== 0) throw new GitError(output.trim());
}

/** Read as text, so that a damaged journal, or one of a later format, keeps its snapshots too. */
function idsIn(folder: string): Set<string> {
  const journals = [folder, ...pathsIn(path.join(folder, 'items'))].map(journalFile).filter((file) => lstat(file));
  return new Set(journals.flatMap((file) => fs.readFileSync(file, 'latin1').match(/(?<=")[\da-f]{40}(?=")/g) ?? []));
}
