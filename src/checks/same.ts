import fs from 'node:fs';
import type { Comparison } from '../core/comparison.ts';
import { shell } from '../system/process.ts';
import type { Site } from '../system/site.ts';
import { cutShort, type Limits, plainOutput } from './command.ts';

const NEWLINE = 0x0a;
const SHOWN_LINES = 4;
const SHOWN_BYTES = 600;
/** How much of a long line is shown before the byte that differs. */
const LEAD_BYTES = 100;

type Fault = Omit<NonNullable<Comparison['fault']>, 'side'>;

/** What a command prints on two snapshots, compared byte by byte. The first output lies in a file, and never in memory. */
export class Outputs {
  private readonly file: number;
  private size = 0;
  private lines = 0;
  /** How far the second output agrees with the first. */
  private readonly agreed = { bytes: 0, line: 1, lineStart: 0 };
  /** How it goes on from there. */
  private rest?: Buffer;

  constructor(path: string) {
    this.file = fs.openSync(path, 'w+', 0o600);
    // Nothing is left of it, however Pawl ends.
    fs.unlinkSync(path);
  }

  async record(command: string, site: Site, limits: Limits): Promise<Fault | undefined> {
    let last = NEWLINE;
    let failure: unknown;
    const { fault, output } = await run(command, site, limits, (chunk) => {
      try {
        fs.writeFileSync(this.file, chunk);
      } catch (error) {
        failure ??= error;
      }
      this.size += chunk.length;
      this.lines += newlinesIn(chunk);
      last = chunk.at(-1) ?? last;
    });
    if (failure) throw failure;
    if (last !== NEWLINE) this.lines++;
    return fault ?? (this.size === 0 ? { why: 'it printed nothing on standard output', output } : undefined);
  }

  async replay(command: string, site: Site, limits: Limits): Promise<Fault | undefined> {
    return (await run(command, site, limits, (chunk) => this.compare(chunk))).fault;
  }

  result(site: Site): Pick<Comparison, 'lines' | 'difference'> {
    const { lines, rest, size } = this;
    const { bytes, line, lineStart } = this.agreed;
    if (!rest && bytes === size) return { lines };
    const from = Math.max(lineStart, bytes - LEAD_BYTES);
    const shown = (text: Buffer): string => {
      const start = text.subarray(0, SHOWN_BYTES).toString().split('\n').slice(0, SHOWN_LINES).join('\n');
      return `${from > lineStart ? '…' : ''}${plainOutput(start, site).replace(/\n$/, '')}`;
    };
    const sides = [this.read(from, SHOWN_BYTES), Buffer.concat([this.read(from, bytes - from), rest ?? Buffer.of()])];
    const [before = '', after = ''] = sides.map(shown);
    if (before.trimEnd().replaceAll('\r', '') !== after.trimEnd().replaceAll('\r', ''))
      return { lines, difference: { line, before, after } };
    // They differ in what no screen shows, such as a line's end or a colour.
    const [was = '', is = ''] = sides.map((text) => JSON.stringify(text.toString('latin1', 0, 2 * LEAD_BYTES)));
    return { lines, difference: { line, before: was, after: is } };
  }

  close(): void {
    fs.closeSync(this.file);
  }

  private compare(chunk: Buffer): void {
    if (this.rest) {
      if (this.rest.length < SHOWN_BYTES) this.rest = Buffer.concat([this.rest, chunk]);
      return;
    }
    const { agreed } = this;
    const expected = this.read(agreed.bytes, chunk.length);
    const length = expected.equals(chunk) ? chunk.length : chunk.findIndex((byte, i) => byte !== expected[i]);
    const common = chunk.subarray(0, length);
    if (common.includes(NEWLINE)) agreed.lineStart = agreed.bytes + common.lastIndexOf(NEWLINE) + 1;
    agreed.line += newlinesIn(common);
    agreed.bytes += length;
    if (length < chunk.length) this.rest = chunk.subarray(length);
  }

  private read(position: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, fs.readSync(this.file, buffer, 0, length, position));
  }
}

async function run(
  command: string,
  site: Site,
  limits: Limits,
  onOutput: (chunk: Buffer) => void,
): Promise<{ fault?: Fault; output: string }> {
  const exit = await site.run({
    argv: shell(command),
    ...limits,
    onChunk: (chunk, stream) => stream === 'stdout' && onOutput(chunk),
  });
  limits.signal.throwIfAborted();
  const output = plainOutput(exit.output.slice(-4000), site);
  const why = cutShort(exit, limits.timeoutMs) ?? (exit.code === 0 ? undefined : `it exited with ${exit.code}`);
  return { fault: why ? { why, output } : undefined, output };
}

function newlinesIn(chunk: Buffer): number {
  let count = 0;
  for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) count++;
  return count;
}
