import path from 'node:path';
import { withoutColours } from '../command.ts';
import { type Batch, type Case, detached, MAX_REPORT_BYTES, runError } from './cases.ts';

const MAX_LINE = 4000;
const MAX_MESSAGE = 10_000;
const BYTES_PER_CASE = 200;

/**
 * Reads a runner from what it prints. That is for those which take no hook, and which `npm test`, `deno task` or
 * `make test` start past any shim.
 */
export abstract class PrintedRuns {
  protected abstract readonly format: string;
  protected readonly cases: Case[] = [];
  private kept = 0;

  /** `cwd` is where the command starts, relative to the root. */
  constructor(private readonly cwd = '') {}

  add(raw: string): void {
    if (this.kept <= MAX_REPORT_BYTES) this.read(withoutColours(raw.slice(0, MAX_LINE)));
  }

  batches(): Batch[] {
    const { format, cases } = this;
    const state = this.state();
    if (state === 'unread') return [];
    if (this.kept > MAX_REPORT_BYTES)
      return [{ format, cases: [runError(format, 'Its results are larger than 200 MB.')] }];
    const why = `${format} stopped before all of its tests had reported.`;
    return [{ format, cases: state === 'whole' ? cases : [...cases, runError(`${format} gave no full report`, why)] }];
  }

  protected abstract read(text: string): void;

  /** `unread` where the runner did not run, or ran with a reporter that names no tests. */
  protected abstract state(): 'unread' | 'cut' | 'whole';

  protected record({ file, names, status, message }: Case): Case {
    const place = file && detached(this.placeOf(file));
    const one: Case = { file: place, names: names.map(detached), status, message: message && detached(message) };
    this.kept += BYTES_PER_CASE + (file?.length ?? 0) + names.join().length + (message?.length ?? 0);
    this.cases.push(one);
    return one;
  }

  protected explain(one: Case, line: string): void {
    if ((one.message?.length ?? 0) > MAX_MESSAGE) return;
    one.message = `${one.message ?? ''}${detached(line)}\n`;
    this.kept += line.length;
  }

  private placeOf(file: string): string {
    return path.isAbsolute(file) ? file : path.join(this.cwd, file);
  }
}
