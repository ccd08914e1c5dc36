import type { Snapshot } from './events.ts';
import { answerTo, type Gate, isRejected, takeGateId, workGate } from './gates.ts';
import { amendmentsOf, isRevoked, lineage } from './loop/lineage.ts';
import { type Attempt, attemptAt, isFinal, type LoopState, type State } from './state.ts';
import { type Assessment, higher } from './verdict/risk.ts';

// A user may take any attempt's candidate. Its verdict is then only told, and its gates still hold.

/** The attempt in which these files were measured. One that only repeats them knows nothing of them. */
export function sourceOf({ attempts }: LoopState, snapshot: Snapshot): Attempt | undefined {
  const twins = attempts.filter(({ candidate }) => candidate?.snapshot === snapshot);
  return twins.findLast(({ trial }) => trial) ?? twins[0];
}

/** The run as a delivery sees it: with attempt `n` in the place of best, and with that attempt's own tier. */
export function withTaken(state: LoopState, n: number, snapshot: Snapshot, assessment: Assessment): LoopState {
  if (snapshot === state.best.snapshot) return state;
  const { contract, baseline } = state;
  const source = sourceOf(state, snapshot);
  return {
    ...state,
    best: { attempt: n, snapshot, scores: source?.confirmation?.best ?? source?.trial?.scores },
    risk: higher(assessment.tier, higher(contract.risk, baseline.earlier?.risk ?? 'T0')),
    riskReasons: assessment.reasons.slice(0, 10),
    // The success is another attempt's.
    end: isFinal(state) ? undefined : state.end,
  };
}

/** The attempts that have these files, for each of which a gate may have its own reason. */
function twinsOf({ attempts }: LoopState, snapshot: Snapshot): number[] {
  return attempts.filter(({ candidate }) => candidate?.snapshot === snapshot).map(({ n }) => n);
}

export function wasRejected(state: LoopState, snapshot: Snapshot): boolean {
  return isRejected(state, snapshot) || twinsOf(state, snapshot).every((n) => isRevoked(state, n));
}

/** The attempt by which these files have their amendments, or else the one that is taken. */
export function amenderOf(taken: LoopState): number {
  const { attempt, snapshot } = taken.best;
  return [attempt, ...twinsOf(taken, snapshot)].find((n) => amendmentsOf(taken, n).length > 0) ?? attempt;
}

/** The gate that a human has yet to approve before the files of `withTaken` are delivered. */
export function gateOnTaking(taken: LoopState): Gate | undefined {
  const { attempt, snapshot } = taken.best;
  const id = takeGateId(snapshot);
  if (answerTo(taken, id)?.approved) return undefined;
  const gate = workGate(taken, { attempt: amenderOf(taken), snapshot });
  if (gate && answerTo(taken, gate.id)?.approved) return undefined;
  if (!wasRejected(taken, snapshot)) return gate && { ...gate, id };
  const rejected = `Attempt ${attempt} holds work that a human has rejected`;
  return { id, snapshot, summary: gate ? `${rejected}. ${gate.summary}` : rejected };
}

/** Of the attempts that build on best and were not promoted, the one that came nearest to the goal. */
export function mostPromising(state: State): Attempt | undefined {
  if (state.kind !== 'loop') return undefined;
  const { attempts, best, baseline, contract } = state;
  // Beside a best that has gained, or against a metric, work that gains nothing is no offer.
  const mustGain = best.attempt > 0 || contract.metric !== undefined;
  const offers = attempts.slice(-50).filter(({ n, candidate, trial, verdict }) => {
    if (!verdict || !candidate || !trial || (mustGain && trial.trend !== 'better')) return false;
    if ([baseline.snapshot, best.snapshot].includes(candidate.snapshot)) return false;
    const holdsBest = best.attempt === 0 || lineage(state, n).includes(attemptAt(state, best.attempt) as Attempt);
    return holdsBest && !wasRejected(state, candidate.snapshot);
  });
  return offers.sort((a, b) => trendRank(a) - trendRank(b) || failures(a) - failures(b) || b.n - a.n)[0];
}

function trendRank({ trial }: Attempt): number {
  return trial?.trend === 'better' ? 0 : trial?.trend === 'same' ? 1 : 2;
}

/** Files that could not be measured at all come last. */
function failures({ trial }: Attempt): number {
  const checks = trial?.scores.checks ?? [];
  if (checks.length === 0) return Number.MAX_SAFE_INTEGER;
  return checks.reduce((sum, { passed, tests }) => sum + (passed ? 0 : tests?.failed || 1), 0);
}
