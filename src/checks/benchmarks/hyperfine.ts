import { readUngrouped } from './numbers.ts';
import { at, type Benchmark, figure, listAt, type Tool, textAt } from './tool.ts';

const TITLE = /^Benchmark #?\d+: (.*)/;
/** One run has no mean, and is `abs`. */
const TIME = /^Time \((?:mean|abs)[^)]{0,10}\):\s+([\d.,]+) ?(\p{L}+)/u;

export const hyperfine: Tool = {
  name: 'hyperfine',
  scales: true,
  isOrdered: true,

  text(lines) {
    const found: Benchmark[] = [];
    let name = 'the command';
    for (const line of lines) {
      name = TITLE.exec(line)?.[1] ?? name;
      const [isTime, mean, unit] = TIME.exec(line) ?? [];
      if (isTime) found.push({ name, figures: figure(readUngrouped(mean), unit) });
    }
    return found;
  },

  json(documents) {
    // Some versions write the export again after each command.
    const found = new Map<string, Benchmark>();
    for (const result of documents.flatMap((document) => listAt(document, 'results'))) {
      const name = textAt(result, 'command');
      const mean = at(result, 'mean');
      if (name && mean !== undefined) found.set(name, { name, figures: figure(mean, 's') });
    }
    return [...found.values()];
  },
};
