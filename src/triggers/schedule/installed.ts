import path from 'node:path';
import { amendRecord, type TriggerTarget } from '../../storage/ticks.ts';
import { list, readText, remove, writeAtomic } from '../../system/files.ts';

/** What `install` wrote, which is all that `remove` needs: the loop file may be gone by then. */
export interface Installed {
  target: TriggerTarget;
  on: string;
  files: string[];
  /** Of files in the project, as they were written. */
  hashes?: string[];
  /** It ticks on this machine, by the clock. */
  isTimed: boolean;
}

export function installedIn(folder: string): Installed[] {
  const names = list(path.join(folder, 'schedules')).filter((name) => !name.startsWith('.'));
  return names.map((on) => {
    // Earlier releases stored the target as `post`.
    const { post, ...installed } = JSON.parse(readText(path.join(folder, 'schedules', on)) ?? '');
    return { target: post, ...installed };
  });
}

export function remember(installed: Installed): void {
  writeAtomic(path.join(installed.target.folder, 'schedules', installed.on), JSON.stringify(installed));
}

export function forget({ target, on }: Installed): void {
  remove(path.join(target.folder, 'schedules', on));
  disarm(target);
}

/** No tick is due any more, unless a scheduler is left to bring it. */
export function disarm(target: TriggerTarget): void {
  if (!installedIn(target.folder).some(({ isTimed }) => isTimed))
    amendRecord(target, { due: undefined, missed: undefined });
}
