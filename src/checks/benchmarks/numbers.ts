export type DecimalMark = '.' | ',';

const PLAIN = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const GROUPED = /^[-+]?[1-9]\d{0,2}(_\d{2,3})*_\d{3}(\.\d+)?$/;

/** The decimal mark that a number shows by itself. `1,234`, `1.234` and `12` show none. */
export function markOf(text: string): DecimalMark | undefined {
  const marks = text.match(/[.,]/g) ?? [];
  const last = marks.at(-1) as DecimalMark | undefined;
  if (!last || /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/.test(text)) return undefined;
  if (marks.length === 1 || marks[0] !== last) return last;
  return last === '.' ? ',' : '.';
}

/** Undefined unless it is a finite number, with any separators in their places. */
export function readNumber(text = '', mark: DecimalMark = markOf(text) ?? '.'): number | undefined {
  const normal = text.replace(mark === '.' ? /[,'’\s]/g : /[.'’\s]/g, '_').replace(',', '.');
  const value = PLAIN.test(normal) || GROUPED.test(normal) ? Number(normal.replaceAll('_', '')) : Number.NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** For a tool that never groups digits, so that a comma can only be a decimal one. */
export function readUngrouped(text = ''): number | undefined {
  return readNumber(text.replace(',', '.'), '.');
}
