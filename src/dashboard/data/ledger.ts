import { type Row as Claim, isFlipped } from '../../core/audit/claims.ts';
import { prose } from '../../run/prompts/fit.ts';
import type { Evidence } from '../../storage/evidence.ts';
import { PawlError } from '../../system/errors.ts';
import { counted, present, type Row } from '../../text/rows.ts';
import { claimsOf, healthText, type RunClaim } from '../../views/audit.ts';
import type { RunView } from '../../views/model.ts';
import { isFound, type Page, pageOf, type Query } from './paging.ts';

export interface LedgerView {
  health: string;
  filters: { name: string; count: number }[];
  /** `was` is the verdict before a flip. */
  claims: Page<RunClaim & { was?: string; evidence: Row[] }>;
}

export function ledgerView({ ledger }: RunView, evidence: Evidence, query: Query): LedgerView {
  if (!ledger) throw new PawlError('This run is no audit.', 'It has no ledger.');
  const all = claimsOf(ledger).map((claim, i) => ({ claim, row: ledger.rows[i] as Claim, tags: tagsOf(claim) }));
  const counts = counted(all.flatMap(({ tags }) => tags));
  // A filter whose last row has gone has no button left to turn it off.
  const filter = counts.find(([name]) => name === query.filter)?.[0];
  const found = all
    .filter(({ tags }) => !filter || tags.includes(filter))
    .filter(({ claim }) => isFound(`${claim.id} ${claim.text} ${claim.where}`, query))
    .sort((a, b) => rankOf(a.row) - rankOf(b.row));
  const outputOf = evidence.outputs();
  return {
    health: healthText({ ledger }),
    filters: counts.map(([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count),
    claims: pageOf(found, query.page, 25, ({ claim, row }) => ({
      ...claim,
      was: claim.flipped ? row.verdict : undefined,
      evidence: evidenceOf(row, outputOf),
    })),
  };
}

function tagsOf({ verdict, flipped, weak, kept }: RunClaim): string[] {
  const tags = [verdict, flipped && 'flipped', weak && 'weak', kept !== null && (kept ? 'kept' : 'binned')];
  return [...new Set(present(tags))];
}

function rankOf(row: Claim): number {
  if (row.kept === false) return 3;
  return isFlipped(row) ? 0 : (row.now ?? row).result === 'passes' ? 2 : 1;
}

function evidenceOf(row: Claim, outputOf: (place: Claim['output']) => string): Row[] {
  const { id, probe, why, output, pins, now, lens } = row;
  return [
    ['At the recheck', ...(now ? [now.why, ...indented(outputOf(now.output))] : [])],
    [now ? 'Before' : 'Result', why, ...indented(outputOf(output))],
    [
      'Probe',
      ...(probe
        ? [probe.run, `It fails by ${probe.fail ? `the rule ${JSON.stringify(probe.fail)}` : 'its exit code'}`]
        : []),
    ],
    ['Versions', ...Object.entries(pins ?? {}).map((pin) => pin.join(' '))],
    ['Lens', ...(lens ? [lens] : [])],
    ['Id', id],
  ];
}

function indented(output: string): string[] {
  return output.trim() ? [prose(output.trimEnd())(2000).replace(/^/gm, '  ')] : [];
}
