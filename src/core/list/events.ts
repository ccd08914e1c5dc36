import type { IgnoredWork, Outcome, Snapshot } from '../events.ts';
import type { Found } from './item.ts';

/** How an item's own run ended. */
export interface ItemResult {
  outcome: Outcome;
  reason: string;
  attempts: number;
  gates: { id: string; summary: string }[];
  /** Its best, if that meets its goal. A gate may still wait. */
  work?: Snapshot;
  /** Its maker's reason why no test shows that work. */
  untested?: string;
  /** What its best lacks, because the project ignores it. */
  ignored?: IgnoredWork[];
  /** The cause will stop every other item too: no agent can work, or a halting guard failed. */
  halts?: boolean;
  /** Its run is of no more use, and `resume` gives it a new one. */
  isVoid?: boolean;
}

export type ItemEvent =
  | ({ type: 'discovered' } & Found)
  | { type: 'opened'; id: string; run: string; start: Snapshot }
  | { type: 'closed'; run: string; result: ItemResult }
  | { type: 'joined'; run: string; work: Snapshot; snapshot: Snapshot }
  | { type: 'rejoined'; run: string; snapshot: Snapshot };
