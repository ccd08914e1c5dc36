/** Where items come from: a command, or the unchecked boxes of a plan. */
export type Discover = ({ run: string } | { tasks: string }) & { workers: number; maxItems: number | null };

export interface Item {
  id: string;
  /** All of it, as `PAWL_ITEM` has it. */
  json: string;
  /** For a task: the user's own words, where its box is, and whether they say that no test can show it. */
  task?: { text: string; line: number; isUntestable: boolean; hasParts?: boolean };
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
}
