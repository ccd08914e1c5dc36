import { readNumber } from './numbers.ts';
import { at, type Benchmark, figure, listAt, type Tool, textAt } from './tool.ts';

const HEADER = /^Name \(time in (\S+)\) +(.*)/;
const TITLE = /^-+ benchmark '(.*)':/;
/** How a figure compares with the best of its column. */
const RATIO = /(?<=\d) \((?:>?[\d.,]+|inf)\)/g;

export const pytest: Tool = {
  name: 'pytest-benchmark',
  scales: true,

  text(lines) {
    const found: Benchmark[] = [];
    let table: { unit?: string; columns: string[]; group?: string } | undefined;
    for (const [i, line] of lines.entries()) {
      const [, unit, headings] = HEADER.exec(line) ?? [];
      const isRule = /^-*$/.test(line);
      if (headings) {
        const columns = headings.replace(/\([^()]*\)/g, '').match(/\S+/g) ?? [];
        table = { unit, columns, group: TITLE.exec(lines[i - 1] ?? '')?.[1] };
      } else if (isRule && !HEADER.test(lines[i - 1] ?? '')) table = undefined;
      else if (table && !isRule) {
        const { columns, group } = table;
        const words = line.replace(RATIO, '').split(/\s+/);
        const cells = words.splice(-columns.length);
        const time = ['Mean', 'Median', 'Min'].map((heading) => cells[columns.indexOf(heading)]).find(Boolean);
        if (words.length > 0)
          found.push({ name: words.join(' '), group, figures: figure(readNumber(time), table.unit) });
      }
    }
    return found;
  },

  json: (documents) =>
    documents
      .flatMap((document) => listAt(document, 'benchmarks'))
      .flatMap((one) => {
        const name = at(one, 'stats') && textAt(one, 'name');
        const group = textAt(one, 'fullname')?.split('::').slice(0, -1).join('::');
        return typeof name === 'string' ? { name, group, figures: figure(at(one, 'stats', 'mean'), 's') } : [];
      }),
};
