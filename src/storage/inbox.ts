import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Entry, Event } from '../core/events.ts';
import { fold } from '../core/fold.ts';
import { list, readText, writeAtomic } from '../system/files.ts';
import { Journal } from './journal.ts';

const POLL_MS = 50;

/** An event for the journal, or a request that the run stop. */
export type Message = Event | { type: 'stop' };

/**
 * Hands a message to the run's writer, or becomes the writer if there is none. Returns once it has been taken, or
 * when `signal` ends the wait. The message then stays for a writer that is only suspended.
 */
export async function send(folder: string, message: Message, signal?: AbortSignal): Promise<void> {
  const file = path.join(folder, 'inbox', `${Date.now()}-${randomUUID()}`);
  writeAtomic(file, JSON.stringify(message));
  while (fs.existsSync(file) && !signal?.aborted) {
    const journal = Journal.open(folder, fold);
    if (!journal) {
      await delay(POLL_MS);
      continue;
    }
    try {
      drain(folder, (taken, id) => taken.type !== 'stop' && journal.append(taken, id));
    } finally {
      journal.close();
    }
  }
}

/** Gives the writer each waiting message, oldest first. A message goes only after it has been taken. */
export function drain(folder: string, take: (message: Message, id: string) => void): void {
  for (const [id, message] of jsonFilesIn<Message>(path.join(folder, 'inbox'))) {
    take(message, id);
    fs.rmSync(path.join(folder, 'inbox', id));
  }
}

/** The events that the next writer will record. Their sender may have been killed. */
export function readInbox(folder: string): Entry[] {
  return jsonFilesIn<Message>(path.join(folder, 'inbox')).flatMap(([id, sent]) =>
    sent.type === 'stop' ? [] : { ...sent, at: parseInt(id, 10), message: id },
  );
}

/** By name. One that is still being written begins with a dot, and one may go while the others are read. */
export function jsonFilesIn<T>(folder: string): [name: string, value: T][] {
  const names = list(folder).filter((name) => !name.startsWith('.'));
  return names.sort().flatMap((name) => {
    const text = readText(path.join(folder, name));
    return text ? [[name, JSON.parse(text)]] : [];
  });
}
