import path from 'node:path';
import { areasOf, bytesOf, type DiskUse, diskUseOf, orphansOf } from '../../bundles/disk-use.ts';
import { collect } from '../../bundles/gc.ts';
import { count, size, some } from '../../core/words.ts';
import { findProject, type Project } from '../../storage/home.ts';
import { listRuns, runningRuns } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { atMost } from '../../text/rows.ts';
import { Live } from '../../views/live.ts';
import type { Row } from '../../views/text.ts';
import { ask, declined, willAsk } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

const SHOWN_RUNS = 15;

export async function gc(named: string[], flags: CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  for (const run of named) requireRemovable(project, run);
  const diskUse = diskUseOf(project, named);
  const before = bytesOf([project.folder]);
  const spare = bytesOf([...diskUse.slots, ...diskUse.leftovers]);
  const orphans = orphansOf(project);
  const staying = diskUse.runs.filter(({ kept }) => kept);
  const going = diskUse.runs.filter(({ kept }) => !kept);
  new Live(progressStream(flags)).print([
    ['Takes', `${size(before)}, in ${project.folder}`],
    ['Snapshots', size(bytesOf(areasOf(project).map((area) => path.join(area, 'store.git'))))],
    runRow('Stays', staying),
    runRow('Goes', going),
    ['Copies', ...(spare > 0 ? [`${size(spare)} can go. The next run makes its own, and so starts slower.`] : [])],
    ['Orphans', ...orphans.map(orphanLine)],
  ]);

  const document = { bytes: before, runs: diskUse.runs, orphans };
  if (!flags.yes && !willAsk(flags)) {
    return answer(flags, { ...document, removed: [], freed: 0 }, [
      ['To free it', ['pawl gc', ...named, '--yes'].join(' ')],
    ]);
  }
  const question = `Remove ${going.length > 0 ? `${count(going.length, 'run')} and ` : ''}the spare copies?`;
  if (willAsk(flags) && !(await ask(question, flags, undefined, named.length === 0))) throw declined();
  const isWhole = await collect(project, diskUse, () => diskUseOf(project, named));
  const left = listRuns(project);
  const removed = going.map(({ run }) => run).filter((run) => !left.includes(run));
  const freed = Math.max(0, before - bytesOf([project.folder]));
  answer(flags, { ...document, removed, freed }, [
    ['Freed', size(freed), ...(isWhole ? [] : ['Snapshots stay for now, since another command is at work here.'])],
    ['To free more', ...(left.length > 0 ? ['pawl gc RUN'] : [])],
  ]);
}

function orphanLine({ root, folder, bytes, unapplied }: ReturnType<typeof orphansOf>[number]): string {
  if (unapplied === 0) return `${root} is gone. Delete ${folder} to free ${size(bytes)}.`;
  const work = `${folder} (${size(bytes)}) holds the unapplied work of ${count(unapplied, 'run')}`;
  return `${root} is gone, and ${work}. If the project has moved, run this there: pawl status`;
}

/** The largest first. */
function runRow(label: string, runs: DiskUse['runs']): Row {
  const lines = runs
    .toSorted((a, b) => b.bytes - a.bytes)
    .map(({ run, bytes, kept }) => `${run} ${size(bytes).padStart(8)}${kept ? `  ${kept}` : ''}`);
  return [label, ...atMost(lines, SHOWN_RUNS)];
}

function requireRemovable(project: Project, run: string): void {
  const ids = listRuns(project);
  if (!ids.includes(run)) {
    throw new PawlError(`This project has no run "${run}".`, `Its runs are: ${some(ids.reverse(), 5) || 'none'}`);
  }
  if (runningRuns(project).includes(run)) {
    throw new PawlError(`Run ${run} is working.`, `Stop it first: pawl stop --run ${run}`);
  }
}
