import type { State } from '../core/state.ts';
import type { Review } from '../core/verdict/review.ts';
import { quoted } from '../system/quote.ts';
import { NO_REVIEW, type Note } from './notes.ts';

/** What a view of a run in step mode knows beyond its own journal. */
export interface InChat {
  /** Of a plan's tasks. */
  reviews: Review[];
  /** Only their clocks have the chat's time. */
  tasksMs: number;
  /** Paths of patches. */
  lateEdits: string[];
}

export function chatNotes({ list, best, baseline }: State, chat: InChat | undefined): Note[] {
  if (!chat) return [];
  const isUnreviewed = list && best.snapshot !== baseline.snapshot && chat.reviews.length === 0;
  return [
    ...chat.lateEdits.map(
      (file): Note => ({
        kind: 'dropped',
        text: `Edits made after the work was handed in are not part of it. To get them, unchecked: git apply ${quoted(file)}`,
        isPrivate: true,
      }),
    ),
    ...(isUnreviewed ? [{ kind: 'untested', text: NO_REVIEW } as const] : []),
  ];
}
