import { coverage, isFlipped, type Ledger, type Row, tally, withoutVerdict } from '../core/audit/claims.ts';
import { roundsOf } from '../core/audit/next.ts';
import type { State } from '../core/state.ts';
import { clip, count, some } from '../core/words.ts';
import { atMost, present } from '../text/rows.ts';

export const UNCONFINED =
  "No sandbox: the probes are an agent's commands, and will run with your rights, your files and the network.";

/** One row of an audit's ledger. This shape is public. */
export interface RunClaim {
  id: string;
  text: string;
  where: string;
  /** As of the latest recheck. */
  verdict: string;
  /** That is another verdict than the one at its pins. */
  flipped: boolean;
  weak: boolean;
  pinned: boolean;
  /** Null until a human keeps or bins it. */
  kept: boolean | null;
  /** After a merge: `both`, `first`, `second` or `conflict`. */
  origin?: string;
}

/** Shares from 0 to 1, or null where there is nothing to count. This shape is public. */
export interface Health {
  /** Of the rows that a human has sorted, those that were kept. */
  kept: number | null;
  /** The rows whose probe ran, is not weak, and has its versions pinned. */
  recheckable: number | null;
}

export function claimsOf({ rows }: Ledger): RunClaim[] {
  return rows.map((row) => {
    const { id, text, where, weak, pins, kept = null, origin } = row;
    const { verdict } = row.now ?? row;
    return { id, text, where, verdict, flipped: isFlipped(row), weak, pinned: pins !== null, kept, origin };
  });
}

export function healthOf({ rows }: Ledger): Health {
  const share = (all: Row[], counts: (row: Row) => unknown): number | null =>
    all.length > 0 ? all.filter(counts).length / all.length : null;
  const sorted = rows.filter(({ kept }) => kept !== undefined);
  const recheckable = share(rows, ({ result, weak, pins }) => result !== 'cannot-run' && !weak && pins);
  return { kept: share(sorted, ({ kept }) => kept), recheckable };
}

export function healthText({ ledger }: { ledger?: Ledger }): string {
  const { kept = null, recheckable = null } = ledger ? healthOf(ledger) : {};
  const percent = (share: number | null): string => `${Math.round((share ?? 0) * 100)}%`;
  const sorted = ledger?.rows.filter((row) => row.kept !== undefined).length ?? 0;
  const own =
    kept === null ? 'none is kept or binned yet' : `you kept ${percent(kept)} of the ${sorted} that you sorted`;
  return `a stranger could recheck ${percent(recheckable)} of the rows; ${own}`;
}

export function claimLine(row: Row): string {
  const { id, text, where, weak, verdict, now, origin } = row;
  const said = isFlipped(row) ? `flipped from ${verdict} to ${now?.verdict}` : verdict;
  const flags = [where, weak && 'weak', origin].filter(Boolean).join(', ');
  return `${id} ${said}: ${clip(text, 200)}${flags && ` (${clip(flags, 120)})`}`;
}

/** The tally, and then the rows that call for a look. */
export function claimLines(ledger: Ledger, most: number): string[] {
  const { rows } = ledger;
  const live = rows.filter(({ kept }) => kept !== false);
  const notable = [
    ...new Set([
      ...live.filter(isFlipped),
      ...withoutVerdict(ledger),
      ...live.filter(({ result }) => result === 'fails'),
    ]),
  ];
  return [tally(rows) || 'none', ...atMost(notable.map(claimLine), most)];
}

/** What an audit does not show. */
export function auditNotes(state: State): string[] {
  const { ledger, contract, attempts } = state;
  if (!ledger) return [];
  const bare = [...coverage(ledger)].flatMap(([file, rows]) => (rows === 0 ? file : []));
  const unused = attempts.length > 0 ? (contract.audit?.lenses.slice(roundsOf(state).length) ?? []) : [];
  const rowsThat = (are: (row: Row) => unknown, what: string): string | false => {
    const n = ledger.rows.filter(are).length;
    return n > 0 && `${count(n, 'row')}: ${what}.`;
  };
  return present([
    bare.length > 0 && `No claim from ${some(bare, 20)}.`,
    unused.length > 0 && `These lenses had no turn: ${some(unused, 5)}.`,
    rowsThat(({ result }) => result === 'no-probe', 'no probe'),
    rowsThat(({ result }) => result === 'cannot-run', 'the probe could not run'),
    rowsThat(({ weak }) => weak, 'the probe is weak, since an empty folder gives the same result'),
    rowsThat(({ probe, pins }) => probe && !pins, 'the probe reads something that is not pinned'),
    ledger.skipped > 0 && `${count(ledger.skipped, 'malformed claim')}: skipped.`,
    'Whether a probe tests what its claim says: an agent wrote both.',
  ]);
}
