import { readUngrouped } from './numbers.ts';
import { at, type Benchmark, figure, listAt, type Tool, textAt } from './tool.ts';

const HEADER = /^Benchmark +Time(?:\((\w+)\))? +CPU\S* +Iterations/;
const TIMES = /\s([\d.,e+]+) (?:([nuµm]?s) +[\d.,e+]+ \2|\s*[\d.,e+]+) +\d+(?:\s|$)/;
const STATISTIC = /_(mean|median|stddev|cv|BigO|RMS)$/;

export const google: Tool = {
  name: 'Google Benchmark',
  repeats: true,

  text(lines) {
    const found: Benchmark[] = [];
    let header: RegExpExecArray | null = null;
    for (const line of lines.map((one) => one.replace(/\s+/g, ' '))) {
      header = HEADER.exec(line) ?? header;
      if (!header) continue;
      const failed = line.search(/ (ERROR OCCURRED|SKIPPED): /);
      const times = TIMES.exec(line);
      const figures = figure(readUngrouped(times?.[1]), times?.[2] ?? header[1]);
      if (failed > 0) found.push({ name: line.slice(0, failed), figures: [] });
      else if (figures.length > 0) found.push({ name: line.slice(0, times?.index), figures });
    }
    return withoutStatistics(found);
  },

  json: (documents) =>
    withoutStatistics(
      documents
        .flatMap((document) => listAt(document, 'benchmarks'))
        .flatMap((one) => {
          const name = textAt(one, 'name');
          const statistic = textAt(one, 'aggregate_name') ?? 'mean';
          if (!name || at(one, 'real_time') === undefined || !STATISTIC.test(`_${statistic}`)) return [];
          const hasFailed = at(one, 'error_occurred') || at(one, 'skipped');
          return { name, figures: hasFailed ? [] : figure(at(one, 'real_time'), at(one, 'time_unit') ?? 'ns') };
        }),
    ),
};

/** Repetitions are followed by statistics. Their mean stands in where they are not reported themselves. */
function withoutStatistics(all: Benchmark[]): Benchmark[] {
  const names = new Set(all.map(({ name }) => name));
  return all.flatMap((one) => {
    const name = one.name.replace(STATISTIC, '');
    const isStatistic = name !== one.name && (names.has(`${name}_stddev`) || /_(BigO|RMS)$/.test(one.name));
    if (!isStatistic) return one;
    return one.name.endsWith('_mean') && !names.has(name) ? { ...one, name } : [];
  });
}
