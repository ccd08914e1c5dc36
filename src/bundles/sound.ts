import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Event } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import { isFinal, type State } from '../core/state.ts';
import { clip } from '../core/words.ts';
import { journalFile, readJournal } from '../storage/journal.ts';
import { tried } from '../system/errors.ts';
import { orNothing } from '../system/git.ts';
import { LINK } from '../workspace/import.ts';
import type { Store } from '../workspace/store.ts';
import { unsound } from './manifest.ts';

const MAX_LISTING_BYTES = 200 * 1024 ** 2;
const MAX_TREE_BYTES = 20 * 1024 ** 3;

const snapshot = z.string().regex(/^[\da-f]{40}$/);
const hash = z.string().regex(/^[\da-f]{64}$/);
const inside = z
  .string()
  .refine((file) => !path.isAbsolute(file) && !file.replaceAll('\\', '').split('/').includes('..'));
const check = z.object({
  name: z.string(),
  run: z.string(),
  sarif: inside.optional(),
  packages: z.array(z.object({ dir: inside })).optional(),
  report: z.union([z.string(), z.object({ files: inside })]),
});

/** The parts of a run that Pawl itself takes for paths or for git's arguments, outside the sandbox. */
const soundSchema = z.object({
  project: z.string(),
  contract: z.object({
    dir: inside,
    checks: z.array(check),
    holdouts: z.array(check),
    carry: z.object({ files: z.array(inside), variables: z.array(z.string()), home: z.array(z.string()) }),
  }),
  baseline: z.object({
    snapshot,
    ignore: hash,
    dependencies: z.array(z.string()),
    hidden: z.object({ paths: z.array(inside), names: hash }).optional(),
  }),
  best: z.object({ snapshot }),
});

/** Names the first line of a journal that is cut short, or that its chain vouches for and Pawl cannot follow. */
export function requireWhole(folder: string, run: string): void {
  const { entries, bytes } = readJournal<Event>(folder);
  const bad = (line: number, why: string): Error => unsound(`line ${line} of the journal of run ${run} ${why}`);
  let state: State | undefined;
  for (const [i, entry] of entries.entries()) {
    state = tried(() => fold(state, entry));
    if (!state) throw bad(i + 1, 'is no event that this Pawl writes there');
  }
  if (bytes < fs.statSync(journalFile(folder)).size) throw bad(entries.length + 1, 'is cut short');
}

/** Anyone can write a journal with a whole chain. `parts` are a run and its items. */
export function requireSound(parts: State[]): void {
  for (const part of parts) {
    const [issue] = soundSchema.safeParse(part).error?.issues ?? [];
    if (issue) throw unsound(`the "${issue.path.join('.')}" of run ${part.run} is none that Pawl writes`);
    if (isFinal(part) && !part.contract.discover && !part.baseline.scores)
      throw unsound(`run ${part.run} ends well, and never measured its baseline`);
  }
  if (new Set(parts.map(({ baseline }) => baseline.hidden?.names)).size > 1)
    throw unsound('its items have other holdouts than their list');
}

/** A small pack can name one tree a billion times. And Pawl creates `dir`, which behind a link could be anywhere. */
export async function requireSoundSnapshots(store: Store, parts: State[]): Promise<void> {
  const snapshots = new Set(parts.flatMap(({ baseline, best }) => [baseline.snapshot, best.snapshot]));
  const folded = (file: string): string => path.normalize(file).normalize().toLowerCase();
  const dirs = [...new Set(parts.map(({ contract }) => folded(contract.dir)))];
  for (const snapshot of snapshots) {
    const listing = await store
      .git(['ls-tree', '-r', '-t', '-l', '-z', snapshot], { maxBytes: MAX_LISTING_BYTES })
      .catch(orNothing);
    if (!listing) throw unsound(`it lacks the snapshot ${snapshot}`);
    let bytes = 0;
    for (const [, mode, size, file = ''] of String(listing).matchAll(/(\d{6}) \w+ \w+ +(\d+|-|BAD)\t([^\0]*)/g)) {
      if (size === 'BAD' || /(^|\/)(\.\.?|\.git|)(\/|$)/i.test(file))
        throw unsound(`a snapshot holds ${clip(file, 200)}, which none can`);
      if (mode === LINK && dirs.some((dir) => dir.startsWith(`${folded(file)}/`)))
        throw unsound(`its commands would start behind the link ${clip(file, 200)}`);
      bytes += Number(size) || 0;
    }
    if (listing.length === MAX_LISTING_BYTES || bytes > MAX_TREE_BYTES)
      throw unsound('a snapshot is larger than the limit of 20 GB, or of some 2 million files');
  }
}
