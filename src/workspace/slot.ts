import fs from 'node:fs';
import path from 'node:path';
import { list, readText, remove } from '../system/files.ts';
import { type Lock, tryLock } from '../system/lock.ts';

/** A folder of copies that one run uses at a time. The next run finds them there, and starts warm. */
export class Slot {
  /** A run gets back the slot that holds its maker's unread work, and no other run may take that one. */
  static take(projectFolder: string, run: string, lane?: number): Slot {
    const owner = lane === undefined ? run : `${run}+${lane}`;
    const slots = path.join(projectFolder, 'slots');
    const own = list(slots).find((name) => claimOn(path.join(slots, name))?.owner === owner);
    for (let n = Number(own ?? 1); ; n++) {
      const dir = path.join(slots, String(n));
      const isFree = (): boolean => (claimOn(dir)?.owner ?? owner) === owner;
      const lock = isFree() && tryLock(path.join(dir, 'lock'));
      if (lock) return new Slot(dir, lock, owner);
    }
  }

  /** The folder of the slot that a run has claimed. */
  static heldBy(projectFolder: string, run: string): string | undefined {
    const slots = path.join(projectFolder, 'slots');
    return list(slots)
      .map((name) => path.join(slots, name))
      .find((dir) => claimOn(dir)?.owner === run);
  }

  /** Empties a slot, unless it is in use or holds the unread work of a run that `isKept`. */
  static clear(dir: string, isKept: (run: string) => boolean): void {
    const lock = tryLock(path.join(dir, 'lock'));
    if (!lock) return;
    try {
      if (!Slot.isSpare(dir, isKept)) return;
      // The record of `setup` goes first, so that a kill leaves no half of its work that passes for the whole.
      for (const name of ['setup.json', ...list(dir)]) if (name !== 'lock') remove(path.join(dir, name));
    } finally {
      lock.release();
    }
  }

  static isSpare(dir: string, isKept: (run: string) => boolean): boolean {
    const claim = claimOn(dir);
    return !claim || !isKept(claim.owner.replace(/\+\d+$/, ''));
  }

  private constructor(
    readonly dir: string,
    private readonly lock: Lock,
    private readonly owner: string,
  ) {}

  /** The attempt whose work lies in the workspace, not yet in a snapshot. */
  claimed(): number | undefined {
    return claimOn(this.dir)?.attempt;
  }

  claim(attempt: number): void {
    fs.writeFileSync(path.join(this.dir, 'claim'), `${this.owner} ${attempt}`);
  }

  unclaim(): void {
    remove(path.join(this.dir, 'claim'));
  }

  release(): void {
    this.lock.release();
  }
}

function claimOn(dir: string): { owner: string; attempt: number } | undefined {
  const [owner, attempt] = readText(path.join(dir, 'claim'))?.split(' ') ?? [];
  return owner ? { owner, attempt: Number(attempt) } : undefined;
}
