import fs from 'node:fs/promises';
import { isDone } from '../../core/loop/next.ts';
import { asLoop, type State } from '../../core/state.ts';
import { lateEditsFile } from '../../storage/asked.ts';
import { PawlError } from '../../system/errors.ts';
import { remove } from '../../system/files.ts';
import { streamPatch } from '../../workspace/patch.ts';
import type { Context } from '../context.ts';
import { supplied } from '../turn/supplied.ts';

/** Before a run in step mode ends. A chat can edit while a review or a gate waits, and the next run or task takes its folder. */
export async function keepLateEdits(state: State, context: Context): Promise<void> {
  const { kind, attempts = [], begun = [] } = state;
  const last = attempts.at(-1);
  if (kind !== 'loop' || !last?.candidate || begun.length > 0) return;
  if (context.slot.claimed() !== attempts.length + 1) return;
  const file = lateEditsFile(context.folder);
  remove(file);
  // The next attempt hands them in.
  if (!isDone(state)) return;
  try {
    const supplies = await supplied(asLoop(state), context);
    const { raw } = await context.outside.capture(last.base ?? last.start.snapshot, supplies);
    if (raw === last.candidate.raw) return;
    await streamPatch(context.store, last.candidate.raw, raw, (chunks) => fs.writeFile(file, chunks, { flag: 'a' }));
  } catch (error) {
    // A workspace that is gone, or cannot be read, takes nothing from the outcome.
    if (!(error instanceof PawlError)) throw error;
  }
}
