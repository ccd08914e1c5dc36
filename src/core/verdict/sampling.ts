import type { Noise, Snapshot } from '../events.ts';
import { lowered, type Metric, movement, type Reading, settled } from '../metric.ts';
import { some } from '../words.ts';
import type { Facts, Rules } from './facts.ts';
import {
  comparison,
  hasWorsened,
  median,
  nextSide,
  type PairedSamples,
  type Side,
  type Trend,
  targetMet,
  trendOf,
  withJitter,
  withSample,
} from './noise.ts';
import { type Asking, ask, type Observations, type Sample } from './observe.ts';
import { openChecks } from './scores.ts';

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

/** The samples of one among several benchmarks, turned so that lower is better. */
type PartSamples = Record<Side, number[]> & { name: string };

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
  const { reading, noise } = yield* againstTarget(settled(metric, label), baseline.snapshot, known);
  return { reading: { ...reading, label }, noise, ms: Math.max(first.ms, second.ms) };
}

/** Samples a candidate and best in pairs. They swap copies with each pair, so that a slower copy favours neither. */
export function* againstBest(metric: Metric, facts: Facts): Asking<Contest> {
  const { rules, best, candidate } = facts;
  const { scores, sampleMs } = rules.baseline;
  const label = scores?.metric?.label;
  const turn = (value: number): number => lowered(metric, value);
  const several = label?.parts?.[1] ? label.parts : [];
  const parts = several.map(({ name }): PartSamples => ({ name, candidate: [], best: [] }));
  const { jitters, latest } = rules.noise;
  let paired = comparison({ latest: turn(latest), jitters, delta: metric.minDelta }, sampleMs);
  function* sampleNext(): Asking<void> {
    const side = nextSide(paired, (pair) => bitOf(candidate.withoutNewTests, pair));
    const pair = paired[side].length;
    const isBest = side === 'best';
    const snapshot = isBest ? (best.withoutNewTests ?? best.snapshot) : candidate.withoutNewTests;
    const found = yield* sample(snapshot, pair + Number(isBest), { pair, label, isBest });
    paired = withSample(paired, side, turn(found.score));
    for (const [i, value] of found.parts?.entries() ?? []) parts[i]?.[side].push(turn(value));
  }

  let trend: Trend | undefined;
  while (!trend) {
    yield* sampleNext();
    trend = trendOf(paired);
  }
  // Work that cannot be kept is worth one pair, to name what it made worse. Other work must clear each benchmark.
  const mayGainCheck = !facts.attempt || (best.scores && openChecks(best.scores).length > 0);
  const mayBeKept = trend === 'better' || (trend === 'same' && mayGainCheck);
  const isOpen = (part: PartSamples): boolean =>
    mayBeKept ? hasWorsened(part, paired, parts.length) === undefined : part.best.length === 0;
  while (parts.some(isOpen)) yield* sampleNext();
  const worse = worsened(parts, paired, trend);

  const noise = { jitters: paired.jitters, latest: turn(paired.best.at(-1) ?? paired.latest) };
  const samples = paired.candidate.map(turn);
  const before = paired.best.length > 0 ? paired.best.map(turn) : (best.scores?.metric?.samples ?? []);
  const text = movement(metric, trend, before, samples);
  if (worse.length === 0) return { trend, candidate: samples, text, noise };
  const losses = worse.map((part) =>
    movement(
      { ...metric, name: undefined, subject: part.name },
      'worse',
      part.best.map(turn),
      part.candidate.map(turn),
    ),
  );
  return { trend: 'worse', candidate: samples, text: `a benchmark got worse: ${some(losses)}; ${text}`, noise };
}

/** Where their mean is clearly worse, there are too few pairs for a test of each, and the greatest loss is named. */
function worsened(parts: PartSamples[], paired: PairedSamples, trend: Trend): PartSamples[] {
  const loss = ({ candidate, best }: PartSamples): number =>
    (median(candidate) - median(best)) / (Math.abs(median(best)) || 1);
  const greatestFirst = parts.toSorted((a, b) => loss(b) - loss(a));
  const shown = greatestFirst.filter((part) => hasWorsened(part, paired, parts.length));
  return shown.length === 0 && trend === 'worse' ? greatestFirst.slice(0, 1) : shown;
}

/** A snapshot's id is a hash, with a bit for each pair. */
function bitOf(hash: string, n: number): boolean {
  return ((Number.parseInt(hash.charAt(n >> 2), 16) >> (n & 3)) & 1) === 0;
}

/** Asked for each new best, with the samples that it has already. */
export function* againstTarget(
  metric: Metric,
  snapshot: Snapshot,
  known: Omit<Reading, 'met'> & { jitters: number[] },
): Asking<Sampled> {
  const { target } = metric;
  const turn = (value: number): number => lowered(metric, value);
  const samples = [...known.samples];
  const earlier = known.samples.map(turn);
  let { jitters, misses } = known;
  for (;;) {
    const fresh = samples.slice(earlier.length).map(turn);
    const met = target !== undefined && targetMet({ earlier, fresh, misses }, jitters, turn(target));
    if (met === false && fresh.length > 0) misses = (misses ?? 0) + 1;
    if (met !== undefined)
      return { reading: { samples, met, misses }, noise: { jitters, latest: samples.at(-1) ?? 0 } };
    const { score } = yield* sample(snapshot, samples.length, { label: known.label });
    jitters = withJitter(jitters, samples.at(-1), score);
    samples.push(score);
  }
}
