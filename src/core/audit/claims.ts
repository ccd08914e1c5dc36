import type { Audit, FailRule, ProbeResult } from '../contract.ts';

/** Always among the verdicts: the result is one for which the loop's list has no word. */
export const DOES_NOT_FIT = 'does-not-fit';

/** How many probes that cannot run one claim may have. */
const MAX_TRIES = 3;

export const LENSES: Record<string, string> = {
  premise: 'Is what each statement takes for granted true?',
  staleness: 'What was true once, and may have changed since?',
  consequences: 'If a statement is true, what else must be? Is it?',
  attribution: 'Is each number, name and quotation credited rightly? Work each out a second way.',
  omissions: 'What is left out that a reader would need, or would wrongly assume?',
};

export interface Probe {
  run: string;
  fail?: FailRule;
  /** The exit codes that are no failure. */
  exit?: number[];
}

export interface Claim {
  /** Equal for claims that say the same of the same file. */
  id: string;
  text: string;
  where: string;
  probe?: Probe;
}

/** What a probe showed, and on which versions. */
export interface Finding {
  result: ProbeResult;
  verdict: string;
  why: string;
  /** It gives the same result on an emptied copy, and reads no pinned source. */
  weak: boolean;
  /** The project's snapshot and each of the loop's pins. Null where the probe reads something that none of them names. */
  pins: Record<string, string> | null;
  /** Where its raw output is: a list in the evidence, and a place in that. */
  output?: [hash: string, index: number];
}

export interface Row extends Claim, Finding {
  lens?: string;
  /** What the latest recheck showed. The row's own finding stays that of its pins. */
  now?: Finding;
  /** A human's word on whether the row is of use. */
  kept?: boolean;
  /** After a merge: which runs had it. */
  origin?: 'both' | 'first' | 'second' | 'conflict';
  /** After a merge: its two probes are equals, and disagree. */
  isDisputed?: boolean;
}

export interface Ledger {
  /** The subject's files. */
  files: string[];
  pins: Record<string, string>;
  /** The makers, with their versions. */
  agents: string[];
  sandboxed: boolean;
  rows: Row[];
  /** How many claims were malformed. */
  skipped: number;
  /** For each claim's id, the rounds in which its probe could not run. */
  broken?: Record<string, number[]>;
}

export type LedgerEvent =
  | ({ type: 'surveyed' } & Omit<Ledger, 'rows' | 'skipped' | 'broken'>)
  | { type: 'probed'; n: number; rows: Row[]; skipped: number; summary: string }
  | { type: 'rechecked'; findings: Record<string, Finding>; accepts: boolean }
  | { type: 'sorted'; ids: string[]; kept: boolean };

export function foldLedger(ledger: Ledger | undefined, event: LedgerEvent): Ledger | undefined {
  if (event.type === 'surveyed') {
    const { files, pins, agents, sandboxed } = event;
    return ledger ?? { files, pins, agents, sandboxed, rows: [], skipped: 0 };
  }
  if (!ledger) return ledger;
  if (event.type === 'probed') {
    // A later row of the same id is a claim that has got its first probe, or a mended one.
    const rows = new Map([...ledger.rows, ...event.rows].map((row) => [row.id, row]));
    const broken = { ...ledger.broken };
    for (const { id, result } of event.rows) if (result === 'cannot-run') broken[id] = [...(broken[id] ?? []), event.n];
    return { ...ledger, rows: [...rows.values()], broken, skipped: ledger.skipped + event.skipped };
  }
  if (event.type === 'sorted') {
    const ids = new Set(event.ids);
    return { ...ledger, rows: ledger.rows.map((row) => (ids.has(row.id) ? { ...row, kept: event.kept } : row)) };
  }
  const rechecked = (row: Row, now = event.findings[row.id]): Row =>
    event.accepts ? { ...row, ...now, now: undefined } : { ...row, now };
  return { ...ledger, rows: ledger.rows.map((row) => rechecked(row)) };
}

export function isFlipped({ verdict, now }: Row): boolean {
  return now !== undefined && now.verdict !== verdict;
}

/** The rows whose probe could not run, and that may get another. */
export function retryable({ rows, broken }: Ledger): Row[] {
  const isOpen = ({ id, kept }: Row): boolean => kept !== false && (broken?.[id]?.length ?? 0) < MAX_TRIES;
  return rows.filter((row) => row.result === 'cannot-run' && isOpen(row));
}

/** The rows that wait for a human, since the list of verdicts has no word for them. */
export function withoutVerdict({ rows }: Ledger): Row[] {
  return rows.filter((row) => row.verdict === DOES_NOT_FIT && row.kept === undefined);
}

/** The file that `README.md:12` or `./README.md#setup` names. */
export function fileOf(where: string): string {
  return where
    .trim()
    .replace(/^\.\//, '')
    .replace(/(:\d|#|,? lines? \d).*$/s, '');
}

/** How many rows each of the subject's files has. */
export function coverage({ files, rows }: Ledger): Map<string, number> {
  const counts = new Map(files.map((file) => [file, 0]));
  for (const file of rows.map(({ where }) => fileOf(where))) {
    if (counts.has(file)) counts.set(file, (counts.get(file) ?? 0) + 1);
  }
  return counts;
}

/** Two lists are the same if they give the same words to the same results. */
export function verdictsText({ verdicts }: Audit): string[] {
  return verdicts.map(({ name, when }) => `${name}: ${typeof when === 'string' ? when : JSON.stringify(when)}`);
}

/** "3 confirmed, 1 refuted". */
export function tally(rows: Row[]): string {
  const counts = new Map<string, number>();
  for (const { verdict } of rows.map((row) => row.now ?? row)) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  return [...counts].map(([verdict, n]) => `${n} ${verdict}`).join(', ');
}
