import type { ScoreLabel } from '../core/metric.ts';
import { convert, unitIn } from '../core/units.ts';
import { clip, count, some } from '../core/words.ts';
import { type DecimalMark, markOf, readNumber } from './benchmarks/numbers.ts';
import { isCalled, type Value, type Values } from './values.ts';

/** What a benchmark says of how it ran. */
export const SETTING =
  /^((n|num)[_-]?)?(runs?|iter(ation)?s?|rep(eat|etition)?s|samples|rounds|trials|warmups?|seed|threads|workers|pid|n)$/i;

export interface Score {
  score: number;
  /** Absent for a command that Pawl times. */
  label?: ScoreLabel;
  /** The values of the label's benchmarks. */
  parts?: number[];
}

export interface NoScore {
  why: string;
  cure?: string;
}

/** Which of the baseline's values is the score. Where two could be, neither is. */
export function chooseScore(streams: Values[], name: string | undefined): Value | NoScore {
  const all = streams.flatMap((stream) => stream.all());
  const numbers = all.filter(({ isAmount }) => isAmount);
  const none = { why: `it printed no number, and no line such as ${name ?? 'NAME'}=12.5` };
  if (name !== undefined) {
    const called = all.filter((value) => isCalled(value.name, name));
    const exact = called.filter((value) => value.name.length === name.length);
    if (exact.length === 0 && called.length > 1) return ambiguous(called);
    const found = exact.find(({ form }) => form === 'plain') ?? exact[0] ?? called[0];
    if (found) return found;
    const bare = all.filter((value) => !value.name);
    const isOnly = !streams.some(({ mentionsName }) => mentionsName) || bare.every(({ unit }) => unit === name);
    const others = some([...new Set(numbers.flatMap((value) => value.name || []))], 8);
    return (isOnly && bare[0]) || { ...none, cure: others && `It printed these names: ${others}` };
  }

  // Standard error counts only where standard output has no value, or by a mark where it has no plain one.
  const amounts = streams.map((stream) => stream.all().filter(({ isAmount }) => isAmount)).find(({ length }) => length);
  const marked = (amounts?.some(({ form }) => form === 'plain') ? amounts : numbers).filter(({ isMarked }) => isMarked);
  const values = (marked.length > 0 ? marked : amounts) ?? [];
  const last = values.at(-1);
  if (!last) return none;
  // The score may be in a sentence, which Pawl does not read.
  const isLoose = last.form === 'loose';
  const hasCompany = isLoose || streams.reduce((sum, one) => sum + one.withDigits, 0) > last.lines;
  const isFollowed = streams.some((one) => one.all().includes(last) && one.withDigits > last.place);
  if ((SETTING.test(last.name) && !last.isMarked && hasCompany) || (isLoose && isFollowed)) return ambiguous(numbers);
  // A log before a plain last line is no rival to it.
  const isRival = ({ form, name }: Value): boolean => !SETTING.test(name) && (form === 'plain' || isLoose);
  if (isLoose && last.stream === 'stdout' && numbers.some(isPlainOnStderr)) return ambiguous(numbers);
  return values.slice(0, -1).some(isRival) ? ambiguous(values) : last;
}

/** As from `time -f %e`, whatever the timed program prints. */
export function isPlainOnStderr({ stream, form, name }: Value): boolean {
  return stream === 'stderr' && form === 'plain' && !SETTING.test(name);
}

/** The value that the baseline has fixed as the score. No other takes its place. */
export function findScore(streams: Values[], label: ScoreLabel): Value | NoScore {
  const isIt = ({ stream, form, name }: Value): boolean =>
    stream === label.stream && form === label.form && name.toLowerCase() === label.name.toLowerCase();
  const found = streams.flatMap((stream) => stream.all()).find(isIt);
  const what = label.name ? `"${clip(label.name, 60)}"` : 'a number on a line of its own';
  const where = label.stream === 'stderr' ? ' on standard error' : '';
  if (!found) return { why: `the baseline's score was ${what}${where}, and that is gone` };
  // A number without a name is known by its place alone.
  if (label.name || found.lines === label.lines) return found;
  return {
    why: `the baseline printed ${count(label.lines, 'bare number')} and this ${found.lines}, so which is the score is unclear`,
    cure: 'Print the score as a line such as  ms=12.5',
  };
}

/** A value as a score in `unit`. `decimal` is the mark that the baseline or the rest of the output has shown. */
export function scoreOf(value: Value, unit: string, decimal?: DecimalMark): Score | NoScore {
  const { stream, form, name, lines, text } = value;
  const amount = numberOf(value, decimal);
  if (typeof amount !== 'number') return amount;
  const from = value.unit || (unit && unitIn(name)) || '';
  const score = convert({ value: amount, unit: from }, unit);
  if (score === undefined) {
    const cure = from && unit ? undefined : 'Print the score with its unit, or give the target without one.';
    return { why: `the score should be in ${unit || 'no unit'}, and this is in ${from || 'none'}`, cure };
  }
  const mark = /[.,]/.test(text) ? (markOf(text) ?? decimal ?? '.') : decimal;
  return { score, label: { stream, form, name, unit, lines, decimal: mark } };
}

/** `1,900` is two numbers, by country. It is taken for thousands only before a unit, and with no sign of a decimal comma. */
export function numberOf({ text, name, unit }: Value, decimal?: DecimalMark): number | NoScore {
  const shown = `"${clip(text, 40)}"`;
  const own = markOf(text);
  const number = readNumber(text, own ?? decimal);
  if (!/^[-+]?[\d.]+[,_'’\s]\d/.test(text)) return number ?? { why: `${shown} is no finite number` };
  const cure = 'Print digits and a decimal point alone, as many programs do under LC_ALL=C.';
  if (own === ',' && decimal === '.')
    return { why: `${shown} has a decimal comma, and the baseline's score had none`, cure };
  const isClear = unit !== '' || (name !== '' && own !== undefined);
  if (isClear && number !== undefined) return number;
  return { why: `${shown} has a separator, and so can be read in two ways`, cure };
}

function ambiguous(values: Value[]): NoScore {
  const shown = values.map(({ name, text, unit }) => `${name && `${name}=`}${text}${unit && ` ${unit}`}`);
  const likely = values.filter(({ name }) => !SETTING.test(name));
  const example = (likely.find(({ form }) => form === 'plain') ?? likely[0])?.name;
  return {
    why: `it is unclear which of its numbers that is: ${some(shown, 6)}`,
    cure: example
      ? `Name it, such as with --metric-name ${JSON.stringify(clip(example, 60))}, or with "name" in the loop's metric.`
      : 'Print it last, as a line such as  METRIC ms=12.5',
  };
}
