import type { Candidate, Confirmation, Noise, Snapshot, Trial } from '../events.ts';
import { named, type Result } from '../results.ts';
import { some } from '../words.ts';
import { compare, withoutRemovedTests } from './compare.ts';
import type { Facts, Observed } from './facts.ts';
import { asAmendment, drop } from './first-copy.ts';
import { type Flaky, flakesBetween, flakyName, isAmong, STRAIGHT_PASSES } from './flaky.ts';
import { type Asking, ask, unmeasured } from './observe.ts';
import { hasStatus } from './proof.ts';
import { mayLeaveRed, newlyFailing } from './red.ts';
import { disturbance, reproduced, whyUnconfirmed } from './reproduced.ts';
import { againstTarget } from './sampling.ts';
import { showWork } from './sentence.ts';
import { Suite } from './suite.ts';

const MAX_PROOFS = 100;

/** Measures a gain again, in the other clean copy and with the candidate's new tests. */
export function* confirm(facts: Facts, n: number): Asking<Observed> {
  try {
    return yield* reproduce(facts, facts.trial as Trial, n);
  } catch (error) {
    const confirmation = { unconfirmedReason: unmeasured(error).message, scores: yield* ask('store', []) };
    return { type: 'confirmed', n, confirmation };
  }
}

function* reproduce(facts: Facts, trial: Trial, n: number): Asking<Observed> {
  const { rules, candidate, amends } = facts;
  const { contract, baseline } = rules;
  const testBase = facts.attempt?.testBase ?? baseline.snapshot;
  const first = yield* ask('load', trial.scores);
  const recorded = yield* ask('load', facts.best.scores);
  const best = amends ? withoutRemovedTests(recorded, first).kept : recorded;
  const suite = new Suite(rules, 'confirm', candidate.snapshot);
  const { results: again, flaky: rerun } = yield* suite.run(best);

  const hasNewTests = candidate.snapshot !== candidate.withoutNewTests;
  const moved = disturbance(first, again, [...rules.flaky, ...rerun]);
  // An addition that makes its own test fail is a failing test like any other.
  const fails = compare(first, again).losses.some(({ kind }) => kind === 'fails');
  const trimmed =
    hasNewTests && (yield* dropInterferingTests(facts, testBase, { ...moved, harmed: moved.harmed && !fails }));
  if (trimmed) return { type: 'trimmed', n, candidate: trimmed };

  const flaky = [...rerun, ...(hasNewTests ? [] : flakesBetween(first, again))];
  const scores = yield* ask('store', again, trial.scores.metric);
  const confirmed = (found: Omit<Confirmation, 'scores'>, noise?: Noise): Observed => {
    return { type: 'confirmed', n, flaky, noise, confirmation: { ...found, scores } };
  };
  const leavesRed = mayLeaveRed(facts, again) && newlyFailing(best, again).length > 0;
  const why = leavesRed ? undefined : whyUnconfirmed(best, first, again, hasNewTests);
  const unconfirmedReason =
    why && candidate.extended ? `with its additions to ${some(candidate.extended)}, ${why}` : why;
  const owed = facts.best.scores?.proofs ?? [];
  if (unconfirmedReason) {
    const halts = compare(best, again).losses.some(({ check }) => named(contract.checks, { name: check })?.halt);
    const lostProof = owed.length > 0 && !owed.some((proof) => hasStatus(again, proof, 'pass'));
    return confirmed({ unconfirmedReason, halts, lostProof });
  }

  const held = yield* withoutLuck(best, reproduced(best, first, again), [...rules.flaky, ...flaky], suite);
  const rewritten = [...new Set([...(trial.rewritten ?? []), ...(yield* suite.rewritten())])];
  if (rewritten.length > 0) return confirmed({ unconfirmedReason: `${some(rewritten)} changed while the checks ran` });

  const lucky = luckyNames(first, held);
  if (trial.trend === 'better' && trial.metric !== 'better' && compare(best, held).gains.length === 0) {
    const slipped = some(lucky) || 'it';
    const cause = candidate.extended ? 'fails with its additions to the tests' : 'passes only sometimes';
    return confirmed({ unconfirmedReason: `the gain did not reproduce, for ${slipped} ${cause}` });
  }
  const seen = { onNew: again, withoutNewTests: hasNewTests && testBase === baseline.snapshot ? first : undefined };
  const { results, proofs, ...excuses } = yield* showWork(facts, held, seen, leavesRed);
  if (owed.length > 0 && proofs?.length === 0 && !excuses.waiver) return confirmed({ lostProof: true });

  const samples = trial.scores.metric?.samples ?? [];
  const known = { samples, jitters: rules.noise.jitters, label: baseline.scores?.metric?.label };
  const target = contract.metric && (yield* againstTarget(contract.metric, candidate.withoutNewTests, known));
  const asBest = { ...(yield* ask('store', results, target?.reading, proofs?.slice(0, MAX_PROOFS))), ...excuses };
  // Best's last sample stands until the candidate is promoted.
  return confirmed({ lucky, best: asBest }, target && { ...target.noise, latest: rules.noise.latest });
}

/** New tests that change an old test's result are amendments. Without `amend` they go, and the rest is confirmed. */
function* dropInterferingTests(
  facts: Facts,
  testBase: Snapshot,
  { healed, harmed }: ReturnType<typeof disturbance>,
): Asking<Candidate | undefined> {
  const { candidate } = facts;
  if (!healed && !harmed) return undefined;
  const amending = yield* asAmendment(facts);
  if (amending) return amending;
  const tests = (yield* ask('edits', testBase, candidate.snapshot)).filter(({ isTest }) => isTest);
  const extended = tests.filter((test) => test.before);
  const suspects = extended.length === 0 && healed ? tests : extended;
  if (suspects.length === 0) return undefined;
  return yield* drop(candidate, suspects, { kind: 'amendment', why: "it changes an existing test's result" });
}

/** Two passes prove little of something that is known to be flaky. It is a gain only after many in a row. */
function* withoutLuck(best: Result[], twice: Result[], flaky: Flaky[], suite: Suite): Asking<Result[]> {
  let held = twice;
  for (let run = 2; run < STRAIGHT_PASSES; run++) {
    const shaky = compare(best, held).gains.filter((gain) => isAmong(flaky, gain));
    for (const name of new Set(shaky.map((gain) => gain.check)))
      held = reproduced(best, held, yield* suite.again(name));
  }
  return held;
}

/** What passed in the first measurement, and did not keep passing. */
function luckyNames(first: Result[], held: Result[]): string[] {
  const { losses } = compare(first, held);
  const told = new Set(losses.filter((loss) => loss.test !== undefined).map((loss) => loss.check));
  return losses.filter((loss) => loss.test !== undefined || !told.has(loss.check)).map(flakyName);
}
