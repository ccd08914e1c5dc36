import { type DecimalMark, markOf, readNumber } from './numbers.ts';
import { barredRows } from './tables.ts';
import { at, figure, listAt, type Tool, textAt, withParameters } from './tool.ts';

const AMOUNT = /^(\d[\d.,'’\s]*?) ?([^\d\s.,]+)$/;
/** A job without a name gets a random one. */
const RANDOM_JOB = /Job-[A-Z]{6}/;

export const dotnet: Tool = {
  name: 'BenchmarkDotNet',
  scales: true,

  text(lines) {
    const rows = barredRows(lines, (header) => header.includes('Method') && header.includes('Mean'));
    return rows.flatMap((row) => {
      const cells = new Map(row);
      const method = cells.get('Method');
      if (!method) return [];
      const first = row.findIndex(([heading]) => heading === 'Mean');
      const parameters = row
        .slice(0, first)
        .filter(([heading, cell]) => heading !== 'Method' && cell && !RANDOM_JOB.test(cell))
        .map((pair) => pair.join('='));
      const [, mean = '', unit] = AMOUNT.exec(cells.get('Mean') ?? '') ?? [];
      const [, bytes, size] = AMOUNT.exec(cells.get('Allocated')?.replace(/^-$/, '0 B') ?? '') ?? [];
      const numbers = row.slice(first).map(([, cell]) => AMOUNT.exec(cell)?.[1] ?? '');
      const mark = decimalMark(mean, numbers);
      // A console without Unicode loses the μ.
      const time = figure(readNumber(mean, mark), unit?.replace(/^[?\uFFFD]s$/, 'μs'));
      const memory = figure(readNumber(bytes, mark), `${size?.replace(/^([KMG])B$/, '$1iB')}/op`);
      return { name: withParameters(method, parameters), figures: time.length > 0 ? [...time, ...memory] : [] };
    });
  },

  json: (documents) =>
    documents
      .flatMap((document) => listAt(document, 'Benchmarks'))
      .flatMap((one) => {
        const method = textAt(one, 'Method');
        if (!method) return [];
        const parameters = textAt(one, 'Parameters')?.split('&') ?? [];
        const bytes = figure(at(one, 'Memory', 'BytesAllocatedPerOperation'), 'B/op');
        const time = figure(at(one, 'Statistics', 'Mean'), 'ns');
        const figures = time.length > 0 ? [...time, ...bytes] : [];
        return { name: withParameters(method, parameters), group: textAt(one, 'Type'), figures };
      }),
};

/** It writes numbers as the user's country does, and a mean with decimals. */
function decimalMark(mean: string, others: string[]): DecimalMark {
  return [mean, ...others].map(markOf).find(Boolean) ?? (mean.includes(',') ? ',' : '.');
}
