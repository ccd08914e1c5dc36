import { detached, MAX_NESTING } from './cases.ts';

/** One run of a TAP producer, without the chatter around it. */
export interface TapDocument {
  lines: string[];
  versioned: boolean;
  planned?: number;
  /** Test points at the top level. */
  points: number;
  /** It ends with `# tests N`, as those of node:test and tape do. */
  summarised: boolean;
  /** A limit was passed, so lines are missing. */
  overflowed: boolean;
}

const MAX_KEPT_BYTES = 64 * 1024 ** 2;
const BYTES_PER_LINE = 40;
const MAX_LINE = 4000;
const MAX_DIAGNOSTIC_LINES = 100;

const TAP_LINE = /^( *)(?:(TAP version \d+$)|1\.\.(\d+)(?:$| +#)|((?:not )?ok)(?: |$)|#|Bail out!|\}$|(---)$)/;
const OPENS = /^ *(?:(?:not )?ok (?:\d|- )|# Subtest)/;

/** Picks the TAP documents out of a stream of lines, in bounded memory. */
export class TapStream {
  readonly documents: TapDocument[] = [];
  private kept = 0;
  /** The current document has all the points that it is going to get. */
  private closed = true;
  private failed = false;
  /** The YAML block that is being read, and how many more of its lines are worth keeping. */
  private block?: { indent: string; room: number };

  add(text: string): void {
    if (this.block && this.addToBlock(text, this.block)) return;
    const match = TAP_LINE.exec(text);
    if (!match) return;
    const [, indent = '', version, plan, point, yaml] = match;
    const top = indent === '';
    if (top && version) this.open(true);
    else if (top && plan && (this.closed || this.current?.planned !== undefined)) this.open(false);
    else if (this.closed && OPENS.test(text)) this.open(false);

    const document = this.current;
    if (!document || (this.closed && point)) return;
    if (yaml) {
      if (top) return;
      this.block = { indent, room: this.failed ? MAX_DIAGNOSTIC_LINES : 0 };
      if (!this.failed) return;
    }
    if (point) this.failed = point === 'not ok';
    if (top && point) document.points++;
    if (top && plan) document.planned = Number(plan);
    if (top && plan) this.closed = document.points > 0 || document.planned === 0;
    if (top && point && document.points === document.planned) this.closed = true;
    if (this.closed && /^# tests \d+$/.test(text)) document.summarised = true;
    if (!yaml && indent.length > 4 * MAX_NESTING) document.overflowed = true;
    this.keep(text);
  }

  private get current(): TapDocument | undefined {
    return this.documents.at(-1);
  }

  private open(versioned: boolean): void {
    this.closed = false;
    if (this.kept > MAX_KEPT_BYTES && this.current?.overflowed) return;
    this.documents.push({ lines: [], versioned, points: 0, summarised: false, overflowed: false });
    this.kept += 10 * BYTES_PER_LINE;
  }

  private addToBlock(text: string, block: { indent: string; room: number }): boolean {
    const inside = text.startsWith(block.indent) || text.trim() === '';
    const ends = !inside || text === `${block.indent}...`;
    if (ends) this.block = undefined;
    if (ends && this.failed) this.keep(`${block.indent}...`);
    if (!ends && block.room-- > 0) this.keep(text);
    return inside;
  }

  private keep(text: string): void {
    const document = this.current;
    if (!document || document.overflowed) return;
    this.kept += Math.min(text.length, MAX_LINE) + BYTES_PER_LINE;
    document.overflowed = this.kept > MAX_KEPT_BYTES;
    document.lines.push(detached(text.slice(0, MAX_LINE)));
  }
}
