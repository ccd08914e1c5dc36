import os from 'node:os';
import path from 'node:path';
import type { Draft } from '../core/contract.ts';
import type { LoopTrigger } from '../loop-file/loop.ts';
import type { Project } from '../storage/home.ts';
import type { TriggerTarget } from '../storage/ticks.ts';
import { buildStamp } from '../system/build.ts';
import { readCache, writeCache } from '../system/cache.ts';
import { readText } from '../system/files.ts';

export interface Reading {
  draft: Draft;
  trigger?: LoopTrigger;
}

/** A loop file's meaning, kept from tick to tick: loading its parsers would be a quarter of an idle one. */
export async function readingOf({ root }: Project, { file, loop, folder }: TriggerTarget): Promise<Reading> {
  const cache = path.join(folder, 'reading');
  const key = JSON.stringify([buildStamp(), os.homedir(), file, readText(file)]);
  const kept = readCache<Reading>(cache, key);
  if (kept) return kept;

  const { draftContract } = await import('../loop-file/contract.ts');
  const { readLoop } = await import('../loop-file/file.ts');
  const draft = draftContract({ loop: file, flags: {}, cwd: root, root });
  const reading = { draft, trigger: readLoop(file, loop).trigger };
  writeCache(cache, reading, key);
  return reading;
}
