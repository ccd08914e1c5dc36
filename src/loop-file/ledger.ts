import type { Finding, Row } from '../core/audit/claims.ts';
import type { Loop, LoopAudit } from './loop.ts';

export type WithOutput<T> = Omit<T, 'output' | 'now'> & { output: string };

/** A ledger with all that a stranger needs to probe it again. This shape is public. */
export interface Portable {
  format: 1;
  run: string;
  agents: string[];
  loop: Loop & { audit: LoopAudit };
  rows: (WithOutput<Row> & { now?: WithOutput<Finding> })[];
}
