import type { Outcome } from '../core/events.ts';

/** What `apply` or `undo` changed. This shape is public. */
export interface Delivered {
  run: string;
  /** Anything but `success` and `no-op` means that the work is unfinished. */
  outcome: Outcome | null;
  /** The attempt whose work it is. */
  attempt: number;
  branch: string | null;
  /** The pull request. */
  url: string | null;
  /** Empty when there was nothing to change. */
  files: { path: string; change: 'added' | 'modified' | 'deleted' }[];
  /** Files of the user's that were left out: uncommitted ones from a branch, or edited ones from an `undo`. */
  left?: string[];
  /** The tasks that are done, and that the plan in the user's files no longer has under those words. */
  unticked?: string[];
  /** Only for an attempt that was named: what is wrong with it. */
  faults?: string[];
}
