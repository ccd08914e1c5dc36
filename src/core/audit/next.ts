import { spentBudgets } from '../budget.ts';
import type { Audit } from '../contract.ts';
import type { AuditState } from '../state.ts';
import { end, type Step, verdictOn } from '../step.ts';
import { count, some } from '../words.ts';
import { type Ledger, retryable, withoutVerdict } from './claims.ts';

const DRY_ROUNDS = 2;
const UNREADABLE = 'its last line is not one JSON object with a list of "claims"';

/** The machine of an audit. An attempt is a round: `promoted` if it brought a new claim, and `repeat` if it was dry. */
export function nextRound(state: AuditState): Step {
  const { ledger, attempts, contract } = state;
  const { audit } = contract;
  if (!ledger || !audit) return { key: 'baseline', kind: 'baseline' };
  const last = attempts.at(-1);
  if (last && !last.verdict) {
    const { n, claims, ending, reply } = last;
    if (claims) return { key: `probe-${n}`, kind: 'probe', n };
    return verdictOn(n, 'error', 'why' in ending ? ending.why : (reply.blocked ?? UNREADABLE));
  }
  const n = attempts.length + 1;
  return ending(state, audit, ledger) ?? { key: `make-${n}`, kind: 'make', n, maker: 0 };
}

/** A round in which the maker failed is no lens's turn, and is not dry. */
export function roundsOf({ attempts }: AuditState): AuditState['attempts'] {
  return attempts.filter(({ verdict }) => verdict && verdict !== 'error');
}

export function lensOf(state: AuditState, { lenses }: Audit): string | undefined {
  return lenses[roundsOf(state).length % lenses.length];
}

function ending(state: AuditState, { lenses }: Audit, ledger: Ledger): Step | undefined {
  const { attempts, budget, stale } = state;
  const rounds = roundsOf(state);
  const dry = rounds.length - 1 - rounds.findLastIndex(({ verdict }) => verdict === 'promoted');
  const limits = spentBudgets(state).map(({ limit }) => limit);
  // No brief has shown a probe that broke in the last round yet.
  const isOwed =
    limits.length === 0 && retryable(ledger).some(({ id }) => ledger.broken?.[id]?.at(-1) === rounds.at(-1)?.n);
  if (dry >= DRY_ROUNDS && !isOwed && rounds.length >= lenses.length && (ledger.rows.length > 0 || stale > 0)) {
    if (ledger.rows.length === 0) return end('stalled', `${count(rounds.length, 'round')} brought no claim at all.`);
    const reason = `Two rounds with nothing new ended it, with ${count(ledger.rows.length, 'claim')}.`;
    const flagged = withoutVerdict(ledger).map(({ id }) => id);
    if (flagged.length === 0) return end('success', reason);
    const hint = 'Keep or bin each of those rows, and then resume.';
    return end('blocked', `${reason} No verdict fits ${some(flagged)}.`, { hint });
  }
  if (state.blockedReason) return end('blocked', `The maker needs your help: ${state.blockedReason}`);
  const errors = attempts.length - 1 - attempts.findLastIndex(({ verdict }) => verdict !== 'error');
  if (budget.stall !== null && Math.min(errors, stale) >= budget.stall) {
    return end('stalled', `${count(errors, 'round')} in a row failed. The last: ${attempts.at(-1)?.summary}`);
  }
  if (limits.length === 0) return undefined;
  return end('exhausted', `The cap of ${limits.join(' and ')} ended it, with ${count(ledger.rows.length, 'claim')}.`);
}
