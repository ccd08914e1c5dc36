import { isFreeTask } from '../list/plan.ts';
import { named, type Result } from '../results.ts';
import { compare } from './compare.ts';
import type { Facts, Rules } from './facts.ts';
import { flakyName, isAmong } from './flaky.ts';
import { type Asking, ask } from './observe.ts';
import { isFailing, type Scores } from './scores.ts';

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
    const known = new Set(old?.tests?.filter(isFailing).map(({ id }) => id));
    const failing = (result.tests ?? []).filter((test) => isFailing(test) && !known.has(test.id));
    const check = result.name;
    if (failing.length > 0) return failing.map(({ id }) => ({ check, test: id }));
    return old?.passed && !result.passed ? { check } : [];
  });
}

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

/** A sentence would have had the baseline's failures as its goal, if a stale memory had not hidden them. */
export function provesByMending(rules: Rules): boolean {
  return isFreeTask(rules) || Boolean(rules.contract.sentence && rules.baseline.wasStale);
}

/** The tests that failed when a task began and pass in each of `measured`. They prove it, as its own would. */
export function* mendedIn(measured: Result[][], rules: Rules): Asking<string[]> {
  if (!provesByMending(rules)) return [];
  const { plan, scores, wasStale } = rules.baseline;
  const before = (yield* ask('load', scores)).map((result): Result => ({ ...result, role: 'check' }));
  // An old test that a load error hid has no part in that.
  const old = new Set((yield* ask('load', plan?.red?.green)).flatMap(passingIn));
  for (const { tests = [] } of before) for (const { id } of tests) old.delete(id);
  const [first = [], ...others] = measured.map((results) => {
    const gains = compare(before, results).gains.filter((gain) => !gain.text && !isAmong(rules.flaky, gain));
    const isNameless = (check: string): boolean =>
      Boolean(plan?.red || wasStale) && !named(results, { name: check })?.tests;
    const passing = gains.filter(({ check, test }) => (test ? !old.has(test) : isNameless(check)));
    return [...passing.map(flakyName), ...nowLoading(plan?.red?.names ?? [], before, results)];
  });
  return others.map((names) => new Set(names)).reduce((all, names) => all.filter((name) => names.has(name)), first);
}

/** While a plan's own tests are red, its hidden checks cannot be expected to pass either. */
export function isStillRed(scores: Scores | undefined, { plan }: Rules['baseline']): boolean {
  return Boolean((scores?.red ?? plan?.red?.names)?.length);
}

/** Pytest runs nothing while any file fails to load, so until the last of them does, loading is all that can show. */
function nowLoading(owed: string[], before: Result[], now: Result[]): string[] {
  const errorsIn = ({ tests = [] }: Result): string[] =>
    tests.flatMap(({ id, status }) => (status === 'error' ? id : []));
  return now.flatMap((result) => {
    const [old, errors] = [named(before, result), errorsIn(result)];
    const isHeldUp =
      errors.length > 0 && errors.length === result.tests?.length && errors.every((id) => owed.includes(id));
    return old && isHeldUp ? errorsIn(old).filter((id) => owed.includes(id) && !errors.includes(id)) : [];
  });
}

function passingIn({ tests = [] }: Result): string[] {
  return tests.flatMap(({ id, status }) => (status === 'pass' ? id : []));
}
