import { named, type Part, type Result, type TestResult } from '../results.ts';
import { byId } from './compare.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask, type Edit, unmeasured } from './observe.ts';
import { byCheck, partOf, type Subject, subjectsOf } from './parts.ts';
import { hasStatus, type ProofResults, proofsIn } from './proof.ts';
import { type Edits, likeliest } from './related.ts';
import { withNamesOf } from './renaming.ts';
import { Suite } from './suite.ts';

/** How the candidate's tests fared on its own work. `alone` are the reruns of a few of them. */
export type Seen = Pick<ProofResults, 'onNew' | 'withoutNewTests'> & { alone?: Result[] };

/** Runs a candidate's tests on the baseline's work. `seen` is how they fared on the candidate's. */
export function* proofsOf(facts: Facts, seen: Seen): Asking<string[]> {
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

  const paths = tests.map(({ path }) => path);
  const likely = yield* likelyProofs(known, { from: baseline.snapshot, to: candidate.snapshot, only: paths });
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
        const onNew =
          seen.alone?.find((run) => isOf(run, subjects)) ??
          (yield* new Suite(rules, 'confirm', candidate.snapshot).part(name, part, seen.onNew));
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
function* likelyProofs({ baseline, onNew }: Omit<ProofResults, 'onOld'>, edits: Required<Edits>): Asking<Subject[]> {
  const isEdited = ({ file }: TestResult): boolean => edits.only.some((path) => `/${path}`.endsWith(`/${file}`));
  const likely: Subject[] = [];
  for (const result of onNew) {
    const old = byId(named(baseline, result));
    const tests = result.tests?.filter(({ status }) => status === 'pass') ?? [];
    const found = [tests.filter(({ id }) => !old.has(id)), tests.filter(isEdited)].find((some) => some.length > 0);
    // A runner may name a package in place of a file, and a fixture holds no test.
    likely.push(...subjectsOf(result, found ?? (tests.length > 0 ? yield* likeliest(tests, edits) : [])));
  }
  return likely;
}

/** Whether these are the very tests that ran. */
function isOf({ name, tests = [] }: Result, subjects: Subject[]): boolean {
  const ids = new Set(subjects.flatMap(({ check, test }) => (check === name ? test : [])));
  return tests.length === subjects.length && tests.every(({ id }) => ids.has(id));
}

function only(results: Result[], subjects: Subject[]): Result {
  const result = named(results, { name: subjects[0]?.check ?? '' }) as Result;
  const ids = new Set(subjects.map(({ test }) => test));
  return { ...result, tests: result.tests?.filter(({ id }) => ids.has(id)) };
}
