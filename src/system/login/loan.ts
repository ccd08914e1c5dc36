import fs from 'node:fs';
import path from 'node:path';
import { lstat, readText, remove, sha256 } from '../files.ts';
import { withRefresh } from './refresh.ts';
import { readLogin, readPlain, replace, type Store, writeLogin } from './stores.ts';

/** A command works on a copy of a login, so that it can neither delete nor garble the user's. */
export interface Loan extends Store {
  copy: string;
  /** The folder that the agent makes beside the file for as long as it refreshes. */
  lock?: string;
}

/** Puts the copies in their places, and on record in `folder`, which no command may see. */
export function open(folder: string, loans: Loan[]): void {
  for (const loan of loans) {
    const text = readLogin(loan) ?? '';
    for (const file of [path.join(folder, nameOf(loan)), path.join(folder, `${nameOf(loan)}.first`), loan.copy])
      replace(file, text);
  }
  replace(path.join(folder, 'loans.json'), JSON.stringify(loans));
}

export function loansIn(folder: string): Loan[] {
  return JSON.parse(readText(path.join(folder, 'loans.json')) ?? '[]') as Loan[];
}

/** Gives the user a refresh of the copy, and the copy a refresh of the user's. */
export function exchange(folder: string, loan: Loan): void {
  const record = path.join(folder, nameOf(loan));
  const [base = '', users] = [readText(record), readLogin(loan)];
  if (!users || !isInPlace(loan)) return;
  const lent = readPlain(loan.copy) ?? '';
  const merged = withRefresh(base, lent, users);
  if (merged !== users) {
    writeLogin(loan, merged);
    // Only the vendor could tell a made-up token from a real one.
    fs.copyFileSync(`${record}.first`, path.join(folder, '..', `${nameOf(loan)}.before`));
  }
  if (users !== base && merged !== lent) replace(loan.copy, merged);
  if (merged !== base) replace(record, merged);
}

/** A refresh that cannot be stored stays on record, for the next try. */
export function close(folder: string): void {
  for (const loan of loansIn(folder)) exchange(folder, loan);
  remove(folder);
}

/** A command may have put a link in the place of a folder around its copy. */
export function isInPlace({ copy }: Loan): boolean {
  const folder = path.dirname(copy);
  return lstat(folder)?.isDirectory() === true && fs.realpathSync(folder) === folder;
}

export function nameOf({ file }: Store): string {
  return `${sha256(file).slice(0, 12)}-${path.basename(file)}`;
}
