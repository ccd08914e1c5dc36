import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, PawlError } from '../errors.ts';
import { list, lstat } from '../files.ts';
import { sign, signer, tryLock } from '../lock.ts';
import { close, type Loan, nameOf, open } from './loan.ts';
import { isDue } from './refresh.ts';
import { readLogin, type Store } from './stores.ts';

const LAUNCH = 'require(process.argv[1]).keep(process.argv[2])';
const WAIT_MS = 20_000;
const POLL_MS = 200;
const UNSEEN_MS = 7 * 86_400_000;

/** A new folder for the loans of one command. Those that a crash of the machine left open are closed first. */
export function loanFolder(logins: string): string {
  fs.mkdirSync(logins, { recursive: true, mode: 0o700 });
  for (const folder of list(logins).flatMap((name) => (name.startsWith('loan-') ? path.join(logins, name) : []))) {
    const [lender = '', keeper = ''] = ['lender', 'keeper'].map((name) => path.join(folder, name));
    if (lstat(lender) && !signer(lender, UNSEEN_MS) && !signer(keeper, UNSEEN_MS)) settle(folder);
  }
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(logins, 'loan-')));
  sign(path.join(folder, 'lender'));
  return folder;
}

/** Lends the logins for as long as `run` takes, and then removes the folder. */
export async function lending<T>(folder: string, loans: Loan[], run: () => Promise<T>): Promise<T> {
  if (loans.length === 0) return run().finally(() => settle(folder));
  open(folder, loans);
  const { file } = await import('./keeper.ts');
  const keeper = spawn(process.execPath, ['-e', LAUNCH, file, folder], {
    cwd: '/',
    env: { PATH: process.env.PATH, HOME: process.env.HOME },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = once(keeper, 'exit').catch(() => {});
  try {
    return await run();
  } finally {
    keeper.stdin.on('error', () => {}).end();
    await ended;
    settle(folder);
  }
}

/**
 * A refresh token can be spent once. So while a login is due, one command starts, and the others wait until it has
 * refreshed. They do not wait long, since it may never do so.
 */
export async function inTurn<T>(
  logins: string,
  stores: Store[],
  run: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const due = stores.find((store) => isDue(readLogin(store) ?? ''));
  if (!due) return run();
  const isRefreshed = (): boolean => !isDue(readLogin(due) ?? '');
  fs.mkdirSync(logins, { recursive: true, mode: 0o700 });
  for (const end = performance.now() + WAIT_MS; performance.now() < end && !signal?.aborted && !isRefreshed(); ) {
    const lock = tryLock(path.join(logins, `${nameOf(due)}.lock`));
    if (lock) return run().finally(() => lock.release());
    await delay(POLL_MS);
  }
  return run();
}

function settle(folder: string): void {
  try {
    close(folder);
  } catch (error) {
    // Another Pawl may have been quicker.
    if (!lstat(folder)) return;
    throw new PawlError(
      `An agent's refreshed login could not be stored: ${messageOf(error)}`,
      `Mend that before you start the agent yourself, then run: pawl resume. Until then the login is kept in ${folder}`,
    );
  }
}
