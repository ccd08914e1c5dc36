import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Event } from '../core/events.ts';
import type { fold } from '../core/fold.ts';
import type { State } from '../core/state.ts';
import { buildStamp } from '../system/build.ts';
import { v8 } from '../system/builtins.ts';
import { tried } from '../system/errors.ts';
import { replaceFile } from '../system/files.ts';
import { type Contents, parseJournal, rawJournal } from './journal.ts';

/** Fewer events than this are folded sooner than a state is saved. */
const WORTH_SAVING = 200;
const SUM_BYTES = 32;

/** What the first `bytes` of a journal come to. */
export interface Folded extends Pick<Contents<Event>, 'hash' | 'bytes' | 'lines'> {
  state: State;
  /** The messages that those events deliver. */
  messages: string[];
}

/**
 * Folds a run's journal, from where an earlier reader got to. That one's state counts only for the very same bytes and
 * the same build of Pawl. `key` is what else `step` depends on.
 */
export function foldJournal(folder: string, step: typeof fold, key: string): Folded {
  const file = path.join(folder, 'folded');
  const raw = rawJournal(folder);
  const sumOf = ({ bytes }: Folded, saved: Buffer): Buffer =>
    createHash('sha256').update(`${buildStamp()} ${key}\n`).update(raw.subarray(0, bytes)).update(saved).digest();

  const read = (): Folded | undefined => {
    const whole = fs.readFileSync(file);
    const saved = whole.subarray(SUM_BYTES);
    const folded: Folded = v8().deserialize(saved);
    return sumOf(folded, saved).equals(whole.subarray(0, SUM_BYTES)) ? folded : undefined;
  };
  const known = fs.existsSync(file) ? tried(read) : undefined;
  const { entries, ...place } = parseJournal<Event>(folder, raw, known);
  const folded = {
    ...place,
    state: entries.reduce(step, known?.state) as State,
    messages: [...(known?.messages ?? []), ...entries.flatMap(({ message }) => message ?? [])],
  };
  if (entries.length >= WORTH_SAVING) {
    // Unlike JSON, this gives back exactly what it was given.
    const saved = v8().serialize(folded);
    // A reader may have no right to write.
    tried(() => replaceFile(file, Buffer.concat([sumOf(folded, saved), saved]), undefined, false));
  }
  return folded;
}
