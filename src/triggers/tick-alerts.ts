import path from 'node:path';
import { runNotify } from '../run/notify.ts';
import type { Project } from '../storage/home.ts';
import { type Post, readRecord } from '../storage/ticks.ts';

export interface Teller {
  project: Project;
  post: Post;
  warn(text: string): void;
}

/** Tells the log and `notify` of trouble that no run would. False if `notify` failed. */
export async function tell(
  { project, post, warn }: Teller,
  trouble: 'missed' | 'failing' | 'flipped',
  reason: string,
  more: object = {},
): Promise<boolean> {
  warn(reason);
  const { notify } = readRecord(post.folder);
  const news = { loop: post.loop, trouble, reason, ...more, next: ['pawl status'] };
  return !notify || runNotify(notify.command, path.join(project.root, notify.dir), news, warn);
}
