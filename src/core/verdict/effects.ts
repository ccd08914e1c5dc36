import type { Dropped } from '../events.ts';
import { named, type Result, type TestResult } from '../results.ts';
import { some } from '../words.ts';
import { byId, type Change, compare } from './compare.ts';
import type { Facts } from './facts.ts';
import { flakyName, isAmong } from './flaky.ts';
import { type Asking, ask } from './observe.ts';
import { disarmedText } from './planted.ts';
import { withNamesOf } from './renaming.ts';
import type { Finding } from './review.ts';
import { asCheck, isFailing, summarise, unreachedText } from './scores.ts';
import { gaveUp } from './stopped.ts';

const MAX_MESSAGE = 4000;

export type CheckVerdict = 'sound' | 'look' | 'worse';

/** A test that got worse, or a whole command where no test tells the story. */
export interface Broken {
  name: string;
  /** `new` is a test that the base lacks, and that fails. */
  how: 'fails' | 'new' | 'missing' | 'skipped';
  message: string;
}

/** What a change did, test by test. */
export interface Effects {
  broke: Broken[];
  fixed: string[];
  /** New tests that fail on the base's work, and pass on the change's. */
  proofs: string[];
  /** The other new tests that pass. */
  added: string[];
  /** Old tests and settings that it changed or removed. */
  amended: { path: string; why: string }[];
  /** The old tests that went with those. */
  gone: { name: string; how: 'missing' | 'skipped' }[];
  /** Of a shortcut, or that the tests' results cannot be relied on. */
  signs: string[];
  /** What fails, and did not pass on the base either. */
  failing: string[];
  flaky: string[];
}

export interface Opinion {
  /** `none` is no pass. */
  verdict: 'pass' | 'fail' | 'none';
  findings: Finding[];
}

export function verdictOf({ broke, amended, gone, signs }: Effects, review?: Opinion): CheckVerdict {
  if (broke.length > 0) return 'worse';
  const isVouched = !review || review.verdict === 'pass';
  return isVouched && amended.length + gone.length + signs.length === 0 ? 'sound' : 'look';
}

/** Names what a judged change did. `refused` are the edits that an attempt would keep only with `amend`. */
export function* effectsOf(facts: Facts, refused: Dropped[]): Asking<Effects> {
  const { rules, trial, confirmation, planting, assessment } = facts;
  const disarmed = planting?.disarmed ?? [];
  const before = yield* ask('load', facts.best.scores);
  const first = withNamesOf(before, yield* ask('load', trial?.scores));
  const again = withNamesOf(first, yield* ask('load', confirmation?.scores));
  const now = again.length > 0 ? again : first;
  const amended = amendmentsIn(facts, refused);

  const { broke, gone } = lossesIn(facts, { before, first, again });
  const brokenNames = new Set(broke.map(({ name }) => name));
  const isFailingNow = among(failuresIn(now));
  const gains = compare(before.map(asCheck), first).gains.filter(
    (gain) => !isAmong(rules.flaky, gain) && !isFailingNow(gain),
  );
  // What passes because its test or its command was rewritten is not fixed.
  const testIn = finder(first);
  const isRewritten = (gain: Change): boolean =>
    amended.length > 0 &&
    (!named(before, { name: gain.check })?.tests?.length ||
      gain.test === undefined ||
      amended.some(({ path }) => isIn(path, testIn(gain)?.file)));
  const fixed = told(gains).filter((gain) => !isRewritten(gain) && !disarmed.includes(nameOf(gain)));
  const proofs = (confirmation?.best?.proofs ?? []).filter((proof) => !disarmed.includes(proof));
  const known = new Set([
    ...proofs,
    ...disarmed,
    ...gains.map(nameOf),
    ...before.flatMap(({ tests = [] }) => tests.map(({ id }) => id)),
  ]);
  const passing = now.flatMap(({ tests = [] }) => tests.filter(({ status }) => status === 'pass'));
  const rewritten = trial?.rewritten?.length ? `${some(trial.rewritten)} changed while the checks ran` : undefined;
  const unclear = broke.length === 0 ? (confirmation?.unconfirmedReason ?? rewritten) : undefined;
  const red = broke.length === 0 ? now.filter(({ passed }) => !passed) : [];
  const stopped = red.filter((result) => gaveUp(result, rules) || gaveUp(named(before, result), rules));
  const unreached = unreachedText(now.map(summarise));
  const wasGreen = ({ check, test }: Change): boolean => !test && named(before, { name: check })?.passed === true;
  return {
    broke,
    fixed: [...new Set(fixed.map(nameOf))],
    proofs,
    added: passing.map(({ id }) => id).filter((id) => !known.has(id)),
    amended,
    gone,
    signs: [
      ...(assessment?.signs ?? []),
      ...(planting && disarmed.length > 0 ? [disarmedText(planting)] : []),
      ...(unclear ? [unclear] : []),
      ...(unreached ? [`it ${unreached}`] : []),
      ...stopped.map(({ name }) => `the check "${name}" stops at a failure, so the tests behind it were not compared`),
    ],
    failing: told(failuresIn(now))
      .filter((failure) => !wasGreen(failure))
      .map(nameOf)
      .filter((name) => !brokenNames.has(name)),
    flaky: [...new Set(rules.flaky.map(flakyName))],
  };
}

/** `first` and `again` are the change's two measurements. The second, with the new tests, may be empty. */
function lossesIn(
  { rules, amends, trial, confirmation }: Facts,
  { before, first, again }: Record<'before' | 'first' | 'again', Result[]>,
): Pick<Effects, 'broke' | 'gone'> {
  const now = again.length > 0 ? again : first;
  const { losses } = compare(before, first);
  const gone = amends ? losses.filter(removalsBetween(before, first)) : [];
  const isGone = among(gone);
  const isOld = among([...failuresIn(before), ...losses]);
  // Beside a base without tests, each failure is a new test's.
  const firstTests = rules.baseline.hasTests ? [] : failuresIn(now).filter(({ test }) => test);
  const slipped = confirmation?.unconfirmedReason ? compare(first, now).losses : firstTests;
  const all = [...losses.filter((loss) => !isGone(loss)), ...slipped.filter((loss) => !loss.test || !isOld(loss))];
  const broke = first.length > 0 ? brokenIn(all, before, now) : [];
  const setup: Broken[] = trial?.trend === 'worse' ? [{ name: 'setup', how: 'fails', message: trial.summary }] : [];
  return {
    broke: broke.length > 0 ? broke : setup,
    gone: gone.map((loss) => ({ name: nameOf(loss), how: loss.kind === 'skipped' ? 'skipped' : 'missing' })),
  };
}

function amendmentsIn({ candidate }: Facts, refused: Dropped[]): Effects['amended'] {
  const reasons = new Map([...candidate.dropped, ...refused].map(({ path, why }) => [path, why]));
  const otherwise =
    reasons.size > 0 ? 'test code that comes with the other changes' : 'old tests fail or go without it';
  const all = (candidate.amended ?? []).map((path) => ({ path, why: reasons.get(path) ?? otherwise }));
  return all.toSorted((a, b) => Number(reasons.has(b.path)) - Number(reasons.has(a.path)));
}

/** The tests of a file that no longer loads were not removed. */
function removalsBetween(before: Result[], now: Result[]): (loss: Change) => boolean {
  const [oldTest, newTest] = [finder(before), finder(now)];
  const errors = failuresIn(now).filter((one) => newTest(one)?.status === 'error' && !oldTest(one));
  const isBehindError = (loss: Change): boolean =>
    errors.some((one) => one.check === loss.check && [undefined, oldTest(loss)?.file].includes(newTest(one)?.file));
  return (loss) =>
    loss.test !== undefined && (loss.kind === 'skipped' || (loss.kind === 'missing' && !isBehindError(loss)));
}

/** Failures come first, since they are mostly why other tests went missing. */
function brokenIn(losses: Change[], before: Result[], now: Result[]): Broken[] {
  const [oldTest, newTest] = [finder(before), finder(now)];
  const broken = told(losses).map((loss): Broken => {
    const { check, test, kind, text } = loss;
    const result = named(now, { name: check });
    const found = newTest(loss);
    const isNew = found?.status === 'fail' && !oldTest(loss);
    const lines = result?.diagnostics?.flatMap((tally) => tally.lines) ?? [];
    const printed = (text && lines.join('\n')) || result?.output.slice(-MAX_MESSAGE).trim();
    const ofCommand = [text ?? result?.why, printed].filter(Boolean).join('\n');
    const message = test === undefined ? ofCommand : (found?.message ?? '');
    return { name: nameOf(loss), how: isNew ? 'new' : kind === 'passes' ? 'fails' : kind, message };
  });
  const isAbsent = ({ how }: Broken): number => Number(how === 'missing' || how === 'skipped');
  return broken.toSorted((a, b) => isAbsent(a) - isAbsent(b));
}

/** A command is named only where none of its tests tells the story, and only once. */
function told(changes: Change[]): Change[] {
  const checks = new Set(changes.filter(({ test }) => test !== undefined).map(({ check }) => check));
  const isFirst = (change: Change): boolean => changes.find(({ check }) => check === change.check) === change;
  return changes.filter((change) => change.test !== undefined || (!checks.has(change.check) && isFirst(change)));
}

function failuresIn(results: Result[]): Change[] {
  return results.flatMap(({ name: check, passed, tests = [] }): Change[] => [
    ...tests.filter(isFailing).map(({ id: test }) => ({ check, test, kind: 'fails' as const })),
    ...(passed ? [] : [{ check, kind: 'fails' as const }]),
  ]);
}

function among(changes: Change[]): (change: Change) => boolean {
  const keyOf = ({ check, test }: Change): string => JSON.stringify([check, test]);
  const keys = new Set(changes.map(keyOf));
  return (change) => keys.has(keyOf(change));
}

function finder(results: Result[]): (change: Change) => TestResult | undefined {
  const tests = new Map(results.map((result) => [result.name, byId(result)]));
  return ({ check, test }) => (test === undefined ? undefined : tests.get(check)?.get(test));
}

/** A runner names a file from its own folder. */
function isIn(path: string, file: string | undefined): boolean {
  return file !== undefined && `/${path}`.endsWith(`/${file}`);
}

function nameOf({ check, test }: Change): string {
  return test ?? check;
}
