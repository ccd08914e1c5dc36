import { median, type Trend } from './verdict/noise.ts';
import { count } from './words.ts';

export interface Metric {
  /** `command` prints it, Pawl times `command`, or it is among what the verifier prints. */
  source: 'run' | 'time' | 'verifier';
  command: string;
  name?: string;
  direction: 'lower' | 'higher';
  /** Without one, the run is open-ended. */
  target?: number;
  minDelta: number;
}

/** What is known of one snapshot's metric. */
export interface Reading {
  samples: number[];
  /** The target is met. Never so without one. */
  met: boolean;
  /** Of the baseline, which fixes it for the run. */
  label?: ScoreLabel;
}

/** Which of the values that a command prints is the score. */
export interface ScoreLabel {
  stream: 'stdout' | 'stderr';
  /** `plain` is `12.5` or `NAME=12.5` on a line of its own. */
  form: 'plain' | 'loose';
  /** Empty for a bare number. */
  name: string;
  unit: string;
  /** How often it was printed. The last counts. */
  lines: number;
}

/** Turns a sample so that lower is better, and back. */
export function lowered({ direction }: Metric, value: number): number {
  return direction === 'lower' ? value : -value;
}

export function number(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(Math.abs(value) >= 1e4 ? 7 : 5)));
}

/** "180 (172 to 191 in 9 samples)". A metric without noise is just its value. */
export function spread(samples: number[]): string {
  const [least, most] = [Math.min(...samples), Math.max(...samples)];
  if (least === most) return number(least);
  return `${number(median(samples))} (${number(least)} to ${number(most)} in ${count(samples.length, 'sample')})`;
}

export function nameOf({ name, source }: Metric): string {
  return name ?? (source === 'time' ? 'ms' : 'the metric');
}

/** "ms at 200 or lower". */
export function targetText(metric: Metric): string {
  const { target, direction } = metric;
  const extreme = direction === 'lower' ? 'low' : 'high';
  return `${nameOf(metric)} ${target === undefined ? `as ${extreme} as it will go` : `at ${target} or ${direction}`}`;
}

/** "ms went from 200 to 180". */
export function movement(metric: Metric, trend: Trend, before: number[], after: number[]): string {
  if (trend !== 'same') return `${nameOf(metric)} went from ${spread(before)} to ${spread(after)}`;
  const least = metric.minDelta > 0 ? `, with a min-delta of ${metric.minDelta}` : '';
  return `${nameOf(metric)} is ${spread(after)}, no clear gain on ${spread(before)}${least}`;
}
