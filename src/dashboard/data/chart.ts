import { nameOf, spread, targetText } from '../../core/metric.ts';
import { median } from '../../core/verdict/noise.ts';
import { PawlError } from '../../system/errors.ts';
import type { RunView } from '../../views/model.ts';

export interface ChartView {
  name: string;
  target?: number;
  /** The chart in words. */
  caption: string;
  /** One for each judged attempt, from the baseline on. `best` is best's median after it. */
  points: { samples: number[]; isPromoted: boolean; best: number }[];
}

export function chartView({ contract: { metric }, baseline, best, attempts }: RunView): ChartView {
  const first = baseline.scores?.metric?.samples;
  if (!metric || !first) throw new PawlError('This run has measured no metric.', 'There is nothing to chart.');
  let level = median(first);
  const points = [{ samples: first, isPromoted: true, best: level }];
  for (const { isUndone, verdict, trial, confirmation } of attempts.filter((attempt) => attempt.verdict)) {
    const samples = (confirmation?.best ?? trial?.scores)?.metric?.samples ?? [];
    const isPromoted = verdict === 'promoted' && !isUndone && samples.length > 0;
    if (isPromoted) level = median(samples);
    points.push({ samples, isPromoted, best: level });
  }
  const latest = best.scores?.metric?.samples ?? first;
  // Best may have been measured again since its promotion.
  for (const last of points.slice(-1)) last.best = median(latest);
  const now = spread(latest, metric.unit);
  const caption = `The baseline has ${spread(first, metric.unit)}, and best ${now}. The goal: ${targetText(metric)}.`;
  const name = metric.unit ? `${nameOf(metric)}, in ${metric.unit}` : nameOf(metric);
  return { name, target: metric.target, caption, points };
}
