import { isFinal, type State } from '../core/state.ts';
import { tried } from '../system/errors.ts';

/** What a human has told the maker, and whether a brief has held it. */
export interface Told {
  text: string;
  fate: 'read' | 'not read yet' | 'never read';
}

/** A list hands its notes to its items, whose runs `stateOf` reads. */
export function toldIn(state: State, stateOf: (run: string) => State | undefined): Told[] {
  if (state.notes.length === 0) return [];
  const items = state.list?.items.flatMap(({ run }) => (run && tried(() => stateOf(run))) || []) ?? [];
  const readByItems = new Set(items.flatMap(({ notes, notesRead = 0 }) => notes.slice(0, notesRead)));
  const unread = isFinal(state) ? 'never read' : 'not read yet';
  return state.notes.map((text, i): Told => {
    return { text, fate: i < (state.notesRead ?? 0) || readByItems.has(text) ? 'read' : unread };
  });
}
