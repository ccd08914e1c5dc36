import fs from 'node:fs';
import path from 'node:path';
import { create } from 'tar';
import { some } from '../core/words.ts';
import { readJournal } from '../storage/journal.ts';
import { runFolder, type StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { lstat, remove } from '../system/files.ts';
import { asMarkdown, reportOf } from '../views/report/report.ts';
import { BUNDLE_FORMAT, filesIn, hashesIn, LIMITS, MANIFEST, MAX_BYTES, MAX_FILES } from './manifest.ts';
import { secretsIn } from './scan.ts';
import { withScratch } from './scratch.ts';
import { CARRIED, type Extra, PACK, stage } from './stage.ts';

/** Writes a run into one file, from which another machine can verify it. Gives the hash that `verify` will show. */
export async function writeBundle(stored: StoredRun, file: string, extras: Extra[]): Promise<string> {
  if (lstat(file)) throw new PawlError(`${file} exists already.`, 'Remove it, or give another name.');
  if (!fs.existsSync(path.dirname(file)))
    throw new PawlError(`There is no folder ${path.dirname(file)}.`, 'Create it.');
  return withScratch(stored.project.home, async (dir) => {
    await stage(stored, dir, extras);
    fs.writeFileSync(path.join(dir, 'report.md'), asMarkdown(await reportOf(stored, ['pawl verify BUNDLE'])));
    const names = filesIn(dir);
    requireFit(dir, names);
    if (!extras.includes('secrets')) await requireNoSecret(stored, dir, names, extras);

    const manifest = { format: BUNDLE_FORMAT, run: stored.state.run, files: Object.fromEntries(await hashesIn(dir)) };
    fs.writeFileSync(path.join(dir, MANIFEST), JSON.stringify(manifest, null, 2));
    const draft = `${file}.part`;
    try {
      await create({ file: draft, cwd: dir, gzip: true, portable: true }, [MANIFEST, ...names]);
      fs.renameSync(draft, file);
    } finally {
      remove(draft);
    }
    return readJournal(runFolder({ ...stored.project, folder: dir }, stored.state.run)).hash;
  });
}

/** A bundle that `verify` would refuse is not written. */
function requireFit(dir: string, names: string[]): void {
  const stats = names.map((name) => fs.lstatSync(path.join(dir, name)));
  const link = names.find((_, i) => !stats[i]?.isFile());
  if (link) throw new PawlError(`A bundle holds no links, and ${link} is one.`, 'Leave out --include holdouts.');
  if (names.length >= MAX_FILES || stats.reduce((sum, { size }) => sum + size, 0) >= MAX_BYTES) {
    throw new PawlError(`This run is larger than a bundle's limit of ${LIMITS}.`, 'Verify it here: pawl verify');
  }
}

async function requireNoSecret(stored: StoredRun, dir: string, names: string[], extras: Extra[]): Promise<void> {
  // Whoever asks for carried files knows what they are for.
  const scanned = names.filter((name) => name !== PACK && !name.startsWith(`${CARRIED}/`));
  const places = await secretsIn(stored, dir, scanned, extras);
  if (places.length === 0) return;
  throw new PawlError(
    `Nothing was written: there seems to be a secret in ${some(places, 10)}.`,
    'Taking it out would change what was measured. Start a new run without it (a file that git ignores stays out), or if it is harmless, add --include secrets.',
  );
}
