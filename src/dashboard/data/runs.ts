import type { Project } from '../../storage/home.ts';
import { journalFile, writerOf } from '../../storage/journal.ts';
import { readMeters } from '../../storage/meter.ts';
import { readRun, runFolder, type StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { lstat } from '../../system/files.ts';

/** A project's runs. The page asks several times a second, so a journal is folded again only when it has changed. */
export class Runs {
  private readonly known = new Map<string, { stamp: string; stored: StoredRun }>();

  constructor(readonly project: Project) {}

  read(id: string): StoredRun {
    if (!/^[\d-]{1,30}(\.\d{1,9})?$/.test(id))
      throw new PawlError('That is no id of a run.', 'Choose one of the runs.');
    const folder = runFolder(this.project, id);
    const file = lstat(journalFile(folder));
    const stamp = JSON.stringify([file?.size, file?.ctimeMs, writerOf(folder), readMeters(folder)]);
    const known = this.known.get(id);
    if (known?.stamp === stamp) return known.stored;
    const stored = readRun(this.project, id);
    this.known.set(id, { stamp, stored });
    return stored;
  }
}
