import path from 'node:path';
import type { Package } from '../../core/contract.ts';
import type { Snapshot } from '../../core/events.ts';
import { isWithin } from '../../system/files.ts';
import { fields, orNothing } from '../../system/git.ts';
import { isDocumentation } from '../../workspace/kinds.ts';
import type { Store } from '../../workspace/store.ts';

/** Where to look for imports that no manifest declares. `names` are what the packages are called, by their folders. */
export interface Imports {
  store: Store;
  snapshot: Snapshot;
  names: Map<string, string | undefined>;
}

/** The packages that hold `files`, and those that use them. A file outside the inner packages reaches them all. */
export async function reachedBy(files: string[], packages: Package[], imports: Imports): Promise<Package[]> {
  const innerFirst = packages.toSorted((a, b) => b.dir.length - a.dir.length);
  const ownerOf = (file: string): Package | undefined => innerFirst.find(({ dir }) => holds(dir, file));
  const reached = new Set<Package>();
  for (const owner of files.map(ownerOf))
    for (const one of packages) if (!owner || holds(owner.dir, one.dir)) reached.add(one);
  for (const { dir } of reached) {
    for (const one of packages) if (one.needs.includes(dir)) reached.add(one);
    if (reached.size === packages.length) break;
    for (const user of (await filesNaming(dir, imports)).map(ownerOf)) if (user) reached.add(user);
  }
  return packages.filter((one) => reached.has(one));
}

export function holds(dir: string, file: string): boolean {
  return isWithin(`/${dir}`, `/${file}`);
}

/** In a workspace, a sibling can be imported by its name or its path without being declared. */
async function filesNaming(dir: string, { store, snapshot, names }: Imports): Promise<string[]> {
  if (!names.has(dir)) return [];
  const name = names.get(dir);
  const starts = [`../${path.basename(dir)}`, `/${dir}`, ...(name ? [`'${name}`, `"${name}`] : [])];
  const texts = starts.flatMap((start) => ['/', "'", '"'].flatMap((end) => ['-e', start + end]));
  const found = await store.git(['grep', '-IlzF', ...texts, snapshot]).catch(orNothing);
  const files = found ? fields(found).map((file) => file.slice(snapshot.length + 1)) : [];
  return files.filter((file) => !isDocumentation(file));
}
