import fs from 'node:fs';
import path from 'node:path';
import { tried } from '../system/errors.ts';
import { sha256, writeAtomic } from '../system/files.ts';

/** Which step-mode run a chat session works on. The Stop hook looks here first, and mostly finds nothing. */
export interface Calling {
  root: string;
  run: string;
  /** How often in a row the hook has held the session, and how far the run had come then. */
  holds?: number;
  progress?: string;
}

export function readCalling(home: string, session: string): Calling | undefined {
  // It is only a pointer, and the next step writes it anew.
  return tried(() => JSON.parse(fs.readFileSync(callingFile(home, session), 'utf8')));
}

export function writeCalling(home: string, session: string, calling: Calling): void {
  writeAtomic(callingFile(home, session), JSON.stringify(calling));
}

export function callingFile(home: string, session: string): string {
  return path.join(home, 'callers', sha256(session));
}
