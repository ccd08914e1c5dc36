import type { Event, Hash } from '../core/events.ts';
import { readJournal } from '../storage/journal.ts';

const NAMED = /(?<="(?:brief|claims|evidence|ignore|output|preview|question)":\[?")[\da-f]{64}(?=")/g;

/**
 * The evidence that a run's journal names, and whether each piece tells of the holdouts.
 * The run's folder may hold more, from a step that was killed, and nothing says what that is.
 */
export function evidenceOf(folder: string): { hash: Hash; isHeld: boolean }[] {
  const { entries } = readJournal<Event>(folder);
  const held = new Set(entries.map(heldBy));
  const named = new Set(entries.flatMap((entry) => JSON.stringify(entry).match(NAMED) ?? []));
  return Array.from(named, (hash) => ({ hash, isHeld: held.has(hash) }));
}

function heldBy(event: Event): Hash | undefined {
  if (event.type === 'baselined') return event.held?.evidence;
  if (event.type === 'held') return event.holdoutResult.scores.evidence;
  // It shows how the holdouts fail.
  return event.type === 'previewed' ? event.preview : undefined;
}
