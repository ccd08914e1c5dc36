/** A fault that the user can mend: what is wrong, and what to do about it. */
export class PawlError extends Error {
  override readonly name = 'PawlError';
  readonly hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}

/** The system's name for an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** It reads the words, since git's errors have no code. */
export function isDiskFull(error: unknown): boolean {
  return /ENOSPC|EDQUOT|No space left|quota exceeded|Out of diskspace/i.test(messageOf(error));
}

export function diskFull(): PawlError {
  return new PawlError(
    'The disk is full. Nothing that was recorded is lost.',
    'Free some space (pawl gc may), then repeat the command, or go on with a run that had started: pawl resume',
  );
}

/** Puts the system's refusals, which may come from any read or write, into words. Other errors stay as they are. */
export function explained(error: unknown): unknown {
  if (error instanceof PawlError) return error;
  const message = messageOf(error);
  if (isDiskFull(error)) return diskFull();
  if (message.includes('uv_cwd')) return new PawlError('The current folder is gone.', 'Change into your project.');
  if (/read-only file system/i.test(message)) {
    return new PawlError(
      `A folder that Pawl must write to is read-only: ${message.split('\n')[0]}`,
      "Make it writable, and repeat the command. If it is Pawl's state folder, you can set PAWL_HOME to a copy of it.",
    );
  }
  if (!['EACCES', 'EPERM', 'ENOTDIR', 'EEXIST', 'EFBIG'].includes(codeOf(error) ?? '')) return error;
  return new PawlError(
    `The system refused: ${message}.`,
    "Mend that path. If it is Pawl's state folder, you can set PAWL_HOME to another one.",
  );
}
