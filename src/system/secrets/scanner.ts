import { sha256 } from '../files.ts';
import { type Found, shapesIn } from './shapes.ts';
import type { Secret } from './values.ts';

export const MARK = '[redacted]';

/** A tag is a rolling hash of this many characters, so nothing shorter is looked for. */
const WINDOW = 6;
const TAGS = 2 ** (3 * WINDOW);
/** A shorter piece of base64 may be the same by chance. */
const SHORTEST_BASE64 = 12;

/** One form of a secret. `tag` says where in a text it may be, which spares comparing it anywhere else. */
interface Form extends Pick<Found, 'source' | 'id' | 'isKey'> {
  length: number;
  tag: number;
}

/** Enough to know a secret again, without the secret. */
export interface Fingerprint extends Form {
  salt: string;
  hash: string;
}

type Needle = Fingerprint | (Form & { text: string });

/** Finds secrets in one pass over a text, however many it knows. */
export class Scanner {
  private readonly needles = new Map<number, Needle[]>();
  private readonly isTag = new Uint8Array(TAGS);

  constructor(secrets: Secret[], remembered: Fingerprint[] = []) {
    for (const needle of [...secrets.flatMap(formsOf), ...remembered]) {
      if (!this.isTag[needle.tag]) this.needles.set(needle.tag, []);
      this.needles.get(needle.tag)?.push(needle);
      this.isTag[needle.tag] = 1;
    }
  }

  /** The known secrets and the well-known kinds of key in a text, in order. They may overlap. */
  find(text: string): Found[] {
    return inOrder([...this.known(text), ...shapesIn(text)]);
  }

  known(text: string): Found[] {
    const found: Found[] = [];
    const { isTag, needles } = this;
    if (needles.size === 0) return found;
    for (let i = 0, tag = 0; i < text.length; i++) {
      tag = rolled(tag, text.charCodeAt(i));
      if (!isTag[tag]) continue;
      for (const needle of needles.get(tag) ?? []) {
        const { length, source, id, isKey } = needle;
        const from = i + 1 - windowEnd(length);
        if (from >= 0 && isAt(needle, text, from)) found.push({ from, to: from + length, source, id, isKey });
      }
    }
    return found;
  }
}

/** A text with a mark in each of these places. Its lines stay as many, and those of a diff keep their sign. */
export function masked(text: string, places: Pick<Found, 'from' | 'to'>[]): string {
  let [result, end] = ['', 0];
  for (const { from, to } of inOrder(places)) {
    if (from >= end) result += text.slice(end, from) + MARK;
    for (const [start] of text.slice(Math.max(from, end), to).matchAll(/\n[-+ ]?/g)) result += start + MARK;
    end = Math.max(end, to);
  }
  return result + text.slice(end);
}

export function fingerprintsOf(secrets: Secret[], salt: string): Fingerprint[] {
  return secrets
    .flatMap(formsOf)
    .map(({ text, id, ...form }) => ({ ...form, id: sha256(salt + id), salt, hash: sha256(salt + text) }));
}

function formsOf({ text: id, source, isKey }: Secret): (Form & { text: string })[] {
  const escaped = JSON.stringify(id).slice(1, -1);
  const encoded = isKey ? [JSON.stringify(escaped).slice(1, -1), ...inUrls(id), ...inBase64(id)] : [];
  const texts = [...new Set([id, escaped, ...encoded])].filter(({ length }) => length >= WINDOW);
  return texts.map((text) => {
    const { length } = text;
    let tag = 0;
    for (let i = windowEnd(length) - WINDOW; i < windowEnd(length); i++) tag = rolled(tag, text.charCodeAt(i));
    return { text, length, tag, source, id, isKey };
  });
}

function inUrls(text: string): string[] {
  // A lone half of a surrogate pair would throw.
  return [encodeURIComponent(Buffer.from(text).toString()), String(new URLSearchParams({ '': text })).slice(1)];
}

/** Within a longer text, it starts at one of three offsets, and its neighbours change the characters at each end. */
function inBase64(text: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.from(' '.repeat(offset) + text);
    const own = bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
    return own.length < SHORTEST_BASE64 ? [] : [own, own.replaceAll('+', '-').replaceAll('/', '_')];
  });
}

/** Each step shifts the oldest character out. */
function rolled(tag: number, code: number): number {
  return ((tag << 3) + (Math.imul(code, 0x9e3779b1) >>> 14)) & (TAGS - 1);
}

/** The window lies in the middle, since many secrets start or end as ordinary text does. */
function windowEnd(length: number): number {
  return (length + WINDOW) >> 1;
}

function isAt(needle: Needle, text: string, from: number): boolean {
  if ('text' in needle) return text.startsWith(needle.text, from);
  return sha256(needle.salt + text.slice(from, from + needle.length)) === needle.hash;
}

function inOrder<T extends { from: number }>(places: T[]): T[] {
  return places.toSorted((a, b) => a.from - b.from);
}
