import path from 'node:path';
import type { Entry } from '../core/events.ts';
import { waitingGates } from '../core/gates.ts';
import { next } from '../core/next.ts';
import type { State } from '../core/state.ts';
import { runNotify } from '../run/notify.ts';
import type { Observer } from '../run/session.ts';
import type { Project } from '../storage/home.ts';
import { viewOf } from '../views/model.ts';
import { jsonOf } from '../views/run.ts';
import { seenFrom } from '../views/seen.ts';
import { stateKeeper } from '../views/state-page.ts';

const LONG_WAIT_MS = 60_000;

/**
 * Keeps STATE.md up to date, and gives the loop's `notify` command the run at each outcome, gate and long wait.
 * Its failure changes nothing but a warning. `done` resolves once everything due is told.
 */
export function watchRun(
  project: Project,
  warn: (text: string) => void,
): { onEvent: Required<Observer>['onEvent']; done(): Promise<unknown> } {
  const keepStatePage = stateKeeper(project, warn);
  let queue: Promise<unknown> = Promise.resolve();
  return {
    onEvent(event, state) {
      keepStatePage(event, state);
      const { notify, dir } = state.contract;
      if (!notify || !(event.type === 'ended' || opensGate(event, state) || isLongWait(event, state))) return;
      const run = jsonOf(viewOf(state, { ...seenFrom(project, state.run), running: !state.end }));
      queue = queue.then(() => runNotify(notify, path.join(project.root, dir), run, warn));
    },
    done: () => queue,
  };
}

/** A gate at which the run ends at once is told with that outcome, and not twice. */
function opensGate(event: Entry, state: State): boolean {
  const isOfItem = event.type === 'closed' && event.result.gates.length > 0;
  const isOfBest = event.type === 'judged' && event.verdict === 'promoted' && waitingGates(state).length > 0;
  return (isOfItem || isOfBest) && !next(state).some((step) => step.key === 'end');
}

function isLongWait(event: Entry, { outages }: State): boolean {
  if (event.type !== 'waiting') return false;
  const isLimit = Object.values(outages ?? {}).some((one) => one?.ending.cause === 'limit');
  return isLimit || event.wait.until - event.at >= LONG_WAIT_MS;
}
