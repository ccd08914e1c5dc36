import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FORMAT } from '../../src/core/events.ts';
import { foldJournal } from '../../src/storage/folded.ts';
import { chain, journalFile } from '../../src/storage/journal.ts';
import { temporary } from '../support/folder.ts';

/** A journal of 300 events that has been read once. `read` also says how many it had to fold. */
function longRun() {
  const folder = temporary();
  const write = (count, word = 'event') => {
    let last = { hash: '', line: '' };
    const lines = Array.from({ length: count }, (_, n) => {
      last = chain(last.hash, { format: FORMAT, word, n, message: n % 100 ? undefined : `m${n}` });
      return last.line;
    });
    fs.writeFileSync(journalFile(folder), lines.join(''));
  };
  const read = (key = '') => {
    let steps = 0;
    const step = (state, { word, n }) => {
      steps++;
      return { seen: [...(state?.seen ?? []), word + n], limit: Infinity, end: undefined };
    };
    return { ...foldJournal(folder, step, key), steps };
  };
  write(300);
  return { write, read, first: read(), journal: journalFile(folder), saved: path.join(folder, 'folded') };
}

const edit = (file, change) => fs.writeFileSync(file, change(fs.readFileSync(file, 'latin1')), 'latin1');

test('a reader of a long journal folds only what is new, and gets the same', () => {
  const { write, read, first, saved } = longRun();
  expect(read()).toStrictEqual({ ...first, steps: 0 });
  write(305);
  const later = read();
  expect(later).toMatchObject({ steps: 5, messages: ['m0', 'm100', 'm200', 'm300'] });
  fs.rmSync(saved);
  expect(read()).toStrictEqual({ ...later, steps: 305 });
});

test.each([
  ['torn', (text) => text.slice(0, text.length / 2)],
  ['empty', () => ''],
  ['altered', (text) => text.replace('event7', 'event8')],
])('a saved state that is %s is made again', (_, change) => {
  const { read, first, saved } = longRun();
  edit(saved, change);
  expect(read()).toStrictEqual(first);
  expect(read().steps).toBe(0);
});

test('a saved state does not count for another journal, a shorter one or another key', () => {
  const { write, read } = longRun();
  write(300, 'other');
  expect(read().state.seen[0]).toBe('other0');
  write(250, 'other');
  expect(read().state.seen).toHaveLength(250);
  expect(read('moved').steps).toBe(250);
});

test.each([7, 302])('damage to line %i is found, though a state was saved', (line) => {
  const { write, read, journal } = longRun();
  write(305);
  edit(journal, (text) => text.replace(`"n":${line - 1}}`, `"n":${line}}`));
  expect(read).toThrow(`Line ${line} of`);
});
