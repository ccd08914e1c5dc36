import { mendsDebt } from '../list/plan.ts';
import { amendmentsOf, lineage, testBaseOf } from '../loop/lineage.ts';
import type { Metric } from '../metric.ts';
import { spread, targetText } from '../metric.ts';
import { named } from '../results.ts';
import { attemptAt, isFinal, type LoopState } from '../state.ts';
import { clip, count, some } from '../words.ts';
import { compare, describe } from './compare.ts';
import { candidateAt, type Facts } from './facts.ts';
import { isAmong, STRAIGHT_PASSES } from './flaky.ts';
import { holdouts, noRegression } from './ladder.ts';
import { type Asking, ask } from './observe.ts';
import { proofsOf } from './proving.ts';
import { againstRun, judgeNow } from './recheck.ts';
import { mendedIn } from './red.ts';
import { reproduced } from './reproduced.ts';
import { againstBest, againstTarget, sampleBaseline } from './sampling.ts';
import { openChecks, type Scores } from './scores.ts';

/** One thing that a run has recorded, put to the test. Without a `text`, its `scores` say all. */
export interface Reproduced {
  what: string;
  holds: boolean;
  text?: string;
  scores?: Scores;
}

/** Measures a run's baseline and best again. Live checks are left out: the world has moved since. */
export function* verifyChecks(state: LoopState): Asking<Reproduced[]> {
  const { baseline, best, contract } = state;
  if (!contract.verifier && !contract.same && contract.checks.every(({ live }) => live)) return [];
  const before = yield* onBaseline(state);
  if (best.snapshot === baseline.snapshot && !isFinal(state)) return [before];

  const facts = { ...againstRun(state, best.snapshot), amends: false };
  let now = yield* noWorse('Best', facts);
  // The record may leave out what passes on the baseline here.
  const [was, is] = [yield* ask('load', before.scores), yield* ask('load', now.scores)];
  // A task may have left its tests red, for a later one.
  const isRed = Boolean(best.scores?.red?.length);
  if (now.holds && !isRed && compare(was, is).losses.length > 0) {
    const amends = amendmentsOf(state, best.attempt).length > 0;
    now = yield* noWorse('Best', { ...facts, amends, best: { ...baseline, scores: before.scores } });
  }
  const [red] =
    now.holds && now.scores && isFinal(state) && !best.scores?.unrelated && !isRed ? openChecks(now.scores) : [];
  if (red) now = { ...now, holds: false, text: `check "${red.name}" fails (${red.why})` };
  return [before, now, ...(yield* proofs(state, now.scores))];
}

export function* verifyHoldouts(state: LoopState): Asking<Reproduced[]> {
  const { best, contract } = state;
  if (!best.held || contract.holdouts.length === 0) return [];
  const recorded = (yield* ask('load', best.held)).filter((result) => named(contract.holdouts, result));
  const held = yield* ask('store', recorded);
  const facts = { rules: state, best: { ...best, held }, candidate: candidateAt(best.snapshot) };
  const { holdoutResult, objection } = yield* judgeNow(facts, [holdouts]);
  const checks = holdoutResult?.scores.checks ?? [];
  const passing = `${checks.filter(({ passed }) => passed).length} of ${checks.length} pass on best`;
  return [{ what: 'Holdouts', holds: !objection, text: objection?.summary ?? passing }];
}

/** Samples baseline and best again, for the gain and the target that a run has recorded. */
export function* verifyMetric(metric: Metric, state: LoopState): Asking<Reproduced[]> {
  const { baseline, best } = state;
  const found: Reproduced[] = [];
  // This machine has its own speed and its own noise.
  const { reading, noise } = yield* sampleBaseline({ ...metric, target: undefined }, state);
  const scores = baseline.scores && { ...baseline.scores, metric: reading };
  const facts = { rules: { ...state, noise }, best: { ...baseline, scores }, candidate: candidateAt(best.snapshot) };
  const contest = best.attempt > 0 ? yield* againstBest(metric, facts) : undefined;
  if (contest) {
    const hadGain = lineage(state, best.attempt).some(({ trial }) => trial?.metric === 'better');
    const holds = contest.trend === 'better' || (!hadGain && contest.trend === 'same');
    found.push({ what: 'Metric', holds, text: contest.text });
  }
  if (metric.target === undefined || !(best.scores?.metric?.met || isFinal(state))) return found;
  const known = { ...reading, ...(contest?.noise ?? noise), samples: contest?.candidate ?? reading.samples };
  const { met, samples } = (yield* againstTarget(metric, best.snapshot, known)).reading;
  const text = `${targetText(metric)} is ${met ? '' : 'not '}met, with ${spread(samples, metric.unit)}`;
  return [...found, { what: 'Target', holds: met, text }];
}

export function* noWorse(what: string, facts: Facts): Asking<Reproduced> {
  const { trial, objection } = yield* judgeNow({ ...facts, skipsLive: true }, [noRegression]);
  if (!objection) return { what, holds: true, scores: trial?.scores };
  // A program that this machine lacks shows only in the output.
  const output = (yield* ask('load', trial?.scores)).find(({ passed, tests }) => !passed && !tests)?.output;
  const text = `${objection.summary}${output ? `. It ends: ${clip(output.slice(-300), 300)}` : ''}`;
  return { what, holds: false, text, scores: trial?.scores };
}

/** What failed in the record and passes here may be flaky, though the run never saw it pass. */
function* onBaseline(state: LoopState): Asking<Reproduced> {
  const { baseline, flaky } = state;
  const facts = { rules: state, best: baseline, candidate: candidateAt(baseline.snapshot) };
  const first = yield* noWorse('Baseline', facts);
  if (!first.holds) return first;
  const recorded = yield* ask('load', baseline.scores);
  let now = yield* ask('load', first.scores);
  for (let run = 1; ; run++) {
    const gains = compare(recorded, now).gains.filter((gain) => !isAmong(flaky, gain));
    const isSteady = gains.some(({ check, test }) => test !== undefined || !flaky.some((one) => one.check === check));
    if (!isSteady) return { ...first, scores: yield* ask('store', now) };
    if (run === STRAIGHT_PASSES) return { ...first, holds: false, text: describe(gains, now) };
    now = reproduced(recorded, now, yield* ask('load', (yield* noWorse('Baseline', facts)).scores));
  }
}

function* proofs(state: LoopState, now: Scores | undefined): Asking<Reproduced[]> {
  const { best, baseline, contract } = state;
  const { candidate, trial } = attemptAt(state, best.attempt) ?? {};
  if (!contract.prove || candidate?.isDocs || best.scores?.waiver || (!best.scores?.proofs?.length && !isFinal(state)))
    return [];
  // An empty turn has no proof, and that of mending a plan's red tests is the checks themselves.
  if (contract.item?.task && (best.attempt === 0 || mendsDebt(state))) return [];
  const isApart = candidate?.withoutNewTests !== best.snapshot && testBaseOf(state, best.attempt) === baseline.snapshot;
  const seen = {
    onNew: yield* ask('load', now),
    withoutNewTests: isApart ? yield* ask('load', trial?.scores) : undefined,
  };
  // With no best of its own, nothing is taken as proved already.
  const facts = { rules: state, best: { snapshot: baseline.snapshot }, candidate: candidateAt(best.snapshot) };
  const found = [...(yield* proofsOf(facts, seen)), ...(yield* mendedIn([seen.onNew], state))];
  const text = `${count(found.length, 'test')} red on the baseline's work and green on best's`;
  return [{ what: 'Proof', holds: found.length > 0, text: found.length > 0 ? `${text}: ${some(found)}` : text }];
}
