import fs from 'node:fs';
import path from 'node:path';
import type { Snapshot } from '../core/events.ts';
import { foundAmong } from '../core/list/plan.ts';
import { asLoop, initial, type State } from '../core/state.ts';
import { lookAt } from '../core/verdict/recheck.ts';
import { failureText } from '../core/verdict/scores.ts';
import { Context } from '../run/context.ts';
import { observe } from '../run/observe/observer.ts';
import { sandboxFor } from '../run/start/confining.ts';
import { startEvent } from '../run/start/start.ts';
import { Evidence } from '../storage/evidence.ts';
import { runFolder, type StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { list, remove, sha256 } from '../system/files.ts';
import type { Choice } from '../system/sandbox/sandbox.ts';
import { storeOf } from '../workspace/area.ts';
import type { Tick } from './tick-alerts.ts';

/** What the checks say of today's files. */
export interface Checked {
  snapshot: Snapshot;
  isGreen: boolean;
  /** Equal for two measurements that are red for the same reason. */
  failure: string;
}

/** One measurement in a warm copy. It starts no agent and leaves no run. */
export async function checkNow(tick: Tick): Promise<Checked> {
  const { project, target, draft } = tick;
  const { discover, audit } = draft;
  if (!discover && !audit) {
    // The sandbox is tried out while the files are scanned. Its error comes when it is needed.
    const memory = path.join(target.folder, 'sandbox');
    const choice = sandboxFor(project, draft, memory);
    choice.catch(() => {});
    let checked: Checked | undefined;
    try {
      checked = await withBaseline(tick, async (state) => measure(tick, state, await choice));
      return checked;
    } finally {
      // The fault may be the sandbox's, so the next tick tries it out again.
      if (!checked?.isGreen) remove(memory);
    }
  }
  return withBaseline(tick, async (state) => {
    const { snapshot } = state.baseline;
    if (!discover || 'run' in discover) return { snapshot, isGreen: false, failure: '' };
    const { findTasks } = await import('../run/list/plan.ts');
    const { items } = await findTasks(storeOf(project, state), snapshot, discover.tasks);
    const tasks = items.slice(0, discover.maxItems ?? undefined);
    return { snapshot, isGreen: tasks.length === 0, failure: tasks.map(({ json }) => json).join() };
  });
}

/** Why an earlier run's baseline was red, in the form of `Checked.failure`. */
export function failureOf({ folder, state }: StoredRun): string {
  const items = state.list && foundAmong(state.list.items).map(({ json }) => json);
  return items?.join() ?? failureText(new Evidence(folder).results(state.baseline.scores));
}

async function measure({ project, hooks }: Tick, state: State, { sandbox }: Choice): Promise<Checked> {
  const context = new Context(project, state, hooks, sandbox);
  try {
    const { isMet, trial, objection } = await observe(lookAt(asLoop(state)), state, context);
    // With nothing to compare with, only a command that gave no result can be at fault.
    if (objection && trial?.scores.checks.length === 0 && trial.trend !== 'same')
      throw new PawlError(objection.summary, 'Mend it until it measures your project as it is now.');
    const failure = failureText(context.evidence.results(trial?.scores));
    return { snapshot: state.baseline.snapshot, isGreen: isMet, failure };
  } finally {
    context.close();
  }
}

/** Lends the state of a run that has just started, under an id that no listing shows. */
async function withBaseline<T>(
  { project, target: { key }, draft }: Tick,
  use: (state: State) => Promise<T>,
): Promise<T> {
  const runs = path.join(project.folder, 'runs');
  const clear = (): void => {
    for (const id of list(runs)) if (id.startsWith(key)) remove(path.join(runs, id));
  };
  // A kill may have left the last one.
  clear();
  try {
    const started = await startEvent(project, key, draft);
    // What `setup` made is kept by the run's id, so the same files get the same id.
    const run = `${key}-${sha256(started.contractHash + started.baseline.snapshot).slice(0, 12)}`;
    fs.renameSync(runFolder(project, key), runFolder(project, run));
    return await use(initial({ ...started, run, at: Date.now() })).finally(() => {
      for (const id of [key, run]) storeOf(project, { ...started, run: id }).forget();
    });
  } finally {
    clear();
  }
}
