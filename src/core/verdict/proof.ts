import type { Candidate, Findings } from '../events.ts';
import { named, type Result } from '../results.ts';
import { byId } from './compare.ts';
import { brokenFiles, failsIn } from './parts.ts';
import { isFailing, type Scores } from './scores.ts';

/** The measurements that a proof is read from. */
export interface ProofResults {
  baseline: Result[];
  /** The baseline's work with the candidate's tests. */
  onOld: Result[];
  /** The candidate with its tests. */
  onNew: Result[];
  /** The candidate without its new tests. Absent where they are measured with the work, as amendments are. */
  withoutNewTests?: Result[];
}

/**
 * The new, extended or amended tests that fail, or cannot load, on the baseline's work and pass on the candidate's.
 * Without per-test results, the whole command is the test.
 */
export function proofsIn(
  { baseline, onOld, onNew, withoutNewTests }: ProofResults,
  changesOldTests = !withoutNewTests,
): string[] {
  // A command that was red anyway shows little, so it counts only where nothing could show more.
  const isAllBlind = baseline.every(({ passed, tests }) => !passed && !tests?.length);
  return onNew.flatMap((result) => {
    const [was, old] = [named(baseline, result), named(onOld, result)];
    if (!was || !old || (old.passed && !old.isPartial)) return [];
    if (!result.tests) return result.passed && (was.passed || isAllBlind) ? [result.name] : [];

    const failed = failsIn(old);
    const turned = result.tests.filter((test) => test.status === 'pass' && failed(test));
    const known = byId(was);
    const unknown = turned.filter(({ id }) => !known.has(id));
    // What could not load on the baseline either may be an old test.
    const [oldTests, broken] = [withoutNewTests && byId(named(withoutNewTests, result)), brokenFiles(was)];
    const added = unknown.filter(({ id, file }) => (oldTests ? !oldTests.has(id) : !broken.has(file)));
    const changed = turned.filter(({ id }) => {
      const before = known.get(id);
      return changesOldTests && before && !isFailing(before);
    });
    // One new import keeps a whole file from loading, and its old tests have no part in that.
    return (added.length > 0 ? added : changed).map(({ id }) => id);
  });
}

/** Whether the test, or the whole command, that is named as a proof has this status. */
export function hasStatus(results: Result[], proof: string, status: 'pass' | 'fail'): boolean {
  return results.some(({ name, passed, tests }) =>
    tests
      ? tests.some((test) => test.id === proof && test.status === status)
      : name === proof && passed === (status === 'pass'),
  );
}

export type Lack = 'no-test' | 'not-run' | 'not-failing';

/** Why a candidate has no proof. */
export function lackOf({ candidate, trial, confirmation }: Findings & { candidate?: Candidate }): Lack {
  if (!candidate?.hasTests) return 'no-test';
  const ran = (scores?: Scores): number =>
    scores?.checks.reduce((sum, { tests }) => sum + (tests?.passed ?? Number.NaN), 0) ?? Number.NaN;
  const hasOnlyNewFiles = candidate.snapshot !== candidate.withoutNewTests && !candidate.extended;
  return hasOnlyNewFiles && ran(trial?.scores) === ran(confirmation?.scores) ? 'not-run' : 'not-failing';
}
