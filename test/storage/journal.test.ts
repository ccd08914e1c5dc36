import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FORMAT } from '../../src/core/events.ts';
import { Evidence } from '../../src/storage/evidence.ts';
import { drain, send } from '../../src/storage/inbox.ts';
import { Journal, journalFile, readJournal, writerOf } from '../../src/storage/journal.ts';
import { temporary } from '../support/folder.ts';

const collect = (types, { type }) => [...(types ?? []), type];
const types = (folder) => readJournal(folder).entries.map(({ type }) => type);

function append(folder, type, message) {
  const journal = Journal.open(folder, collect);
  journal.append({ type }, message);
  journal.close();
}

/** A journal of three events, whose text then goes through `change`. */
function written(change = (text) => text) {
  const folder = temporary();
  const journal = Journal.open(folder, collect, { type: 'one', format: FORMAT });
  journal.append({ type: 'twö' });
  journal.append({ type: 'three' });
  journal.close();
  fs.writeFileSync(journalFile(folder), change(fs.readFileSync(journalFile(folder), 'utf8')));
  return folder;
}

test('a torn last line does not count, and the next event takes its place', () => {
  const folder = written((text) => text.slice(0, -1));
  expect(types(folder)).toEqual(['one', 'twö']);
  append(folder, 'four');
  expect(types(folder)).toEqual(['one', 'twö', 'four']);
});

test('a byte order mark from an editor costs no event', () => {
  const folder = written((text) => `\ufeff${text}`);
  append(folder, 'four');
  expect(types(folder)).toEqual(['one', 'twö', 'three', 'four']);
});

test.each([
  ['an altered first event', 1, (text) => text.replace('one', 'ONE')],
  ['an altered last event', 3, (text) => text.replace('three', 'other')],
  ['a removed event', 2, (text) => text.replace(/.*twö.*\n/, '')],
  ['a line that is no event', 4, (text) => `${text}hello\n`],
  ['an emptied file', 1, () => ''],
])('%s is refused by its line, and leaves the lock free', (_, line, change) => {
  const folder = written(change);
  expect(() => Journal.open(folder, collect)).toThrow(`Line ${line} of`);
  expect(writerOf(folder)).toBeUndefined();
});

test('a newer format asks for an upgrade', () => {
  const folder = written((text) => text.replace(`"format":${FORMAT}`, `"format":${FORMAT + 1}`));
  expect(() => readJournal(folder)).toThrow(expect.objectContaining({ hint: 'Upgrade Pawl.' }));
});

test('a message that is delivered again after a restart is recorded once', () => {
  const folder = written();
  append(folder, 'four', 'id');
  append(folder, 'four', 'id');
  expect(types(folder)).toEqual(['one', 'twö', 'three', 'four']);
});

test('there is one writer, and others reach it through the inbox', async () => {
  const folder = written();
  const journal = Journal.open(folder, collect);
  expect(Journal.open(folder, collect)).toBeUndefined();
  const sent = send(folder, { type: 'stopped' });
  drain(folder, (message, id) => journal.append(message, id));
  await sent;
  expect(journal.state).toEqual(['one', 'twö', 'three', 'stopped']);
  expect(fs.readdirSync(path.join(folder, 'inbox'))).toEqual([]);
  journal.close();
});

test('a sender can give up on a writer that does not answer, and its message stays', async () => {
  const folder = written();
  const journal = Journal.open(folder, collect);
  await send(folder, { type: 'stop' }, AbortSignal.timeout(1));
  expect(fs.readdirSync(path.join(folder, 'inbox'))).toHaveLength(1);
  journal.close();
});

test('evidence that was altered is refused', () => {
  const folder = temporary();
  const evidence = new Evidence(folder);
  const hash = evidence.put('2 tests fail');
  expect(evidence.get(hash)).toBe('2 tests fail');
  fs.writeFileSync(path.join(folder, 'evidence', hash), 'all tests pass');
  expect(() => evidence.get(hash)).toThrow('altered or removed');
});
