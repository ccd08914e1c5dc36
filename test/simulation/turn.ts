// What the three worlds share: budgets, and an agent that costs money and meets limits.
import assert from 'node:assert/strict';

export function budgetOf({ pick }) {
  return {
    attempts: pick(1, 3, 6, 12),
    stall: pick(1, 3, null),
    cost: pick(null, null, 2, 8),
    timeMs: pick(null, null, 40_000),
    tokens: null,
    waitMs: pick(null, 600_000),
  };
}

export function spent(n, role = 'maker') {
  return { type: 'spent', n, role, usage: { tokens: 10, cost: 1 } };
}

export function outage({ pick }, { now }) {
  const until = pick(undefined, now + 5000, now + 3_600_000);
  return { kind: 'unavailable', cause: pick('limit', 'server', 'login'), why: 'it cannot work', until };
}

export function* wait({ until, why }) {
  yield { type: 'waiting', wait: { until, why } };
  yield { type: 'waited', at: until };
}

/** No maker starts on a budget that is spent, or on an attempt that is handed in. */
export function mayStart(n, { budget, spend, attempts }) {
  assert(attempts.length < (budget.attempts ?? Infinity), 'A maker started beyond the attempts');
  assert((spend.cost ?? 0) < (budget.cost ?? Infinity), 'A maker started beyond the cost');
  assert(!attempts.some((attempt) => attempt.n === n), 'An attempt is made twice');
}
