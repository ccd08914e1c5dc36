import { readUngrouped } from './numbers.ts';
import { type Benchmark, figure, type Tool, textAt } from './tool.ts';

export const go: Tool = {
  name: 'go test -bench',
  repeats: true,
  text: read,

  json(documents) {
    // One line may come in several events, with another package's between them.
    const outputs = new Map<string, string>();
    for (const event of documents.filter((one) => textAt(one, 'Action') === 'output')) {
      const name = textAt(event, 'Package') ?? '';
      outputs.set(name, (outputs.get(name) ?? `pkg: ${name}\n`) + (textAt(event, 'Output') ?? ''));
    }
    return read([...outputs.values()].flatMap((output) => output.split('\n').map((line) => line.trim())));
  },
};

function read(lines: string[]): Benchmark[] {
  const found: Benchmark[] = [];
  let group: string | undefined;
  let running: string | undefined;
  for (const line of lines) {
    const words = line.split(/\s+/);
    const [first = ''] = words;
    if (first === 'pkg:') group = words[1];
    // What a benchmark prints comes between its name and its figures.
    if (/^Benchmark[^a-z:]/.test(first)) running = words.shift();
    const [iterations = '', ...rest] = words;
    const figures = rest.flatMap((word, i) => (i % 2 === 0 ? figure(readUngrouped(word), rest[i + 1]) : []));
    const isWhole = figures.length * 2 === rest.length && figures.some(({ unit }) => unit.includes('/'));
    if (!running || !/^\d+$/.test(iterations) || !isWhole) continue;
    found.push({ name: running, group, figures });
    running = undefined;
  }
  return withoutProcessors(found);
}

/** The count of processors differs by machine, so it stays only where it tells two benchmarks apart, as under `-cpu`. */
function withoutProcessors(all: Benchmark[]): Benchmark[] {
  const short = (name: string): string => name.replace(/-\d+$/, '');
  const forms = new Map<string, Set<string>>();
  for (const { name } of all) forms.set(short(name), (forms.get(short(name)) ?? new Set<string>()).add(name));
  return all.map((one) => (forms.get(short(one.name))?.size === 1 ? { ...one, name: short(one.name) } : one));
}
