import { isLastReview } from '../list/plan.ts';
import { named, type Result } from '../results.ts';
import { clip, count } from '../words.ts';
import { byId, compare } from './compare.ts';
import { doubtsAbout } from './doubts/doubts.ts';
import type { Facts } from './facts.ts';
import { runsNoTest } from './hollow.ts';
import { type Asking, ask } from './observe.ts';
import { proofsOf, type Seen } from './proving.ts';
import { mendedIn, provesByMending, stillRed } from './red.ts';
import { allPass, openChecks, type Scores, type Waiver } from './scores.ts';
import { gaveUp } from './stopped.ts';

// What shows that work is done where no check does: a proof, or for a mere sentence, a reason to need none.

/** How a candidate's `results` stand as best. */
export type Shown = Pick<Scores, 'proofs' | 'waiver' | 'unrelated' | 'isCutShort' | 'doubts' | 'red'> & {
  results: Result[];
};

/** With `leavesRed`, a task's tests fail on purpose. */
export function* showWork(facts: Facts, results: Result[], seen: Seen, leavesRed: boolean): Asking<Shown> {
  const { contract, baseline } = facts.rules;
  const red = yield* stillRed(facts, seen.onNew);
  const debt = baseline.plan?.red;
  if (debt && isLastReview(contract.item)) return { results, red, proofs: red?.length ? [] : debt.names };
  if (!leavesRed) {
    const shown = yield* proveOrExcuse(facts, results, seen);
    const doubts = yield* doubtsAbout(facts, shown);
    return { ...shown, red, ...(doubts.length > 0 && { doubts }) };
  }

  const before = yield* ask('load', baseline.scores);
  const tolerated = results.map((result) =>
    named(before, result)?.passed && !result.passed ? asGuard(result) : result,
  );
  if (!contract.prove) return { results: tolerated, red };
  const waiver = facts.candidate.isTests ? ({ kind: 'red' } as const) : waiverFor(facts, 0);
  return { results: tolerated, red, proofs: [], waiver };
}

function* proveOrExcuse(facts: Facts, results: Result[], seen: Seen): Asking<Shown> {
  const { contract, baseline } = facts.rules;
  const isRed = results.some(({ role, passed }) => role === 'check' && !passed);
  const unrelated = isRed ? reasonForFailures(facts) : undefined;
  if (!contract.prove && !unrelated) return { results };

  const before = yield* ask('load', baseline.scores);
  const claimed = waiverFor(facts, newlyPassing(before, seen.onNew));
  const isHollow = claimed?.kind === 'tests' && claimed.ran === 0 && (yield* runsNoTest(facts, before, seen.onNew));
  const waiver = isHollow ? reasonForNoTest(facts) : claimed;
  const hasNoCode = waiver?.kind === 'docs' || waiver?.kind === 'tests';
  const proved = hasNoCode ? [] : yield* proofsOf(facts, seen);
  const mended = unrelated
    ? compare(before, results).gains.flatMap(({ test }) => test ?? [])
    : yield* mendedIn([results, seen.onNew], facts.rules);
  const proofs = [...new Set([...proved, ...mended])];
  const shown = { proofs, waiver: proofs.length > 0 ? undefined : waiver };
  if (!unrelated) return { results, ...shown };

  // A red check lets a new test fail, and a guard does not.
  const isNoWorse = compare(before.map(asGuard), results).losses.every(({ kind }) => kind !== 'fails');
  const isDone = isNoWorse && (proofs.length > 0 || waiver);
  const isCutShort = results.some((result) => gaveUp(result, facts.rules));
  return isDone ? { results: results.map(asGuard), ...shown, unrelated, isCutShort } : { results };
}

/** Whether the work has yet to be shown by more than the checks. */
export function needsShowing(facts: Facts): boolean {
  const { best, trial } = facts;
  const isRed = trial !== undefined && openChecks(trial.scores).length > 0;
  return best.scores?.proofs !== undefined || (isRed && reasonForFailures(facts) !== undefined);
}

/** Whether the second copy could find it shown. */
export function mayBeShown(facts: Facts): boolean {
  const { best, candidate, rules } = facts;
  const hasGained = !rules.contract.prove && best.snapshot !== rules.baseline.snapshot;
  const mayMend = rules.baseline.plan?.red !== undefined || (provesByMending(rules) && !allPass(rules.baseline.scores));
  return (
    mayMend ||
    candidate.hasTests ||
    Boolean(best.scores?.proofs?.length) ||
    hasGained ||
    waiverFor(facts, 0) !== undefined
  );
}

const CHANGES = {
  docs: 'changes only documentation',
  setup: 'only sets the project up',
  red: 'changes only tests, which fail until a later task mends them',
};

export function waiverText(waiver: Waiver): string {
  if (waiver.kind === 'no_test') return `has no test, and the maker says why: "${clip(waiver.why, 300)}"`;
  if (waiver.kind !== 'tests') return CHANGES[waiver.kind];
  return `changes only tests, ${waiver.ran > 0 ? `with ${count(waiver.ran, 'new one')} passing` : 'and no check names a new one'}`;
}

export function asGuard<T extends Pick<Result, 'role'>>(one: T): T {
  return { ...one, role: 'guard' };
}

function waiverFor(facts: Facts, ran: number): Waiver | undefined {
  const { rules, candidate } = facts;
  if (candidate.isDocs) return { kind: 'docs' };
  const { contract, baseline } = rules;
  // Before there is any code, not even `prove: true` can ask for a proof.
  if (candidate.isSetup && baseline.plan && (contract.sentence || !baseline.hasTests)) return { kind: 'setup' };
  if (!contract.sentence || candidate.snapshot === baseline.snapshot) return undefined;
  return candidate.isTests ? { kind: 'tests', ran } : reasonForNoTest(facts);
}

function reasonForNoTest({ rules: { contract }, attempt }: Facts): Waiver | undefined {
  const why = attempt?.reply.no_test ?? (contract.item?.task?.isUntestable ? 'The plan says so' : undefined);
  return why === undefined ? undefined : { kind: 'no_test', why };
}

/** Only a check that Pawl chose by itself can be beside the point. */
function reasonForFailures({ rules: { contract }, attempt }: Facts): string | undefined {
  return contract.sentence && contract.guessed ? attempt?.reply.unrelated : undefined;
}

function newlyPassing(before: Result[], now: Result[]): number {
  return now.flatMap((result) => {
    const known = byId(named(before, result));
    return result.tests?.filter(({ id, status }) => status === 'pass' && !known.has(id)) ?? [];
  }).length;
}
