import { named, type Result } from '../results.ts';
import { clip, count } from '../words.ts';
import { byId, compare } from './compare.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask } from './observe.ts';
import type { ProofResults } from './proof.ts';
import { proofsOf } from './proving.ts';
import { openChecks, type Scores, type Waiver } from './scores.ts';
import { gaveUp } from './stopped.ts';

// What shows that work is done where no check does: a proof, or for a mere sentence, a reason to need none.

type Seen = Pick<ProofResults, 'onNew' | 'withoutNewTests'>;

/** How a candidate's `results` stand as best. */
export type Shown = Pick<Scores, 'proofs' | 'waiver' | 'unrelated' | 'isCutShort'> & { results: Result[] };

export function* showWork(facts: Facts, results: Result[], seen: Seen): Asking<Shown> {
  const { contract, baseline } = facts.rules;
  const isRed = results.some(({ role, passed }) => role === 'check' && !passed);
  const unrelated = isRed ? reasonForFailures(facts) : undefined;
  if (!contract.prove && !unrelated) return { results };

  const before = yield* ask('load', baseline.scores);
  const waiver = waiverFor(facts, newlyPassing(before, seen.onNew));
  const proved = waiver && waiver.kind !== 'no_test' ? [] : yield* proofsOf(facts, seen);
  const mended = unrelated ? compare(before, results).gains.flatMap(({ test }) => test ?? []) : [];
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
  return candidate.hasTests || Boolean(best.scores?.proofs?.length) || hasGained || waiverFor(facts, 0) !== undefined;
}

export function waiverText(waiver: Waiver): string {
  if (waiver.kind === 'docs') return 'changes only documentation';
  if (waiver.kind === 'no_test') return `has no test, and the maker says why: "${clip(waiver.why, 300)}"`;
  return `changes only tests, ${waiver.ran > 0 ? `with ${count(waiver.ran, 'new one')} passing` : 'and no check names a new one'}`;
}

export function asGuard<T extends Pick<Result, 'role'>>(one: T): T {
  return { ...one, role: 'guard' };
}

function waiverFor({ rules, candidate, attempt }: Facts, ran: number): Waiver | undefined {
  if (candidate.isDocs) return { kind: 'docs' };
  if (!rules.contract.sentence || candidate.snapshot === rules.baseline.snapshot) return undefined;
  if (candidate.isTests) return { kind: 'tests', ran };
  const why = attempt?.reply.no_test;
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
