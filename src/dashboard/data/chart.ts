import { type Metric, number, spread, withUnit } from '../../core/metric.ts';
import { median } from '../../core/verdict/noise.ts';
import { clip } from '../../core/words.ts';
import { PawlError } from '../../system/errors.ts';
import type { AttemptView, RunView } from '../../views/model.ts';

export interface ChartView {
  name: string;
  /** What the values are in, and which way is better. */
  axis: string;
  target?: number;
  /** The chart in words. */
  caption: string;
  /** The values that the axis spans. An outlier lies beyond them. */
  range: [least: number, most: number];
  /** The baseline, and then each attempt that has a verdict. */
  points: Point[];
}

/** The median of some samples, and how far they spread. */
export interface Value {
  median: number;
  least: number;
  most: number;
}

export interface Point {
  n: number;
  /** Its verdict, `baseline`, or `refused gain` where the metric got better and something else refused it. */
  kind: string;
  text: string;
  /** Absent where it was refused before the metric ran. */
  value?: Value;
  /** Best after it. */
  best: Value;
}

export function chartView({ contract: { metric }, baseline, best, attempts }: RunView): ChartView {
  const first = baseline.scores?.metric?.samples;
  if (!metric || !first) throw new PawlError('This run has measured no metric.', 'There is nothing to chart.');
  const { unit, direction, target } = metric;
  let level = summed(first);
  const points: Point[] = [
    { n: 0, kind: 'baseline', text: `The baseline: ${spread(first, unit)}`, value: level, best: level },
  ];
  for (const attempt of attempts.filter(({ verdict }) => verdict)) {
    const { n, trial, confirmation, summary = '', isUndone } = attempt;
    const samples = (confirmation?.best ?? trial?.scores)?.metric?.samples ?? [];
    const value = samples.length > 0 ? summed(samples) : undefined;
    const kind = kindOf(attempt);
    if (kind === 'promoted' && value) level = value;
    const why = isUndone ? 'A human rejected it.' : clip(summary, 200);
    points.push({
      n,
      kind,
      value,
      best: level,
      text: `Attempt ${n}, ${kind}: ${value ? spread(samples, unit) : 'no score'}. ${why}`,
    });
  }
  const latest = best.scores?.metric?.samples ?? first;
  // Best may have been measured again since its promotion.
  for (const last of points.slice(-1)) last.best = summed(latest);
  const now = best.attempt > 0 ? `best ${spread(latest, unit)}` : 'no attempt has done better';
  const goal = target === undefined ? '' : ` The target is ${withUnit(number(target), unit)}.`;
  return {
    name: nameFor(metric),
    axis: [unit, direction && `${direction} is better`].filter(Boolean).join(', '),
    target,
    caption: `The baseline has ${spread(first, unit)}, and ${now}.${goal}`,
    range: rangeOf(points, target),
    points,
  };
}

function nameFor({ name, subject, source, command }: Metric): string {
  const named = source === 'time' ? name : (subject ?? name);
  return named ? `Metric: ${named}` : `${source === 'time' ? 'The time of' : 'The number from'} ${clip(command, 60)}`;
}

function summed(samples: number[]): Value {
  return { median: median(samples), least: Math.min(...samples), most: Math.max(...samples) };
}

function kindOf({ verdict = 'error', isUndone, trial }: AttemptView): string {
  if (verdict === 'promoted' && !isUndone) return verdict;
  // A gain that a second copy did not repeat may have been noise.
  if (trial?.metric === 'better' && verdict !== 'unconfirmed') return 'refused gain';
  return isUndone ? 'rejected' : verdict;
}

/** Best and the target always fit. Other values do while they are no further off than those are apart. */
function rangeOf(points: Point[], target?: number): ChartView['range'] {
  const ends = (values: number[]): [number, number] => [
    values.reduce((a, b) => Math.min(a, b)),
    values.reduce((a, b) => Math.max(a, b)),
  ];
  const kept = [...points.map(({ best }) => best.median), ...(target === undefined ? [] : [target])];
  const [low, high] = ends(kept);
  const away = (value: number): number => Math.max(0, low - value, value - high);
  const values = points.flatMap(({ value }) => value ?? []);
  const distances = values
    .slice(1)
    .map((value) => away(value.median))
    .sort((a, b) => a - b);
  const usual = distances[Math.floor((distances.length - 1) / 2)] ?? 0;
  const noise = Math.min(...values.slice(0, 3).map(({ least, most }) => most - least || Infinity));
  // With no gain and no target, the attempts themselves give the scale.
  const reach = high > low ? high - low : 2 * Math.max(usual, Number.isFinite(noise) ? noise : 0) || Math.abs(low);
  const near = values.flatMap((value) => [value.median, value.least, value.most]).filter((one) => away(one) <= reach);
  const [least, most] = ends([...kept, ...near]);
  const margin = (most - least || Math.abs(most) || 1) / 10;
  return [least - margin, most + margin];
}
