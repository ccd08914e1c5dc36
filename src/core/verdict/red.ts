import { isFreeTask } from '../list/plan.ts';
import { named, type Result } from '../results.ts';
import { byId, compare } from './compare.ts';
import type { Facts } from './facts.ts';
import { flakyName, isAmong } from './flaky.ts';
import { type Asking, ask } from './observe.ts';
import { isFailing } from './scores.ts';

// A task may write tests that fail, for a later task to mend. They are owed until they pass.

const MAX_NAMES = 100;

/** Failing tests beside new source are unfinished work, unless the maker says why, as for a stub. */
export function mayLeaveRed({ rules, candidate, attempt }: Facts, results: Result[]): boolean {
  const halts = results.some((result) => !result.passed && named(rules.contract.checks, result)?.halt);
  const isMeant = candidate.isTests === true || attempt?.reply.no_test !== undefined;
  return isFreeTask(rules) && candidate.hasTests && isMeant && !halts;
}

/** The tests that newly fail, or else the checks. */
export function newlyFailing(before: Result[], now: Result[]): { check: string; test?: string }[] {
  return now.flatMap((result) => {
    const old = named(before, result);
    const known = byId(old);
    const failing = (result.tests ?? []).filter((test) => isFailing(test) && !isFailing(known.get(test.id) ?? PASSED));
    const check = result.name;
    if (failing.length > 0) return failing.map(({ id }) => ({ check, test: id }));
    return old?.passed && !result.passed ? { check } : [];
  });
}

const PASSED = { id: '', status: 'pass' } as const;

/** What the plan still owes with these results. Undefined where it owed nothing, and owes nothing. */
export function* stillRed(facts: Facts, now: Result[]): Asking<string[] | undefined> {
  const { baseline, flaky } = facts.rules;
  const debt = baseline.plan?.red;
  if (!debt && !mayLeaveRed(facts, now)) return undefined;
  const green = yield* ask('load', debt?.green ?? baseline.scores);
  const failing = newlyFailing(green, now).filter((one) => !isAmong(flaky, one));
  if (failing.length > 0 || !debt) return failing.length > 0 ? failing.slice(0, MAX_NAMES).map(flakyName) : undefined;

  // Tests that a load error hid must not have vanished behind it.
  const isExplained = debt.isAmended || facts.amends;
  const gone = isExplained ? [] : compare(green, now).losses.filter(({ kind, test }) => test && kind !== 'fails');
  return gone.slice(0, MAX_NAMES).map(flakyName);
}

/** The tests that failed when a task began and pass in both copies. They prove it, as its own would. */
export function mendedBy({ rules }: Facts, before: Result[], twice: Result[], again: Result[]): string[] {
  if (!isFreeTask(rules)) return [];
  const gainsIn = (results: Result[]): string[] =>
    compare(
      before.map((result) => ({ ...result, role: 'check' })),
      results,
    )
      .gains.filter((gain) => (gain.test || !gain.text) && !isAmong(rules.flaky, gain))
      .filter(({ check, test }) => test || (rules.baseline.plan?.red && !named(results, { name: check })?.tests))
      .map(flakyName);
  const repeated = new Set(gainsIn(again));
  return gainsIn(twice).filter((name) => repeated.has(name));
}
