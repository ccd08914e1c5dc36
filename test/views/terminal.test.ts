import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { layOut, oneLine, printable, printableJson } from '../../src/text/terminal.ts';

const WORDS = 'lorem ipsum dolor sit amet '.repeat(12).trim();
const onTerminal = (rows, columns) => stripVTControlCharacters(layOut(rows, { isTTY: true, columns })).split('\n');

test.skipIf(process.env.TERM === 'dumb').each([60, 80, 120])('lines fit %i columns, and lose no word', (columns) => {
  const lines = onTerminal([['Goal', `  ${WORDS}`]], columns);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(columns);
  expect(lines.join(' ').replace(/ +/g, ' ').trim()).toBe(`Goal ${WORDS}`);
  expect(lines[1].search(/\S/)).toBe(lines[0].indexOf('lorem') + 2);
});

test.skipIf(process.env.TERM === 'dumb')('wide characters take two columns, and break without a space', () => {
  const text = '修正'.repeat(20);
  expect(onTerminal([['Goal', text]], 60).map((line) => line.match(/[修正]/g)?.length)).toEqual([21, 19, undefined]);
  expect(oneLine(text, 9)).toBe('修正修正…');
});

test('a command is never broken, and a row with no lines is left out', () => {
  const command = 'pawl resume --attempts 20 --time 240m --cost 10 --run 20260101-000000-000';
  expect(onTerminal([['Dropped'], ['Next', command]], 60)).toEqual([`Next          ${command}`, '']);
});

test('a pipe gets one plain line for each, however long', () => {
  expect(layOut([['Outcome', `success: ${WORDS}\nmore`]], {})).toBe(`Outcome       success: ${WORDS} more\n`);
});

test('control characters are shown, not obeyed, and JSON keeps them as escapes', () => {
  const text = 'a\x1b[2J\r\x9b\u202eb\tc';
  expect(printable(text)).toBe('a\ufffd[2J\ufffd\ufffd\ufffdb\tc');
  expect(printableJson({ text })).toMatch(/^[ -~\n]*$/);
  expect(JSON.parse(printableJson({ text }))).toEqual({ text });
});

test.skipIf(process.env.TERM === 'dumb' || process.env.NO_COLOR)('a status has a colour, and like words do not', () => {
  const shown = (line) => layOut([['Goal', line]], { isTTY: true, columns: 80 });
  expect(shown({ status: 'error', rest: ': it broke' })).toContain('\x1b[31merror\x1b[39m: it broke');
  expect(shown('error: is what it prints')).not.toContain('\x1b[31m');
});
