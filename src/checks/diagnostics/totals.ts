import type { Tally } from '../../core/results.ts';
import { clip } from '../../core/words.ts';
import { detached } from '../reports/cases.ts';

/** A `blocking` error keeps its tool from finding the others. */
export type Severity = 'blocking' | 'error' | 'warning';

export interface Diagnostic {
  severity: Severity;
  file?: string;
  line?: string | number;
  text: string;
}

/** Reads one format from one stream. It gets the lines that might matter, each with the line before it. */
export interface Reader {
  line(text: string, previous: string): void;
  end?(): void;
}

interface ToolTotals {
  counts: Record<Severity, number>;
  lines: Record<Severity, string[]>;
}

const MAX_LINES = 40;
const MAX_LINE = 240;

/** The counts of every tool, with the first few diagnostics of each. */
export class Totals {
  private readonly byTool = new Map<string, ToolTotals>();

  constructor(private readonly root: string) {}

  add(tool: string, diagnostic: Diagnostic): void {
    this.count(tool, diagnostic.severity, 1);
    if (diagnostic.severity === 'blocking') this.count(tool, 'error', 1);
    this.show(tool, diagnostic);
  }

  /** For a tool whose summary holds the totals. Its errors include the blocking ones. */
  count(tool: string, severity: Severity, amount: number): void {
    this.of(tool).counts[severity] += amount;
  }

  show(tool: string, { severity, file, line, text }: Diagnostic): void {
    const lines = this.of(tool).lines[severity];
    if (lines.length >= MAX_LINES) return;
    const place = [file, line].filter(Boolean).join(':');
    const whole = place ? `${place}: ${text}` : text;
    lines.push(detached(clip(whole.replaceAll(`${this.root}/`, ''), MAX_LINE)));
  }

  tallies(): Tally[] {
    const tallies = Array.from(this.byTool, ([tool, { counts, lines }]) => ({
      tool,
      errors: Math.max(counts.error, counts.blocking),
      warnings: counts.warning,
      blocking: counts.blocking,
      lines: [...lines.blocking, ...lines.error, ...lines.warning].slice(0, MAX_LINES),
    }));
    return tallies.filter(({ errors, warnings }) => errors + warnings > 0);
  }

  private of(tool: string): ToolTotals {
    const totals = this.byTool.get(tool) ?? {
      counts: { blocking: 0, error: 0, warning: 0 },
      lines: { blocking: [], error: [], warning: [] },
    };
    this.byTool.set(tool, totals);
    return totals;
  }
}
