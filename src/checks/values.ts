import type { ScoreLabel } from '../core/metric.ts';
import { directionOf } from '../core/units.ts';
import { tried } from '../system/errors.ts';

const MAX_LINE = 300;
const MAX_NAMES = 1000;
const MAX_JSON = 1024 ** 2;

const NUMBER = String.raw`[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf|infinity)\b)`;
/** `1,900` is two numbers, by country. It cannot be read, and must not be overlooked. */
const GROUPED = String.raw`[-+]?\d[\d.]*(?:[,_'’]\d[\d.]*|\s\d{3}\b)+|[-+]?[1-9]\d{0,2}(?:\.\d{3}){2,}`;
const AMOUNT = new RegExp(String.raw`^(${GROUPED}|${NUMBER})\s*([\p{L}%][\p{L}/]{0,9})?$`, 'iu');
const UNIT = /^([nuµm]?s|secs?|seconds|[kmgt]i?b|bytes|%|\w+\/\w+)$/i;
/** What programs print where a number failed them. */
const NO_VALUE = /^(null|none|undefined|n\/a|)$/i;
/** `1m3s`, `0:03.5` and `12.5 (best of 5)` cannot be read either. */
const UNREADABLE = /^[\d.]+([hm]\d|:\d\d| ?\p{L}* ?[(±])/u;
const ASSIGNMENT = /^(METRIC\s+)?([^\s=]+)\s*=\s*([^=]*)$/i;
const PAIR = /(?<!\S)([\w.-]+)=([^\s=]+?)[,;]?(?!\S)/g;
const CAPTION = /^([\p{L}_][\p{L}\d _./()-]{0,60}?)\s*:\s+(\S.*)$/u;
/** Before a time or a rate, anything is a name: `std::sort[1k]: 12 ms`. Words may follow, which make it unreadable. */
const TIMED = new RegExp(
  String.raw`^(\S.{0,199}?)\s*(?::\s+|(?<!\d):)((?:${GROUPED}|${NUMBER})\s*([\p{L}/]+))(?:[.,;]?$|([\s,;].*))`,
  'iu',
);

/** The last value that a command printed under one name, and how often it printed one. */
export interface Value extends Pick<ScoreLabel, 'stream' | 'form' | 'name' | 'unit' | 'lines'> {
  text: string;
  /** It is a number, or stands where one failed. */
  isAmount: boolean;
  /** Its line begins with `METRIC`. */
  isMarked: boolean;
  /** Its line holds nothing else. */
  isAlone: boolean;
  /** How many lines with a digit its stream had up to it. */
  place: number;
  /** How many lines of any kind. */
  line: number;
}

/** Gathers the values in one stream of a metric's output, in bounded memory. */
export class Values {
  /** How many lines hold a digit, and whether one of them has the metric's name as a word. */
  withDigits = 0;
  mentionsName = false;
  private readonly found = new Map<string, Value>();
  private readonly name?: string;
  /** The lines since an object or a list opened. A number alone on one of them is a part of that. */
  private block = '';
  private depth = 0;
  private line = 0;

  constructor(
    private readonly stream: Value['stream'],
    name?: string,
  ) {
    this.name = name?.toLowerCase();
  }

  /** In the order in which each was last printed. */
  all(): Value[] {
    return [...this.found.values()];
  }

  add(line: string): void {
    this.line++;
    if (line.length <= MAX_LINE && /\d/.test(line)) {
      this.withDigits++;
      if (this.name !== undefined) this.mentionsName ||= line.toLowerCase().split(/\W+/).includes(this.name);
    }
    const wasInside = this.depth > 0;
    if (wasInside && /^[}\]]/.test(line)) this.depth--;
    // A compiler's warning may quote a line that opens a brace, and never close it.
    if ((wasInside ? /[{[]$/ : /\[$|^([{[].*)?\{$/).test(line)) this.depth++;
    if (!wasInside) this.block = '';
    if (this.block.length <= MAX_JSON) this.block += line;
    if (this.depth === 0 && /^[{[]/.test(this.block) && /[}\]]$/.test(line)) this.addJson(this.block);
    else if (line.length < MAX_LINE) this.addLine(line, wasInside);
  }

  private addLine(line: string, isInside: boolean): void {
    const [, mark, name, assigned = ''] = line.match(ASSIGNMENT) ?? [];
    const [, caption, captioned = ''] = line.match(CAPTION) ?? [];
    const [isAmount, , unit] = line.match(AMOUNT) ?? [];
    const [, title = '', time = '', timeUnit = '', words = ''] = line.match(TIMED) ?? [];
    const isTimed = !isInside && directionOf(timeUnit) !== undefined;
    if (isTimed) this.set(title, time + words, 'loose', { isAmount: true });
    if (name && !isTimed) this.set(name, assigned, 'plain', { isMarked: mark !== undefined });
    else if (isInside) return;
    else if (isAmount && (!unit || UNIT.test(unit))) this.set('', line, unit ? 'loose' : 'plain');
    else if (line.includes('='))
      for (const [, key = '', text = ''] of line.matchAll(PAIR)) this.set(key, text, 'loose', { isAlone: false });
    else if (caption && !isTimed) this.set(caption, captioned, 'loose');
  }

  private addJson(text: string): void {
    const visit = (value: unknown, keys: string[]): void => {
      const isAmount = typeof value === 'string' ? AMOUNT.test(value) : typeof value === 'number' || value === null;
      if (isAmount) this.set(keys.join('.'), String(value), 'loose', { isAlone: false });
      else if (typeof value !== 'object' || keys.length > 20) return;
      else for (const [key, inner] of Object.entries(value ?? {})) visit(inner, [...keys, key]);
    };
    // It may only look like JSON.
    tried(() => visit(JSON.parse(text), []));
  }

  private set(name: string, printed: string, form: Value['form'], known: Partial<Value> = {}): void {
    const [isNumber, text = printed, unit = ''] = printed.match(AMOUNT) ?? [];
    const key = `${form} ${name.toLowerCase()}`;
    const lines = (this.found.get(key)?.lines ?? 0) + 1;
    const isKnown = this.found.delete(key);
    if (!isKnown && this.found.size >= MAX_NAMES && name && !isCalled(name, this.name)) return;
    const isAmount = isNumber !== undefined || NO_VALUE.test(printed) || UNREADABLE.test(printed);
    const { stream, withDigits: place, line } = this;
    const value = { stream, form, name, unit, lines, text, isAmount, place, line };
    this.found.set(key, { ...value, isMarked: false, isAlone: true, ...known });
  }
}

/** `mean` names `results.0.mean` too. */
export function isCalled(name: string, wanted: string | undefined): boolean {
  return wanted !== undefined && `.${name}`.toLowerCase().endsWith(`.${wanted.toLowerCase()}`);
}
