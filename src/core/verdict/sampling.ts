import type { Noise, Snapshot } from '../events.ts';
import type { Metric } from '../metric.ts';
import { lowered, movement, type Reading } from '../metric.ts';
import type { Facts, Rules } from './facts.ts';
import { nextSide, type PairedSamples, type Trend, targetMet, trendOf, withJitter, withSample } from './noise.ts';
import { type Asking, ask, type Observations, type Sample } from './observe.ts';

export interface Contest {
  trend: Trend;
  candidate: number[];
  /** What happened, in words. */
  text: string;
  noise: Noise;
}

export interface Sampled {
  reading: Reading;
  noise: Noise;
}

/** Each sample has a clean copy, so none can leave work for the next. Successive `turn`s take the two in turn. */
export function* sample(snapshot: Snapshot, turn: number, of: Parameters<Observations['sample']>[1]): Asking<Sample> {
  const copy = turn % 2 === 0 ? 'trial' : 'confirm';
  yield* ask('prepare', copy, snapshot);
  return yield* ask('sample', copy, of);
}

/** The first sample fixes which value is the score. `ms` is the longer of the first two. */
export function* sampleBaseline(metric: Metric, { baseline }: Rules): Asking<Sampled & { ms: number }> {
  const first = yield* sample(baseline.snapshot, 0, { label: baseline.scores?.metric?.label });
  const { label } = first;
  const second = yield* sample(baseline.snapshot, 1, { label });
  const known = { samples: [first.score, second.score], jitters: withJitter([], first.score, second.score), label };
  const { reading, noise } = yield* againstTarget(metric, baseline.snapshot, known);
  return { reading: { ...reading, label }, noise, ms: Math.max(first.ms, second.ms) };
}

/** Samples a candidate and best in pairs. They swap copies with each pair, so that a slower copy favours neither. */
export function* againstBest(metric: Metric, { rules, best, candidate: { withoutNewTests } }: Facts): Asking<Contest> {
  const { jitters, latest } = rules.noise;
  const label = rules.baseline.scores?.metric?.label;
  const turn = (value: number): number => lowered(metric, value);
  // A snapshot's id is a hash, with a digit for each pair.
  const coin = (pair: number): boolean => withoutNewTests.charAt(pair) < '8';
  let paired: PairedSamples = { candidate: [], best: [], latest: turn(latest), jitters, delta: metric.minDelta };
  let trend: Trend | undefined;
  while (!trend) {
    const side = nextSide(paired, coin);
    const pair = paired[side].length;
    const isBest = side === 'best';
    const snapshot = isBest ? (best.withoutNewTests ?? best.snapshot) : withoutNewTests;
    const { score } = yield* sample(snapshot, pair + Number(isBest), { pair, label, isBest });
    paired = withSample(paired, side, turn(score));
    trend = trendOf(paired);
  }
  const noise = { jitters: paired.jitters, latest: turn(paired.best.at(-1) ?? paired.latest) };
  const samples = paired.candidate.map(turn);
  const before = paired.best.length > 0 ? paired.best.map(turn) : (best.scores?.metric?.samples ?? []);
  return { trend, candidate: samples, text: movement(metric, trend, before, samples), noise };
}

/** Asked once for each new best, with the samples that it has already. */
export function* againstTarget(
  metric: Metric,
  snapshot: Snapshot,
  known: Omit<Reading, 'met'> & { jitters: number[] },
): Asking<Sampled> {
  const { target } = metric;
  const turn = (value: number): number => lowered(metric, value);
  const samples = [...known.samples];
  let { jitters } = known;
  for (;;) {
    const fresh = samples.slice(known.samples.length).map(turn);
    const met = target !== undefined && targetMet(known.samples.map(turn), fresh, jitters, turn(target));
    if (met !== undefined) return { reading: { samples, met }, noise: { jitters, latest: samples.at(-1) ?? 0 } };
    const { score } = yield* sample(snapshot, samples.length, { label: known.label });
    jitters = withJitter(jitters, samples.at(-1), score);
    samples.push(score);
  }
}
