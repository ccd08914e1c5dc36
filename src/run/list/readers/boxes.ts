import type { Mark } from './entry.ts';

const BOX = String.raw`\\?\[(?:\s{0,3}| ?[xXoO] ?| ?[^\p{L}\d\s[\]^\\]\ufe0f? ?)\\?\](?![(:])|[☐□☑☒]\ufe0f?`;
/** A number or an id, which may stand before the box. */
const LABEL = String.raw`(?:[A-Za-z]{0,8}[- #]?\d[\d.]{0,12}[a-z]?|[a-z](?=[.)]))[.:)]?[*_]{0,2}:?\s{0,4}`;
/** Wider than Markdown, which takes many a sloppy list for a paragraph. */
const LEADING = new RegExp(
  String.raw`^([\s>]*(?:[-*+•#][-*+•#\s]{0,40})?(?:[*_]{0,2}${LABEL}){0,2}[*_]{0,2})(${BOX})`,
  'u',
);
const TRAILING = new RegExp(String.raw`\s(${BOX})$`, 'u');

export interface Box {
  /** From the start of its line. */
  mark: Mark;
  isDone: boolean;
  /** The line's words, without its bullet and its box. */
  title: string;
}

/** The box that leads a line or a cell. In a heading it may come last too. */
export function boxIn(text: string, isHeading = false): Box | undefined {
  const last = isHeading ? TRAILING.exec(text.trimEnd()) : null;
  const [, before = '', box] = LEADING.exec(text) ?? (last ? ['', text.slice(0, last.index + 1), last[1]] : []);
  if (!box) return undefined;
  const after = text.slice(before.length + box.length);
  // An array in a line of prose is no box.
  if (/^\\?\[\\?\]$/.test(box) && (!/^[\s>]*[-*+•#\d|]/.test(before) || /^\S/.test(after))) return undefined;
  const label = before.replace(/^[\s>]*(?:[-*+•#]+\s+|[-+•]+|\*$)*(?:(?:[\d.]+|[a-z])[.)]\s*$)?/, '');
  // Kiro marks an optional task with a star.
  const title = `${label}${after.replace(/^\\?\*(?=\s)/, '').trimStart()}`.trim();
  const ticked = box.includes('[') ? box.replace(/\[.*?(\\?)\]/s, '[x$1]') : '☑';
  return { mark: { at: before.length, text: box, ticked }, isDone: /[xX✓✔✅√☑☒]/u.test(box), title };
}
