import type { TestStatus } from '../../core/results.ts';

/** A result as a runner gave it, before it has an id. */
export interface Case {
  /** Absolute, or relative to the root. */
  file?: string;
  /** From the outermost suite to the test. Empty for the file itself. */
  names: string[];
  status: TestStatus;
  message?: string;
  /** It failed, and a later entry that may be its retry passed. */
  isRetried?: boolean;
}

/** What one runner or one report file gave. */
export interface Batch {
  format: string;
  cases: Case[];
}

export const MAX_REPORT_BYTES = 200 * 1024 ** 2;
export const MAX_NESTING = 100;

const STATUSES = new Set(['pass', 'fail', 'skip', 'todo', 'error']);

/** JSON from outside may hold anything where a name belongs. A message decides nothing, and `identify` drops an odd one. */
export function isCase(value: unknown): value is Case {
  const { file, names, status } = Object(value);
  const isNamed = Array.isArray(names) && [file ?? '', ...names].every((name) => typeof name === 'string');
  return isNamed && STATUSES.has(status);
}

export function isRed({ status }: Case): boolean {
  return status === 'fail' || status === 'error';
}

/** A copy, since a slice would keep the whole chunk of output that it came from alive. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}

/** An error that belongs to no one test file. */
export function runError(name: string, message: string): Case {
  return { names: [name], status: 'error', message };
}
