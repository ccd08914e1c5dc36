import { DOES_NOT_FIT, type Ledger } from '../core/audit/claims.ts';
import type { Audit } from '../core/contract.ts';
import type { State } from '../core/state.ts';
import { clip, count, some } from '../core/words.ts';
import { sourcesOf } from '../run/audit/pins.ts';
import { Probing } from '../run/audit/probing.ts';
import type { Context } from '../run/context.ts';

/** One thing that a run has recorded, put to the test. This shape is public. */
export interface Finding {
  what: string;
  holds: boolean;
  text: string;
}

/** Runs an audit's probes again. */
export async function* reprobe(audit: Audit, ledger: Ledger, state: State, context: Context): AsyncIterable<Finding> {
  const rows = replayable(state);
  if (rows.length === 0) return;
  const weak = rows.map((row) => row.weak);
  const now = await new Probing(audit, state, context).findings(rows, ledger.pins, weak);
  const differing = rows.flatMap(({ id, text, verdict, result }, i) => {
    const isSame = verdict === DOES_NOT_FIT ? result === now[i]?.result : verdict === now[i]?.verdict;
    return isSame ? [] : `${id} is ${now[i]?.verdict} and not ${verdict} (${clip(text, 80)})`;
  });
  const text = differing.length > 0 ? some(differing, 5) : `${count(rows.length, 'probe')} gave the same verdict again`;
  yield { what: 'Claims', holds: differing.length === 0, text };
}

/** The rows whose probe reads the audit's snapshot, and nothing else that may have moved since. */
export function replayable({ ledger, baseline, contract: { audit } }: State): Ledger['rows'] {
  return (ledger?.rows ?? []).filter(({ probe, pins }) => {
    return audit && probe && pins?.project === baseline.snapshot && sourcesOf(probe.run, audit).pinned.length === 0;
  });
}
