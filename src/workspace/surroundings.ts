import path from 'node:path';
import { isWithin, real } from '../system/files.ts';
import { otherCheckouts } from './access.ts';
import type { Supply } from './dependencies.ts';
import { credentialFiles, isSecret } from './home/credentials.ts';
import { privateFolders } from './home/folders.ts';
import { MANIFEST, Neighbours, type References } from './home/neighbours.ts';
import { LINK } from './import.ts';
import type { Setting } from './runner.ts';
import { search } from './searches.ts';
import { canCopy, namedInCode, withinReach } from './siblings.ts';

/** What must stand beside a copy that is not at the project's own path, by its path from the project. */
export interface Siblings {
  copied: Supply[];
  /** Those that a sandbox keeps from harm, or that cannot be copied. */
  linked: string[];
}

export async function referencesOf({ project, store, baseline }: Setting): Promise<References> {
  const find = async (): Promise<References['files']> =>
    Array.from(await store.files(baseline)).flatMap(([file, { mode }]) =>
      mode === LINK || MANIFEST.test(file) ? [[file, mode === LINK]] : [],
    );
  const [files, named] = await Promise.all([
    search(store, 'references', [baseline, MANIFEST.source], find),
    namedInCode(project, store, baseline),
  ]);
  return { files, named };
}

export function siblingsOf(
  { project, unseen, sandbox }: Setting,
  references: References,
  installed: string[],
): Siblings {
  const kept = [...unseen, ...otherCheckouts(project), ...credentialFiles(process.env)];
  const closed = [...kept, ...privateFolders(process.env)];
  const mayGive = (file: string): boolean =>
    !closed.some((one) => isWithin(file, one)) && !kept.some((one) => isWithin(one, file)) && !isSecret(file);
  const neighbours = new Neighbours(project, process.env, mayGive);
  neighbours.addProject(references);
  for (const folder of installed) neighbours.addInstalled(folder);

  const all = withinReach(project, [...neighbours.relative].filter(real));
  const linked = all.filter((file) => sandbox || !canCopy(path.resolve(project, file)));
  return {
    linked,
    copied: all.filter((file) => !linked.includes(file)).map((file) => ({ path: file, root: project })),
  };
}
