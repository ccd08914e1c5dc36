import type { Candidate, Snapshot } from '../events.ts';
import { named, type Result, type TestResult } from '../results.ts';
import { clip, some } from '../words.ts';
import { byId, type Change, compare, describe } from './compare.ts';
import type { Facts, Observed, Rules } from './facts.ts';
import { isAmong } from './flaky.ts';
import { type Asking, ask, unmeasured } from './observe.ts';
import { withNamesOf } from './renaming.ts';
import type { FailingTest, TestFile } from './review.ts';
import { isFailing } from './scores.ts';
import { gaveUp } from './stopped.ts';
import { patienceFor, Suite } from './suite.ts';

// A veto can be a test. One that fails is a part of the goal from then on.

/** How often it must fail again. A runner that cannot run it alone pays a suite each time. */
const RERUNS = { alone: 6, withAll: 2 };

export const PASSES = 'it passes';

/** Runs a checker's test on the work, whose own results are `known`. Gives its failures, or why it is of no use. */
export function* tryTest(rules: Rules, work: Snapshot, file: TestFile, known: Result[]): Asking<string[] | string> {
  const suite = new Suite(rules, 'confirm', yield* ask('add', work, [file])).within(patienceFor(known));
  try {
    return (yield* tryAlone(rules, suite, file, known)) ?? (yield* tryWithAll(rules, suite, known));
  } catch (error) {
    return `the checks give no result with it: ${unmeasured(error).message}`;
  }
}

/** A part may run a file that the checks never would, so it can only set a test aside. */
function* tryAlone({ contract }: Rules, suite: Suite, { path }: TestFile, known: Result[]): Asking<string | undefined> {
  const part = { tests: [{ id: path, file: path }], wholeFiles: true };
  for (const { name, live, packages } of contract.checks) {
    if (live || packages || !named(known, { name })?.tests) continue;
    const result = yield* suite.part(name, part, known);
    if (result.cut) return `it does not end: ${result.why}`;
    const own = freshIn(result, known);
    if (own.length > 0) return own.every(({ status }) => status === 'pass') ? PASSES : undefined;
  }
  return undefined;
}

function* tryWithAll(rules: Rules, suite: Suite, known: Result[]): Asking<string[] | string> {
  const results = withNamesOf(known, (yield* suite.run([], { skipsLive: true })).results);
  const cut = results.find((result) => result.cut && !named(known, result)?.cut);
  if (cut) return `it does not end: ${cut.why}`;
  const own = results.flatMap((result) => freshIn(result, known));
  // A panic, or a runner that bails, keeps the rest from running for as long as the test fails.
  const stopped = results.filter((result) => gaveUp(result, rules) && freshIn(result, known).some(hasFailed));
  const broken = results
    .flatMap((result) => (stopped.includes(result) ? [] : freshIn(result, known)))
    .find(({ status }) => status === 'error');
  if (broken) return `it does not load: ${clip(broken.message ?? broken.id, 300)}`;
  const holders = results.filter((result) => freshIn(result, known).some(hasFailed));
  const [holder] = holders;
  if (!holder) return own.some(({ status }) => status === 'pass') ? PASSES : 'no check reports a test of it by name';

  const ids = new Set(own.map(({ id }) => id));
  const isOwn = ({ check: name, test, kind, text }: Change): boolean =>
    test === undefined
      ? !text && named(holders, { name }) !== undefined
      : ids.has(test) || (kind === 'missing' && named(stopped, { name }) !== undefined);
  const before = known.flatMap((old): Result[] => (named(results, old) ? [{ ...old, role: 'check' }] : []));
  const { gains, losses } = compare(before, results);
  const moved = [...losses, ...gains].filter((change) => !isOwn(change) && !isAmong(rules.flaky, change));
  if (moved.length > 0) return `it changes how the rest fares: ${describe(moved, results)}`;
  const rewritten = yield* suite.rewritten();
  if (rewritten.length > 0) return `it writes to ${some(rewritten)}`;
  return yield* steadyFailures(suite, holder.name, freshIn(holder, known).filter(hasFailed), results);
}

function* steadyFailures(suite: Suite, check: string, tests: TestResult[], known: Result[]): Asking<string[] | string> {
  for (let runs = 1; ; runs++) {
    const result = yield* suite.part(check, { tests, wholeFiles: true }, known);
    const now = byId(result);
    const unsteady = tests.find(({ id }) => now.get(id)?.status !== 'fail');
    if (unsteady) return `it is flaky: ${clip(unsteady.id, 200)} does not fail each time`;
    if (runs >= (result.isPartial ? RERUNS.alone : RERUNS.withAll)) return tests.map(({ id }) => id);
  }
}

function hasFailed({ status }: TestResult): boolean {
  return status === 'fail';
}

function freshIn(result: Result, known: Result[]): TestResult[] {
  const old = byId(named(known, result));
  return result.tests?.filter(({ id }) => !old.has(id)) ?? [];
}

/** Has a candidate confirmed with the checker's tests in it, and sees that each of their failures now passes. */
export function* heldToTests(facts: Facts, n: number, confirming: Asking<Observed>): Asking<Observed> {
  const { candidate, vetoTests = [] } = facts;
  const owed = vetoTests.filter(({ path }) => !candidate.disputed?.includes(path));
  if (owed.length === 0) return yield* confirming;
  // A rival of the vetoed attempt was made without them.
  const whole = yield* withTests(candidate, owed);
  if (whole.snapshot !== candidate.snapshot) return { type: 'trimmed', n, candidate: whole };

  const found = yield* confirming;
  if (found.type === 'trimmed') {
    const trimmed = yield* withTests(found.candidate, owed);
    if (trimmed.snapshot !== candidate.snapshot || trimmed.amended) return { ...found, candidate: trimmed };
    const unconfirmedReason = "with this work, the checker's test changes the result of another";
    return { type: 'confirmed', n, confirmation: { unconfirmedReason, scores: yield* ask('store', []) } };
  }
  if (found.type !== 'confirmed') return found;

  const { scores, halts, unconfirmedReason: other } = found.confirmation;
  const tests = (yield* ask('load', scores)).flatMap((result) => result.tests ?? []);
  // A parent that failed early gives way to its subtests.
  const resultsOf = (id: string): TestResult[] => tests.filter((test) => `${test.id} > `.startsWith(`${id} > `));
  const ids = owed.flatMap((test) => test.ids);
  const failing = ids.filter((id) => resultsOf(id).some(isFailing));
  const silent = other ? [] : ids.filter((id) => !resultsOf(id).some(({ status }) => status === 'pass'));
  if (failing.length + silent.length === 0) return found;
  const how = failing.length > 0 ? `still fails: ${some(failing)}` : `no longer runs: ${some(silent)}`;
  return { ...found, confirmation: { scores, halts, unconfirmedReason: `the checker's test ${how}`, isVetoed: true } };
}

function* withTests(candidate: Candidate, tests: FailingTest[]): Asking<Candidate> {
  return { ...candidate, snapshot: yield* ask('add', candidate.snapshot, tests), hasTests: true };
}
