// A process of its own, so that a refresh reaches the user at once, even where Pawl is busy, suspended or killed.
// Nobody reads its output. What fails is tried again, last of all by Pawl, which reports it.
import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../errors.ts';
import { lstat } from '../files.ts';
import { sign } from '../lock.ts';
import { close, exchange, isInPlace, type Loan, loansIn } from './loan.ts';

const POLL_MS = 1000;

/** Where a new process finds this module, in the bundle too. */
export const file = __filename;

/** Keeps the loans of a folder until standard input closes, as it does however Pawl ends. */
export function keep(folder: string): void {
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => {});
  sign(path.join(folder, 'keeper'));
  const endings = loansIn(folder).map((loan) => {
    const lock = new SharedLock(loan);
    const look = (): void => tried(() => lock.around(() => exchange(folder, loan)));
    const names = [loan.file, loan.copy, loan.lock ?? ''].map((file) => path.basename(file));
    for (const file of [loan.file, loan.copy])
      tried(() => fs.watch(path.dirname(file), (_, name) => names.includes(name ?? '') && look()).on('error', look));
    setInterval(look, POLL_MS);
    look();
    return () => lock.release();
  });
  process.stdin.resume().on('close', () => {
    for (const end of [() => close(folder), ...endings]) tried(end);
    process.exit();
  });
}

/** While one side holds its lock on refreshing, the other side's is held for it. */
class SharedLock {
  private readonly sides: string[];
  private held?: { by: string; mirror: string };

  constructor(private readonly loan: Loan) {
    const { file, copy, lock } = loan;
    this.sides = lock ? [file, copy].map((one) => path.join(path.dirname(one), lock)) : [];
  }

  /** The lock is given up only after the tokens that it guarded have crossed. */
  around(cross: () => void): void {
    const isOver = this.held && !lstat(this.held.by);
    if (isInPlace(this.loan)) tried(() => this.mirror());
    cross();
    if (isOver) this.release();
  }

  release(): void {
    const mirror = this.held?.mirror;
    this.held = undefined;
    if (mirror) tried(() => fs.rmdirSync(mirror));
  }

  private mirror(): void {
    const [by, mirror] = this.sides.toSorted((a, b) => Number(!lstat(a)) - Number(!lstat(b)));
    if (!this.held && by && mirror && lstat(by)) {
      fs.mkdirSync(mirror);
      this.held = { by, mirror };
    }
    // An agent takes a lock that is not touched for a stale one.
    const [source, target] = [this.held?.by, this.held?.mirror].map((one) => (one ? lstat(one) : undefined));
    if (this.held && source && target && Math.abs(source.mtimeMs - target.mtimeMs) > POLL_MS)
      fs.lutimesSync(this.held.mirror, source.atime, source.mtime);
  }
}
