import path from 'node:path';
import type { LoopState } from '../../core/state.ts';
import { readCache, writeCache } from '../../system/cache.ts';
import type { Supply } from '../../workspace/dependencies.ts';
import type { Context } from '../context.ts';
import { suppliesAtStart } from './edits.ts';

/** What a workspace is to be prepared with. In step mode later commands must know that, so it is noted. */
export async function toSupply(state: LoopState, context: Context): Promise<Supply[]> {
  const supplies = await suppliesAtStart(state, context);
  if (state.contract.mode === 'step') writeCache(fileOf(context), supplies, state.run);
  return supplies;
}

/** What in the workspace is not the maker's work. To find that out anew would run a `setup` that builds. */
export async function supplied(state: LoopState, context: Context): Promise<Supply[]> {
  return readCache<Supply[]>(fileOf(context), state.run) ?? suppliesAtStart(state, context);
}

function fileOf({ slot }: Context): string {
  return path.join(slot.dir, 'supplied.json');
}
