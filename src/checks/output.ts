import type { Metric, ScoreLabel } from '../core/metric.ts';
import { directionOf } from '../core/units.ts';
import { chooseBenchmarks, findBenchmarks, namesOf } from './benchmarks/mean.ts';
import { type DecimalMark, markOf } from './benchmarks/numbers.ts';
import { type Entry, Printed } from './benchmarks/printed.ts';
import { figure } from './benchmarks/tool.ts';
import {
  chooseScore,
  findScore,
  isPlainOnStderr,
  type NoScore,
  numberOf,
  type Score,
  SETTING,
  scoreOf,
} from './score.ts';
import { type Value, Values } from './values.ts';

type Stream = ScoreLabel['stream'];

const OWN_LINES = 'the command';
/** Lines with these names are figures of one benchmark, and not several. */
const STATISTIC = /\b(min|max|mean|median|avg|average|std(?!::)\w*|p\d+|total|real|user|sys|minimum|maximum)\b/i;
/** How a script signs off after a tool. */
const FOOTER = /\b(total|elapsed|duration|took|real|finished|done|exit|status|coverage)\b/i;
const FILE_HINT = 'If it writes its results to a file, end the command with:  && cat FILE';

/** What one sample of a metric printed, and the score in it. */
export class Output {
  private readonly values: Record<Stream, Values>;
  private readonly printed = { stdout: new Printed(), stderr: new Printed() };

  constructor(
    private readonly metric: Metric,
    private readonly known?: ScoreLabel,
  ) {
    const wanted = known?.name || metric.name;
    this.values = { stdout: new Values('stdout', wanted), stderr: new Values('stderr', wanted) };
  }

  add(line: string, stream: Stream): void {
    this.values[stream].add(line);
    if (!this.known || this.known.parts) this.printed[stream].add(line);
  }

  score(): Score | NoScore {
    const found = this.known ? this.again(this.known) : this.first();
    const isCut = Object.values(this.printed).some(({ isTooLong }) => isTooLong);
    if (!isCut || !('why' in found)) return found;
    return { why: "it printed more than 64 MB or a million lines, the limit for a benchmark tool's output" };
  }

  private again(label: ScoreLabel): Score | NoScore {
    const { stream, tool, unit, decimal } = label;
    if (tool === OWN_LINES) return findBenchmarks(this.timedLines(stream, decimal), label);
    if (tool) return findBenchmarks(this.printed[stream].entries(), label);
    const value = findScore(Object.values(this.values), label);
    return 'why' in value ? value : scoreOf(value, unit, decimal);
  }

  private first(): Score | NoScore {
    const { metric } = this;
    const value = chooseScore(Object.values(this.values), metric.name);
    const own = 'why' in value ? value : this.scoreOf(value);
    const onStdout = this.printed.stdout.entries();
    const stream = onStdout.length > 0 ? 'stdout' : 'stderr';
    const entries = stream === 'stdout' ? onStdout : this.printed.stderr.entries();
    if (entries.length === 0) return 'why' in value ? (this.meanOfLines() ?? { cure: FILE_HINT, ...value }) : own;
    if (!('why' in value) && 'score' in own && this.outranks(value, stream, entries)) return own;
    const found = chooseBenchmarks(entries, stream, metric);
    if (found) return found;
    if (!('why' in value) && value.name) return own;
    // Such a name may fit several paths of the JSON.
    const why = 'why' in value && value.why.includes('unclear') ? value.why : `no benchmark is called "${metric.name}"`;
    return { why, cure: `Leave out the name, or name one of these: ${namesOf(entries)}` };
  }

  /** Without a unit, `1.234` is a program's own number, whatever country the lines around it were written for. */
  private scoreOf(value: Value): Score | NoScore {
    return scoreOf(value, this.metric.unit ?? value.unit, value.unit ? this.commaIn(value.stream) : undefined);
  }

  /** A script may run a tool, and then print a score of its own. */
  private outranks(value: Value, toolStream: Stream, entries: Entry[]): boolean {
    const { stream, form, name, unit } = value;
    if (value.isMarked || (this.metric.name !== undefined && name)) return true;
    const isPlain = form === 'plain' && !unit;
    if (!isPlain && FOOTER.test(name)) return false;
    if (stream !== toolStream) return stream === 'stdout';
    if (!value.isAlone || SETTING.test(name)) return false;
    // What runs the script may have the last word, as in "Done in 1.2s".
    if (isPlain) return this.printed[stream].entries(value.line).length === entries.length;
    return value.place === this.values[stream].withDigits;
  }

  /** Lines such as `parse: 12 ms` are benchmarks where all the values are times, or all are rates. */
  private meanOfLines(): Score | NoScore | undefined {
    const stream = this.amounts('stdout').length > 0 ? 'stdout' : 'stderr';
    const values = this.amounts(stream);
    const directions = new Set(values.map(({ name, unit }) => name && !STATISTIC.test(name) && directionOf(unit)));
    const [direction] = directions;
    if (this.metric.name !== undefined || values.length < 2 || directions.size > 1 || !direction) return undefined;
    if (this.amounts('stderr').some(isPlainOnStderr) && stream === 'stdout') return undefined;
    const decimal = this.commaIn(stream) ?? '.';
    const found = chooseBenchmarks(this.timedLines(stream, decimal), stream, this.metric);
    return found && 'score' in found && found.label ? { ...found, label: { ...found.label, decimal } } : found;
  }

  private timedLines(stream: Stream, decimal?: DecimalMark): Entry[] {
    return this.amounts(stream).map((value) => {
      const { form, name, unit, lines } = value;
      const runs = [figure(numberOf(value, decimal), unit)];
      return { id: `${form} ${name}`, name, tool: OWN_LINES, times: lines, runs };
    });
  }

  private amounts(stream: Stream): Value[] {
    return this.values[stream].all().filter(({ isAmount, name }) => isAmount && !SETTING.test(name));
  }

  /** One `0,5 ms` shows how to read a `1,234 ms` beside it. */
  private commaIn(stream: Stream): ',' | undefined {
    return this.amounts(stream).some(({ text, unit }) => unit && markOf(text) === ',') ? ',' : undefined;
  }
}
