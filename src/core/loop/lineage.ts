import type { Amendment, IgnoredWork, Snapshot } from '../events.ts';
import { type Attempt, attemptAt, type LoopState, openAttemptAt, type Point, type State } from '../state.ts';

/** Only a plan's own manifests are kept without a reason. */
const SCAFFOLDING = 'The plan sets the project up';

/** The attempts whose work a snapshot holds, newest first. Attempt 0, the baseline, holds none. */
export function lineage(state: State, n: number): Attempt[] {
  const found: Attempt[] = [];
  for (let one = attemptAt(state, n); one; one = attemptAt(state, one.start.attempt)) found.push(one);
  return found;
}

/** A rival of its race has become best, and attempt `n` does not hold that work. */
export function isOutdated(state: State, n: number): boolean {
  const { race, best } = state;
  return race !== undefined && best.attempt >= race.first && !lineage(state, n).some((one) => one.n === best.attempt);
}

/** Where attempt `n` starts. Work that an outage cut short keeps its start when a rival moves it, unless that is rejected. */
export function startOf(state: LoopState, n: number): Point {
  const open = openAttemptAt(state, n);
  return open?.left && !isRevoked(state, open.start.attempt) ? open.start : state.start;
}

/** Whether attempt `n` builds on work that a human has rejected. */
export function isRevoked(state: LoopState, n: number): boolean {
  return state.revoked.length > 0 && lineage(state, n).some((attempt) => state.revoked.includes(attempt.n));
}

/** Amendments travel with the snapshot: these are all that an attempt holds, oldest first. */
export function amendmentsOf(state: State, n: number): Amendment[] {
  const own = finished(state, n).flatMap(({ n, candidate, reply, trial }) =>
    candidate?.amended
      ? [{ n, why: reply.amend ?? SCAFFOLDING, paths: candidate.amended, gone: trial?.gone ?? [] }]
      : [],
  );
  return [...(state.baseline.earlier?.amendments ?? []), ...own.reverse()];
}

/** The snapshot whose tests are the existing ones for whatever builds on attempt `n`: the last amended, or the baseline. */
export function testBaseOf(state: State, n: number): Snapshot {
  return finished(state, n).find(({ candidate }) => candidate?.amended)?.candidate?.snapshot ?? state.baseline.snapshot;
}

/** The same for a maker's edits. A repair's amendments are counted anew from best's, so it can take one back. */
export function testBaseAtStart(state: LoopState): Snapshot {
  const { start, contract } = state;
  const promoted = lineage(state, start.attempt).find(({ verdict }) => verdict === 'promoted');
  return testBaseOf(state, contract.keep === 'repair' ? (promoted?.n ?? 0) : start.attempt);
}

/** A lineage without the attempts that a repair has taken the place of. */
function finished(state: State, n: number): Attempt[] {
  const all = lineage(state, n);
  return state.contract.keep === 'repair' ? all.filter((one) => one.n === n || one.verdict === 'promoted') : all;
}

/** Whether attempt `n` holds amendments that best does not. */
export function amendsBest(state: State, n: number): boolean {
  return testBaseOf(state, n) !== testBaseOf(state, state.best.attempt);
}

/** What the attempts behind best wrote into ignored files, less what a later one wrote again. */
export function ignoredWorkOf(state: State): IgnoredWork[] {
  const seen = new Set<string>();
  const held = lineage(state, state.best.attempt);
  // With no best, the last attempt is where the user will look.
  return (held.length > 0 ? held : (state.attempts?.slice(-1) ?? [])).flatMap(({ n, candidate }) => {
    const paths = candidate?.ignoredWork?.filter((path) => !seen.has(path)) ?? [];
    for (const path of [...paths, ...(candidate?.unignored ?? [])]) seen.add(path);
    return paths.length > 0 ? { n, paths } : [];
  });
}
