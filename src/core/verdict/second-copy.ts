import type { Candidate, Confirmation, Dropped, Noise, Snapshot, Trial } from '../events.ts';
import { named, type Result } from '../results.ts';
import { some } from '../words.ts';
import { compare, forgive } from './compare.ts';
import type { Facts, Observed } from './facts.ts';
import { type Flaky, flakyName, flickersBetween, isAmong, STRAIGHT_PASSES } from './flaky.ts';
import { type Asking, ask, unmeasured } from './observe.ts';
import { hasStatus, NO_TEST_CAN } from './proof.ts';
import { proofsOf } from './proving.ts';
import { disturbance, doubtOf, reproduced } from './reproduced.ts';
import { againstTarget } from './sampling.ts';
import { Suite } from './suite.ts';

const MAX_PROOFS = 100;

/** Measures a gain again, in the other clean copy and with the candidate's new tests. */
export function* confirm(facts: Facts, n: number): Asking<Observed> {
  try {
    return yield* reproduce(facts, facts.trial as Trial, n);
  } catch (error) {
    return {
      type: 'confirmed',
      n,
      confirmation: { doubt: unmeasured(error).message, standing: yield* ask('store', []) },
    };
  }
}

function* reproduce(facts: Facts, trial: Trial, n: number): Asking<Observed> {
  const { rules, candidate, amends } = facts;
  const { contract, baseline } = rules;
  const floor = facts.attempt?.floor ?? baseline.snapshot;
  const first = yield* ask('load', trial.standing);
  const recorded = yield* ask('load', facts.best.standing);
  const best = amends ? forgive(recorded, first).kept : recorded;
  const suite = new Suite(rules, 'confirm', candidate.snapshot);
  const { results: again, flaky: rerun } = yield* suite.run(best);

  const hasNewTests = candidate.snapshot !== candidate.bare;
  const moved = disturbance(first, again, [...rules.flaky, ...rerun]);
  const trimmed = hasNewTests && (yield* dropInterferingTests(candidate, floor, moved));
  if (trimmed) return { type: 'trimmed', n, candidate: trimmed };

  const flaky = [...rerun, ...(hasNewTests ? [] : flickersBetween(first, again))];
  const standing = yield* ask('store', again, trial.standing.metric);
  const confirmed = (found: Omit<Confirmation, 'standing'>, noise?: Noise): Observed => {
    return { type: 'confirmed', n, flaky, noise, confirmation: { ...found, standing } };
  };
  const doubt = doubtOf(best, first, again, hasNewTests);
  const owed = facts.best.standing?.proofs ?? [];
  if (doubt) {
    const halts = compare(best, again).losses.some(({ check }) => named(contract.checks, { name: check })?.halt);
    const lostProof = owed.length > 0 && !owed.some((proof) => hasStatus(again, proof, 'pass'));
    return confirmed({ doubt, halts, lostProof });
  }

  const held = yield* withoutLuck(best, reproduced(best, first, again), [...rules.flaky, ...flaky], suite);
  const rewritten = [...new Set([...(trial.rewritten ?? []), ...(yield* suite.rewritten())])];
  if (rewritten.length > 0) return confirmed({ doubt: `${some(rewritten)} changed while the checks ran` });

  const lucky = luckyNames(first, held);
  if (trial.trend === 'better' && trial.metric !== 'better' && compare(best, held).gains.length === 0) {
    return confirmed({ doubt: `the gain did not reproduce, for ${some(lucky) || 'it'} passes only sometimes` });
  }
  const seen = { onNew: again, bare: hasNewTests && floor === baseline.snapshot ? first : undefined };
  const proofs = candidate.isDocs ? [NO_TEST_CAN] : contract.prove ? yield* proofsOf(facts, seen) : undefined;
  if (owed.length > 0 && proofs?.length === 0) return confirmed({ lostProof: true });

  const samples = trial.standing.metric?.samples ?? [];
  const known = { samples, jitters: rules.noise.jitters, label: baseline.standing?.metric?.label };
  const target = contract.metric && (yield* againstTarget(contract.metric, candidate.bare, known));
  const asBest = yield* ask('store', held, target?.reading, proofs?.slice(0, MAX_PROOFS));
  // Best's last sample stands until the candidate is promoted.
  return confirmed({ lucky, best: asBest }, target && { ...target.noise, latest: rules.noise.latest });
}

/** New tests that change an old test's result are amendments. They go, and the rest is confirmed without them. */
function* dropInterferingTests(
  candidate: Candidate,
  floor: Snapshot,
  { healed, harmed }: ReturnType<typeof disturbance>,
): Asking<Candidate | undefined> {
  const tests = healed || harmed ? (yield* ask('edits', floor, candidate.snapshot)).filter(({ isTest }) => isTest) : [];
  const extended = tests.filter((test) => test.before);
  const suspects = extended.length === 0 && healed ? tests : extended;
  if (suspects.length === 0) return undefined;
  const why = "it changes an existing test's result";
  const dropped = suspects.map(({ path }): Dropped => ({ path, kind: 'amendment', why }));
  const snapshot = yield* ask('write', candidate.snapshot, suspects, 'before');
  return { ...candidate, snapshot, dropped: [...candidate.dropped, ...dropped] };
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
