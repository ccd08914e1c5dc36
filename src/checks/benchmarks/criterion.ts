import { readUngrouped } from './numbers.ts';
import { at, type Benchmark, figure, type Tool, textAt } from './tool.ts';

/** The estimate stands between its bounds. A change has the same form, in percent. */
const ESTIMATE = /(time|thrpt): +\[ *[\d.,]+ +\S+ +([\d.,]+) +(\S+) +[\d.,]+ +\S+\]$/;

export const criterion: Tool = {
  name: 'criterion',
  scales: true,

  text(lines) {
    const found: Benchmark[] = [];
    for (const [i, line] of lines.entries()) {
      const match = ESTIMATE.exec(line);
      if (!match) continue;
      const figures = figure(readUngrouped(match[2]), match[3]);
      // A long name has a line of its own.
      const name = line.slice(0, match.index).trim() || lines[i - 1];
      if (match[1] === 'thrpt') found.at(-1)?.figures.push(...figures);
      else if (name) found.push({ name, figures });
    }
    return found;
  },

  json: (documents) =>
    documents.flatMap((document) => {
      const id = at(document, 'reason') === 'benchmark-complete' && textAt(document, 'id');
      if (id)
        return { name: id, figures: figure(at(document, 'typical', 'estimate'), at(document, 'typical', 'unit')) };
      // An estimates.json has no name. Criterion itself reports the slope, where there is one.
      if (!at(document, 'median_abs_dev', 'point_estimate') && !at(document, 'std_dev', 'confidence_interval'))
        return [];
      const estimate = at(document, 'slope', 'point_estimate') ?? at(document, 'mean', 'point_estimate');
      return { name: 'the estimate', figures: figure(estimate, 'ns') };
    }),
};
