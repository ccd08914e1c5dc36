import type { State } from '../../core/state.ts';
import { present } from '../../text/rows.ts';
import { hasBegun, type RunView } from '../../views/model.ts';
import { flipsOf } from './heading.ts';

/** A command that comes next. The page has a button for those with a `label`, and runs no other. */
export interface Step {
  command: string;
  label?: string;
  /** What the button says while it works. */
  doing?: string;
}

const APPLY = /^pawl apply --run \S+$/;
const UNDO = /^pawl undo --run \S+$/;
const RESUME = /^pawl resume((?: --(?:attempts|time|cost|tokens) \S+)*) --run \S+$/;

/** The view's commands must name their run. */
export function stepsOf(view: RunView, state: State): Step[] {
  const { next, applyRest, undo, run, running, contract } = view;
  const accept = flipsOf(view) > 0 && `pawl audit recheck --accept --run ${run}`;
  const commands = [...new Set(present([accept, ...next, applyRest, undo]))];
  const isIdle = !running && !contract.item;
  return commands.map((command) => ({ command, ...(isIdle && buttonFor(command, view, state)) }));
}

function buttonFor(command: string, view: RunView, state: State): Omit<Step, 'command'> | undefined {
  const { gates, outcome, deliveries, contract } = view;
  if (UNDO.test(command)) {
    const last = deliveries.at(-1);
    return { label: last?.to === 'branch' ? 'Delete the branch' : 'Undo the apply', doing: 'Undoing…' };
  }
  if (APPLY.test(command) && gates.length === 0) {
    const isWhole = outcome === 'success' || outcome === 'no-op';
    return { label: isWhole ? 'Apply to your files' : 'Apply the unfinished work', doing: 'Applying…' };
  }
  const limits = RESUME.exec(command)?.[1];
  // The yes to a run's start is given at a terminal, and in step mode only the chat can go on.
  if (limits === undefined || !hasBegun(state) || contract.mode === 'step') return undefined;
  if (gates.some(({ isReason }) => isReason)) return undefined;
  const room = Array.from(limits.matchAll(/--(\w+) (\S+)/g), ([, key, value]) =>
    key === 'time' ? value : key === 'cost' ? `$${value}` : `${value} ${key}`,
  );
  return { label: room.length > 0 ? `Go on, up to ${room.join(' and ')}` : 'Go on with the run', doing: 'Starting…' };
}
