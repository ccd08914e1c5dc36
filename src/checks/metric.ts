import { type Metric, type ScoreLabel, settled } from '../core/metric.ts';
import { convert } from '../core/units.ts';
import { againWith } from '../system/command-line.ts';
import { shell } from '../system/process.ts';
import type { Site } from '../system/site.ts';
import { cutShort, type Limits, NoResult, plainOutput } from './command.ts';
import { Output } from './output.ts';
import type { Score } from './score.ts';

/** `grep -c` exits with 1 when it counts none, which is the very value that such a loop is after. */
const ENDS_IN_COUNT = /\bgrep\b[^|;&]*\s(-\w*c\w*|--count)\b[^|;&]*$/;

/** One sample of a metric that a command prints, or that Pawl times. It throws where there is no score. */
export async function sampleMetric(metric: Metric, site: Site, limits: Limits, known?: ScoreLabel): Promise<Score> {
  const { command } = metric;
  const printed = new Output(metric, known);
  const exit = await site.run({
    argv: shell(command),
    ...limits,
    onLine: metric.source === 'run' ? (line, stream) => printed.add(plainOutput(line, site).trim(), stream) : undefined,
  });
  limits.signal.throwIfAborted();

  const output = plainOutput(exit.output, site);
  const fault = (why: string, cure?: string): NoResult =>
    new NoResult(`The metric gave no score: ${why}.`, output, cure);
  const cut = cutShort(exit, limits.timeoutMs);
  if (cut) throw fault(cut);
  const found = printed.score();
  const countsNone = exit.code === 1 && 'score' in found && found.score === 0 && ENDS_IN_COUNT.test(command);
  if (exit.code !== 0 && !countsNone) throw fault(`it exited with ${exit.code}`);
  if (metric.source === 'time') {
    const value = Math.round(exit.ms * 100) / 100;
    return { score: convert({ value, unit: 'ms' }, metric.unit ?? 'ms') ?? value };
  }
  if ('why' in found) throw fault(found.why, found.cure);
  if (settled(metric, found.label).direction) return found;
  const commands = ['--lower', '--higher'].flatMap((flag) => againWith([flag], []) ?? []);
  const cure = ['Say which way is better, with "direction" in the loop\'s metric or with a flag.', ...commands].join(
    '\n',
  );
  throw new NoResult('The metric has no direction, and what it prints implies none.', output, cure);
}
