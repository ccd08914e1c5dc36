import { named, type Result } from '../results.ts';
import { byId } from './compare.ts';
import { piecesOf } from './doubts/pieces.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask } from './observe.ts';
import { type FileChange, lacking } from './signs/sign.ts';

/** Whether work on tests alone, of which no new one passes, is only comments or tests that are skipped. */
export function* runsNoTest({ candidate }: Facts, before: Result[], now: Result[]): Asking<boolean> {
  if (!now.some(({ tests }) => tests)) return false;
  if (yield* ask('isInert', candidate.snapshot)) return true;
  const skipsNewTest = now.some((result) => {
    const known = byId(named(before, result));
    return result.tests?.some(({ id, status }) => status === 'skip' && !known.has(id));
  });
  return skipsNewTest && (yield* ask('texts', candidate.snapshot)).every(leavesOldTests);
}

/** A new assertion or row would be inside an old test or table. */
function leavesOldTests({ path, before, after }: FileChange): boolean {
  return lacking(piecesOf(path, after), piecesOf(path, before), ({ code }) => code).length === 0;
}
