import { readNumber } from './numbers.ts';
import { at, type Benchmark, figure, listAt, type Tool, textAt } from './tool.ts';

const HEADER = /^name +hz +min +max +mean\b/;

export const vitest: Tool = {
  name: 'vitest bench',

  text(lines) {
    // Older versions print a table more than once.
    const found = new Map<string, Benchmark>();
    let columns: string[] = [];
    let group: string | undefined;
    for (const [i, line] of lines.entries()) {
      if (HEADER.test(line)) {
        columns = line.split(/ +/).slice(1);
        group = lines[i - 1]?.replace(/^[✓√❯×] +/, '').replace(/( \(\d+( tests?)?\))?( \d+ms)?$/, '');
      }
      const words = line.replace(/^[·✓√] /, '').split(/\s+/);
      const last = words.findLastIndex((word) => /^±[\d.,]+%$/.test(word));
      const first = last - columns.indexOf('rme');
      if (columns.length === 0 || last < 0 || first < 1) continue;
      const [hz, , , mean] = words.slice(first).map((word) => readNumber(word));
      // The mean has four decimals, which is none at all for quick code.
      const ms = hz && hz > 1000 ? 1000 / hz : mean;
      const name = words.slice(0, first).join(' ');
      found.set(`${group} ${line}`, { name, group, figures: [...figure(hz, 'ops/s'), ...figure(ms, 'ms')] });
    }
    return [...found.values()];
  },

  json: (documents) =>
    documents
      .flatMap((document) => listAt(document, 'files'))
      .flatMap((file) => listAt(file, 'groups'))
      .flatMap((group) =>
        listAt(group, 'benchmarks').map((one) => ({
          name: textAt(one, 'name') ?? '',
          group: textAt(group, 'fullName'),
          figures: [...figure(at(one, 'hz'), 'ops/s'), ...figure(at(one, 'mean'), 'ms')],
        })),
      ),
};
