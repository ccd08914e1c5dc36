import { Cron } from 'croner';
import { clip, some } from '../core/words.ts';
import { findLoop, loopsIn, ownPath } from '../loop-file/find.ts';
import type { LoopTrigger } from '../loop-file/loop.ts';
import { intervalMs } from '../loop-file/trigger.ts';
import type { Project } from '../storage/home.ts';
import { type TickRecord, type TriggerTarget, targetOf } from '../storage/ticks.ts';
import { PawlError } from '../system/errors.ts';

/** A tick may come a whole period late, within these bounds. */
const LEAST_GRACE_MS = 60_000;
const MOST_GRACE_MS = 15 * 60_000;

export function findTarget(project: Project, loop: string | undefined): TriggerTarget {
  const file = loop === undefined ? usualLoop(project) : findLoop(loop, process.cwd(), project.root);
  if (file && !/\.(md|markdown|txt)$/i.test(file)) return targetOf(project, file);
  throw new PawlError(`"${clip(loop ?? '', 60)}" is a goal, and a trigger needs a loop file.`, 'Build one: pawl new');
}

/** The loop.yaml here, or else the project's only loop. */
function usualLoop(project: Project): string {
  const files = loopsIn(process.cwd(), project.root);
  const [first] = files;
  if (!first) throw new PawlError('This project has no loop file.', 'Build one: pawl new');
  if (files.length === 1 || ownPath(first) === first) return first;
  const names = files.map((file) => targetOf(project, file).loop);
  throw new PawlError('This project has several loops.', `Name one of them: ${some(names, 10)}`);
}

export function noTrigger(subject: string): PawlError {
  return new PawlError(`${subject} has a "trigger".`, 'Add one to the loop file, such as  trigger: { every: 30m }');
}

/**
 * The first time after `after` at which a trigger of the clock fires. A time of day that daylight saving skips comes
 * at the jump, and one that it repeats comes once.
 */
export function nextTime({ cron, timezone, every }: LoopTrigger, after: number): number | undefined {
  if (every) return after + intervalMs(every);
  if (!cron) return undefined;
  return new Cron(cron.trim(), { timezone, fixedTimeRule: 'no-wildcard' }).nextRun(new Date(after))?.getTime();
}

export function dueAfter(trigger: LoopTrigger | undefined, now: number): TickRecord['due'] {
  const at = trigger && nextTime(trigger, now);
  if (!at) return undefined;
  const following = nextTime(trigger, at) ?? Infinity;
  return { at, missedAt: Math.max(at + LEAST_GRACE_MS, Math.min(at + MOST_GRACE_MS, following)) };
}

export function triggerText({ cron, timezone, every, watch, webhook }: LoopTrigger): string {
  if (cron) return `cron ${cron.trim()}${timezone ? ` in ${timezone}` : ''}`;
  return every ? `every ${every}` : webhook ? `webhook ${webhook}` : `watch ${[watch].flat().join(', ')}`;
}
