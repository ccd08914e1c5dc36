import type { Metric, Part, ScoreLabel } from '../../core/metric.ts';
import { convert, directionOf, inverted } from '../../core/units.ts';
import { median } from '../../core/verdict/noise.ts';
import { clip, count, some } from '../../core/words.ts';
import type { NoScore, Score } from '../score.ts';
import type { Entry } from './printed.ts';

const MAX_BENCHMARKS = 1000;

/** Fixes the baseline's benchmarks and their unit. Undefined where there are none, or the metric's name fits none. */
export function chooseBenchmarks(
  all: Entry[],
  stream: ScoreLabel['stream'],
  metric: Metric,
): Score | NoScore | undefined {
  const entries = all.filter(({ hasJson }) => !hasJson);
  const isUnit = entries.some(({ runs }) => runs[0]?.some(({ unit }) => unit === metric.name));
  const wanted = metric.name === undefined || isUnit ? entries : called(entries, metric.name);
  if (wanted.length === 0) return undefined;
  if (wanted.length > MAX_BENCHMARKS) return nameOne(`it has more than ${count(MAX_BENCHMARKS, 'benchmark')}`, wanted);
  const shown = namer(wanted);
  const hasResult = ({ runs }: Entry): boolean => runs.every((figures) => figures.length > 0);
  const read = wanted.filter(hasResult);
  const unread = wanted.filter((entry) => !hasResult(entry)).map(shown);
  const units = read[0]?.runs[0]?.map(({ unit }) => unit);
  if (!units) return { why: `there is no result for ${some(unread)}` };

  const { direction } = metric;
  const fits = (unit: string): boolean => !direction || (directionOf(unit) ?? direction) === direction;
  const unit = metric.unit ?? (isUnit ? metric.name : units.find(fits)) ?? units[0] ?? '';
  if (!fits(unit)) {
    const why = `${read[0]?.tool} is read in ${unit}, where ${direction} is worse`;
    return { why, cure: 'Leave out the direction, or give the target in another unit, such as ms or ops/s.' };
  }
  const parts = read.map((entry) => ({ id: entry.id, name: shown(entry), times: entry.times, value: 0 }));
  const tool = [...new Set(read.map((entry) => entry.tool))].join(' and ');
  const name = parts.length === 1 ? (parts[0]?.name ?? '') : '';
  const label: ScoreLabel = { stream, form: 'loose', name, unit, lines: 1, tool, parts, unread };
  const found = findBenchmarks(read, label);
  if ('why' in found && metric.unit && !units.some((one) => convert({ value: 1, unit: one }, unit)))
    return { ...found, cure: `Give the target in a unit such as ${units[0]}.` };
  if ('why' in found) return read.length > 1 ? nameOne(found.why, read) : found;
  const doubt = read[0]?.scales && doubtfulTarget(metric, found.score, label);
  if (doubt) return doubt;
  return { ...found, label: { ...label, parts: parts.map((part, i) => ({ ...part, value: found.parts?.[i] ?? 0 })) } };
}

/** A bare target of 500 was hardly meant in seconds, where 990 ms have just become 1.2 s. */
function doubtfulTarget(
  { target, unit: typed }: Metric,
  score: number,
  { tool, unit }: ScoreLabel,
): NoScore | undefined {
  if (target === undefined || typed || directionOf(unit) !== 'lower' || score > target) return undefined;
  const why = `${tool} picks its own unit, now ${unit}, so it is unclear whether a target of ${target} is met`;
  return { why, cure: `Give the target its unit, such as ${target}${unit === 's' ? 'ms' : unit}.` };
}

/** The geometric mean of the baseline's benchmarks. None may go, and one that has joined them does not count. */
export function findBenchmarks(entries: Entry[], label: ScoreLabel): Score | NoScore {
  const { unit, parts = [] } = label;
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  // No allocation at all is a fair result, and must not make the mean 0. No time at all is a broken benchmark.
  const shift = unit === 'allocs/op' ? 1 : (convert({ value: 1, unit: 'B' }, unit) ?? 0);
  const values: number[] = [];
  for (const part of parts) {
    const value = valueOfPart(part, byId.get(part.id), unit);
    const fault = (why: string): NoScore => ({ why: `the benchmark "${clip(part.name, 100)}" ${why}` });
    if (typeof value === 'string') return fault(value);
    if (parts.length > 1 && value + shift <= 0) return fault(`is ${value} ${unit}, which leaves no geometric mean`);
    values.push(value);
  }
  const [only = 0, other] = values;
  const mean = Math.exp(values.reduce((sum, value) => sum + Math.log(value + shift), 0) / values.length) - shift;
  // Without the rounding, the mean of 10 and 10 would miss a target of 10.
  return { score: other === undefined ? only : Number(mean.toPrecision(12)), label, parts: values };
}

/** "parse, render and 2 more". */
export function namesOf(entries: Entry[]): string {
  const shown = entries.filter(({ hasJson }) => !hasJson);
  return some(shown.map(namer(shown)), 8);
}

/** Its value, or why it has none. */
function valueOfPart({ times }: Part, entry: Entry | undefined, unit: string): number | string {
  if (!entry) return 'is gone';
  if (entry.times !== times)
    return `is printed ${count(entry.times, 'time')}, and the baseline has it ${count(times, 'time')}`;
  const values: number[] = [];
  for (const figures of entry.runs) {
    const [first] = figures;
    if (!first) return 'has no result';
    const readings = [...figures, inverted(first) ?? first].map((figure) => convert(figure, unit));
    const value = readings.find((reading) => reading !== undefined);
    if (value === undefined) return `is in ${first.unit || 'no unit'}, which cannot be turned into ${unit}`;
    values.push(value);
  }
  return median(values);
}

/** Those with just that name, or else those that have it as a whole piece: `Sort` names `Sort/10` and `Sort/100`. */
function called(entries: Entry[], name: string): Entry[] {
  const wanted = name.toLowerCase();
  const full = (entry: Entry): string => `${entry.group ?? ''} > ${entry.name}`.toLowerCase();
  const pieces = (text: string): string => ` ${text.replace(/[^\p{L}\d_]+/gu, ' ').trim()} `;
  const tests: ((entry: Entry) => boolean)[] = [
    (entry) => entry.name.toLowerCase() === wanted || full(entry) === wanted,
    // Go prints a name with the count of processors.
    (entry) => entry.name.toLowerCase() === wanted.replace(/-\d+$/, ''),
    (entry) => pieces(full(entry)).includes(pieces(wanted)),
    (entry) => pieces(full(entry)).includes(pieces(`benchmark${wanted}`)),
  ];
  return tests.map((test) => entries.filter(test)).find(({ length }) => length > 0) ?? [];
}

/** A name has its group only where another is called the same. */
function namer(entries: Entry[]): (entry: Entry) => string {
  const counts = new Map<string, number>();
  for (const { name } of entries) counts.set(name, (counts.get(name) ?? 0) + 1);
  return ({ name, group }) => (group && counts.get(name) !== 1 ? `${group} > ${name}` : name);
}

function nameOne(why: string, entries: Entry[]): NoScore {
  return { why, cure: `Name one with --metric-name, or with "name" in the loop's metric: ${namesOf(entries)}` };
}
