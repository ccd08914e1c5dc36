import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as z from 'zod';
import { RUN_ID } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';

export const MANIFEST = 'manifest.json';
export const BUNDLE_FORMAT = 1;
export const MAX_BYTES = 4 * 1024 ** 3;
export const MAX_FILES = 200_000;
export const LIMITS = '4 GB in 200,000 files';

export const manifestSchema = z.object({
  format: z.number(),
  run: z.string().regex(RUN_ID),
  /** The SHA-256 of every other file. */
  files: z.record(z.string(), z.string()),
});

/** Every file below `dir`, by its path from there. */
export function filesIn(dir: string): string[] {
  const entries = fs.readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  return entries.map(({ parentPath, name }) => path.relative(dir, path.join(parentPath, name))).sort();
}

/** What the manifest says of the files in `dir`. */
export async function hashesIn(dir: string): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  for (const name of filesIn(dir).filter((name) => name !== MANIFEST)) {
    const hash = createHash('sha256');
    await pipeline(fs.createReadStream(path.join(dir, name)), hash);
    hashes.set(name, hash.digest('hex'));
  }
  return hashes;
}

export function unsound(why: string): PawlError {
  return new PawlError(`The bundle cannot be trusted: ${why}.`, 'Ask for a new one, from pawl report --bundle FILE.');
}
