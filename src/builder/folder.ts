import fs from 'node:fs';
import path from 'node:path';
import { codeOf, PawlError } from '../system/errors.ts';
import { lstat, remove, removeAndPrune } from '../system/files.ts';
import { HOSTS } from './plan.ts';

export function requireFree(name: string, root: string): void {
  const folders = Object.values(HOSTS).map((skills) => `${skills}/${name}`);
  const holder = folders.find((folder) => lstat(path.join(root, folder)));
  if (holder) throw new PawlError(`${holder} exists already.`, 'Choose another name, or move that folder away.');
}

/** Gives `work` a folder with these files in the project, which is gone afterwards even if Pawl is cut short. */
export async function staged<T>(
  root: string,
  files: Record<string, string>,
  work: (stage: string) => T | Promise<T>,
): Promise<T> {
  const stage = fs.mkdtempSync(path.join(root, '.pawl-new-'));
  const clear = (): void => remove(stage);
  process.on('exit', clear);
  try {
    fs.mkdirSync(path.join(stage, 'new'));
    for (const [name, text] of Object.entries(files)) {
      fs.writeFileSync(path.join(stage, 'new', name), text, { mode: text.startsWith('#!') ? 0o777 : 0o666 });
    }
    return await work(path.join(stage, 'new'));
  } finally {
    clear();
    process.off('exit', clear);
  }
}

/** Puts a staged folder and a first state in place, both or neither. An existing state stays. */
export function install(root: string, stage: string, folder: string, firstState: string): void {
  const name = path.basename(folder);
  const at = (file: string): string => path.join(root, file);
  const state = `loops/${name}/STATE.md`;
  const isFirst = !lstat(at(state));
  // The name may have been taken while the check ran.
  requireFree(name, root);
  try {
    fs.mkdirSync(path.dirname(at(state)), { recursive: true });
    if (isFirst) fs.writeFileSync(at(state), firstState);
    fs.mkdirSync(path.dirname(at(folder)), { recursive: true });
    fs.renameSync(stage, at(folder));
  } catch (error) {
    if (isFirst) removeAndPrune(root, state);
    const hint = "Both must be writable folders. In an agent's sandbox, allow this command to write there.";
    throw new PawlError(`${folder} and loops/${name} could not be written (${codeOf(error)}), so neither was.`, hint);
  }
}
