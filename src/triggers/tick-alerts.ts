import path from 'node:path';
import type { Draft } from '../core/contract.ts';
import type { Hooks } from '../run/context.ts';

import type { Project } from '../storage/home.ts';
import { readRecord, type TriggerTarget } from '../storage/ticks.ts';

export interface Alerts {
  project: Project;
  target: TriggerTarget;
  warn(text: string): void;
}

/** A tick whose loop could be read. */
export interface Tick extends Alerts {
  draft: Draft;
  hooks: Hooks;
}

/** Tells the log and `notify` of trouble that no run would. False if `notify` failed. */
export async function tell(
  { project, target, warn }: Alerts,
  trouble: 'missed' | 'failing' | 'flipped',
  reason: string,
  more: object = {},
): Promise<boolean> {
  warn(reason);
  const { notify } = readRecord(target.folder);
  const { runNotify } = await import('../run/notify.ts');
  const news = { loop: target.loop, trouble, reason, ...more, next: ['pawl status'] };
  return !notify || runNotify(notify.command, path.join(project.root, notify.dir), news, warn);
}
