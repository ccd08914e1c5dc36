import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { lstat } from '../system/files.ts';
import type { Site } from '../system/site.ts';
import { Copy } from './copy.ts';
import { hasRoom } from './dependencies.ts';
import type { Store } from './store.ts';

/** Writes the baseline into a prepared copy's scratch folder, with links to that copy's dependencies. Returns its folder. */
export async function putBeside(site: Site, baseline: Snapshot, dependencies: string[], store: Store): Promise<string> {
  const dir = path.join(site.scratch, 'baseline');
  await new Copy(store, dir, `${dir}.index`).moveTo(baseline, []);
  for (const folder of dependencies) {
    const link = path.join(dir, folder);
    if (!hasRoom(dir, folder) || lstat(link)) continue;
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(path.join(site.root, folder), link);
  }
  return dir;
}
