/** Where items come from: a command, or the open tasks of a plan. */
export type Discover = ({ run: string } | { tasks: string }) & { workers: number; maxItems: number | null };

export interface Item {
  id: string;
  /** All of it, as `PAWL_ITEM` has it. */
  json: string;
  /** The ids of the open items that it names as its dependencies. */
  needs?: string[];
  /** The dependencies that are nowhere to be found, and are taken as done. */
  absent?: string[];
  task?: Task;
}

/** A task of a plan. */
export interface Task {
  /** The user's own words. */
  text: string;
  /** Where it begins, counted from 0. */
  line: number;
  /** Its words say that no test can show it. */
  isUntestable: boolean;
  hasParts?: boolean;
  /** The headings above it, outermost first. */
  headings?: string[];
  /** What belongs to it beyond `text`, such as its section's body or its acceptance criteria. */
  details?: string;
}

/** What looks like an open task of a plan, and is not worked. */
export interface Unworked {
  /** Counted from 1. */
  line: number;
  text: string;
  reason: string;
}

/** What discovery found. */
export interface Found {
  items: Item[];
  /** Found, and done in an earlier run. */
  skipped: number;
  /** Found, and waiting for a human in an earlier run. */
  held: { id: string; run: string }[];
  /** Found, and beyond `max-items`. */
  left: number;
  unworked?: Unworked[];
}

const SHORT_TASK = 60;

/** A task's words for a line that is cut. The tasks above it would leave no room for what sets it apart. */
export function ownWords({ task, json }: Item): string | undefined {
  return task && task.text.length > SHORT_TASK ? JSON.parse(json).text : task?.text;
}
