import type { Snapshot } from '../core/events.ts';
import { type Gate, isTakeGate, takeGateId, waitingGates } from '../core/gates.ts';
import { factsOf } from '../core/loop/advance.ts';
import { answer } from '../core/loop/answer.ts';
import { asLoop, type LoopState } from '../core/state.ts';
import { gateOnTaking, mostPromising, sourceOf, withTaken } from '../core/taking.ts';
import { candidateAt } from '../core/verdict/facts.ts';
import { holdouts, noRegression, OBSERVERS } from '../core/verdict/ladder.ts';
import type { Asking } from '../core/verdict/observe.ts';
import { judgeNow } from '../core/verdict/recheck.ts';
import type { Assessment } from '../core/verdict/risk.ts';
import { clip, some } from '../core/words.ts';
import { Context } from '../run/context.ts';
import { observe } from '../run/observe/observer.ts';
import type { Project } from '../storage/home.ts';
import { chooseRun, itemRuns, readRun, type StoredRun, topRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { faultsOf } from '../views/faults.ts';
import { attemptOf } from '../views/receipt.ts';
import { storeOf } from '../workspace/area.ts';
import { merge } from '../workspace/merge.ts';

/** A run to be delivered. Where the user has named an attempt, its files stand in the place of best. */
export interface Chosen extends StoredRun {
  taken?: Taken;
}

interface Taken {
  /** The attempt's own run, with the attempt as its best. In a list, that is an item's. */
  own: StoredRun;
  faults: string[];
  /** The run's own best has these very files. */
  isBest: boolean;
  /** It has yet to be approved. */
  gate?: Gate;
}

/** An attempt, and in a list the run of its item. */
export interface Named {
  attempt?: number;
  item?: string;
}

type Where = Pick<Context, 'hooks' | 'sandbox'>;

/** Reading a diff runs no command. */
const READING: Where = { hooks: { signal: new AbortController().signal, onActivity: () => {} }, sandbox: undefined };

/** The run to change for `--run`. An attempt of an item is delivered through its list. */
export function runFor(project: Project, id: string | undefined, attempt?: number): [StoredRun, Named] {
  if (id === undefined || attempt === undefined || topRun(id) === id) return [chooseRun(project, id), { attempt }];
  return [chooseRun(project, topRun(id)), { attempt, item: readRun(project, id).state.run }];
}

export async function choose(stored: StoredRun, { attempt, item }: Named): Promise<Chosen> {
  if (attempt === undefined) return stored;
  if (item !== undefined) return ofItem(stored, item, attempt);
  const taken = await take(stored, attempt);
  return { ...taken.own, taken };
}

async function take(stored: StoredRun, n: number): Promise<Taken> {
  const snapshot = filesOf(stored, n);
  const state = asLoop(stored.state);
  const assessment = sourceOf(state, snapshot)?.assessment ?? (await assess(stored, n));
  const taken = withTaken(state, n, snapshot, assessment);
  // Best has a gate of its own, whose yes also finishes the run.
  const ofBest =
    !state.contract.item && waitingGates(state).find((one) => 'snapshot' in one && one.snapshot === snapshot);
  const gate = gateOnTaking(taken);
  const isBest = snapshot === state.best.snapshot;
  return {
    own: { ...stored, state: taken },
    faults: faultsOf(taken, assessment),
    isBest,
    gate: gate && (ofBest || gate),
  };
}

/** An item's attempt goes on top of all that its list has merged. */
async function ofItem(stored: StoredRun, run: string, n: number): Promise<Chosen> {
  const { project, state } = stored;
  const { start, join } = state.list?.items.find((item) => item.run === run) ?? {};
  const merges = `This applies all that is merged: pawl apply --run ${state.run}`;
  if (!start) throw new PawlError(`Run ${run} was set aside, with the work that it started from.`, merges);
  if (join) throw new PawlError(`The best of run ${run} is merged, and other work may build on it.`, merges);
  const item = readRun(project, run);
  const taken = await take({ ...item, state: state.answers.reduce(answer, asLoop(item.state)) }, n);
  const merged = await merge(storeOf(project, state), start, state.best.snapshot, taken.own.state.best.snapshot);
  if ('conflicts' in merged) {
    throw new PawlError(
      `Attempt ${n} of run ${run} conflicts with other items' work in ${some(merged.conflicts)}.`,
      `This prints it as a patch: pawl diff ${n} --as-applied --run ${run}`,
    );
  }
  const untried = start === state.best.snapshot ? [] : ["It was never measured with the other items' work."];
  return {
    ...stored,
    state: { ...state, best: { ...state.best, snapshot: merged.snapshot } },
    taken: { ...taken, faults: [...taken.faults, ...untried], isBest: false },
  };
}

/** The attempt that the gate `id` would stand before. Such a gate holds up no run, so none lists it. */
export function namedByGate(stored: StoredRun, id: string): Named | undefined {
  if (!isTakeGate(id)) return undefined;
  for (const { state } of stored.state.list ? itemRuns(stored) : [stored]) {
    const snapshots = state.attempts?.flatMap(({ candidate }) => candidate?.snapshot ?? []) ?? [];
    const snapshot = snapshots.find((one) => takeGateId(one) === id);
    if (snapshot) return { attempt: sourceOf(asLoop(state), snapshot)?.n, item: state.contract.item && state.run };
  }
  return undefined;
}

/**
 * The run for a merge to be compared with. The attempt's own files are measured afresh, since its verdict may rest on a
 * part of the checks. Undefined where they cannot be measured, and so nothing can be worse.
 */
export async function remeasured(run: StoredRun, snapshot: Snapshot, where: Where): Promise<StoredRun | undefined> {
  const state = await answered(measuring(asLoop(run.state), snapshot), run, where);
  return state && { ...run, state };
}

function* measuring(state: LoopState, snapshot: Snapshot): Asking<LoopState | undefined> {
  const facts = { rules: state, best: { snapshot }, candidate: candidateAt(snapshot) };
  const { trial, holdoutResult, objection } = yield* judgeNow(facts, [noRegression, holdouts]);
  if (objection) return undefined;
  const latest = state.best.scores?.metric?.samples.at(-1);
  const { metric, same } = state.contract;
  const wasSame = state.attempts.some((one) => one.candidate?.snapshot === snapshot && one.trial?.same?.holds);
  return {
    ...state,
    // Its metric, or what it prints, may be among what was wrong with it.
    contract: {
      ...state.contract,
      metric: latest === undefined ? undefined : metric,
      same: wasSame ? same : undefined,
    },
    noise: { ...state.noise, latest: latest ?? 0 },
    best: { attempt: 0, snapshot, scores: trial?.scores, held: holdoutResult?.scores },
  };
}

/** An attempt that was refused early was never read for its tier. Doing so now must not raise the run's. */
async function assess(stored: StoredRun, n: number): Promise<Assessment> {
  const found = await answered(OBSERVERS.assess(factsOf(asLoop(stored.state), n), n), stored, READING);
  if (found.type !== 'assessed') throw new Error(`An assessment gave "${found.type}"`);
  return found.assessment;
}

function answered<T>(asking: Asking<T>, { project, state }: StoredRun, { hooks, sandbox }: Where): Promise<T> {
  const context = new Context(project, state, hooks, sandbox);
  return observe(asking, state, context).finally(() => context.close());
}

/** The candidate of an attempt that has work to deliver. */
function filesOf(stored: StoredRun, n: number): Snapshot {
  const { kind, run, list, baseline } = stored.state;
  if (kind === 'audit') {
    throw new PawlError(
      `Run ${run} is an audit: it has claims, and no edits.`,
      `See them: pawl audit export --run ${run}`,
    );
  }
  if (kind === 'list') {
    const items = list?.items.filter(({ run, join, latest }) => run && !join && (latest?.attempts ?? 0) >= n) ?? [];
    const lines = items
      .slice(0, 10)
      .map(({ id, run }) => `Of item ${clip(id, 60)}: pawl apply --attempt ${n} --run ${run}`);
    throw new PawlError(
      `Run ${run} is a list, and only its items have attempts.`,
      [...lines, `This applies all that is merged: pawl apply --run ${run}`].join('\n'),
    );
  }
  const offer = mostPromising(stored.state);
  const other = offer
    ? `The most promising is: pawl apply --attempt ${offer.n} --run ${run}`
    : `To list the attempts: pawl log --run ${run}`;
  if (!Number.isInteger(n) || n < 1)
    throw new PawlError('Attempts are numbered from 1: attempt 0 is the baseline.', other);
  const { candidate, summary } = attemptOf(stored, n);
  if (candidate && candidate.snapshot !== baseline.snapshot) return candidate.snapshot;
  const hasDropped = candidate && candidate.raw !== candidate.snapshot;
  throw new PawlError(
    `Attempt ${n} has nothing to apply${summary ? `: ${summary}` : ''}.`,
    hasDropped ? `This shows its dropped edits: pawl diff ${n} --run ${run}` : other,
  );
}
