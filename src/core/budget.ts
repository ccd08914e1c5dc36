import type { State } from './state.ts';
import type { AgentRole } from './turn.ts';
import { count, dollars, duration } from './words.ts';

const LEAST_CHECK_MS = 10 * 60_000;
const BASELINE_CHECK_MS = 60 * 60_000;

export interface SpentBudget {
  /** The name of the budget's key and flag. */
  key: 'attempts' | 'time' | 'cost' | 'tokens';
  limit: string;
  /** A value for the flag that leaves as much room again. */
  more: string;
}

/** The budgets that have run out. */
export function spentBudgets({ budget, spend, attempts = [] }: State): SpentBudget[] {
  const found: SpentBudget[] = [];
  if (budget.attempts !== null && attempts.length >= budget.attempts) {
    found.push({ key: 'attempts', limit: count(budget.attempts, 'attempt'), more: `${attempts.length * 2}` });
  }
  if (budget.timeMs !== null && spend.ms >= budget.timeMs) {
    found.push({ key: 'time', limit: duration(budget.timeMs), more: `${Math.ceil((spend.ms * 2) / 60_000)}m` });
  }
  if (budget.cost !== null && spend.cost !== null && spend.cost >= budget.cost) {
    found.push({ key: 'cost', limit: dollars(budget.cost), more: `${Math.ceil(spend.cost * 200) / 100}` });
  }
  if (budget.tokens !== null && spend.tokens >= budget.tokens) {
    found.push({ key: 'tokens', limit: count(budget.tokens, 'token'), more: `${spend.tokens * 2}` });
  }
  return found;
}

export type Allowance = Partial<Record<'timeoutMs' | 'silenceMs' | 'costLeft' | 'tokensLeft', number>> & {
  mayBill: boolean;
};

/** What an agent's next turn may use. */
export function allowance({ budget, spend, race, attempts }: State, role: AgentRole): Allowance {
  const own = {
    timeoutMs: budget.attemptMs ?? undefined,
    silenceMs: budget.silenceMs ?? undefined,
    mayBill: budget.cost !== null,
  };
  // Work that is already paid for is reviewed even when the budget has run out, as it is still measured.
  if (role === 'checker') return own;
  // Makers that race share what is left, so that together they cannot spend it several times.
  const sharers = race ? Math.max(1, Math.min(race.last, budget.attempts ?? Infinity) - attempts.length) : 1;
  return {
    ...own,
    timeoutMs: budget.timeMs === null ? own.timeoutMs : Math.min(own.timeoutMs ?? Infinity, budget.timeMs - spend.ms),
    costLeft: budget.cost === null ? undefined : (budget.cost - (spend.cost ?? 0)) / sharers,
    tokensLeft: budget.tokens === null ? undefined : Math.ceil((budget.tokens - spend.tokens) / sharers),
  };
}

/** How long one run of a check may take. For another command, `tookMs` is what it took on the baseline, if known. */
export function checkTimeout({ budget, baseline }: State, name?: string, tookMs?: number): number | undefined {
  if (budget.checkMs !== 'auto') return budget.checkMs ?? undefined;
  const timed = [...(baseline.scores?.checks ?? []), ...(baseline.held?.checks ?? [])];
  const took = timed.find((check) => check.name === name)?.ms ?? tookMs;
  return took === undefined ? BASELINE_CHECK_MS : Math.max(LEAST_CHECK_MS, 3 * took);
}
