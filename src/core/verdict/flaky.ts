import { named, type Result, type TestResult } from '../results.ts';
import { byId, compare } from './compare.ts';
import { withNamesOf } from './renaming.ts';
import { isFailing } from './scores.ts';

/** Three failures in a row, and a pass on best, are a regression. What is known to be flaky must still pass once in ten. */
export const RUNS_BEFORE_BLAME = 3;
const RUNS_WHEN_FLAKY = 10;
/** For what may well be the attempt's own doing, such as a new test file that does not load. */
const RUNS_TO_BE_SURE = 2;
/** Leaves under 1% to luck, for something that fails at least half of the time. */
export const STRAIGHT_PASSES = 7;

/** A test, or a whole check without per-test results, that both passed and failed on one snapshot. */
export interface Flaky {
  check: string;
  test?: string;
}

export function isAmong(known: Flaky[], { check, test }: Flaky): boolean {
  return known.some((other) => other.check === check && other.test === test);
}

/** What differs between runs of one check on one snapshot. */
export function flakesIn(runs: Result[]): Flaky[] {
  const [first] = runs;
  if (!first || runs.length < 2 || first.times) return [];
  const tests = runs.flatMap((run) => run.tests ?? []);
  const failed = new Set(tests.filter(isFailing).map((test) => test.id));
  const mixed = new Set(tests.filter((test) => test.status === 'pass' && failed.has(test.id)).map((test) => test.id));
  for (const { id } of errorsThatCameAndWent(runs)) mixed.add(id);
  if (mixed.size > 0) return [...mixed].map((test) => ({ check: first.name, test }));
  return runs.some((run) => run.passed !== first.passed) ? [{ check: first.name }] : [];
}

function errorsThatCameAndWent(runs: Result[]): TestResult[] {
  const reports = runs.filter((run) => run.tests).map(byId);
  return runs.flatMap(errorsOf).filter(({ id }) => reports.some((report) => !report.has(id)));
}

function errorsOf({ tests = [] }: Result): TestResult[] {
  return tests.filter(({ status }) => status === 'error');
}

export function flakesBetween(first: Result[], second: Result[]): Flaky[] {
  const again = withNamesOf(first, second);
  return first.flatMap((result) => flakesIn([result, named(again, result) ?? result]));
}

export function flakyName({ check, test }: Flaky): string {
  return test ?? `check "${check}"`;
}

/** Whether a check must run again before what newly fails in it is blamed on the candidate. */
export function needsRerun(runs: Result[], best: Result[], known: Flaky[], most = RUNS_BEFORE_BLAME): boolean {
  const now = settle(runs, best);
  const before = named(best, now);
  if (!before || now.passed || runs.some((run) => run.cut)) return false;
  const { losses } = compare([before], [now]);
  // Neither a count of diagnostics nor a broken streak gets a second chance.
  if (losses.some((loss) => loss.text) || (before.times && before.passed)) return false;

  const old = byId(before);
  const lostTests = losses.filter(({ test }) => test !== undefined && old.has(test));
  const mayRerun = (suspects: Flaky[]): boolean =>
    runs.length < (suspects.every((suspect) => isAmong(known, suspect)) ? RUNS_WHEN_FLAKY : most);
  if (lostTests.length > 0) return mayRerun(lostTests);
  const errors = now.times ? [] : errorsOf(now).filter(({ id }) => !old.has(id));
  const files = new Set([undefined, ...(before.tests ?? []).map(({ file }) => file)]);
  if (errors.some(({ file }) => !files.has(file))) return runs.length < RUNS_TO_BE_SURE;
  if (errors.length > 0) return mayRerun(errors.map(({ id }) => ({ check: now.name, test: id })));
  // What fails now was failing before, or is new.
  if (now.tests?.some(isFailing)) return false;
  // Each test has passed in some run, and the check has yet to pass in one.
  if (runs.some((run) => run.tests?.some(isFailing))) return runs.length < RUNS_WHEN_FLAKY;
  if (losses.length > 0) return mayRerun(losses);
  // The tests that kept it red now pass, and nothing says why it still is: it may have crashed on its way out.
  const isUnexplained = now.tests && !now.diagnostics && !now.times && before.tests?.some(isFailing);
  return Boolean(isUnexplained) && runs.length < RUNS_TO_BE_SURE;
}

/** Several runs of one check as one. What passes in `best` needs one pass to count as passing still; a gain needs them all. */
export function settle(runs: Result[], best: Result[]): Result {
  const base = runs.reduce((most, run) => (gotFurther(run, most) ? run : most));
  if (runs.length === 1) return base;
  const before = named(best, base);
  if (!base.tests) return before?.passed ? base : (runs.find((run) => !run.passed) ?? base);

  const old = byId(before);
  const all = runs.map(byId);
  const tests = base.tests.map((test): TestResult => {
    const seen = all.flatMap((run) => run.get(test.id) ?? []);
    const passedBefore = old.get(test.id)?.status === 'pass';
    return seen.find(passedBefore ? ({ status }) => status === 'pass' : isFailing) ?? test;
  });
  const unsteady = base.passed && tests.some(isFailing);
  return unsteady ? { ...base, tests, passed: false, why: 'a test passes only sometimes' } : { ...base, tests };
}

/** It passed, or more of its tests reported, or as many did with fewer errors around them. */
function gotFurther(run: Result, other: Result): boolean {
  if (run.passed || other.passed) return !other.passed;
  const [errors, otherErrors] = [errorsOf(run).length, errorsOf(other).length];
  const lead = (run.tests?.length ?? 0) - errors - ((other.tests?.length ?? 0) - otherErrors);
  return lead > 0 || (lead === 0 && run.tests !== undefined && errors < otherErrors);
}

/** Two measurements as one, in which whatever passed in either passes. */
export function unionOfPasses(first: Result[], second: Result[]): Result[] {
  return first.map((one) => {
    const other = named(second, one);
    if (other?.passed) return other;
    const again = byId(other);
    const orPass = (test: TestResult): TestResult =>
      again.get(test.id)?.status === 'pass' ? { ...test, status: 'pass' } : test;
    return { ...one, tests: one.tests?.map(orPass) };
  });
}
