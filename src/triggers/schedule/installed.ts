import path from 'node:path';
import { amendRecord, type Post } from '../../storage/ticks.ts';
import { list, readText, remove, writeAtomic } from '../../system/files.ts';

/** What `install` wrote, which is all that `remove` needs: the loop file may be gone by then. */
export interface Installed {
  post: Post;
  on: string;
  files: string[];
  /** Of files in the project, as they were written. */
  hashes?: string[];
  /** It ticks on this machine, by the clock. */
  isTimed: boolean;
}

export function installedIn(folder: string): Installed[] {
  const names = list(path.join(folder, 'schedules')).filter((name) => !name.startsWith('.'));
  return names.map((on) => JSON.parse(readText(path.join(folder, 'schedules', on)) ?? ''));
}

export function remember(installed: Installed): void {
  writeAtomic(path.join(installed.post.folder, 'schedules', installed.on), JSON.stringify(installed));
}

export function forget({ post, on }: Installed): void {
  remove(path.join(post.folder, 'schedules', on));
  disarm(post);
}

/** No tick is due any more, unless a scheduler is left to bring it. */
export function disarm(post: Post): void {
  if (!installedIn(post.folder).some(({ isTimed }) => isTimed))
    amendRecord(post, { due: undefined, missed: undefined });
}
