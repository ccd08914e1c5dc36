import type { Budget, Contract } from '../core/contract.ts';
import type { Discover } from '../core/list/item.ts';
import { PawlError } from '../system/errors.ts';
import { DEFAULT_BUDGET } from './budget.ts';
import type { LoopFlags } from './flags.ts';
import type { Loop } from './loop.ts';

/** What each mode has in place of the usual defaults. */
export const BUDGETS: Record<Contract['mode'], Budget> = {
  unattended: DEFAULT_BUDGET,
  // Someone is there, and a command that waited for hours would hang their chat.
  step: { ...DEFAULT_BUDGET, attempts: null, stall: null, waitMs: 60_000 },
  ops: { ...DEFAULT_BUDGET, attempts: 3, stall: null },
};

export function modeOf(loop: Loop, isStep = false): Contract['mode'] {
  if (isStep && (loop.discover?.run !== undefined || loop.maker === 'none')) {
    throw new PawlError(
      'Step mode works on a goal, a plan or an audit, with the calling agent as its maker.',
      'Use pawl run for this loop.',
    );
  }
  const alone = (['actions', 'audit'] as const).find((key) => loop[key]);
  if (alone && !isStep && (loop.candidates ?? 1) !== 1) {
    throw new PawlError(`"candidates" cannot go with "${alone}", which needs one attempt at a time.`, 'Take one out.');
  }
  if (loop.maker !== 'none') return isStep ? 'step' : 'unattended';
  const keys = ['prove', 'checker', 'council', 'uses', 'metric', 'same', 'holdouts', 'deliver', 'candidates'] as const;
  const idle = loop.discover?.tasks ? 'discover.tasks' : keys.find((key) => loop[key] && loop[key] !== 'none');
  if (idle) throw new PawlError(`"${idle}" is about a maker's work, and this loop has none.`, 'Take it out.');
  const [name] = Object.entries(loop.actions ?? {}).find(([, action]) => Object(action).inputs) ?? [];
  if (name) throw new PawlError(`With no maker, nothing gives the action "${name}" its inputs.`, 'Take them out.');
  return 'ops';
}

export function deliverOf({ deliver, from }: Loop): Contract['deliver'] {
  if (!deliver || from) return deliver;
  throw new PawlError(
    '"deliver" needs "from", so that no work of your own is pushed unasked.',
    "Name a remote's branch, such as  from: origin/main",
  );
}

export function fleetOf({ fleet }: LoopFlags): Contract['fleet'] {
  if (fleet === undefined) return undefined;
  // A forgotten value would take the next flag for one.
  if (/^[^\s-]/.test(fleet)) return { remote: fleet };
  throw new PawlError(
    "--fleet needs a git remote, through which the project's files reach the workers.",
    'Give the name or the URL of a private one: --fleet NAME',
  );
}

/** `fromRoot` spells a path as snapshots do. */
export function discoverOf({ discover }: Loop, fromRoot: (file: string) => string): Discover | undefined {
  if (!discover) return undefined;
  const { run, tasks, workers = 1, 'max-items': maxItems = null } = discover;
  if (run !== undefined && tasks === undefined) return { run, workers, maxItems };
  if (run !== undefined || tasks === undefined) {
    throw new PawlError('"discover" needs one of "run" and "tasks".', 'Give a command that prints items, or a plan.');
  }
  if (workers > 1) throw new PawlError('Tasks are worked in order, so they take no "workers".', 'Take it out.');
  return { tasks: fromRoot(tasks), workers, maxItems };
}
