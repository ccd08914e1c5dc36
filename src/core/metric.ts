import { directionOf, unitIn } from './units.ts';
import { median, type Trend } from './verdict/noise.ts';
import { count } from './words.ts';

export interface Metric {
  /** `command` prints it, Pawl times `command`, or it is among what the verifier prints. */
  source: 'run' | 'time' | 'verifier';
  command: string;
  name?: string;
  /** Absent only until the baseline's output has implied it. */
  direction?: 'lower' | 'higher';
  /** Without one, the run is open-ended. */
  target?: number;
  minDelta: number;
  /** Of the samples, the target and `minDelta`: the one that was typed, or else the baseline's. */
  unit?: string;
  /** What the baseline's benchmarks are called together. */
  subject?: string;
}

/** What is known of one snapshot's metric. */
export interface Reading {
  samples: number[];
  /** The target is met. Never so without one. */
  met: boolean;
  /** Of the baseline, which fixes it for the run. */
  label?: ScoreLabel;
  /** How often the target was tested in full, and not met. */
  misses?: number;
  /** The attempt after which best was last sampled for the target. */
  resampledAfter?: number;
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
  /** The decimal mark, where the baseline has shown one or had to be read by one. */
  decimal?: '.' | ',';
  /** The benchmark tool that printed it. The score is then the geometric mean of `parts`. */
  tool?: string;
  parts?: Part[];
  /** The benchmarks that had no result, and so do not count. */
  unread?: string[];
}

/** One of the baseline's benchmarks. */
export interface Part {
  id: string;
  name: string;
  /** How often it was printed. */
  times: number;
  value: number;
}

/** The metric with what the baseline's output has added to it. The very same object if that is nothing. */
export function settled(metric: Metric, label: ScoreLabel | undefined): Metric {
  const { name = '', parts = [] } = label ?? {};
  const unit = metric.unit ?? (label?.unit || undefined);
  const direction = metric.direction ?? directionOf(unit ?? unitIn(name) ?? '');
  const subject = parts.length > 1 ? `the geometric mean of ${count(parts.length, 'benchmark')}` : parts[0]?.name;
  const isSame = unit === metric.unit && direction === metric.direction && subject === metric.subject;
  return isSame ? metric : { ...metric, unit, direction, subject };
}

/** Turns a sample so that lower is better, and back. */
export function lowered({ direction }: Metric, value: number): number {
  return direction === 'higher' ? -value : value;
}

export function number(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(Math.abs(value) >= 1e4 ? 7 : 5)));
}

/** "180 ms (172 to 191 in 9 samples)". A metric without noise is just its value. */
export function spread(samples: number[], unit?: string): string {
  const [least, most] = [Math.min(...samples), Math.max(...samples)];
  if (least === most) return withUnit(number(least), unit);
  return `${withUnit(number(median(samples)), unit)} (${number(least)} to ${number(most)} in ${count(samples.length, 'sample')})`;
}

export function withUnit(value: number | string, unit?: string): string {
  return unit ? `${value} ${unit}` : `${value}`;
}

export function nameOf({ name, subject, source, unit }: Metric): string {
  if (source === 'time') return name ?? (unit ? 'the time' : 'ms');
  return subject ?? name ?? 'the metric';
}

/** "ms at 200 or lower". */
export function targetText(metric: Metric): string {
  const { target, direction, unit } = metric;
  if (target !== undefined) return `${nameOf(metric)} at ${withUnit(target, unit)} or ${direction ?? 'better'}`;
  return `${nameOf(metric)} as ${direction ? { lower: 'low', higher: 'high' }[direction] : 'far'} as it will go`;
}

/** "ms went from 200 to 180". */
export function movement(metric: Metric, trend: Trend, before: number[], after: number[]): string {
  const [old, now] = [before, after].map((samples) => spread(samples, metric.unit));
  if (trend !== 'same') return `${nameOf(metric)} went from ${old} to ${now}`;
  const least = metric.minDelta > 0 ? `, with a min-delta of ${withUnit(metric.minDelta, metric.unit)}` : '';
  return `${nameOf(metric)} is ${now}, no clear gain on ${old}${least}`;
}
