import fs from 'node:fs';
import type { Entry } from './core/events.ts';
import type { State } from './core/state.ts';
import { apply as applyRun } from './delivery/apply.ts';
import { deliver } from './delivery/deliver.ts';
import { push } from './delivery/push.ts';
import { runFor } from './delivery/take.ts';
import type { Delivered } from './delivery/types.ts';
import { watchRun } from './delivery/watch.ts';
import { checkTree, projectAt } from './inspect/check.ts';
import { draftContract } from './loop-file/contract.ts';
import type { Loop } from './loop-file/loop.ts';
import { startRun } from './run/open.ts';
import { findProject } from './storage/home.ts';
import { readRun } from './storage/runs.ts';
import { explained, PawlError } from './system/errors.ts';
import type { Checked } from './views/check.ts';
import { jsonOf, type Run, type RunAttempt } from './views/run.ts';
import { readView } from './views/seen.ts';

export { PawlError } from './system/errors.ts';
export type { Checked, Delivered, Loop, Run, RunAttempt };

/** Later releases may add types, so ignore those that you do not know. */
export type RunEvent =
  | { type: 'started'; run: Run }
  | { type: 'began'; attempt: number }
  | { type: 'activity'; text: string }
  | { type: 'waiting'; run: Run }
  | { type: 'judged'; attempt: RunAttempt; run: Run }
  | { type: 'ended'; run: Run };

export interface RunOptions {
  /** A folder in the project. Default: the current one. */
  cwd?: string;
  /** Stops the run cleanly. It stays open, and `pawl resume` goes on with it. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

export interface ReadOptions {
  cwd?: string;
  /** The run's id. Default: the project's latest. */
  run?: string;
}

export interface ApplyOptions extends ReadOptions {
  /** Deliver this attempt in place of best, whatever its verdict. The result's `faults` say what is wrong with it. */
  attempt?: number;
  branch?: string;
  /** Push it, and open a draft pull request. */
  pr?: boolean;
  force?: boolean;
}

export interface CheckOptions {
  cwd?: string;
  /** What the change is meant to do. With it, a checker reviews too. */
  goal?: string;
  /** The base is where `HEAD` left this ref. Default: the default branch. */
  from?: string;
  /** The commands that run the tests. Default: the project's own. */
  check?: string[];
  carry?: string[];
  setup?: string;
  checker?: string;
  checkerCommand?: string;
  signal?: AbortSignal;
  onActivity?: (text: string) => void;
}

/** Does what `pawl check` does. Every verdict is a result. With no repository, base or tests it throws a `PawlError`. */
export function check({ cwd = '.', signal, onActivity = () => {}, ...request }: CheckOptions = {}): Promise<Checked> {
  const hooks = { signal: signal ?? new AbortController().signal, onActivity };
  return withPlainErrors(async () => checkTree(projectAt(cwd), { ...request, cwd }, hooks));
}

/**
 * Runs a loop to its end, without asking. `loop` is a loop, a loop's name, a loop file's path or a goal.
 * Every outcome is a result. A loop that is invalid or not ready throws a `PawlError`.
 */
export async function run(loop: Loop | string, { cwd = '.', signal, onEvent }: RunOptions = {}): Promise<Run> {
  return withPlainErrors(async () => {
    const project = findProject(cwd);
    const view = (state: State): Run => jsonOf(readView({ project, state }));
    const onActivity = (text: string): void => onEvent?.({ type: 'activity', text });
    const notifier = watchRun(project, onActivity);
    const relay = (entry: Entry, state: State): void => {
      notifier.onEvent(entry, state);
      if (entry.type === 'baselined' || entry.type === 'discovered') onEvent?.({ type: 'started', run: view(state) });
      if (entry.type === 'began') onEvent?.({ type: 'began', attempt: entry.n });
      if (entry.type === 'waiting') onEvent?.({ type: 'waiting', run: view(state) });
      if (entry.type !== 'judged' || !onEvent) return;
      const now = view(state);
      const attempt = now.attempts.find(({ n }) => n === entry.n);
      if (attempt) onEvent({ type: 'judged', attempt, run: now });
    };

    const draft = draftContract({ loop, flags: {}, cwd: fs.realpathSync(cwd), root: project.root });
    const session = await startRun(project, draft, { signal, onEvent: relay, onActivity });
    await session.work().finally(() => session.close());
    await notifier.done();
    const hooks = { signal: signal ?? new AbortController().signal, onActivity };
    const result = view(await deliver(project, session.state, hooks));
    if (result.outcome) onEvent?.({ type: 'ended', run: result });
    return result;
  });
}

/** Reads a run, whether it is working, stopped or over. */
export function read({ cwd = '.', run: id }: ReadOptions = {}): Promise<Run> {
  return withPlainErrors(async () => jsonOf(readView(readRun(findProject(cwd), id))));
}

/** Does what `pawl apply --yes` does. A conflict or a worse merge throws a `PawlError`, and changes nothing. */
export function apply({ cwd = '.', run: id, attempt, branch, pr, force }: ApplyOptions = {}): Promise<Delivered> {
  const hooks = { signal: new AbortController().signal, onActivity: () => {} };
  return withPlainErrors(async () => {
    if (pr && branch !== undefined) throw new PawlError('"pr" names its own branch.', 'Leave out "branch".');
    const [stored, named] = runFor(findProject(cwd), id, attempt);
    return pr
      ? push(stored, { to: 'pr', ...named, force, ...hooks })
      : applyRun(stored, { ...named, branch, force, ...hooks });
  });
}

function withPlainErrors<T>(work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => Promise.reject(explained(error)));
}
