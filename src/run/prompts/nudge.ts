import type { Race } from '../../core/state.ts';
import { count } from '../../core/words.ts';

const APPROACHES = [
  'Make the smallest change that could work.',
  'Find the root cause first, and change that, even if the edit is larger.',
  'Suppose that the obvious explanation is wrong, and work from the next likeliest.',
  'Rewrite the part concerned with another algorithm or data structure.',
  'Measure, log or reproduce before you edit, and follow what you see.',
  'Look for what can be removed or simplified.',
  'Look for what the project or its libraries already have for this, and use it.',
  'Work from the edge cases and the data inward.',
];
const STARTS = [
  'Where several things are open, begin with the first.',
  'Where several things are open, begin with the last.',
  'Where several things are open, begin with the hardest.',
  'Where several things are open, begin with one in the middle.',
];

/** Makers with one brief would make one edit, so each of a race's 32 places has a lean of its own. */
export function nudge({ first, last }: Race, n: number): string {
  const lane = n - first;
  // By the number, so that an agent does not get the same approach in every race.
  const approach = APPROACHES[(n - 1) % APPROACHES.length];
  const start = STARTS[(lane + Math.floor(lane / APPROACHES.length)) % STARTS.length];
  const others = count(last - first, 'other maker');
  return `You race ${others} from the same files, and gains in different places add up. So that your approaches differ, lean this way where it fits: ${approach} ${start}`;
}
