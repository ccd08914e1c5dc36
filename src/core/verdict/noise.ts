// Tells a true change of a metric from noise, by a sequential test on interleaved pairs.
// Lower is better throughout: a caller whose metric should rise negates its samples.
import { type Evidence, isShown, NO_EVIDENCE, withPair } from './evidence.ts';

export { median } from './evidence.ts';

const ENOUGH_JITTERS = 8;
const REMEMBERED_JITTERS = 20;
/** Noise reaches these odds in under 1% of comparisons, with room left for the shortcuts. */
const WINNING_ODDS = 110;
const SAMPLING_MS = 10 * 60_000;
const PAIRS = { slow: 20, quick: 150 };
/** Unrelated code moves a benchmark by about this much, as by where it lands in memory. */
const TOLERATED_LOSS = 0.02;
const TARGET_HITS = 5;
const TARGET_MISSES = 3;
const TARGET_SAMPLES = 20;

export type Side = 'candidate' | 'best';
export type Trend = 'worse' | 'same' | 'better';

/** One comparison of a candidate with best, as far as it has come. */
export interface PairedSamples {
  candidate: number[];
  best: number[];
  /** Best's last sample from before this comparison. */
  latest: number;
  /** The run's last differences between successive samples of one snapshot. */
  jitters: number[];
  /** The least gain that counts. */
  delta: number;
  mostPairs: number;
  /** That the candidate is better. */
  evidence: Evidence;
}

/** `sampleMs` is how long a sample takes. A slow benchmark gets fewer. */
export function comparison(known: Pick<PairedSamples, 'latest' | 'jitters' | 'delta'>, sampleMs = 0): PairedSamples {
  const mostPairs = Math.max(PAIRS.slow, Math.min(PAIRS.quick, Math.floor(SAMPLING_MS / (2 * sampleMs))));
  return { ...known, candidate: [], best: [], mostPairs, evidence: NO_EVIDENCE };
}

export function withJitter(jitters: number[], previous: number | undefined, sample: number): number[] {
  return previous === undefined ? jitters : [...jitters, Math.abs(sample - previous)].slice(-REMEMBERED_JITTERS);
}

export function withSample(paired: PairedSamples, side: Side, sample: number): PairedSamples {
  const previous = paired[side].at(-1) ?? (side === 'best' ? paired.latest : undefined);
  const next = { ...paired, [side]: [...paired[side], sample], jitters: withJitter(paired.jitters, previous, sample) };
  const rival = paired[side === 'best' ? 'candidate' : 'best'][paired[side].length];
  if (rival === undefined) return next;
  const margin = side === 'best' ? marginOf(rival, sample, paired.delta) : marginOf(sample, rival, paired.delta);
  return { ...next, evidence: withPair(paired.evidence, margin, paired.mostPairs) };
}

/** Who is sampled next. A fixed order would take a machine's rhythm for a gain, so `coin` picks who leads a pair. */
export function nextSide({ candidate, best, jitters }: PairedSamples, coin: (pair: number) => boolean): Side {
  if (candidate.length !== best.length) return candidate.length < best.length ? 'candidate' : 'best';
  const pair = candidate.length;
  return pair === 0 || (pair === 1 && widest(jitters) === 0) || coin(pair) ? 'candidate' : 'best';
}

/** Undefined while more samples are needed. */
export function trendOf(paired: PairedSamples): Trend | undefined {
  const { candidate, best, latest, jitters, delta } = paired;
  if (candidate.length === 0) return undefined;
  const width = widest(jitters);
  const isClear = (gap: number): boolean => gap > 0 && reaches(gap, delta + 2 * width);
  const rivals = best.length > 0 ? best : [latest];
  const loses = isClear(Math.min(...candidate) - Math.max(...rivals));
  const gains = isClear(Math.min(...rivals) - Math.max(...candidate));

  if (jitters.length >= ENOUGH_JITTERS) {
    if (loses) return 'worse';
    if (gains && candidate.length >= 2 && best.length >= 1) return 'better';
    if (width === 0 && !gains) return 'same';
  }
  if (candidate.length !== best.length) return undefined;
  const isBetter = isShown(paired.evidence, WINNING_ODDS, paired.mostPairs);
  if (isBetter === undefined) return undefined;
  return isBetter ? 'better' : loses ? 'worse' : 'same';
}

/** Whether one of `among` benchmarks is truly worse, by its own samples. Undefined while it needs more pairs. */
export function hasWorsened(
  { candidate, best }: Record<Side, number[]>,
  { jitters, mostPairs }: PairedSamples,
  among: number,
): boolean | undefined {
  let evidence = NO_EVIDENCE;
  for (const [pair, after] of candidate.slice(0, best.length).entries()) {
    const before = best[pair] ?? after;
    if (isSteady(jitters)) return after > before;
    evidence = withPair(evidence, marginOf(before, after, 0) - TOLERATED_LOSS, mostPairs);
    // Each of many benchmarks is a chance to be unlucky.
    const isWorse = isShown(evidence, WINNING_ODDS * among, mostPairs);
    if (isWorse !== undefined) return isWorse;
  }
  return undefined;
}

/**
 * Whether a snapshot meets the target, or undefined while it needs another fresh sample. One lucky one is not enough.
 * A best that is just short of it hits almost every other time, and would pass one of many even tests by luck. So after
 * earlier `misses` it must hit over twice as often as it fails, and for longer each time.
 */
export function targetMet(
  { earlier, fresh, misses = 0 }: { earlier: number[]; fresh: number[]; misses?: number },
  jitters: number[],
  target: number,
): boolean | undefined {
  if (!earlier.some((sample) => sample <= target)) return false;
  if (fresh.length === 0 && isSteady(jitters)) return true;
  const penalty = misses > 0 ? 2 : 1;
  const score = fresh.reduce((sum, sample) => sum + (sample <= target ? 1 : -penalty), 0);
  if (score >= TARGET_HITS + 2 * misses) return true;
  return score <= -TARGET_MISSES || fresh.length >= TARGET_SAMPLES * (1 + misses) ? false : undefined;
}

function isSteady(jitters: number[]): boolean {
  return jitters.length >= ENOUGH_JITTERS && widest(jitters) === 0;
}

/** By how much more than `delta` a sample is lower than its rival, as a share of the two. */
function marginOf(sample: number, rival: number, delta: number): number {
  const gain = rival - sample;
  if (gain === 0 && delta === 0) return 0;
  const margin = (2 * (gain - delta)) / (Math.abs(sample) + Math.abs(rival) || delta);
  return reaches(gain, delta) ? Math.max(margin, Number.EPSILON) : margin;
}

/** 0.3 - 0.2 is a gain of 0.1, although in binary it falls just short. */
function reaches(gap: number, least: number): boolean {
  return gap >= least * (1 - 1e-9);
}

function widest(jitters: number[]): number {
  return Math.max(0, ...jitters);
}
