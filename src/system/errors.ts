import fs from 'node:fs';
import path from 'node:path';

/** Git's errors have no code, and some do not even name their cause. */
const NO_ROOM =
  /ENOSPC|EDQUOT|No space left|quota exceeded|Out of diskspace|unable to write (file|new.index)|couldn't write '/i;

/** A fault that the user can mend: what is wrong, and what to do about it. */
export class PawlError extends Error {
  override readonly name = 'PawlError';

  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

/** A stored record is not as Pawl wrote it. `fault` says which. */
export class DamagedRecord extends PawlError {
  constructor(
    readonly fault: string,
    file = 'that file',
    effect = '',
  ) {
    super(`${fault}${effect}.`, `Restore ${file}, or start a new run.`);
  }
}

/** The system's name for an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a step whose failure only means that it has no result. */
export function tried<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

export function isDiskFull(error: unknown): boolean {
  return NO_ROOM.test(messageOf(error));
}

export function diskFull(): PawlError {
  return new PawlError(
    'The disk is full. Nothing that was recorded is lost.',
    'Free some space (pawl gc may), then repeat the command, or go on with a run that had started: pawl resume',
  );
}

/** Puts the system's refusals, which may come from any read or write, into words. Other errors stay as they are. */
export function explained(thrown: unknown): unknown {
  if (thrown instanceof PawlError) return thrown;
  const error = trueCause(thrown);
  const message = messageOf(error);
  if (isDiskFull(error)) return diskFull();
  if (message.includes('uv_cwd')) return new PawlError('The current folder is gone.', 'Change into your project.');
  if (/read-only file system/i.test(message)) {
    const { path: file, dest = file } = error as { path?: string; dest?: string };
    return new PawlError(
      `Pawl must write to a disk that is read-only: ${dest ? path.dirname(dest) : message.split('\n')[0]}`,
      "Make it writable, and repeat the command. If it is Pawl's state folder, you can set PAWL_HOME to a copy of it.",
    );
  }
  if (!['EACCES', 'EPERM', 'ENOTDIR', 'EEXIST', 'EFBIG'].includes(codeOf(error) ?? '')) return error;
  return new PawlError(
    `The system refused: ${message}.`,
    "Mend that path. If it is Pawl's state folder, you can set PAWL_HOME to another one.",
  );
}

/** When Node cannot make a folder with its parents, it says `ENOENT`, whatever the cause. Making one alone tells. */
function trueCause(error: unknown): unknown {
  const { code, syscall, path: wanted } = Object(error) as NodeJS.ErrnoException;
  if (code !== 'ENOENT' || syscall !== 'mkdir' || !wanted) return error;
  let folder = path.resolve(wanted);
  while (!fs.existsSync(path.dirname(folder))) folder = path.dirname(folder);
  try {
    fs.mkdirSync(folder);
    fs.rmdirSync(folder);
    return error;
  } catch (cause) {
    return cause;
  }
}

export function succeeds(step: () => unknown): boolean {
  return tried(() => [step()]) !== undefined;
}

export class GitError extends Error {
  override readonly name = 'GitError';
}

/** Git could not read what Pawl had stored. */
export class DamagedStore extends GitError {
  constructor(
    readonly dir: string,
    cause: string,
  ) {
    super(cause);
  }
}
