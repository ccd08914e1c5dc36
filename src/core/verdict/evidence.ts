// A sequential test on pairs of samples, by betting. Where two snapshots are alike, either wins a pair by any margin
// with the same chance, so a bet on one is fair as long as its stake does not depend on who won that pair. A fair
// game multiplies the money by N with a chance of at most 1/N, however often one looks and whenever one stops.

const LEAST_STAKE = 0.4;
const MOST_STAKE = 0.85;
/** The stake suits a gain of about this share of the score. */
const USUAL_GAIN = 0.06;
/** With few pairs to go by, a small stake could never win. */
const HURRY = 12;
/** Pairs that a winning streak must outweigh before it raises the stake. */
const DOUBT = 4;
/** A tie costs a little, so that a metric which is rounded comes to an end. */
const TIE = -0.2;
const HOPELESS = 0.05;

/** What the pairs so far say for one side. */
export interface Evidence {
  /** What has become of a stake of 1. */
  odds: number;
  pairs: number;
  /** The margins that were no ties, without their signs. */
  margins: number[];
  /** The pairs' points, each from -1 to 1. */
  points: number;
}

export const NO_EVIDENCE: Evidence = { odds: 1, pairs: 0, margins: [], points: 0 };

/** `margin` is a share of the score, and above 0 for a win. One beyond the typical counts no more: it may be an outlier. */
export function withPair({ odds, pairs, margins, points }: Evidence, margin: number, mostPairs: number): Evidence {
  const all = margin === 0 ? margins : [...margins, Math.abs(margin)];
  const typical = all.length > 0 ? median(all) : 0;
  const point = margin === 0 ? TIE : Math.sign(margin) * Math.min(1, Math.abs(margin) / typical);
  const least = Math.max(LEAST_STAKE, Math.sqrt(HURRY / mostPairs));
  const stake = Math.min(MOST_STAKE, Math.max(least, USUAL_GAIN / typical, points / (pairs + DOUBT)));
  return { odds: odds * (1 + stake * point), pairs: pairs + 1, margins: all, points: points + point };
}

/** Undefined while it is open. The nearer the last pair, the more it takes to go on. */
export function isShown({ odds, pairs }: Evidence, wantedOdds: number, mostPairs: number): boolean | undefined {
  if (odds >= wantedOdds) return true;
  return pairs >= mostPairs || odds <= HOPELESS ** (1 - pairs / mostPairs) ? false : undefined;
}

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const [low = Number.NaN, high = low] = sorted.slice(Math.floor((sorted.length - 1) / 2));
  return sorted.length % 2 === 1 ? low : (low + high) / 2;
}
