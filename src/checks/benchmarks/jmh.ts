import { readUngrouped } from './numbers.ts';
import { at, type Benchmark, figure, listAt, type Tool, textAt, withParameters } from './tool.ts';

const HEADER = /\bBenchmark +(?:\(\S+\) +)*Mode +(?:Thr +)?(?:Cnt|Samples) /;
const MODE = /^(thrpt|avgt|sample|ss)$/;

export const jmh: Tool = {
  name: 'JMH',

  text(lines) {
    const found: Benchmark[] = [];
    let keys: string[] | undefined;
    // sbt marks each line.
    for (const line of lines.map((one) => one.replace(/^\[info\] +/i, ''))) {
      if (HEADER.test(line)) keys = line.match(/(?<=\()\S+(?=\))/g) ?? [];
      const [name = '', ...words] = line.split(/\s+/);
      const place = words.findLastIndex((word) => MODE.test(word));
      if (!keys || place < 0 || words.length < place + 3) continue;
      // One iteration has no count and no error. A console without Unicode has another sign for "±".
      const numbers = words.slice(place + 1, -1);
      const sign = numbers.findIndex((word) => !/\d|NaN/.test(word));
      const score = numbers.at(sign < 0 ? -1 : sign - 1);
      const figures = sign === 0 || numbers.includes('≈') ? [] : figure(readUngrouped(score), words.at(-1));
      // A profiler's rows, and the parts of a group, follow the benchmark that they belong to.
      if (name.includes(':')) {
        if (name.endsWith('gc.alloc.rate.norm')) found.at(-1)?.figures.push(...figures);
        continue;
      }
      const values = words.slice(0, place);
      const parameters = values.length === keys.length ? keys.map((key, i) => `${key}=${values[i]}`) : values;
      found.push({ name: withParameters(name, parameters), group: words[place], figures });
    }
    return found;
  },

  json: (documents) =>
    documents
      .flatMap((document) => listAt(document))
      .flatMap((one) => {
        const name = textAt(one, 'benchmark');
        const metric = at(one, 'primaryMetric');
        if (!name || !metric) return [];
        const parameters = Object.keys(Object(at(one, 'params'))).map((key) => `${key}=${textAt(one, 'params', key)}`);
        const figures = figure(at(metric, 'score'), at(metric, 'scoreUnit'));
        return { name: withParameters(name, parameters), group: textAt(one, 'mode'), figures };
      }),
};
