import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { isFinal, type State } from '../core/state.ts';
import { mostPromising } from '../core/taking.ts';
import type { Project } from '../storage/home.ts';
import { journalFile, writerOf } from '../storage/journal.ts';
import { orphansIn } from '../storage/moved.ts';
import { listRuns, readableRun, runFolder, topRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { list, lstat, pathsIn } from '../system/files.ts';
import { holder, signer } from '../system/lock.ts';
import { Slot } from '../workspace/slot.ts';
import { isOlder, leftScratch } from './scratch.ts';

/** No snapshot, checkout or probe takes this long. */
const TEMPORARY_MS = 3_600_000;
const INSTANT_MS = 60_000;

/** What takes room in a project's folder. */
export interface DiskUse {
  /** `kept` says why a run stays. */
  runs: { run: string; bytes: number; kept: string | null }[];
  /** The slots that nothing needs. */
  slots: string[];
  /** What killed commands have left. */
  leftovers: string[];
}

/** The runs in `named` go, whatever they hold. */
export function diskUseOf(project: Project, named: string[]): DiskUse {
  const ids = listRuns(project);
  const states = new Map(ids.map((id) => [id, readableRun(project, id)?.state]));
  const all = [...states.values()].filter((state) => state !== undefined);
  const kept = new Map(ids.map((id) => [id, named.includes(id) ? null : whyKept(states.get(id), all)]));
  for (const id of ids.toReversed()) {
    const earlier = kept.get(id) && states.get(id)?.baseline.earlier?.run;
    if (earlier && named.includes(earlier)) {
      throw new PawlError(`Run ${id} starts from run ${earlier}, and needs it.`, `Name both: pawl gc ${earlier} ${id}`);
    }
    if (earlier && kept.get(earlier) === null) kept.set(earlier, `run ${id} starts from it`);
  }
  const isKept = (run: string): boolean => Boolean(kept.get(topRun(run)));
  const isSpare = (slot: string): boolean => !holder(path.join(slot, 'lock')) && Slot.isSpare(slot, isKept);
  return {
    runs: ids.map((run) => ({ run, bytes: bytesOf([runFolder(project, run)]), kept: kept.get(run) ?? null })),
    slots: slotsOf(project).filter((slot) => list(slot).length > 1 && isSpare(slot)),
    leftovers: [...leftScratch(project.home), ...(isBusy(project) ? [] : leftoversOf(project))],
  };
}

function whyKept(state: State | undefined, all: State[]): string | null {
  if (!state) return 'it cannot be read';
  const { end, best, baseline, contract, deliveries, attempts } = state;
  if (!end || end.outcome === 'blocked') return end ? 'it waits for a human' : 'it is open';
  if (deliveries.length > 0) return 'undo needs it';
  if (state.pushed?.branch) return 'it knows its branch';
  if (best.snapshot !== baseline.snapshot || baseline.earlier) return 'its best is not applied';
  if (mostPromising(state)) return 'it has an attempt to take';
  if (state.ledger) return 'it has a ledger';
  if (state.list?.items.length) return 'it knows which items are done';
  if (attempts?.some(({ proposals }) => proposals?.some(({ starts }) => starts > 0))) return 'it records an action';
  if (state === all.at(-1) && !isFinal(state)) return 'it is the latest, and can be resumed';
  // A trigger reads these two, and so does `schedule`.
  const loop = all.filter((other) => contract.file && other.contract.file === contract.file);
  return state === loop.at(-1) || state === loop.findLast(isFinal) ? "it is its loop's latest" : null;
}

/** The folders that hold a store and slots. */
export function areasOf({ folder }: Project): string[] {
  const held = pathsIn(folder).filter((area) => path.basename(area).startsWith('held-'));
  return [folder, ...held].filter((area) => lstat(path.join(area, 'store.git')));
}

function slotsOf(project: Project): string[] {
  return areasOf(project).flatMap((area) => pathsIn(path.join(area, 'slots')));
}

/** Some command may be writing snapshots that no journal names yet. */
export function isBusy(project: Project): boolean {
  const { folder } = project;
  const runs = pathsIn(path.join(folder, 'runs'));
  const owners = [folder, ...runs, ...slotsOf(project), ...pathsIn(path.join(folder, 'ticks'))];
  return runs.some(isStarting) || owners.some((owner) => writerOf(owner) ?? holder(path.join(owner, 'delivery.lock')));
}

/** A run has no journal while its first snapshot is taken, and for an instant no starter either. */
function isStarting(run: string): boolean {
  if (run.endsWith('-gone') || lstat(journalFile(run))) return false;
  const starter = path.join(run, 'starter');
  return lstat(starter) ? signer(starter, TEMPORARY_MS) !== undefined : !isOlder(run, INSTANT_MS);
}

function leftoversOf(project: Project): string[] {
  const listed = new Set(listRuns(project).map((id) => runFolder(project, id)));
  return [
    ...pathsIn(path.join(project.folder, 'runs')).filter((run) => !listed.has(run)),
    ...pathsIn(project.folder).filter(
      (file) => /^(checkout|probe)-/.test(path.basename(file)) && isOlder(file, TEMPORARY_MS),
    ),
  ];
}

/** The state of projects whose own folder is no more. `unapplied` counts the runs whose work may be nowhere else. */
export function orphansOf({ home }: Project): { root: string; folder: string; bytes: number; unapplied: number }[] {
  return orphansIn(home).map(({ root, folder }) => {
    const project = { root, home, folder };
    const unapplied = listRuns(project).filter((id) => mayHoldWork(readableRun(project, id)?.state)).length;
    return { root, folder, bytes: bytesOf([folder]), unapplied };
  });
}

function mayHoldWork(state: State | undefined): boolean {
  if (!state?.end || state.end.outcome === 'blocked' || state.ledger) return true;
  const { best, baseline, deliveries, pushed } = state;
  if (mostPromising(state) && deliveries.length === 0 && !pushed) return true;
  const isPushed = pushed?.branch !== undefined && pushed.attempt === best.attempt;
  const isApplied = deliveries.some(({ done, attempt }) => done && attempt === best.attempt);
  return (best.snapshot !== baseline.snapshot || baseline.earlier !== undefined) && !isApplied && !isPushed;
}

/** As `du` counts. It passes over what it may not read, such as an overlay's work folder. */
export function bytesOf(files: string[]): number {
  const lines = files.length > 0 ? spawnSync('du', ['-sk', ...files], { encoding: 'utf8' }).stdout : '';
  return (lines?.match(/^\d+(?=\t)/gm) ?? []).reduce((sum, blocks) => sum + Number(blocks) * 1024, 0);
}
