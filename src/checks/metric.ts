import type { Metric, ScoreLabel } from '../core/metric.ts';
import { clip } from '../core/words.ts';
import { shell } from '../system/process.ts';
import type { Site } from '../system/site.ts';
import { cutShort, type Limits, NoResult, plainOutput } from './command.ts';
import { chooseScore, findScore } from './score.ts';
import { numberOf, Values } from './values.ts';

/** `grep -c` exits with 1 when it counts none, which is the very value that such a loop is after. */
const ENDS_IN_COUNT = /\bgrep\b[^|;&]*\s(-\w*c\w*|--count)\b[^|;&]*$/;

export interface Sample {
  score: number;
  /** Absent for a command that Pawl times. */
  label?: ScoreLabel;
}

/** One sample of a metric that a command prints, or that Pawl times. It throws where there is no score. */
export async function sampleMetric(metric: Metric, site: Site, limits: Limits, known?: ScoreLabel): Promise<Sample> {
  const { command } = metric;
  const wanted = known?.name || metric.name;
  const values = { stdout: new Values('stdout', wanted), stderr: new Values('stderr', wanted) };
  const exit = await site.run({
    argv: shell(command),
    ...limits,
    onLine: metric.source === 'run' ? (line, stream) => values[stream].add(plainOutput(line, site).trim()) : undefined,
  });
  limits.signal.throwIfAborted();

  const output = plainOutput(exit.output, site);
  const fault = (why: string, cure?: string): NoResult =>
    new NoResult(`The metric gave no score: ${why}.`, output, cure);
  const cut = cutShort(exit, limits.timeoutMs);
  if (cut) throw fault(cut);
  const streams = [values.stdout, values.stderr];
  const found = known ? findScore(streams, known) : chooseScore(streams, metric.name);
  const countsNone = exit.code === 1 && 'text' in found && found.text === '0' && ENDS_IN_COUNT.test(command);
  if (exit.code !== 0 && !countsNone) throw fault(`it exited with ${exit.code}`);
  if (metric.source === 'time') return { score: Math.round(exit.ms * 100) / 100 };
  if ('why' in found) throw fault(found.why, found.cure);

  const score = numberOf(found);
  if (score === undefined) {
    const isGrouped = /^[-+]?[\d.]+[,_' ]\d/.test(found.text);
    const why = isGrouped ? 'has a separator, and so can be read in two ways' : 'is no finite number';
    throw fault(`"${clip(found.text, 40)}" ${why}`, isGrouped ? 'Print digits and a decimal point alone.' : undefined);
  }
  const { stream, form, name, unit, lines } = found;
  return { score, label: { stream, form, name, unit, lines } };
}
