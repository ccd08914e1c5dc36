import type { Planting, Snapshot } from '../events.ts';
import { groupBy } from '../groups.ts';
import { named, type Result, type TestResult } from '../results.ts';
import { some } from '../words.ts';
import { byId, compare } from './compare.ts';
import type { Facts, Observed } from './facts.ts';
import { type Asking, ask, type Place, unmeasured } from './observe.ts';
import { subjectsOf } from './parts.ts';
import { isFailing } from './scores.ts';
import { patienceFor, Suite } from './suite.ts';

// A passing test must be able to fail. A plant may miss its test or not compile, so one that passes is no evidence
// until a control has shown that it works.

const MAX_FILES = 10;
/** Of one file. */
const MAX_TESTS = 50;
const MAX_GUARDS = 10;
const MAX_MISSED = 100;
/** How many files are looked at for a guard that can take a plant. */
const MAX_LOOKS = 5;

interface Target extends TestResult {
  check: string;
}

/** `fired`: it failed by the plant. `failed`: by something else. `absent`: it was not found, or did not run. */
type Fate = 'fired' | 'passed' | 'failed' | 'absent';
type Fates = Map<Target, Fate>;

/** Whether any check names its tests. */
export function canPlant({ trial, candidate }: Facts): boolean {
  return !candidate.isDocs && Boolean(trial?.scores.checks.some(({ tests }) => tests));
}

export function disarmedText({ disarmed }: Planting): string {
  return `with this work a test passes even though a false assertion is planted in it: ${some(disarmed)}`;
}

/** What the stage leaves open. Of guards, one that fails is enough. */
export function missedText(planting: Planting | undefined): string | undefined {
  if (!planting?.missed.length || (planting.isGuards && planting.fired.length > 0)) return undefined;
  return `No planted failure has shown that these tests can fail: ${some(planting.missed)}`;
}

/** Plants a failure in the tests that the candidate has gained, or else in some that guard it. */
export function* plant(facts: Facts, n: number, { gainsOnly = false } = {}): Asking<Observed> {
  const began = yield* ask('clock');
  const now = yield* ask('load', (facts.confirmation ?? facts.trial)?.scores);
  const passing = now
    .filter((result) => named(facts.rules.contract.checks, result)?.live !== true)
    .flatMap(({ name: check, tests = [] }) => tests.map((test) => ({ ...test, check })))
    .filter(({ status }) => status === 'pass');
  const gains = yield* gainsAmong(passing, now, facts);
  const isGuards = gains.length === 0;
  const own = isGuards && !gainsOnly ? yield* guards(passing, facts) : gains;
  // An addition can disarm the old tests beside it.
  const isBeside = (test: Target): boolean =>
    !gainsOnly && Boolean(facts.candidate.extended?.includes(test.file ?? '')) && !own.includes(test);
  const targets = filesOf([...own, ...passing.filter(isBeside)], MAX_TESTS)
    .slice(0, MAX_FILES)
    .flat();

  const fates = yield* tried(facts.candidate.snapshot, targets, 'end', facts, now);
  const disarmed = yield* shownDisarmed(having(fates, 'passed'), facts, now);
  const fired = having(fates, 'fired');
  const missed = own.filter((test) => !fired.includes(test) && !disarmed.includes(test)).slice(0, MAX_MISSED);
  const ids = (tests: Target[]): string[] => [...new Set(tests.map(({ id }) => id))];
  const planting = { fired: ids(fired), disarmed: ids(disarmed), missed: ids(missed), ...(isGuards && { isGuards }) };
  return { type: 'planted', n, planting: { ...planting, ms: (yield* ask('clock')) - began } };
}

function* gainsAmong(
  passing: Target[],
  now: Result[],
  { best, confirmation, vetoTests = [] }: Facts,
): Asking<Target[]> {
  const before = (yield* ask('load', best.scores)).map((result): Result => ({ ...result, role: 'check' }));
  const proofs = [...(confirmation?.best?.proofs ?? []), ...vetoTests.flatMap(({ ids }) => ids)];
  const gained = new Set([...compare(before, now).gains.map(({ test }) => test), ...proofs]);
  const seen = new Set<string>();
  // Two checks may run one test.
  return passing.filter(({ id }) => gained.has(id) && !seen.has(id) && seen.add(id));
}

/** The tests of one file, by preference one that is named after a changed file. */
function* guards(passing: Target[], { candidate }: Facts): Asking<Target[]> {
  const changed = (yield* ask('texts', candidate.snapshot)).map(({ path }) => path.toLowerCase());
  const words = changed.flatMap((path) =>
    path
      .replace(/\.\w+$/, '')
      .split('/')
      .slice(-2),
  );
  const nearness = ([test]: Target[]): number => words.filter((word) => test?.id.toLowerCase().includes(word)).length;
  const files = filesOf(passing, MAX_GUARDS).toSorted((a, b) => nearness(b) - nearness(a));
  for (const tests of files.slice(0, MAX_LOOKS))
    if ((yield* ask('plant', candidate.snapshot, tests, 'end')).ids.length > 0) return tests;
  return files[0] ?? [];
}

function filesOf(tests: Target[], most: number): Target[][] {
  const files = groupBy(tests, ({ check, file, id }) => `${check}\n${file ?? id.split(' > ')[0]}`);
  return [...files.values()].map((all) => all.slice(0, most));
}

/** Those whose plant is shown to work, for it fires with the baseline's code. */
function* shownDisarmed(suspects: Target[], facts: Facts, now: Result[]): Asking<Target[]> {
  if (suspects.length === 0) return [];
  const { baseline } = facts.rules;
  const { snapshot, amended } = facts.candidate;
  const before = new Map((yield* ask('load', baseline.scores)).map((result) => [result.name, byId(result)]));
  // An amended test may be meant to end in another way than its old version.
  const controlOf = ({ check, id }: Target): 'passed' | 'failed' | 'new' => {
    const old = amended ? undefined : before.get(check)?.get(id);
    return old ? (old.status === 'pass' ? 'passed' : 'failed') : 'new';
  };
  const unloaded: Target[] = [];
  for (const [control, tests] of groupBy(suspects, controlOf)) {
    const base = control === 'new' ? yield* withTestsOf(snapshot, baseline.snapshot) : baseline.snapshot;
    // At the start it fires before the old fault can.
    const fates = yield* tried(base, tests, control === 'passed' ? 'end' : 'start', facts, now);
    if (having(fates, 'fired').length > 0) return having(fates, 'fired');
    unloaded.push(...having(fates, 'absent'));
  }
  // The old code cannot load these. If a bare exception fires where the assertions did not, they were reached.
  return having(yield* tried(snapshot, unloaded, 'bare', facts, now), 'fired');
}

/** The work of `base` with the tests of `snapshot`. */
export function* withTestsOf(snapshot: Snapshot, base: Snapshot): Asking<Snapshot> {
  const edits = [...(yield* ask('edits', base, snapshot)), ...(yield* ask('innerTests', snapshot))];
  const tests = edits.filter(({ isTest }) => isTest);
  return yield* ask('write', base, tests, 'after');
}

function* tried(
  base: Snapshot,
  targets: Target[],
  place: Place,
  { rules, candidate }: Facts,
  now: Result[],
): Asking<Fates> {
  const fates: Fates = new Map();
  if (targets.length === 0) return fates;
  const { snapshot, ids, mark } = yield* ask('plant', base, targets, place);
  // A test that fails before its own clean-up may leave a server open, and its runner waiting.
  const suite = new Suite(rules, base === candidate.snapshot ? 'confirm' : 'trial', snapshot).within(patienceFor(now));
  const found = targets.filter(({ id }) => ids.includes(id));
  try {
    for (const [check, tests] of groupBy(found, (test) => test.check)) {
      const subjects = subjectsOf({ name: check }, tests);
      // In Go and Rust a file is a whole package, and no test can replace the assertions of another.
      const isCompiled = named(now, { name: check })?.formats?.every((format) => format === 'go' || format === 'cargo');
      let result = yield* suite.rerun(subjects, isCompiled ? 'tests' : 'files', now);
      // A test that needs the other files to pass may owe its pass to code that only they load.
      const failsApart = tests.some((test) => fateIn(result, test, mark) === 'failed');
      if (place === 'end' && result.isPartial && failsApart) result = yield* suite.rerun(subjects, 'whole', now);
      for (const test of tests) fates.set(test, fateIn(result, test, mark));
    }
  } catch (error) {
    unmeasured(error);
  }
  return fates;
}

function fateIn(result: Result, { id }: Target, mark: string): Fate {
  const test = result.tests?.find((one) => one.id === id);
  if (test?.status === 'pass') return 'passed';
  if (!test || !isFailing(test)) return 'absent';
  // The output speaks for a test without a message, unless the mark is another test's.
  // Go gives each test its own words, and there the mark may be that of a parent, which is not listed.
  const isClaimed = (): boolean =>
    Boolean(result.formats?.includes('go') || result.tests?.some(({ message }) => message?.includes(mark)));
  if (test.message ? test.message.includes(mark) : result.output?.includes(mark) && !isClaimed()) return 'fired';
  return test.status === 'fail' ? 'failed' : 'absent';
}

function having(fates: Fates, fate: Fate): Target[] {
  return [...fates].flatMap(([test, found]) => (found === fate ? test : []));
}
