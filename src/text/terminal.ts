import pc from 'picocolors';
import { type Marked, type MarkedRow, plain } from './rows.ts';

const LABEL_WIDTH = 14;
/** Control characters, and those that reorder text. A tab and a line feed are harmless. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
/** Each of these takes one column. */
const NARROW = /^[ -~…]*$/;
const COMMAND = /^(pawl|sudo|echo|docker|rm|bwrap) /;
const SETBACKS = ['no-gain', 'repeat', 'unconfirmed', 'rejected', 'dropped'];
const TONES: ['green' | 'yellow' | 'red' | 'cyan', statuses: string[]][] = [
  ['green', ['success', 'no-op', 'promoted', 'ok', 'sound']],
  ['yellow', ['blocked', 'stalled', 'exhausted', 'stopped', 'absent', 'look', ...SETBACKS]],
  ['red', ['regressed', 'error', 'missing', 'differs', 'worse']],
  ['cyan', ['running', 'waiting']],
];

type Stream = Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>>;

/** Text from a user, an agent or a program cannot move the cursor or retitle the window. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, '\ufffd');
}

/** JSON escapes only the first 32 control characters by itself. */
export function printableJson(document: object): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(document, null, 2).replace(UNPRINTABLE, escaped)}\n`;
}

export function isTerminal(stream: Stream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function colours(stream: Stream): ReturnType<typeof pc.createColors> {
  return pc.createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

export function colouredPatch(patch: string, stream: Stream): string {
  const { bold, green, red, cyan } = colours(stream);
  return printable(patch).replace(
    /^(?:(diff |index |--- |\+\+\+ )|(\+)|(-)|@@).*/gm,
    (line, header, added, removed) => {
      if (header) return bold(line);
      return added ? green(line) : removed ? red(line) : cyan(line);
    },
  );
}

/** Labels in a column, and their lines beside them. A row without lines is left out. */
export function layOut(rows: MarkedRow[], stream: Stream): string {
  const paint = colours(stream);
  const { columns = 0 } = stream;
  const width = isTerminal(stream) && columns > 40 ? columns - LABEL_WIDTH - 1 : Infinity;
  const tone = (line: string | Marked, text: string): string => {
    if (typeof line === 'string') return text.replace(/^pawl .*/, paint.cyan);
    const [colour] = TONES.find(([, statuses]) => statuses.includes(line.status)) ?? [];
    return colour ? text.replace(line.status, paint[colour]) : text;
  };
  const parts = (line: string | Marked): string[] => wrap(printable(plain(line)).replaceAll('\n', ' '), width);
  const laid = rows.flatMap(([label, ...lines]) =>
    lines
      .flatMap((line) => parts(line).map((part, i) => (i ? part : tone(line, part))))
      .map((line, i) => `${i === 0 ? paint.bold(label.padEnd(LABEL_WIDTH)) : ' '.repeat(LABEL_WIDTH)}${line}\n`),
  );
  return laid.join('');
}

/** As much of a text as fits on one line. */
export function oneLine(text: string, width: number): string {
  const [first = '', rest] = broken(printable(text).replace(/\s+/g, ' '), width - 1, false);
  return rest ? `${first}…` : first;
}

/** Later parts hang under the first. A command stays whole, so that it can be copied. */
function wrap(line: string, width: number): string[] {
  const isNarrow = NARROW.test(line);
  if (width === Infinity || (isNarrow && line.length <= width) || COMMAND.test(line)) return [line];
  const indent = ' '.repeat(Math.min(line.length - line.trimStart().length, 8));
  const room = width - indent.length - 2;
  const parts = isNarrow ? line.match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, 'g')) : broken(line, room, true);
  return parts?.map((part, i) => `${indent}${i ? '  ' : ''}${part.trimEnd()}`) ?? [];
}

/** The library takes half as long to start as all of `status`, so it is loaded only for text that needs it. */
function broken(text: string, width: number, wordWrap: boolean): string[] {
  const { default: wrapAnsi }: typeof import('wrap-ansi') = require('wrap-ansi');
  return wrapAnsi(text, width, { hard: true, wordWrap }).split('\n');
}
