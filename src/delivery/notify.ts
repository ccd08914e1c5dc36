import path from 'node:path';
import type { Entry } from '../core/events.ts';
import { waitingGates } from '../core/gates.ts';
import { next } from '../core/next.ts';
import type { State } from '../core/state.ts';
import { runNotify } from '../run/notify.ts';
import type { Project } from '../storage/home.ts';
import { runOf } from '../views/run.ts';
import { seenFrom } from '../views/seen.ts';

const LONG_WAIT_MS = 60_000;

/** Gives the loop's `notify` command the run at each outcome, gate and long wait. Its failure changes nothing but a warning. */
export class Notifier {
  private readonly project: Project;
  private readonly warn: (text: string) => void;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(project: Project, warn: (text: string) => void) {
    this.project = project;
    this.warn = warn;
  }

  readonly onEvent = (event: Entry, state: State): void => {
    const { notify, dir } = state.contract;
    if (!notify || !(event.type === 'ended' || opensGate(event, state) || isLongWait(event, state))) return;
    const seen = seenFrom(this.project, state.run);
    const run = runOf(state, { ...seen, running: !state.end });
    this.queue = this.queue.then(() => runNotify(notify, path.join(this.project.root, dir), run, this.warn));
  };

  /** Resolves once all that is due has been told. */
  async done(): Promise<void> {
    await this.queue;
  }
}

/** A gate at which the run ends at once is told with that outcome, and not twice. */
function opensGate(event: Entry, state: State): boolean {
  if (event.type === 'closed') return event.result.gates.length > 0 && !next(state).some((step) => step.key === 'end');
  if (event.type !== 'judged' || event.verdict !== 'promoted' || waitingGates(state).length === 0) return false;
  return !next(state).some((step) => step.key === 'end');
}

function isLongWait(event: Entry, { outages }: State): boolean {
  if (event.type !== 'waiting') return false;
  return (
    event.wait.until - event.at >= LONG_WAIT_MS ||
    Object.values(outages ?? {}).some((one) => one?.ending.cause === 'limit')
  );
}
