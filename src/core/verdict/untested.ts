import type { Snapshot } from '../events.ts';
import { groupBy } from '../groups.ts';
import { named, type Result } from '../results.ts';
import { NOT_LOOKED, type Stretch, type TakeBacks } from '../stretches.ts';
import { byId, compare } from './compare.ts';
import type { Facts, Observed } from './facts.ts';
import { isAmong } from './flaky.ts';
import { type Asking, ask, unmeasured } from './observe.ts';
import { passing, type Subject, subjectsOf } from './parts.ts';
import { asCheck } from './scores.ts';
import { patienceFor, Suite } from './suite.ts';

// A change is untested if the tests concerned also pass with it taken back. That informs, and refuses nothing.

/** With the reruns and the planted failure, it may take half a suite or this, whichever is more. */
const LEAST_MS = 15_000;
const MAX_LISTED = 200;
/** More tests than this are run by their files. */
const MAX_BY_NAME = 20;
/** So many of the related test files run, and more while they hold no more than this share of the tests. */
const RELATED = { files: 3, share: 0.1 };

/** A check that names its tests, with those that pass steadily. `own` are the ones that pass only since the work. */
interface Witness {
  result: Result;
  tests: Subject[];
  own: Subject[];
}

/** A speed-up, or work that is excused a proof, is not meant to show in a test. */
export function canTakeBack({ rules, candidate, trial, confirmation }: Facts): boolean {
  if (rules.contract.metric || confirmation?.best?.waiver || candidate.isDocs || candidate.isTests) return false;
  return Boolean((confirmation ?? trial)?.scores.checks.some(({ tests }) => tests));
}

export function* revert(facts: Facts, n: number): Asking<Observed> {
  const { untested, untried } = yield* takeBacks(facts);
  const takenBack = { untested: untested?.slice(0, MAX_LISTED) ?? null, untried: untried.slice(0, MAX_LISTED) };
  return { type: 'reverted', n, takenBack };
}

function* takeBacks(facts: Facts): Asking<TakeBacks> {
  const { rules, candidate, trial, confirmation, planting } = facts;
  const began = yield* ask('clock');
  const before = (yield* ask('load', rules.baseline.scores)).map(asCheck);
  const now = yield* ask('load', (confirmation ?? trial)?.scores);
  const gains = compare(before, now).gains.filter((gain) => !isAmong(rules.flaky, gain));
  const proofs = confirmation?.best?.proofs;
  const witnesses = now.flatMap((result) => witnessOf(result, before, facts));
  // The work may be there for a compiler, a script or a live check, and those are not run on work that nobody wrote.
  const shownBy = [...gains.map(({ check }) => check), ...(proofs ?? []).filter((name) => named(now, { name }))];
  if (witnesses.length === 0 || shownBy.some((name) => !witnesses.some(({ result }) => result.name === name)))
    return NOT_LOOKED;

  const changes = yield* ask('stretches', candidate.snapshot);
  // What is known of all the changes together needs no run. A manifest may be the cause of any result.
  const isAllWork = (yield* ask('edits', rules.baseline.snapshot, candidate.snapshot)).every(({ isTest }) => isTest);
  const isNoticed = isAllWork && (Boolean(proofs?.length) || (gains.length > 0 && !candidate.amended));
  const isUnnoticed = isAllWork && gains.length === 0 && (proofs ? proofs.length === 0 : !candidate.hasTests);
  if (isUnnoticed) return { untested: changes, untried: [] };

  const suiteMs = now.reduce((sum, { ms }) => sum + ms, 0);
  const deadline = began + Math.max(LEAST_MS, suiteMs / 2) - (confirmation?.rerunMs ?? 0) - (planting?.ms ?? 0);
  const known = now.filter((result) => !named(rules.contract.checks, result)?.live);
  const [untested, untried] = [new Set<Stretch>(), new Set<Stretch>()];
  // Every file has its turn before any is taken apart.
  const queue = [...groupBy(changes, ({ path }) => path).values()];
  for (const group of queue) {
    const isKnown = isNoticed && group.length === changes.length;
    const notices = isKnown || (yield* noticesLoss(group, { facts, witnesses, known, deadline }));
    if (notices && group.length > 1) queue.push(...group.map((one) => [one]));
    if (!notices) for (const one of group) (notices === false ? untested : untried).add(one);
  }
  return { untested: changes.filter((one) => untested.has(one)), untried: changes.filter((one) => untried.has(one)) };
}

function witnessOf(result: Result, before: Result[], { rules, candidate, confirmation }: Facts): Witness[] {
  const check = named(rules.contract.checks, result);
  const green = result.tests?.filter(({ status }) => status === 'pass') ?? [];
  const tests = subjectsOf(result, green).filter((one) => !isAmong(rules.flaky, one));
  if (!check || check.live || check.times > 1 || tests.length === 0) return [];
  const old = byId(named(before, result));
  const proofs = new Set(confirmation?.best?.proofs);
  const edited = [...(candidate.extended ?? []), ...(candidate.amended ?? [])];
  const own = tests.filter(({ test = '' }) => proofs.has(test) || old.get(test)?.status !== 'pass');
  const inEdited = tests.filter(({ file }) => edited.some((path) => `/${path}`.endsWith(`/${file}`)));
  return [{ result, tests, own: own.length > 0 ? own : inEdited }];
}

interface Search {
  facts: Facts;
  witnesses: Witness[];
  known: Result[];
  deadline: number;
}

/** Whether a test stops passing without these changes, as it does where the rest will not build. Undefined for lack of time. */
function* noticesLoss(group: Stretch[], { facts, witnesses, known, deadline }: Search): Asking<boolean | undefined> {
  const { rules, candidate } = facts;
  if ((yield* ask('clock')) >= deadline) return undefined;
  // Half of a fix may loop for ever.
  const suite = new Suite(rules, 'trial', yield* ask('without', candidate.snapshot, group)).within(patienceFor(known));
  const ranWhole = new Set<Witness>();
  try {
    for (const isWide of [false, true]) {
      for (const witness of witnesses.filter((one) => !ranWhole.has(one))) {
        const asked = isWide
          ? yield* concerned(witness, group, rules.baseline.snapshot, candidate.snapshot)
          : witness.own;
        if (asked.length === 0) continue;
        const likelyMs = (witness.result.ms * asked.length) / witness.tests.length;
        if ((yield* ask('clock')) + likelyMs >= deadline) return undefined;
        const result = yield* suite.rerun(asked, isWide || asked.length > MAX_BY_NAME ? 'files' : 'tests', known);
        const due = result.isPartial ? asked : witness.tests;
        if (passing(due, result).length < due.length) return true;
        if (!result.isPartial || asked.length === witness.tests.length) ranWhole.add(witness);
      }
    }
    return false;
  } catch (error) {
    unmeasured(error);
    return true;
  }
}

/** The tests beside the work's own, and those of the files that name or load what is taken back. */
function* concerned({ tests, own }: Witness, group: Stretch[], from: Snapshot, to: Snapshot): Asking<Subject[]> {
  if (tests.some(({ file }) => file === undefined)) return tests;
  const byFile = groupBy(tests, ({ file }) => file as string);
  const files = new Set(own.map(({ file }) => file as string));
  const fileOf = new Map(tests.map(({ test = '', file }) => [test, file as string]));
  const all = [...fileOf].map(([id, file]) => ({ id, file }));
  const related = yield* ask('related', from, to, all, [group[0]?.path ?? '']);
  let size = 0;
  for (const [i, file] of [...new Set(related.flat().flatMap((id) => fileOf.get(id) ?? []))].entries()) {
    size += byFile.get(file)?.length ?? 0;
    if (i >= RELATED.files && size > tests.length * RELATED.share) break;
    files.add(file);
  }
  return [...files].flatMap((file) => byFile.get(file) ?? []);
}
