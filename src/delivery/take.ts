import type { Snapshot } from '../core/events.ts';
import { type Gate, takeGateId, waitingGates } from '../core/gates.ts';
import { factsOf } from '../core/loop/advance.ts';
import { type Attempt, asLoop, type LoopState, type State } from '../core/state.ts';
import { gateOnTaking, mostPromising, sourceOf, withTaken } from '../core/taking.ts';
import { candidateAt } from '../core/verdict/facts.ts';
import { holdouts, noRegression, OBSERVERS } from '../core/verdict/ladder.ts';
import type { Asking } from '../core/verdict/observe.ts';
import { judgeNow } from '../core/verdict/recheck.ts';
import type { Assessment } from '../core/verdict/risk.ts';
import { Context } from '../run/context.ts';
import { observe } from '../run/observe/observer.ts';
import type { StoredRun } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { faultsOf } from '../views/faults.ts';
import { attemptOf } from '../views/receipt.ts';

/** A run to be delivered. Where the user has named an attempt, that stands in the place of best. */
export interface Chosen extends StoredRun {
  taken?: {
    faults: string[];
    /** The run's own best has these very files. */
    isBest: boolean;
    /** It has yet to be approved. */
    gate?: Gate;
  };
}

type Where = Pick<Context, 'hooks' | 'sandbox'>;

/** Reading a diff runs no command. */
const READING: Where = { hooks: { signal: new AbortController().signal, onActivity: () => {} }, sandbox: undefined };

export async function choose(stored: StoredRun, n: number | undefined): Promise<Chosen> {
  if (n === undefined) return stored;
  const snapshot = filesOf(stored, n);
  const state = asLoop(stored.state);
  const assessment = sourceOf(state, snapshot)?.assessment ?? (await assess(stored, n));
  const taken = withTaken(state, n, snapshot, assessment);
  const isBest = snapshot === state.best.snapshot;
  // Best has a gate of its own, whose yes also finishes the run.
  const own = waitingGates(state).find((gate) => 'snapshot' in gate && gate.snapshot === snapshot);
  const gate = gateOnTaking(taken);
  return {
    ...stored,
    state: taken,
    taken: { faults: faultsOf(taken, assessment), isBest, gate: gate && (own ?? gate) },
  };
}

/** The attempt whose taking waits for the gate `id`. Such a gate holds up no run, so none lists it. */
export async function chosenByGate(stored: StoredRun, id: string): Promise<Chosen | undefined> {
  const attempt = attemptByGate(stored.state, id);
  const chosen = attempt && (await choose(stored, attempt.n));
  return chosen?.taken?.gate?.id === id ? chosen : undefined;
}

export function attemptByGate(state: State, id: string): Attempt | undefined {
  const snapshots = state.attempts?.flatMap(({ candidate }) => candidate?.snapshot ?? []) ?? [];
  const snapshot = snapshots.find((one) => takeGateId(one) === id && one !== state.baseline.snapshot);
  return snapshot === undefined ? undefined : sourceOf(asLoop(state), snapshot);
}

/**
 * The run for a merge to be compared with. The attempt's own files are measured afresh, since its verdict may rest on a
 * part of the checks. Undefined where they cannot be measured, and so nothing can be worse.
 */
export async function remeasured(run: StoredRun, where: Where): Promise<StoredRun | undefined> {
  const state = await answered(measuring(asLoop(run.state)), run, where);
  return state && { ...run, state };
}

function* measuring(state: LoopState): Asking<LoopState | undefined> {
  const { snapshot } = state.best;
  const facts = { rules: state, best: { snapshot }, candidate: candidateAt(snapshot) };
  const { trial, holdoutResult, objection } = yield* judgeNow(facts, [noRegression, holdouts]);
  if (objection) return undefined;
  const latest = state.best.scores?.metric?.samples.at(-1);
  return {
    ...state,
    // Its metric may be among what was wrong with it.
    contract: { ...state.contract, metric: latest === undefined ? undefined : state.contract.metric },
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
    const item = list?.items.find(({ run, join, latest }) => run && !join && (latest?.attempts ?? 0) >= n)?.run;
    const patch = item ? `\nThis prints an item's attempt as a patch: pawl diff ${n} --as-applied --run ${item}` : '';
    throw new PawlError(
      `Run ${run} is a list, and only its items have attempts.`,
      `This applies all that is merged: pawl apply --run ${run}${patch}`,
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
