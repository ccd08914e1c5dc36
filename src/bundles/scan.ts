import fs from 'node:fs';
import path from 'node:path';
import type { StoredRun } from '../storage/runs.ts';
import { scannerOf } from '../storage/secrets.ts';
import { fields, orNothing, userGit } from '../system/git.ts';
import { envFilesOf, inCarriedFiles, isEnvFile } from '../system/secrets/places.ts';
import { storeOf } from '../workspace/area.ts';
import { type Leak, leaksIn, leaksInFile, placesOf } from '../workspace/leaks.ts';
import type { Blob, Store } from '../workspace/store.ts';
import { type Extra, snapshotsOf } from './stage.ts';

/** The places in a run's snapshots and staged `files` that hold a key, or a carried value that was not asked for. */
export async function secretsIn(stored: StoredRun, dir: string, files: string[], extras: Extra[]): Promise<string[]> {
  const { project, state } = stored;
  const scanner = scannerOf(project, state);
  const store = storeOf(project, state);
  const baseline = await store.files(state.baseline.snapshot);
  const made = new Map<string, [string, Blob]>();
  for (const snapshot of snapshotsOf(stored))
    for (const { path, after } of await store.diff(state.baseline.snapshot, snapshot))
      if (after) made.set(`${after.id} ${path}`, [path, after]);
  const inRecord = (file: string): Leak[] =>
    leaksInFile(`the run's ${file.replace(/^runs\/[^/]+\//, '')}`, fs.readFileSync(path.join(dir, file)), scanner);
  const old = await leaksIn(store, [...baseline], scanner);
  const leaks = [...old, ...(await leaksIn(store, [...made.values()], scanner)), ...files.flatMap(inRecord)];

  // A setting that the baseline has too gives nothing away, and nor does one of a file that was asked for.
  const carried = extras.includes('carried') ? state.contract.carry.files : [];
  const asked = inCarriedFiles(project.root, { files: carried, home: [] }).map(({ text }) => text);
  const open = new Set([...old.map(({ id }) => id), ...asked]);
  const places = placesOf(leaks.filter(({ id, isKey }) => isKey || !open.has(id)));
  const own = state.baseline.origin ? [] : await ownSettings(project.root, store, baseline);
  const unnamed = own.filter((file) => !places.some((place) => place.startsWith(`${file}:`)));
  return [...places, ...unnamed.map((file) => `${file} (your own settings, which git does not have)`)];
}

/** The env files that a snapshot has and git does not. The project may no longer have them either. */
async function ownSettings(root: string, store: Store, files: Map<string, Blob>): Promise<string[]> {
  const tracked = new Set(fields((await userGit(['ls-files', '-z'], { cwd: root }).catch(orNothing)) ?? ''));
  for (const changed of envFilesOf(root)) tracked.delete(changed);
  const own = [...files].filter(([file]) => isEnvFile(file) && !tracked.has(file));
  const contents = await store.read(own.map(([, blob]) => blob));
  return own.flatMap(([file], i) => (contents[i]?.includes('=') ? file : []));
}
