import { named, type Result } from '../results.ts';
import { byId } from './compare.ts';
import { sentenceOf } from './doubts/doubts.ts';
import { piecesOf } from './doubts/pieces.ts';
import { asksForWhatDoesNotRun } from './doubts/wording.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask } from './observe.ts';
import { type FileChange, lacking } from './signs/sign.ts';

/** Whether work on tests alone, of which no new one passes, is only comments or skipped tests that nobody asked for. */
export function* runsNoTest({ rules, candidate }: Facts, before: Result[], now: Result[]): Asking<boolean> {
  if (!now.some(({ tests }) => tests) || asksForWhatDoesNotRun(sentenceOf(rules.contract) ?? '')) return false;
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
