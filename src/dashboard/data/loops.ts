import path from 'node:path';
import { findLoop } from '../../loop-file/find.ts';
import type { Project } from '../../storage/home.ts';
import { FAILING, readRecord, type TickStatus, targetFolders, tickStatuses } from '../../storage/ticks.ts';
import { tried } from '../../system/errors.ts';
import { list } from '../../system/files.ts';
import { shellWord } from '../../system/quote.ts';
import type { Listed } from './listed.ts';

/** `latest` is the last run that it had to start. */
export type ListedLoop = TickStatus & { latest?: Listed };

/** The scheduled loops, and those of their troubles that no run in `needs` tells of. `runs` are newest first. */
export function loopsOf(
  project: Project,
  runs: Listed[],
  needs: Listed[],
): { loops: ListedLoop[]; troubles: Listed[] } {
  const installed = targetFolders(project)
    .filter((folder) => list(path.join(folder, 'schedules')).length > 0)
    .map((folder) => readRecord(folder).loop);
  const all = tickStatuses(project).map((status) => ({
    ...status,
    latest: runs.find(({ loop }) => loop === status.loop),
  }));
  const loops = all.filter(({ loop }) => tried(() => findLoop(loop, project.root, project.root)));
  // A loop that was renamed or deleted matters only while a scheduler still calls it.
  const orphans = all.filter((one) => !loops.includes(one) && installed.includes(one.loop));
  const removals = orphans.map(({ loop: title }) => {
    const text = `Its file is gone, and it is still scheduled. To end that: pawl schedule remove ${shellWord(title)}`;
    return { title, status: 'failing', text };
  });
  return { loops, troubles: [...removals, ...loops.flatMap((loop) => troubleOf(loop, needs))] };
}

function troubleOf({ loop: title, missed, failures, last, latest }: ListedLoop, needs: Listed[]): Listed[] {
  const run = last?.run ?? undefined;
  if (failures >= FAILING)
    return [{ title, run, status: 'failing', text: `It has failed ${failures} times in a row. ${last?.reason ?? ''}` }];
  const text = `It was due at ${missed}, and did not start on time. See: pawl schedule list`;
  if (missed) return [{ title, status: 'missed', text }];
  // The work that it waited for may have been applied since.
  const isTold = needs.some(({ run }) => run === latest?.run) || latest?.place === 'applied';
  return last?.result === 'waiting' && !isTold
    ? [{ title, run: latest?.run, status: 'waiting', text: last.reason }]
    : [];
}
