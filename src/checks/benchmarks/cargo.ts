import { readNumber } from './numbers.ts';
import { at, figure, type Tool, textAt } from './tool.ts';

const RESULT = /^test (.+?) \.\.\. bench: +([\d,.]+) (\S+)(?: \(\+\/- [\d,.]+\))?(?: = (\d+) (MB\/s))?/;

/** Rust's own harness, and whatever prints as it does. */
export const cargo: Tool = {
  name: 'cargo bench',

  text: (lines) =>
    lines.flatMap((line) => {
      const [, name, time, unit, rate, rateUnit] = RESULT.exec(line) ?? [];
      const figures = [...figure(readNumber(time), unit), ...figure(readNumber(rate), rateUnit)];
      return name ? { name: name.trim(), figures } : [];
    }),

  json: (documents) =>
    documents.flatMap((event) => {
      const name = at(event, 'type') === 'bench' && textAt(event, 'name');
      return name ? { name, figures: figure(at(event, 'median'), 'ns/iter') } : [];
    }),
};
