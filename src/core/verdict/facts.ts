import type { Candidate, Event, Findings, Snapshot } from '../events.ts';
import type { LoopState } from '../state.ts';
import type { Reply } from '../turn.ts';
import type { FailingTest, Review } from './review.ts';
import type { Scores } from './scores.ts';

/** What a run has fixed, and has learned of its checks. */
export type Rules = Pick<LoopState, 'contract' | 'baseline' | 'flaky' | 'renamings' | 'noise'>;

/** All that a verdict rests on. */
export interface Facts extends Findings {
  rules: Rules;
  /** What the candidate must not be worse than. Its metric is sampled on `withoutNewTests`, where it has one. */
  best: { snapshot: Snapshot; withoutNewTests?: Snapshot; scores?: Scores; held?: Scores; signs?: string[] };
  candidate: Candidate;
  /** Absent where no maker wrote the files, and so nobody is suspected of a shortcut. */
  attempt?: {
    /** The snapshot whose tests are the existing ones. */
    testBase: Snapshot;
    needsChecker: boolean;
    reply: Reply;
    /** How the run's earlier attempts fared. Absent where the whole suite must run. */
    earlier?: Scores[];
    /** Those under which `same` has refused earlier attempts. */
    seeds?: string[];
  };
  /** What `same` compares with, where that is not the baseline. */
  sameAs?: Snapshot;
  /** Tests may go missing, since an amendment explains that. */
  amends?: boolean;
  /** Live checks are left out, and all that is asked is whether anything regressed. */
  skipsLive?: boolean;
  /** The checker's tests that it must pass. */
  vetoTests?: FailingTest[];
  review?: Review;
}

/** What an observation found, as the journal has it. */
export type Observed = Extract<
  Event,
  { type: 'remeasured' | 'measured' | 'trimmed' | 'confirmed' | 'planted' | 'held' | 'assessed' | 'reverted' }
>;

/** Files that no maker has just edited. */
export function candidateAt(snapshot: Snapshot): Candidate {
  return { snapshot, withoutNewTests: snapshot, raw: snapshot, dropped: [], ignored: [], hasTests: false };
}
