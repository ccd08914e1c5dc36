import type { Result } from '../results.ts';
import { compare } from './compare.ts';
import type { Facts } from './facts.ts';
import { isAmong } from './flaky.ts';
import { type Asking, ask, unmeasured } from './observe.ts';
import { byCheck, failing, located, passing } from './parts.ts';
import { withTestsOf } from './planted.ts';
import { Suite } from './suite.ts';

const MAX_TESTS = 20;

/**
 * Whether the additions to old tests hide the fault that the work mends: with them, a test that has found it passes on
 * the old code. `first` is the candidate without its additions.
 */
export function* hidesOldFault({ rules, candidate }: Facts, first: Result[]): Asking<boolean> {
  if (!candidate.extended || candidate.amended) return false;
  const { baseline } = rules;
  const before = (yield* ask('load', baseline.scores)).map((result): Result => ({ ...result, role: 'check' }));
  const isLive = (name: string): boolean => rules.contract.checks.some((one) => one.name === name && one.live);
  const mended = compare(before, first).gains.filter(
    (one) => one.test && !isLive(one.check) && !isAmong(rules.flaky, one),
  );
  if (mended.length === 0) return false;
  const extended = new Suite(rules, 'trial', yield* withTestsOf(candidate.snapshot, baseline.snapshot));
  try {
    for (const subjects of byCheck(located(mended.slice(0, MAX_TESTS), first))) {
      const hidden = passing(subjects, yield* extended.rerun(subjects, 'files', first));
      if (hidden.length === 0) continue;
      // It may fail only beside the rest of the suite.
      const asItWas = yield* new Suite(rules, 'trial', baseline.snapshot).rerun(subjects, 'files', first);
      if (failing(hidden, asItWas).length > 0) return true;
    }
  } catch (error) {
    unmeasured(error);
  }
  return false;
}
