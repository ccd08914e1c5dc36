import { isDeepStrictEqual } from 'node:util';
import type { Draft } from '../core/contract.ts';
import type { Event } from '../core/events.ts';
import { waitingGates } from '../core/gates.ts';
import { isFinished } from '../core/list/fold.ts';
import type { Item } from '../core/list/item.ts';
import { isFinal, needsDelivery, type State } from '../core/state.ts';
import { count } from '../core/words.ts';
import { readJournal } from '../storage/journal.ts';
import type { StoredRun } from '../storage/runs.ts';
import { matcher } from '../workspace/kinds.ts';
import type { Tick } from './tick-alerts.ts';
import { type Checked, checkNow, failureOf } from './tick-check.ts';

/** How a tick ended without an agent. `waiting` is for a human's answer, and `held` for something to change. */
export interface Skipped {
  result: 'quiet' | 'busy' | 'waiting' | 'held' | 'flipped';
  reason: string;
}

/** The checks are red. A list comes with the items to work on. */
export interface Due {
  found?: Item[];
}

/** The runs that a tick goes on with: those that were cut short, whose gates are answered, or that owe a push. */
export function toResume(runs: StoredRun[], cut: string | undefined): string[] {
  const wants = (stored: StoredRun): boolean => {
    const { state, folder } = stored;
    if (state.contract.mode === 'step') return false;
    if (!state.end) return state.clock !== undefined || state.run === cut;
    if (isFinal(state)) return stored === runs.at(-1) && needsDelivery(state);
    if (state.answers.length === 0 || (!state.list && waitingGates(state).length > 0)) return false;
    const types = readJournal<Event>(folder).entries.map(({ type }) => type);
    return types.lastIndexOf('answered') > types.lastIndexOf('ended');
  };
  return runs.filter(wants).map(({ state }) => state.run);
}

/** Runs the checks, and says whether an agent is worth waking. `runs` are the loop's, oldest first. */
export async function choose(tick: Tick, runs: StoredRun[], greenAt: number): Promise<Skipped | Due> {
  const { project, draft, hooks } = tick;
  const { discover } = draft;
  const alike = runs.filter(({ state }) => isSameLoop(state, draft));
  if (discover && 'run' in discover) {
    const { discoverItems } = await import('../run/list/discovery.ts');
    const found = await discoverItems(project.root, draft.dir, discover.run, hooks);
    return chooseItems(tick, found, alike);
  }
  const last = runs.at(-1)?.state;
  const gate = last && waitingGates(last)[0];
  if (gate) return { result: 'waiting', reason: `Run ${last.run} waits at a gate. See: pawl approve ${gate.id}` };

  const checked = await checkNow(tick);
  if (checked.isGreen) return { result: 'quiet', reason: 'There is nothing to do.' };
  const since = alike.filter(({ state }) => state.now > greenAt);
  return since.map((stored) => skipBecause(stored, checked)).findLast(Boolean) ?? {};
}

/** What keeps a run from being made again. */
function skipBecause(stored: StoredRun, checked: Checked): Skipped | undefined {
  const { run, contract, baseline, best, deliveries, end, pushed, list, attempts } = stored.state;
  const isSameTree = baseline.snapshot === checked.snapshot;
  const isSameFailure = failureOf(stored) === checked.failure;
  // Without a live check, the same files are red for the same reason, whatever the output says.
  const isRepeat = isSameTree && (isSameFailure || !contract.checks.some(({ live }) => live));
  if (end?.outcome === 'success') {
    const isUndelivered = best.snapshot !== baseline.snapshot && !deliveries.some(({ to }) => to === 'files');
    if (!isUndelivered || !(isRepeat || isSameFailure)) return undefined;
    const next = pushed?.branch ? `Merge ${pushed.url ?? pushed.branch}` : `Take it: pawl apply --run ${run}`;
    return { result: 'waiting', reason: `Run ${run} has done this work already. ${next}` };
  }
  if (!isRepeat || !gainedNothing(stored.state, list?.runs ?? attempts?.length ?? 0)) return undefined;
  const how = end ? `was ${end.outcome}` : 'was stopped';
  return { result: 'held', reason: `Run ${run} ${how} on these very files. See: pawl status --run ${run}` };
}

/** An ops loop costs no agent, so each tick is another try. So is a run in which no agent could work. */
function gainedNothing(state: State, attempts: number): boolean {
  return !state.end || (state.contract.mode !== 'ops' && attempts > 0 && !isFinal(state));
}

async function chooseItems(tick: Tick, all: Item[], runs: StoredRun[]): Promise<Skipped | Due> {
  const { project, draft } = tick;
  const { sorted } = await import('../run/list/discovery.ts');
  const wanted = new Set(all.map(({ json }) => json));
  const failed = runs.flatMap(({ state }) =>
    (state.list?.items ?? [])
      .filter((item) => wanted.has(item.json) && !isFinished(item) && !item.result?.gates.length)
      .filter((item) => gainedNothing(state, item.result?.attempts ?? 0))
      .map(({ json }) => [json, state] as const),
  );
  const today = failed.length > 0 ? (await checkNow(tick)).snapshot : undefined;
  const failedIn = new Map(failed.filter(([, { baseline }]) => baseline.snapshot === today));
  const found = all.filter(({ json }) => !failedIn.has(json));
  const { items, held } = sorted(found, project, draft);
  if (items.length > 0) return { found };

  const repeats = all.filter(({ json }) => failedIn.has(json));
  const stuck = sorted(repeats, project, draft).items;
  const run = failedIn.get(stuck[0]?.json ?? '')?.run;
  if (run) {
    const reason = `Run ${run} left ${count(stuck.length, 'item')} undone on these very files.`;
    return { result: 'held', reason: `${reason} See: pawl status --run ${run}` };
  }
  if (!held[0]) return { result: 'quiet', reason: 'There is nothing to do.' };
  return {
    result: 'waiting',
    reason: `A human is needed for ${count(held.length, 'item')}. See: pawl status --run ${held[0].run}`,
  };
}

/** A loop that has been changed in any way deserves a new try. Only what Pawl fills in at the start does not count. */
function isSameLoop({ contract, baseline }: State, draft: Draft): boolean {
  const isHidden = matcher(contract.scope.hidden);
  const written = (loop: Draft): unknown => {
    const { edit, protect, release } = loop.scope;
    const makers = draft.makers.length > 0 && loop.makers;
    const checker = draft.checker && loop.checker;
    const setup = baseline.earlier && !draft.setup ? undefined : loop.setup;
    const scope = [edit, protect.filter((glob) => !isHidden(glob)), release];
    const whole = JSON.stringify({ ...loop, makers, checker, setup, scope });
    const filledIn = ['env', 'chain', 'councilScripts', 'checkerByDefault'];
    return JSON.parse(whole, (key, value) => (filledIn.includes(key) ? undefined : value));
  };
  return isDeepStrictEqual(written(contract), written(draft));
}
