import type { Result } from '../results.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask, type Edit, unmeasured } from './observe.ts';
import { hasStatus, type ProofResults, proofsIn } from './proof.ts';
import { withNamesOf } from './renaming.ts';
import { Suite } from './suite.ts';

/** Runs a candidate's tests on the baseline's work. `seen` is how they fared on the candidate's. */
export function* proofsOf(facts: Facts, seen: Pick<ProofResults, 'onNew' | 'withoutNewTests'>): Asking<string[]> {
  const { rules, best, candidate } = facts;
  const { baseline } = rules;
  const inner = yield* ask('innerTests', candidate.snapshot);
  // Best's own tests have met the baseline's work already.
  const owed = best.scores?.proofs ?? [];
  if (owed.length > 0 && inner.length === 0 && (yield* ask('edits', best.snapshot, candidate.snapshot)).length === 0) {
    return owed.filter((proof) => hasStatus(seen.onNew, proof, 'pass'));
  }

  const edits = [...(yield* ask('edits', baseline.snapshot, candidate.snapshot)), ...inner];
  const tests = edits.filter(({ isTest }) => isTest);
  if (tests.length === 0) return [];
  // A test inside a source file is measured with the work.
  const known = {
    ...seen,
    withoutNewTests: inner.length > 0 ? undefined : seen.withoutNewTests,
    baseline: yield* ask('load', baseline.scores),
  };
  const changesOldTests = !known.withoutNewTests || tests.some(({ before }) => before);
  // An old test that fails now and then may have failed by chance.
  const steady = (found: string[]): string[] =>
    found.filter((proof) => !rules.flaky.some(({ test }) => test === proof));

  // A manifest or configuration comes along, since it may be what makes the new tests run at all.
  const proofs = steady(
    proofsIn({ ...known, onOld: withNamesOf(seen.onNew, yield* onBaseline(edits, facts)) }, changesOldTests),
  );
  if (proofs.length > 0 || tests.length === edits.length || !baseline.hasTests) return proofs;
  // It may also be the fix itself. But any test can be made to need it, so here a load error proves nothing.
  const onOld = withNamesOf(seen.onNew, yield* onBaseline(tests, facts));
  return steady(proofsIn({ ...known, onOld }, changesOldTests)).filter((proof) => hasStatus(onOld, proof, 'fail'));
}

function* onBaseline(edits: Edit[], { rules, candidate }: Facts): Asking<Result[]> {
  const snapshot = yield* ask('write', rules.baseline.snapshot, edits, 'after');
  if (snapshot === candidate.snapshot) return [];
  try {
    return (yield* new Suite(rules, 'trial', snapshot).run([], { skipsLive: true })).results;
  } catch (error) {
    unmeasured(error);
    return [];
  }
}
