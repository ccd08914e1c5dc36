import { named, type Part, type Result, type TestResult } from '../results.ts';
import { byId } from './compare.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask, type Edit, unmeasured } from './observe.ts';
import { byCheck, partOf, type Subject, subjectsOf } from './parts.ts';
import { hasStatus, type ProofResults, proofsIn } from './proof.ts';
import { withNamesOf } from './renaming.ts';
import { Suite } from './suite.ts';

/** Runs a candidate's tests on the baseline's work. `seen` is how they fared on the candidate's. */
export function* proofsOf(facts: Facts, seen: Pick<ProofResults, 'onNew' | 'withoutNewTests'>): Asking<string[]> {
  const { rules, best, candidate } = facts;
  const { baseline } = rules;
  const { checks } = rules.contract;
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

  const likely = likelyProofs(known, tests);
  function* provedBy(taken: Edit[], counts: (onOld: Result[], proof: string) => boolean): Asking<string[]> {
    const snapshot = yield* ask('write', baseline.snapshot, taken, 'after');
    if (snapshot === candidate.snapshot) return [];
    const among = (onOld: Result[], onNew: Result[]): string[] =>
      steady(proofsIn({ ...known, onOld, onNew }, changesOldTests)).filter((proof) => counts(onOld, proof));
    const suite = new Suite(rules, 'trial', snapshot);
    try {
      for (const subjects of byCheck(likely.filter(({ check }) => !named(checks, { name: check })?.live))) {
        const [name, part] = [subjects[0]?.check ?? '', partOf(subjects, 'tests') as Part];
        const onOld = yield* suite.part(name, part, seen.onNew);
        const found = onOld.isPartial ? among([onOld], [only(seen.onNew, subjects)]) : [];
        if (found.length === 0) continue;
        // A test that cannot pass alone fails there on any work.
        const onNew = yield* new Suite(rules, 'confirm', candidate.snapshot).part(name, part, seen.onNew);
        const proofs = found.filter((proof) => hasStatus([onNew], proof, 'pass'));
        if (proofs.length > 0) return proofs;
      }
      return among(withNamesOf(seen.onNew, (yield* suite.run([], { skipsLive: true })).results), seen.onNew);
    } catch (error) {
      unmeasured(error);
      return [];
    }
  }

  // A manifest or configuration comes along, since it may be what makes the new tests run at all.
  const proofs = yield* provedBy(edits, () => true);
  if (proofs.length > 0 || tests.length === edits.length || !baseline.hasTests) return proofs;
  // It may also be the fix itself. But any test can be made to need it, so here a load error proves nothing.
  return yield* provedBy(tests, (onOld, proof) => hasStatus(onOld, proof, 'fail'));
}

/** The new tests, or where a check has none, those in the test files that changed. */
function likelyProofs({ baseline, onNew }: Omit<ProofResults, 'onOld'>, edits: Edit[]): Subject[] {
  return onNew.flatMap((result) => {
    const old = byId(named(baseline, result));
    const tests = result.tests?.filter(({ status }) => status === 'pass') ?? [];
    const added = tests.filter(({ id }) => !old.has(id));
    const isEdited = ({ file }: TestResult): boolean => edits.some(({ path }) => `/${path}`.endsWith(`/${file}`));
    return subjectsOf(result, added.length > 0 ? added : tests.filter(isEdited));
  });
}

function only(results: Result[], subjects: Subject[]): Result {
  const result = named(results, { name: subjects[0]?.check ?? '' }) as Result;
  const ids = new Set(subjects.map(({ test }) => test));
  return { ...result, tests: result.tests?.filter(({ id }) => ids.has(id)) };
}
