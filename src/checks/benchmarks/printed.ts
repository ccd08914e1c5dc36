import type { Amount } from '../../core/units.ts';
import { cargo } from './cargo.ts';
import { criterion } from './criterion.ts';
import { documentsIn } from './documents.ts';
import { dotnet } from './dotnet.ts';
import { go } from './go.ts';
import { google } from './google.ts';
import { hyperfine } from './hyperfine.ts';
import { jmh } from './jmh.ts';
import { pytest } from './pytest.ts';
import { tinybench } from './tinybench.ts';
import type { Benchmark, Tool } from './tool.ts';
import { vitest } from './vitest.ts';

const TOOLS = [hyperfine, go, criterion, cargo, pytest, vitest, tinybench, jmh, dotnet, google];
const MAX_LINE = 1000;
const MAX_CHARACTERS = 64 * 1024 ** 2;
const MAX_LINES = 1_000_000;

/** A benchmark as a run knows it from sample to sample. */
export interface Entry {
  id: string;
  name: string;
  group?: string;
  tool: string;
  /** How often the output has its name. */
  times: number;
  /** The figures of each repetition. */
  runs: Amount[][];
  /** It is a line of text, and its tool's JSON is there too. */
  hasJson?: boolean;
  /** Another run may have it in another unit. */
  scales?: boolean;
}

/** Keeps one stream of a metric's output for the tools' readers. */
export class Printed {
  private readonly lines: string[] = [];
  private size = 0;

  get isTooLong(): boolean {
    return this.size > MAX_CHARACTERS || this.lines.length >= MAX_LINES;
  }

  add(line: string): void {
    this.size += line.length;
    if (!this.isTooLong) this.lines.push(line);
  }

  /** The benchmarks in all of it, or in its first lines. */
  entries(first?: number): Entry[] {
    if (this.isTooLong) return [];
    const kept = this.lines.slice(0, first);
    const documents = documentsIn(kept.join('\n'));
    // A progress bar writes over its line.
    const shown = kept.flatMap((line) => line.split('\r')).filter((line) => line.length <= MAX_LINE);
    const lines = shown.map((line) => line.replace(/[\u00A0\u202F]/g, ' ').trim());
    return TOOLS.flatMap((tool) => {
      const json = entriesOf(tool.json?.(documents) ?? [], tool, 'JSON');
      const text = entriesOf(tool.text(lines), tool, 'text');
      return [...json, ...text.map((entry) => ({ ...entry, hasJson: json.length > 0, scales: tool.scales }))];
    });
  }
}

function entriesOf(benchmarks: Benchmark[], tool: Tool, form: string): Entry[] {
  const alike = new Map<string, Benchmark[]>();
  for (const [i, one] of benchmarks.entries()) {
    // With the total in it, a place cannot be taken by a result that is printed before it.
    const which = tool.isOrdered ? `${i + 1} of ${benchmarks.length}` : `${one.group ?? ''} ${one.name}`;
    const id = `${tool.name} ${form} ${which}`;
    if (!alike.has(id)) alike.set(id, []);
    alike.get(id)?.push(one);
  }
  return [...alike].flatMap(([id, all]) =>
    (tool.repeats ? all.slice(0, 1) : all).map(({ name, group, figures }, i) => {
      const place = i > 0 ? ` #${i + 1}` : '';
      const runs = tool.repeats ? all.map((one) => one.figures) : [figures];
      return { id: id + place, name: name + place, group, tool: tool.name, times: all.length, runs };
    }),
  );
}
