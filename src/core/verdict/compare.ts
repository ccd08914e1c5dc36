import { named, type Result, type TestResult } from '../results.ts';
import { count, some } from '../words.ts';
import { shifts } from './diagnostics.ts';
import { withNamesOf } from './renaming.ts';
import { isFailing } from './scores.ts';

/** One way in which a check, or one of its tests, differs from before. */
export interface Change {
  check: string;
  test?: string;
  kind: 'passes' | 'fails' | 'missing' | 'skipped';
  /** For a count of diagnostics that fell (`passes`) or rose (`fails`), what happened in words. */
  text?: string;
}

/** What got better and what got worse, test by test. A better guard is no gain. */
export function compare(before: Result[], after: Result[]): { gains: Change[]; losses: Change[] } {
  const renamed = withNamesOf(before, after);
  const isPartial = after.some((result) => result.isPartial);
  const changes = before.flatMap((old) => {
    const now = named(renamed, old);
    // A part of the suite shows what fails, and nothing else.
    if (isPartial) return now ? compareOne(old, now).filter(({ kind, test }) => kind === 'fails' && test) : [];
    const found: Change[] = now ? compareOne(old, now) : [{ check: old.name, kind: 'missing' }];
    return found.filter((change) => change.kind !== 'passes' || old.role === 'check');
  });
  return {
    gains: changes.filter((change) => change.kind === 'passes'),
    losses: changes.filter((change) => change.kind !== 'passes'),
  };
}

/** Whether two measurements of the same files come to the same. */
export function agree(one: Result[], other: Result[]): boolean {
  return compare(one, other).losses.length + compare(other, one).losses.length === 0;
}

/** `before` without the tests that `after` lacks or newly skips. That is what an amendment may do. */
export function withoutRemovedTests(before: Result[], after: Result[]): { kept: Result[]; gone: string[] } {
  const lost = compare(before, after).losses.filter(({ kind }) => kind === 'missing' || kind === 'skipped');
  const kept = before.map((result) => {
    const ids = new Set(lost.filter(({ check }) => check === result.name).map(({ test }) => test));
    return { ...result, tests: result.tests?.filter(({ id }) => !ids.has(id)) };
  });
  return { kept, gone: [...new Set(lost.flatMap(({ test }) => test ?? []))] };
}

function compareOne(old: Result, now: Result): Change[] {
  const check = old.name;
  // Where a check must pass many times in a row, one run in which a test passed is luck.
  const isLuck = (change: Change): boolean => change.kind === 'passes' && Boolean(now.times) && !now.passed;
  const ofTests = [...oldTests(old, now), ...newlyReported(old, now)].filter((change) => !isLuck(change));
  const changes: Change[] = [...ofTests, ...shifts(old, now).map((shift) => ({ check, ...shift }))];
  if (old.passed && !now.passed) changes.push({ check, kind: 'fails' });
  if (!old.passed && now.passed) changes.push({ check, kind: 'passes' });
  // A red check that now hangs has lost the little that it showed.
  if (!old.passed && !old.cut && now.cut) changes.push({ check, kind: 'fails' });
  return changes;
}

function oldTests(old: Result, now: Result): Change[] {
  const current = byId(now);
  const reporting = new Set(now.tests?.filter((test) => test.status !== 'error').map((test) => test.file));
  const stillBroken = now.tests?.some((test) => test.status === 'error');

  const parents = new Set(now.tests?.flatMap((test) => parentsOf(test.id)));
  const retries = retriesIn(old);
  // Go reports a package that stops early, so one that is silent has no tests.
  const tellsOfExits = now.formats?.join() === 'go';

  const kindOf = (test: TestResult): Change['kind'] | undefined => {
    const status = current.get(test.id)?.status;
    if (status === test.status) return undefined;
    if (status === 'pass') return 'passes';
    if (status === undefined && current.get(retries.get(test.id) ?? '')?.status === 'pass') return undefined;
    if (test.status === 'error') {
      // An error may go away once the tests behind it report, or give way to another error.
      const reported = test.file === undefined ? reporting.size > 0 : reporting.has(test.file);
      return reported || stillBroken || tellsOfExits ? undefined : 'missing';
    }
    // A parent that failed before it made its subtests gives way to them.
    if (status === undefined) return test.status === 'fail' && parents.has(test.id) ? undefined : 'missing';
    if (status === 'skip' || status === 'todo') return ran(test) ? 'skipped' : undefined;
    return test.status === 'pass' || (old.role === 'guard' && !ran(test)) ? 'fails' : undefined;
  };
  return (old.tests ?? []).flatMap((test) => {
    const kind = kindOf(test);
    return kind ? [{ check: old.name, test: test.id, kind }] : [];
  });
}

/** A test that appears is a gain only if something kept it from reporting before. Else it is merely new. */
function newlyReported(old: Result, now: Result): Change[] {
  const known = byId(old);
  const errors = old.tests?.filter((test) => test.status === 'error') ?? [];
  const byNow = byId(now);
  const brokenFiles = new Set(errors.flatMap((error) => error.file ?? []));
  const allHidden =
    !old.passed && (known.size === 0 || errors.some((error) => error.file === undefined && !byNow.has(error.id)));
  return (now.tests ?? []).flatMap((test): Change[] => {
    if (known.has(test.id)) return [];
    const hadFailedParent = parentsOf(test.id).some((id) => known.get(id)?.status === 'fail');
    const wasHidden = allHidden || brokenFiles.has(test.file ?? '') || hadFailedParent;
    if (test.status === 'pass' && wasHidden) return [{ check: old.name, test: test.id, kind: 'passes' }];
    const worsens =
      isFailing(test) && !wasHidden && !test.wasUnreached && (old.role === 'guard' || test.status === 'error');
    return worsens ? [{ check: old.name, test: test.id, kind: 'fails' }] : [];
  });
}

/** JUnit lists each try of a test. Gives the first try's id for each entry that follows only failures of its name. */
export function retriesIn({ tests = [], formats }: Result): Map<string, string> {
  const retries = new Map<string, string>();
  const failing = new Set<string>();
  for (const test of formats?.includes('junit') ? tests : []) {
    const first = test.id.replace(/ #\d+$/, '');
    if (failing.has(first)) retries.set(test.id, first);
    if (!isFailing(test)) failing.delete(first);
    else if (first === test.id) failing.add(first);
  }
  return retries;
}

function parentsOf(id: string): string[] {
  return Array.from(id.matchAll(/ > /g), (separator) => id.slice(0, separator.index));
}

function ran(test: TestResult): boolean {
  return test.status === 'pass' || test.status === 'fail';
}

export function byId(result: Result | undefined): Map<string, TestResult> {
  return new Map(result?.tests?.map((test) => [test.id, test]));
}

const PHRASES: Record<Change['kind'], [one: string, many: string]> = {
  fails: ['now fails', 'now fail'],
  missing: ['no longer reports', 'no longer report'],
  skipped: ['is now skipped', 'are now skipped'],
  passes: ['now passes', 'now pass'],
};

/** "2 tests now fail: a, b". A check is named only where none of its tests tells the story. */
export function describe(changes: Change[], results: Result[]): string {
  const told = new Set(changes.filter((change) => change.test !== undefined).map((change) => change.check));
  const ofTests = Object.entries(PHRASES).flatMap(([kind, [one, many]]) => {
    const tests = changes.flatMap((change) => (change.kind === kind ? (change.test ?? []) : []));
    return tests.length ? [`${count(tests.length, 'test')} ${tests.length === 1 ? one : many}: ${some(tests)}`] : [];
  });
  const ofChecks = changes.flatMap(({ check, test, kind, text }) => {
    if (text) return [text];
    const result = results.find(({ name }) => name === check);
    if (test !== undefined || (told.has(check) && !result?.cut)) return [];
    return [`${result?.role ?? 'check'} "${check}" ${PHRASES[kind][0]}${result?.why ? ` (${result.why})` : ''}`];
  });
  return [...ofChecks, ...ofTests].join('; ');
}
