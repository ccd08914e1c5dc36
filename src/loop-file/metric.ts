import { type Metric, withUnit } from '../core/metric.ts';
import { convert, typedAmount } from '../core/units.ts';
import { PawlError } from '../system/errors.ts';
import type { LoopMetric } from './loop.ts';

export function metricOf(metric: LoopMetric, verifier: string | undefined): Metric {
  const { run, time, name, direction = time === undefined ? undefined : 'lower' } = metric;
  const command = run ?? time ?? verifier;
  if (run !== undefined && time !== undefined)
    throw new PawlError('The metric has both "run" and "time".', 'Keep one.');
  if (command === undefined) {
    throw new PawlError(
      'Nothing measures the metric.',
      'Give it "run" or "time" (--metric COMMAND), or add a verifier.',
    );
  }
  const source = run !== undefined ? 'run' : time !== undefined ? 'time' : 'verifier';
  // What a command prints may imply it.
  if (direction === undefined && source === 'verifier') {
    throw new PawlError(
      'The metric has no direction.',
      'Say which way is better: direction: lower (--lower, --higher).',
    );
  }
  return { source, command, name, direction, ...amountsOf(metric, source) };
}

/** The metric with a target that was typed at a prompt, or left out. */
export function withTypedTarget(metric: Metric, typed: string): Metric {
  if (typed.trim() && !typedAmount(typed))
    throw new PawlError('Try again.', 'A number, or nothing. It may have a unit, as in 1.5ms.');
  const given = { target: typed, 'min-delta': withUnit(metric.minDelta, metric.unit) };
  return { ...metric, ...amountsOf(given, metric.source) };
}

/** The target and the least gain, in one unit. */
function amountsOf(metric: LoopMetric, source: Metric['source']): Pick<Metric, 'target' | 'minDelta' | 'unit'> {
  const target = typedAmount(metric.target ?? '');
  const least = typedAmount(metric['min-delta'] ?? '') ?? { value: 0, unit: '' };
  if (target && !target.unit && least.unit)
    throw new PawlError('"min-delta" has a unit, and the target has none.', 'Give the target its unit too.');
  const unit = target?.unit || least.unit;
  if (!unit) return { target: target?.value, minDelta: least.value };

  if (source === 'verifier')
    throw new PawlError(`A verifier's numbers have no unit, and so cannot be in ${unit}.`, 'Give the number alone.');
  if (source === 'time' && convert({ value: 1, unit }, 'ms') === undefined)
    throw new PawlError(`Pawl times the command, and "${unit}" is no unit of time.`, 'Use one such as ms or s.');
  const minDelta = convert({ value: least.value, unit: least.unit || unit }, unit);
  if (minDelta === undefined)
    throw new PawlError(`The target is in ${unit}, and "min-delta" in ${least.unit}.`, 'Give both in one unit.');
  return { target: target?.value, minDelta, unit };
}
