import { groupBy } from '../groups.ts';
import type { Part, Result, TestResult } from '../results.ts';
import { byId } from './compare.ts';
import type { Flaky } from './flaky.ts';
import type { Asking } from './observe.ts';
import { isFailing } from './scores.ts';

/** A test, or a whole check that has no per-test results. */
export interface Subject extends Flaky {
  file?: string;
}

/** A test that cannot pass alone is run with its file, and then with the suite and the checks before it. */
export const WIDTHS = ['tests', 'files', 'whole'] as const;
export type Width = (typeof WIDTHS)[number];

/** Runs some subjects of one check, in a clean copy. */
export type Rerun = (subjects: Subject[], width: Width) => Asking<Result>;

export function subjectsOf({ name }: Pick<Result, 'name'>, tests: Pick<TestResult, 'id' | 'file'>[]): Subject[] {
  return tests.map(({ id, file }) => ({ check: name, test: id, file }));
}

/** The subjects with their files, from a measurement that has them. */
export function located(found: Flaky[], results: Result[]): Subject[] {
  const tests = new Map(results.map((result) => [result.name, byId(result)]));
  return found.map(({ check, test }) => ({ check, test, file: tests.get(check)?.get(test ?? '')?.file }));
}

export function byCheck(subjects: Subject[]): Subject[][] {
  return [...groupBy(subjects, ({ check }) => check).values()];
}

export function partOf(subjects: Subject[], width: Width): Part | undefined {
  const tests = subjects.flatMap(({ test, file }) => (test === undefined ? [] : { id: test, file }));
  return width === 'whole' || tests.length < subjects.length ? undefined : { tests, wholeFiles: width === 'files' };
}

export function passing(subjects: Subject[], result: Result): Subject[] {
  const tests = byId(result);
  return subjects.filter(({ test }) => (test === undefined ? result.passed : tests.get(test)?.status === 'pass'));
}

export function failing(subjects: Subject[], result: Result): Subject[] {
  const fails = failsIn(result);
  return subjects.filter(({ test, file }) => (test === undefined ? !result.passed : fails({ id: test, file })));
}

/** A test that does not report has failed only if something kept it from running. */
export function failsIn(result: Result): (test: Pick<TestResult, 'id' | 'file'>) => boolean {
  const [reported, broken] = [byId(result), brokenFiles(result)];
  const stopsAll = (reported.size === 0 && !result.isPartial) || result.cut !== undefined || broken.has(undefined);
  return ({ id, file }) => {
    const test = reported.get(id);
    return test ? isFailing(test) : stopsAll || broken.has(file);
  };
}

export function brokenFiles({ tests = [] }: Result): Set<string | undefined> {
  return new Set(tests.filter(({ status }) => status === 'error').map(({ file }) => file));
}

/** A measurement in which a subject has failed after all, as it did in `run`. */
export function withFailure(result: Result, { test }: Subject, run: Result, why: string): Result {
  if (test === undefined) return { ...result, passed: false, why, exit: run.exit, output: run.output };
  const failure = run.tests?.find(({ id }) => id === test) ?? run.tests?.find(isFailing);
  const message = [`It ${why}.`, failure?.message ?? run.why].join('\n');
  const tests = result.tests?.map((one): TestResult => (one.id === test ? { ...one, status: 'fail', message } : one));
  return { ...result, tests, passed: false, why: result.why ?? `a test ${why}` };
}
