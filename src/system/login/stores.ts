import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { codeOf } from '../errors.ts';
import { replaceFile } from '../files.ts';

const MAX_BYTES = 1024 ** 2;
const KEYCHAIN_MS = 10_000;

/** Where the user's own sessions keep a login. */
export interface Store {
  file: string;
  /** With it, the login is this item of the macOS keychain, and not the file. */
  keychain?: { service: string; account: string };
}

export function readLogin({ file, keychain }: Store): string | undefined {
  if (keychain)
    return security(['find-generic-password', '-a', keychain.account, '-s', keychain.service, '-w'])?.trim();
  return fs.existsSync(file) ? readPlain(fs.realpathSync(file)) : undefined;
}

export function writeLogin({ file, keychain }: Store, text: string): void {
  if (keychain) {
    const item = ['-a', keychain.account, '-s', keychain.service];
    const args = ['add-generic-password', '-U', ...item, '-X', Buffer.from(text).toString('hex')];
    const line = `${args.map((word) => `"${word}"`).join(' ')}\n`;
    // Standard input keeps it out of the list of processes, but takes only short lines.
    if ((line.length < 4000 ? security(['-i'], line) : security(args)) === undefined)
      throw new Error('The keychain refused the login');
    return;
  }
  const target = fs.realpathSync(file);
  try {
    replace(target, text);
  } catch (error) {
    // A file that is mounted into a container can be written, but not replaced.
    if (!['EBUSY', 'EACCES', 'EROFS', 'ENOSPC'].includes(codeOf(error) ?? '')) throw error;
    fs.writeFileSync(target, text, { flag: 'r+' });
    fs.truncateSync(target, Buffer.byteLength(text));
  }
}

/** A command may have put a link, a pipe or a huge file in the place of its copy. */
export function readPlain(file: string): string | undefined {
  let handle: number | undefined;
  try {
    handle = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stat = fs.fstatSync(handle);
    return stat.isFile() && stat.size <= MAX_BYTES ? fs.readFileSync(handle, 'utf8') : undefined;
  } catch {
    return undefined;
  } finally {
    if (handle !== undefined) fs.closeSync(handle);
  }
}

/** Whole or not at all, and for the user's eyes alone. */
export function replace(file: string, text: string): void {
  replaceFile(file, text, 0o600);
}

function security(args: string[], input = ''): string | undefined {
  const { status, stdout } = spawnSync('security', args, { input, encoding: 'utf8', timeout: KEYCHAIN_MS });
  return status === 0 ? stdout : undefined;
}
