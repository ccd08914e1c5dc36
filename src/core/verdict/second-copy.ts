import type { Candidate, Confirmation, Noise, Snapshot, Trial } from '../events.ts';
import { named, type Result } from '../results.ts';
import { some } from '../words.ts';
import { compare, withoutRemovedTests } from './compare.ts';
import type { Facts, Observed } from './facts.ts';
import { asAmendment, drop } from './first-copy.ts';
import { flakesBetween, flakyName, STRAIGHT_PASSES } from './flaky.ts';
import { hidesOldFault } from './hiding.ts';
import { gainsToRepeat, newTestsIn, type Slip, slipsOf, subjectsNamed } from './luck.ts';
import { type Asking, ask, unmeasured } from './observe.ts';
import { type Subject, type Width, withFailure } from './parts.ts';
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
  const suite = new Suite(rules, 'confirm', candidate.snapshot, facts.best.snapshot);
  const { results: again, flaky: rerun } = yield* suite.run(best);

  const hasNewTests = candidate.snapshot !== candidate.withoutNewTests;
  const moved = disturbance(first, again, [...rules.flaky, ...rerun]);
  // An addition that makes its own test fail is a failing test like any other.
  const fails = compare(first, again).losses.some(({ kind }) => kind === 'fails');
  const healed = moved.healed || (hasNewTests && (yield* hidesOldFault(facts, first)));
  const trimmed =
    hasNewTests && (yield* dropInterferingTests(facts, testBase, { healed, harmed: moved.harmed && !fails }));
  if (trimmed) return { type: 'trimmed', n, candidate: trimmed };

  const flaky = [...rerun, ...(hasNewTests ? [] : flakesBetween(first, again))];
  const scores = yield* ask('store', again, trial.scores.metric);
  const confirmed = (found: Partial<Confirmation>, noise?: Noise): Observed => {
    return { type: 'confirmed', n, flaky, noise, confirmation: { scores, ...found } };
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

  const twice = reproduced(best, first, again);
  const gains = gainsToRepeat(best, twice, { ...rules, flaky: [...rules.flaky, ...flaky] });
  // An amendment's new tests are in both measurements.
  const added = newTestsIn(again, candidate.amended ? recorded : first, rules);
  const repeated = [...new Map([...gains, ...added].map((one) => [`${one.check} ${one.test}`, one])).values()];
  let rerunMs = 0;
  const alone: Result[] = [];
  function* noting(subjects: Subject[], width: Width): Asking<Result> {
    const run = yield* suite.rerun(subjects, width);
    if (run.isPartial && width === 'tests') alone.push(run);
    return run;
  }
  function* slipsAmong(subjects: Subject[]): Asking<Slip[]> {
    const began = yield* ask('clock');
    const found = yield* slipsOf(subjects, noting, rules);
    rerunMs += (yield* ask('clock')) - began;
    return found;
  }
  const slips = yield* slipsAmong(repeated);
  flaky.push(...slips.map(({ subject: { check, test } }) => ({ check, test })));
  function* unsteady(found: Slip[]): Asking<Observed> {
    const unconfirmedReason = `${some(found.map(({ subject }) => flakyName(subject)))} passes only sometimes`;
    return confirmed({ unconfirmedReason, scores: yield* ask('store', withSlips(again, found)) });
  }
  const ofNew = slips.filter(({ subject }) => added.includes(subject));
  if (ofNew.length > 0) return yield* unsteady(ofNew);

  const held = withSlips(twice, slips);
  const rewritten = [...new Set([...(trial.rewritten ?? []), ...(yield* suite.rewritten())])];
  if (rewritten.length > 0) return confirmed({ unconfirmedReason: `${some(rewritten)} changed while the checks ran` });

  const lucky = luckyNames(first, held);
  if (trial.trend === 'better' && trial.metric !== 'better' && compare(best, held).gains.length === 0) {
    const slipped = some(lucky) || 'it';
    const cause = candidate.extended ? 'fails with its additions to the tests' : 'passes only sometimes';
    const shown = yield* ask('store', withSlips(again, slips), trial.scores.metric);
    return confirmed({ unconfirmedReason: `the gain did not reproduce, for ${slipped} ${cause}`, scores: shown });
  }
  const seen = {
    onNew: again,
    alone,
    withoutNewTests: hasNewTests && testBase === baseline.snapshot ? first : undefined,
  };
  const { results, proofs, ...excuses } = yield* showWork(facts, held, seen, leavesRed);
  if (owed.length > 0 && proofs?.length === 0 && !excuses.waiver) return confirmed({ lostProof: true });
  const others = unrepeated(proofs ?? [], again, repeated, facts);
  const ofProofs = yield* slipsAmong(others);
  if (ofProofs.length > 0) return yield* unsteady(ofProofs);
  const tests = repeated.length - slips.length + others.length;
  const reruns = tests > 0 ? { tests, passes: STRAIGHT_PASSES } : undefined;

  const samples = trial.scores.metric?.samples ?? [];
  const known = { samples, jitters: rules.noise.jitters, label: baseline.scores?.metric?.label };
  const target = contract.metric && (yield* againstTarget(contract.metric, candidate.withoutNewTests, known));
  const asBest = { ...(yield* ask('store', results, target?.reading, proofs?.slice(0, MAX_PROOFS))), ...excuses };
  // Best's last sample stands until the candidate is promoted.
  return confirmed({ lucky, reruns, rerunMs, best: asBest }, target && { ...target.noise, latest: rules.noise.latest });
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

/** A proof that is neither a new test nor a gain, such as an old test that was added to. */
function unrepeated(proofs: string[], again: Result[], repeated: Subject[], { rules, best }: Facts): Subject[] {
  const done = new Set([...(best.scores?.proofs ?? []), ...repeated.map(({ check, test }) => test ?? check)]);
  const results = again.filter((result) => !named(rules.contract.checks, result)?.live);
  return subjectsNamed(
    proofs.filter((proof) => !done.has(proof)),
    results,
  );
}

function withSlips(results: Result[], slips: Slip[]): Result[] {
  return results.map((result) =>
    slips
      .filter(({ subject }) => subject.check === result.name)
      .reduce((sum, { subject, run }) => withFailure(sum, subject, run, 'passes only sometimes'), result),
  );
}

/** What passed in the first measurement, and did not keep passing. */
function luckyNames(first: Result[], held: Result[]): string[] {
  const { losses } = compare(first, held);
  const told = new Set(losses.filter((loss) => loss.test !== undefined).map((loss) => loss.check));
  return losses.filter((loss) => loss.test !== undefined || !told.has(loss.check)).map(flakyName);
}
