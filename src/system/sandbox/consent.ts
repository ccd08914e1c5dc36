import fs from 'node:fs';
import path from 'node:path';
import { PawlError } from '../errors.ts';
import { writeAtomic } from '../files.ts';
import { quoted } from '../quote.ts';

const MODES = ['off', 'auto', 'require'];

/** The user's word that agents may run without a sandbox. */
export interface Consent {
  /** The command that takes it back. */
  undo: string;
}

export function sandboxMode(): string {
  const mode = (process.env.PAWL_SANDBOX || 'auto').trim().toLowerCase();
  if (MODES.includes(mode)) return mode;
  throw new PawlError(`PAWL_SANDBOX is "${mode}".`, `Set it to one of ${MODES.join(', ')}.`);
}

export function consentIn(home: string): Consent | undefined {
  if (sandboxMode() === 'off') return { undo: 'unset PAWL_SANDBOX' };
  return fs.existsSync(fileIn(home)) ? remembered(home) : undefined;
}

export function rememberConsent(home: string): Consent {
  writeAtomic(fileIn(home), 'While this file exists, Pawl starts agents even where no sandbox works.\n');
  return remembered(home);
}

function remembered(home: string): Consent {
  return { undo: `rm ${quoted(fileIn(home))}` };
}

function fileIn(home: string): string {
  return path.join(home, 'allow-unconfined');
}
