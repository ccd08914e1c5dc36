import path from 'node:path';
import type { Entry, Event } from '../core/events.ts';
import { tried } from '../system/errors.ts';
import { remove, writeAtomic } from '../system/files.ts';
import { jsonFilesIn } from './inbox.ts';

type Spent = Extract<Event, { type: 'spent' }>;

// A turn's spend is journalled when the turn ends. Until then it lies here, where a kill cannot lose it. It is recorded
// under the same id either way, and so only once.

export function setMeter(folder: string, id: string, spent: Spent): void {
  // On a full disk the last reading stays. There may be room again when the turn ends, and otherwise the journal says so.
  tried(() => writeAtomic(path.join(folder, 'meters', id), JSON.stringify({ ...spent, at: Date.now() })));
}

export function clearMeter(folder: string, id: string): void {
  remove(path.join(folder, 'meters', id));
}

/** What the turns that are under way, or were killed, have spent. */
export function readMeters(folder: string): (Entry<Spent> & { message: string })[] {
  return jsonFilesIn<Entry<Spent>>(path.join(folder, 'meters')).map(([id, spent]) => ({ ...spent, message: id }));
}
