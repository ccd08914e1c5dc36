import { lastLines } from '../../checks/command.ts';
import type { OnActivity, Underway } from '../../core/activity.ts';
import { duration } from '../../core/words.ts';
import type { Job } from '../../system/process.ts';
import { present } from '../../text/rows.ts';

const NEWS_MS = 15_000;
const KEPT_BYTES = 4096;

/** Tells of a command, and while it is slow, of how long it has run. The lines after the first are its progress and last output. */
export async function withNews<T>(
  activity: string,
  tell: OnActivity,
  work: (onChunk: Job['onChunk']) => Promise<T>,
  progress: Underway['progress'] = () => undefined,
): Promise<T> {
  const began = performance.now();
  const underway = { since: Date.now(), progress };
  let tail = Buffer.alloc(0);
  const news = (): void => {
    // A line that has lost its start may hold the end of a secret, which nothing would know.
    const lines = lastLines(tail.length < KEPT_BYTES ? String(tail) : String(tail).replace(/^.*/, ''), 3, KEPT_BYTES);
    const output = lines.length > 0 ? lines : ['(no output to show)'];
    const head = `${activity}, for ${duration(performance.now() - began)} now`;
    tell(present([head, progress(), ...output]).join('\n'), underway);
  };
  tell(activity, underway);
  const timer = setInterval(news, NEWS_MS).unref();
  try {
    return await work((chunk) => {
      tail = Buffer.concat([tail, chunk.subarray(-KEPT_BYTES)]).subarray(-KEPT_BYTES);
    });
  } finally {
    clearInterval(timer);
  }
}
