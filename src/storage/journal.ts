import fs from 'node:fs';
import path from 'node:path';
import { type Entry, FORMAT } from '../core/events.ts';
import { Jumps } from '../system/clock.ts';
import { DamagedRecord, PawlError, tried } from '../system/errors.ts';
import { lstat, sha256, writeAtomic } from '../system/files.ts';
import { holder, type Lock, tryLock } from '../system/lock.ts';
import { fromFormat1 } from './format-1.ts';

const LINE = /^\{"hash":"([\da-f]{64})","event":(.*)\}$/s;

export interface Contents<E> {
  entries: Entry<E>[];
  hash: string;
  lines: number;
  /** The length of the whole lines. What follows them is torn. */
  bytes: number;
}

export function journalFile(folder: string): string {
  return path.join(folder, 'journal.jsonl');
}

/** The id of the process that is writing a run's journal. */
export function writerOf(folder: string): number | undefined {
  return holder(path.join(folder, 'lock'));
}

/** Reads a journal and checks its chain. A last line without its end was never acknowledged, and does not count. */
export function readJournal<E>(folder: string): Contents<E> {
  return parseJournal(folder, rawJournal(folder));
}

export function rawJournal(folder: string): Buffer {
  return lstat(journalFile(folder)) ? fs.readFileSync(journalFile(folder)) : Buffer.alloc(0);
}

/** With `known`, gives only the entries after that part, which was checked before. */
export function parseJournal<E>(folder: string, raw: Buffer, known?: Omit<Contents<E>, 'entries'>): Contents<E> {
  const file = journalFile(folder);
  const format = Number(raw.toString('utf8', 0, raw.indexOf('\n')).match(/"format":(\d+)/)?.[1]);
  if (format > FORMAT) {
    throw new PawlError(`${file} has format ${format}, and this Pawl reads up to ${FORMAT}.`, 'Upgrade Pawl.');
  }
  const { hash = '', bytes = 0, lines = 0 } = known ?? {};
  const contents: Contents<E> = { entries: [], hash, lines, bytes: raw.lastIndexOf('\n') + 1 };
  for (const line of new TextDecoder().decode(raw.subarray(bytes)).split('\n').slice(0, -1)) {
    const [, hash, event = ''] = line.match(LINE) ?? [];
    const entry = hash === sha256(contents.hash + event) && tried<Entry<E>>(() => JSON.parse(event));
    if (!hash || !entry) throw damaged(file, contents.lines + 1);
    contents.entries.push(format === 1 ? fromFormat1(entry) : entry);
    contents.hash = hash;
    contents.lines++;
  }
  if (contents.lines === 0) throw damaged(file, 1);
  return contents;
}

function damaged(file: string, line: number): PawlError {
  const fault = `Line ${line} of ${file} was altered or damaged`;
  return new DamagedRecord(fault, 'that file', ', so this run cannot be trusted');
}

/** The one writer of a run's events, and the state that they fold to. */
export class Journal<S, E> {
  state: S;

  private readonly handle: number;
  private readonly messages = new Set<string>();
  private readonly jumps: Jumps;
  private hash: string;
  private bytes: number;

  /** Undefined while another process writes. With `first`, the journal is created. */
  static open<S, E>(folder: string, fold: Journal<S, E>['fold'], first?: E): Journal<S, E> | undefined {
    const lock = tryLock(path.join(folder, 'lock'));
    if (!lock) return undefined;
    try {
      if (first) writeAtomic(journalFile(folder), chain('', { ...first, at: Date.now() }).line);
      return new Journal(folder, fold, lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  private constructor(
    readonly folder: string,
    private readonly fold: (state: S | undefined, entry: Entry<E>) => S,
    private readonly lock: Lock,
  ) {
    const { entries, hash, bytes } = readJournal<E>(folder);
    this.hash = hash;
    this.bytes = bytes;
    this.state = entries.reduce<S | undefined>(fold, undefined) as S;
    for (const { message } of entries) if (message) this.messages.add(message);
    this.handle = fs.openSync(journalFile(folder), 'a');
    fs.ftruncateSync(this.handle, bytes);
    this.jumps = new Jumps();
  }

  /** On disk first, then in the state. A message that is delivered twice is recorded once. */
  append(event: E, message?: string): Entry<E> | undefined {
    if (message && this.messages.has(message)) return undefined;
    const entry = { ...event, at: Date.now(), message, jump: this.jumps.take() };
    const { line, hash } = chain(this.hash, entry);
    try {
      fs.writeFileSync(this.handle, line);
      fs.fsyncSync(this.handle);
    } catch (error) {
      // A full disk takes half a line, and a later event must not land behind it.
      fs.ftruncateSync(this.handle, this.bytes);
      throw error;
    }
    if (message) this.messages.add(message);
    this.hash = hash;
    this.bytes += Buffer.byteLength(line);
    this.state = this.fold(this.state, entry);
    return entry;
  }

  close(): void {
    this.jumps.close();
    fs.closeSync(this.handle);
    this.lock.release();
  }
}

export function chain(previous: string, entry: object): { line: string; hash: string } {
  const event = JSON.stringify(entry);
  const hash = sha256(previous + event);
  return { line: `{"hash":"${hash}","event":${event}}\n`, hash };
}
