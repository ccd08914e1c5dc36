import type { Candidate } from '../events.ts';
import { named, type Result } from '../results.ts';
import { withNewBaseline } from './baseline.ts';
import { agree } from './compare.ts';
import type { Facts, Observed, Rules } from './facts.ts';
import { isAmong } from './flaky.ts';
import { canFail, judge, noRegression, OBSERVERS, type Stage, signs } from './ladder.ts';
import { type Asking, ask } from './observe.ts';
import { plant } from './planted.ts';
import { failureText, isFailing } from './scores.ts';
import { Suite } from './suite.ts';
import { canTakeBack, revert } from './untested.ts';

// The verdict on a change that is already made. It owes no gain, and none of its edits can be dropped.

/** Judges a change as an attempt with `amend` would be. What that attempt would lose counts as an amendment. */
export function* judgeChange(rules: Rules, candidate: Candidate): Asking<Facts> {
  const { baseline } = rules;
  const attempt = { testBase: baseline.snapshot, needsChecker: false, reply: { amend: 'it is part of the change' } };
  let facts = whole({ rules, best: baseline, candidate, attempt });
  for (;;) {
    const need = judge(facts, [signs, noRegression, newTests, gainsCanFail]);
    if (typeof need !== 'string' || need === 'review') return facts;
    const observing = need === 'plant' ? plant(facts, 1, { gainsOnly: true }) : OBSERVERS[need](facts, 1);
    facts = whole(withObserved(facts, yield* observing));
  }
}

/** Adds what no test notices to a judged change that has broken nothing. */
export function* withTakeBacks(facts: Facts): Asking<Facts> {
  const isSound = !facts.confirmation?.unconfirmedReason && !facts.planting?.disarmed.length;
  return isSound && canTakeBack(facts) ? withObserved(facts, yield* revert(facts, 1)) : facts;
}

/** Whether the baseline's results come out the same when it is measured now. */
export function* stillHolds(rules: Rules): Asking<boolean> {
  const before = yield* ask('load', rules.baseline.scores);
  const { results, flaky } = yield* new Suite(rules, 'confirm', rules.baseline.snapshot).run(before);
  return agree(before, results) && flaky.every((one) => isAmong(rules.flaky, one));
}

/** Whether each failure in `now` is one that `before` has too, word for word. One without words could have any cause. */
export function failsAlike(before: Result[], now: Result[]): boolean {
  if (now.some(({ tests }) => tests?.some((test) => isFailing(test) && !test.message?.trim()))) return false;
  const old = new Set(failureText(before.filter((result) => named(now, result))).split('\n'));
  return failureText(now)
    .split('\n')
    .every((line) => !line || old.has(line));
}

/** Where no test has changed, a second copy would run the same ones again. */
const newTests: Stage = ({ candidate, confirmation }) => (candidate.hasTests && !confirmation ? 'confirm' : undefined);

const gainsCanFail: Stage = (facts) => (facts.confirmation?.unconfirmedReason ? undefined : canFail(facts));

function withObserved(facts: Facts, found: Observed): Facts {
  if (found.type === 'trimmed') return { ...facts, candidate: found.candidate, trial: undefined };
  const flaky = [...facts.rules.flaky, ...(('flaky' in found && found.flaky) || [])];
  if (found.type === 'remeasured') {
    const { best, ...rules } = withNewBaseline({ ...facts.rules, flaky, best: facts.best }, found);
    return { ...facts, best, rules };
  }
  return { ...facts, ...found, rules: { ...facts.rules, flaky } };
}

/** Puts dropped edits back. From then on all is measured as it is, so nothing is left to sort out. */
function whole(facts: Facts): Facts {
  const { candidate } = facts;
  const { raw, dropped } = candidate;
  if (dropped.length === 0) return { ...facts, amends: candidate.amended !== undefined };
  const paths = [...(candidate.amended ?? candidate.extended ?? []), ...dropped.map(({ path }) => path)];
  const amended = [...new Set(paths)].sort();
  return {
    ...facts,
    candidate: { ...candidate, snapshot: raw, withoutNewTests: raw, amended },
    attempt: undefined,
    amends: true,
  };
}
