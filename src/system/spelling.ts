import path from 'node:path';
import { list, lstat } from './files.ts';

/** How a folder's paths are spelled on disk. Where the disk ignores case, other spellings reach them too. */
export class Spelling {
  /** Each folder is listed once, so a change on disk needs a new `Spelling`. */
  private readonly listings = new Map<string, Set<string>>();

  constructor(private readonly root: string) {}

  /** The path as the disk spells it, if it exists. Listings decide, since FUSE remembers other spellings too long. */
  of(file: string): string | undefined {
    let found = '';
    for (const given of file.split('/')) {
      const name = this.nameIn(found, given);
      if (name === undefined) return undefined;
      found = path.join(found, name);
    }
    return found;
  }

  private nameIn(folder: string, name: string): string | undefined {
    const names = this.listings.get(folder) ?? new Set(list(path.join(this.root, folder)));
    this.listings.set(folder, names);
    if (names.has(name)) return name;
    if (!lstat(path.join(this.root, folder, name))) return undefined;
    return [...names].find((other) => folded(other) === folded(name));
  }
}

/** The same for all spellings that such a disk takes for one. A Mac's also ignores how an accent is encoded. */
export function folded(file: string): string {
  return file.normalize().toUpperCase().toLowerCase();
}

/** Whether a path that exists can be reached in another case too. */
export function hasOtherCase(root: string, file: string): boolean {
  const name = path.basename(file);
  const other = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  return other !== name && lstat(path.join(root, path.dirname(file), other)) !== undefined;
}
