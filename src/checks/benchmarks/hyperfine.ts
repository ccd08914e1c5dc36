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
    for (const line of lines) {
      const name = TITLE.exec(line)?.[1];
      if (name) found.push({ name, figures: [] });
      const [isTime, mean, unit] = TIME.exec(line) ?? [];
      if (!isTime) continue;
      const titled = found.at(-1)?.figures.length === 0 ? found.pop() : undefined;
      found.push({ name: titled?.name ?? 'the command', figures: figure(readUngrouped(mean), unit) });
    }
    // Other programs print such titles too.
    return found.some(({ figures }) => figures.length > 0) ? found : [];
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
