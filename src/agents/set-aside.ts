import fs from 'node:fs';
import path from 'node:path';

/** Renames what an agent would load from a checker's copy. So it can still be reviewed. */
export function setAside(folder: string, isLoaded: (name: string, file: string) => boolean): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (isLoaded(entry.name, file)) fs.renameSync(file, unusedName(file));
    else if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name)) setAside(file, isLoaded);
  }
}

function unusedName(file: string): string {
  return fs.lstatSync(file, { throwIfNoEntry: false }) ? unusedName(`${file}.off`) : file;
}
