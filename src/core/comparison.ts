/** What the command printed on two snapshots. */
export interface Comparison {
  seed: string;
  /** How many lines it printed on the first. */
  lines: number;
  /** It failed on one side, or printed nothing on the first. */
  fault?: { side: 'before' | 'after'; why: string; output: string };
  /** Where the two part, and how each goes on from there. */
  difference?: { line: number; before: string; after: string };
}

export interface Sameness {
  seed: string;
  lines: number;
  holds: boolean;
}
