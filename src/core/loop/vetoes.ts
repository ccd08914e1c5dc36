import type { Candidate, Snapshot } from '../events.ts';
import { type Attempt, attemptAt, type LoopState } from '../state.ts';
import { objections, type Review, type VetoTest } from '../verdict/review.ts';

/** The checker's veto of an attempt's files. */
export function vetoOf({ reviews }: LoopState, { candidate }: Attempt): Review | undefined {
  const review = candidate && reviews[candidate.snapshot];
  return review?.passed === false ? review : undefined;
}

/** Words can always be new. A veto is news if it is the first, finds less than each before it, or brings a failing test. */
export function isNewVeto(state: LoopState, attempt: Attempt, veto: Review): boolean {
  const earlier = state.attempts.filter((other) => other !== attempt && other.verdict && other.n > state.best.attempt);
  const vetoes = earlier.flatMap((other) => vetoOf(state, other) ?? []);
  if (!vetoes.includes(veto) && veto.findings.some(({ test }) => test)) return true;
  return vetoes.every((old) => objections(veto).length < objections(old).length);
}

export function withReview(state: LoopState, snapshot: Snapshot, review: Review): LoopState {
  const { vetoTests = [], attempts, best, race } = state;
  const reviews = { ...state.reviews, [snapshot]: review };
  const since = (race?.last ?? attempts.length) + 1;
  const added = review.findings.flatMap(({ text: finding, test }) =>
    test && !vetoTests.some(({ path }) => path === test.path) ? { ...test, finding, best: best.attempt, since } : [],
  );
  if (added.length === 0) return { ...state, reviews };
  // A rival that is confirmed already has yet to pass them.
  const anew = {
    confirmation: undefined,
    planting: undefined,
    takenBack: undefined,
    holdoutResult: undefined,
    assessment: undefined,
  };
  const reopened = attempts.map((one) =>
    one.verdict || one.candidate?.snapshot === snapshot ? one : { ...one, ...anew },
  );
  return { ...state, reviews, attempts: reopened, vetoTests: [...vetoTests, ...added] };
}

/** The checker hears once why a maker has taken its test out of files that it has vetoed. */
export function withoutVetoOfDisputed(state: LoopState, candidate: Candidate | undefined): LoopState {
  const isHeard = state.attempts.some(
    (one) => one.candidate?.snapshot === candidate?.snapshot && one.candidate?.disputed,
  );
  if (!candidate?.disputed || isHeard || candidate.snapshot === state.best.snapshot) return state;
  const { [candidate.snapshot]: _, ...reviews } = state.reviews;
  return { ...state, reviews };
}

/** The tests that the makers of the attempts now due are given. */
export function givenTests(state: LoopState): VetoTest[] {
  const { vetoTests = [], race, start } = state;
  const disputed = disputedIn(state, start.attempt);
  return vetoTests.filter(({ path, since }) => since <= (race?.first ?? Infinity) && !disputed.includes(path));
}

/** The checker's tests that an attempt has changed or taken out, with `amend`. */
export function disputedIn(state: LoopState, n: number): string[] {
  return attemptAt(state, n)?.candidate?.disputed ?? [];
}

/** Best was promoted before one of the checker's tests came, and so has not passed it. */
export function owesTest(state: LoopState): boolean {
  const { vetoTests = [], best } = state;
  return vetoTests.some((test) => test.best === best.attempt);
}
