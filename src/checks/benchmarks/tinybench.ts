import { readNumber } from './numbers.ts';
import { barredRows } from './tables.ts';
import { at, type Benchmark, figure, listAt, type Tool, textAt } from './tool.ts';

// The headings have changed with most versions.
const NAME = /^task name$/i;
const TIME = /^(?:latency (?:avg|average)|average time) \((\S+)\)$/i;
const RATE = /^(throughput (avg|average) \(ops\/s\)|ops\/sec)$/i;

export const tinybench: Tool = {
  name: 'tinybench',

  text: (lines) => barredRows(lines, (header) => header.some((heading) => NAME.test(heading))).flatMap(fromRow),

  /** `bench.table()`, `bench.results`, or the tasks with their results. */
  json: (documents) =>
    documents.flatMap((document) =>
      listAt(document).flatMap((one, i) => {
        const result = at(one, 'result') ?? one;
        if (at(result, 'period') === undefined || at(result, 'totalTime') === undefined)
          return fromRow(Object.entries(Object(one)));
        const ms = at(result, 'latency', 'mean') ?? at(result, 'mean');
        const rate = at(result, 'throughput', 'mean') ?? at(result, 'hz');
        return {
          name: textAt(one, 'name') ?? `task ${i + 1}`,
          figures: [...figure(ms, 'ms'), ...figure(rate, 'ops/s')],
        };
      }),
    ),
};

function fromRow(row: [string, unknown][]): Benchmark[] {
  const [name, time, rate] = [NAME, TIME, RATE].map((heading) => row.find(([key]) => heading.test(key)));
  if (typeof name?.[1] !== 'string' || !(time || rate)) return [];
  const number = (cell: unknown): string => (typeof cell === 'object' ? '' : `${cell}`.replace(/±.*/, '').trim());
  // A rate is whole, and grouped as the user's country does it.
  const whole = number(rate?.[1]).replace(/[.,\s](?=\d{3}\b)/g, '');
  const unit = TIME.exec(time?.[0] ?? '')?.[1];
  const figures = [...figure(readNumber(number(time?.[1])), unit), ...figure(readNumber(whole), 'ops/s')];
  return [{ name: name[1], figures }];
}
