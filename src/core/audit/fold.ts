import { counted, foldTurn, update } from '../attempts.ts';
import type { Entry } from '../events.ts';
import { type AuditState, attemptAt } from '../state.ts';
import { foldLedger } from './claims.ts';

export function foldAudit(state: AuditState, event: Entry): AuditState | undefined {
  switch (event.type) {
    case 'surveyed':
    case 'rechecked':
    case 'sorted':
      return { ...state, ledger: foldLedger(state.ledger, event) };
    case 'probed':
    case 'judged': {
      const round = attemptAt(state, event.n);
      if (round?.verdict) return state;
      const ledger = event.type === 'probed' ? foldLedger(state.ledger, event) : state.ledger;
      const isFresh = ledger?.rows.length !== state.ledger?.rows.length;
      const verdict = event.type === 'judged' ? event.verdict : isFresh ? 'promoted' : 'repeat';
      const judged = update({ ...state, ledger }, event.n, { verdict, summary: event.summary });
      return round ? counted(judged, isFresh, [round]) : judged;
    }
    default:
      return foldTurn(state, event);
  }
}
