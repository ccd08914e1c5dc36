import type { Snapshot } from '../../core/events.ts';

/** The project's repository as copies show it, frozen when the run began. */
export interface History {
  /** The commit that was checked out, and its branch, as a whole ref. */
  head: string;
  branch?: string;
  /** The snapshot that holds that commit's files. None if the user had changes of their own. */
  committed?: Snapshot;
  /** By their whole names. A symbolic one has `ref: ` before its target. */
  refs: Record<string, string>;
  /** Sections for a copy's `.git/config`. */
  config: string;
  /** Where a shallow clone ends. */
  shallow?: string;
  /** Why old commits have the baseline's files in place of their own. */
  outlined?: string;
  /** In seconds, for the commit that holds a candidate. */
  time: number;
}

/** A history, and the folder of its objects. */
export interface StoredHistory extends History {
  objects: string;
}

export const SYMBOLIC = 'ref: ';

/** The objects that some refs name, as lines for git's `--stdin`. */
export function tipsOf({ head, refs }: Pick<History, 'head' | 'refs'>): string[] {
  return [...new Set([head, ...Object.values(refs)])].filter((id) => !id.startsWith(SYMBOLIC));
}

export function asLines(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
