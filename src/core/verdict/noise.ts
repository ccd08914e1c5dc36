// Tells a true change of a metric from noise, by a sequential sign test on interleaved pairs.
// Lower is better throughout: a caller whose metric should rise negates its samples.

const ENOUGH_JITTERS = 8;
const REMEMBERED_JITTERS = 20;
const MOST_PAIRS = 20;
const WINNING_SCORE = 9;
const LOSING_SCORE = -3;
const TARGET_HITS = 5;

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
}

export function withJitter(jitters: number[], previous: number | undefined, sample: number): number[] {
  return previous === undefined ? jitters : [...jitters, Math.abs(sample - previous)].slice(-REMEMBERED_JITTERS);
}

export function withSample(paired: PairedSamples, side: Side, sample: number): PairedSamples {
  const previous = paired[side].at(-1) ?? (side === 'best' ? paired.latest : undefined);
  return { ...paired, [side]: [...paired[side], sample], jitters: withJitter(paired.jitters, previous, sample) };
}

/** Who is sampled next. A fixed order would take a machine's rhythm for a gain, so `coin` picks who leads a pair. */
export function nextSide({ candidate, best, jitters }: PairedSamples, coin: (pair: number) => boolean): Side {
  if (candidate.length !== best.length) return candidate.length < best.length ? 'candidate' : 'best';
  const pair = candidate.length;
  return pair === 0 || (pair === 1 && widest(jitters) === 0) || coin(pair) ? 'candidate' : 'best';
}

/** Undefined while more samples are needed. */
export function trendOf({ candidate, best, latest, jitters, delta }: PairedSamples): Trend | undefined {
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
  const score = candidate.reduce((sum, sample, i) => sum + points((best[i] ?? sample) - sample, delta), 0);
  if (score >= WINNING_SCORE) return 'better';
  if (score > LOSING_SCORE && candidate.length < MOST_PAIRS) return undefined;
  return loses ? 'worse' : 'same';
}

/** Whether a snapshot meets the target, or undefined while it needs another fresh sample. One lucky one is not enough. */
export function targetMet(earlier: number[], fresh: number[], jitters: number[], target: number): boolean | undefined {
  if (!earlier.some((sample) => sample <= target)) return false;
  if (fresh.length === 0 && jitters.length >= ENOUGH_JITTERS && widest(jitters) === 0) return true;
  const score = fresh.reduce((sum, sample) => sum + (sample <= target ? 1 : -1), 0);
  if (score >= TARGET_HITS) return true;
  return score <= LOSING_SCORE || fresh.length >= MOST_PAIRS ? false : undefined;
}

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const [low = Number.NaN, high = low] = sorted.slice(Math.floor((sorted.length - 1) / 2));
  return sorted.length % 2 === 1 ? low : (low + high) / 2;
}

function points(gain: number, delta: number): number {
  if (gain > 0 && reaches(gain, delta)) return 1;
  return gain === 0 && delta === 0 ? 0 : -2;
}

/** 0.3 - 0.2 is a gain of 0.1, although in binary it falls just short. */
function reaches(gap: number, least: number): boolean {
  return gap >= least * (1 - 1e-9);
}

function widest(jitters: number[]): number {
  return Math.max(0, ...jitters);
}
