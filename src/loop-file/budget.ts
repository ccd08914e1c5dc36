import type { Budget } from '../core/contract.ts';
import type { LoopBudget } from './loop.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PART = /(\d+(?:\.\d+)?) ?(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?) ?/g;

/** One or more amounts with a unit, not all of them zero. */
export const DURATION = new RegExp(`^(?=.*[1-9])(?:${PART.source})+$`);

/** Far more would be no date, and at last no number. */
const LONGEST_MS = 3650 * 86_400_000;

export const DEFAULT_BUDGET: Budget = {
  attempts: 10,
  timeMs: null,
  cost: null,
  tokens: null,
  stall: 3,
  attemptMs: 3 * 3_600_000,
  silenceMs: 30 * 60_000,
  waitMs: 8 * 3_600_000,
  checkMs: 'auto',
};

/** The limits that a loop names, in the contract's terms. */
export function limitsOf(budget: LoopBudget = {}): Partial<Budget> {
  const limits = {
    attempts: budget.attempts,
    timeMs: budget.time,
    cost: budget.cost,
    tokens: budget.tokens,
    stall: budget.stall,
    attemptMs: budget['attempt-time'],
    silenceMs: budget.silence,
    waitMs: budget.wait,
    checkMs: budget['check-time'],
  };
  return Object.fromEntries(
    Object.entries(limits).flatMap(([key, limit]) => (limit === undefined ? [] : [[key, amount(limit)]])),
  );
}

export function isBounded(time: string): boolean {
  return !DURATION.test(time) || (amount(time) ?? 0) <= LONGEST_MS;
}

function amount(limit: number | string): number | null {
  if (typeof limit === 'number') return limit;
  if (limit === 'unlimited') return null;
  const parts = Array.from(limit.matchAll(PART), ([, n, unit = '']) => Number(n) * unitMs(unit));
  return Math.ceil(parts.reduce((sum, ms) => sum + ms, 0));
}

function unitMs(unit: string): number {
  return UNIT_MS[unit] ?? UNIT_MS[unit.charAt(0)] ?? 0;
}
