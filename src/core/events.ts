import type { Agent } from './agent.ts';
import type { LedgerEvent } from './audit/claims.ts';
import type { Sameness } from './comparison.ts';
import type { Budget, Contract, Tier } from './contract.ts';
import type { DeliveryEvent } from './delivery.ts';
import type { Found } from './list/item.ts';
import type { PlanSoFar } from './list/plan.ts';
import type { Reading } from './metric.ts';
import type { TakeBacks } from './stretches.ts';
import type { AgentId, AgentRole, Ending, Reply, Unavailable, Usage, Wait } from './turn.ts';
import type { Flaky } from './verdict/flaky.ts';
import type { Trend } from './verdict/noise.ts';
import type { Renaming } from './verdict/renaming.ts';
import type { Advice, Review } from './verdict/review.ts';
import type { Assessment } from './verdict/risk.ts';
import type { Scores } from './verdict/scores.ts';

/** The version of what Pawl stores. A run of a later format is refused untouched. */
export const FORMAT = 2;

/** An immutable tree of files, named by its content. */
export type Snapshot = string;
/** The name of a piece of raw evidence. */
export type Hash = string;

export type Verdict = 'error' | 'repeat' | 'regressed' | 'no-gain' | 'unconfirmed' | 'rejected' | 'promoted';
export type Outcome = 'success' | 'no-op' | 'blocked' | 'stalled' | 'exhausted';
/** `gate` is the gate at which the run is blocked, if that is why. */
export type End = { outcome: Outcome; reason: string; hint?: string; gate?: string };

export interface Baseline {
  snapshot: Snapshot;
  files: number;
  hasTests: boolean;
  /** The ignore rules, frozen. */
  ignore: Hash;
  /** The project's dependency folders, which copies get and snapshots do not. */
  dependencies: string[];
  /** Some of what the project has and copies lack. */
  ignored: string[];
  /** Symbolic links that lead out of the project. */
  links: string[];
  /** The ref that `from` named, here or in the run that this one starts from, and its commit at the time. */
  origin?: { ref: string; commit: string };
  /** The paths that only the holdouts' copy gets, with a hash of their names and one of their contents. */
  hidden?: { paths: string[]; names: Hash; contents: Hash };
  earlier?: Earlier;
  /** In the run of a task. */
  plan?: PlanSoFar;
  /** The project's branches and tags when the run began, as evidence. */
  history?: Hash;
  /** Why copies have the commits without their old files. */
  outlined?: string;
  /** In step mode: the loop file and its checks' scripts, by absolute path. The calling agent can reach them. */
  sources?: Record<string, Hash>;
}

/** The run that `from` named, and what of its work is still owed a checker or a gate. */
export interface Earlier {
  run: string;
  lessons: string[];
  amendments: Amendment[];
  /** The maker's reasons that nobody has judged. */
  unvouched?: string[];
  risk: Tier;
  /** Where that work began. */
  first?: Snapshot;
}

/** Edits to tests or configuration that a maker asked to keep. */
export interface Amendment {
  n: number;
  why: string;
  paths: string[];
  /** The tests that went with them. */
  gone: string[];
}

/** An action that a maker has asked for, in the contract's terms. */
export interface Proposal {
  name: string;
  inputs: Record<string, string>;
  /** How often it was started. A start without a result was cut short. */
  starts: number;
  /** `cut` means that it was cut short, and a human chose to go on without it. */
  result?: { ok: boolean; text: string; cut?: boolean };
}

/** A human's word at a gate. */
export interface Answer {
  gate: string;
  approved: boolean;
  why?: string;
}

export interface Dropped {
  path: string;
  kind: 'frozen' | 'amendment';
  why: string;
}

export interface Candidate {
  /** The attempt's start with the allowed edits. */
  snapshot: Snapshot;
  /** The same without the new tests. */
  withoutNewTests: Snapshot;
  /** All that the maker left, dropped edits too. */
  raw: Snapshot;
  dropped: Dropped[];
  /** It adds to the baseline's tests, or changes them. */
  hasTests: boolean;
  /** All that differs from the baseline is documentation. */
  isDocs?: boolean;
  /** All that differs is tests, with or without documentation. */
  isTests?: boolean;
  /** All that differs is manifests and configuration, with or without those two. */
  isSetup?: boolean;
  /** The old files whose tests it only adds to. */
  extended?: string[];
  /** The amendments that `amend` kept. With any, the tests are measured as they are here. */
  amended?: string[];
  /** The checker's tests that it has changed or taken out, which is an amendment. */
  disputed?: string[];
  /** Some of the new paths that the project ignores. */
  ignored: string[];
  /** The files there that look like the maker's own work. Only `raw` holds them. */
  ignoredWork?: string[];
  /** Those that an amended ignore file has let in. */
  unignored?: string[];
}

export interface IgnoredWork {
  n: number;
  paths: string[];
}

export interface Trial {
  /** `invalid` means that the metric or the verifier could not measure. `output` is what it printed, or where `same` differs. */
  trend: Trend | 'invalid';
  output?: Hash;
  /** The metric's own part in that. */
  metric?: Trend;
  /** Tests and frozen scripts that changed while the checks ran. */
  rewritten?: string[];
  /** The tests that went with its amendments. */
  gone?: string[];
  /** A halting guard got worse. */
  halts?: boolean;
  /** Live checks were left out, since actions come before them. */
  screen?: boolean;
  /** Only the tests that were likeliest to fail ran, and they refuse it. */
  isPartial?: boolean;
  /** The last comparison by `same`. */
  same?: Sameness;
  summary: string;
  scores: Scores;
}

export interface Confirmation {
  /** Why the gain did not reproduce. Absent when it did. */
  unconfirmedReason?: string;
  /** The reason is a test of the checker's. */
  isVetoed?: boolean;
  lostProof?: boolean;
  halts?: boolean;
  /** What passed at first and not again, beside a gain that did. */
  lucky?: string[];
  /** How many tests, or checks without any, ran again against luck, and how often in a row each passed. */
  reruns?: { tests: number; passes: number };
  /** How long that took. */
  rerunMs?: number;
  /** With the new tests. */
  scores: Scores;
  /** What both measurements show, without the new tests: best's scores if this is promoted. */
  best?: Scores;
}

/** How tests fared with a failure planted in them, by their ids. */
export interface Planting {
  /** They failed, as they must. */
  fired: string[];
  /** They passed, though a control shows that the plant works. */
  disarmed: string[];
  /** The plant found no place in them, or showed nothing. */
  missed: string[];
  /** The work gains no test, so these are tests that guard it. */
  isGuards?: boolean;
  /** How long all that took. */
  ms?: number;
}

export interface HoldoutResult {
  /** A holdout's test that passed on best does not pass here, or a holdout was rewritten as it ran. */
  worse: boolean;
  /** What was lost, for the user. No attempt has this, since its verdict goes to the maker. */
  lost?: string;
  scores: Scores;
}

/** What is known of a candidate so far. Each observation adds one. */
export interface Findings {
  trial?: Trial;
  confirmation?: Confirmation;
  /** Absent where no check names its tests, or only documentation changed. */
  planting?: Planting;
  holdoutResult?: HoldoutResult;
  assessment?: Assessment;
  takenBack?: TakeBacks;
}

/** What the run knows of its metric's noise. */
export interface Noise {
  jitters: number[];
  /** Best's last sample. */
  latest: number;
}

/** What any measurement may add to the run's knowledge. */
interface Learned {
  flaky?: Flaky[];
  noise?: Noise;
  /** A remembered baseline has now run, and is as it was remembered. */
  memoryHolds?: boolean;
}

/** What only the baseline shows. */
export interface BaselineFacts {
  scores: Scores;
  held?: Scores;
  /** How long one sample of the metric took. */
  sampleMs?: number;
  /** Tests and frozen scripts that the checks themselves write to. */
  rewritten?: string[];
  /** When an earlier run measured these files. Absent where this one did. */
  remembered?: number;
  /** An attempt cast doubt on the first measurement, and these scores are of a second. */
  isRemeasured?: boolean;
  /** The first was an earlier run's. */
  wasStale?: boolean;
}

export interface Made {
  ending: Ending;
  reply: Reply;
  output: Hash;
  /** Absent when what the maker left could not be read. */
  candidate?: Candidate;
  proposals?: Proposal[];
  /** In an audit: what it proposed, as it wrote it. */
  claims?: Hash;
  /** Why some of the actions that it asked for are not among the proposals. */
  refused?: string[];
}

/** How an item's own run ended. */
export interface ItemResult {
  outcome: Outcome;
  reason: string;
  attempts: number;
  gates: { id: string; summary: string }[];
  /** Its best, if that meets its goal. A gate may still wait. */
  work?: Snapshot;
  /** Its maker's reason why no test shows that work. */
  untested?: string;
  /** What its makers have learned, for the tasks after it. */
  lessons?: string[];
  /** What the plan's own tests leave failing after it. Empty once it has mended the last of them. */
  red?: string[];
  /** What its best lacks, because the project ignores it. */
  ignored?: IgnoredWork[];
  /** The cause will stop every other item too: no agent can work, or a halting guard failed. */
  halts?: boolean;
  /** Its run is of no more use, and `resume` gives it a new one. */
  isVoid?: boolean;
}

export type ItemEvent =
  | ({ type: 'discovered' } & Found)
  | { type: 'opened'; id: string; run: string; start: Snapshot }
  | { type: 'closed'; run: string; result: ItemResult }
  | { type: 'joined'; run: string; work: Snapshot; snapshot: Snapshot }
  | { type: 'rejoined'; run: string; snapshot: Snapshot };

/** The sandbox that stood around a run's commands, or why none did. */
export type Confined = { name: string } | { problem: string };

export interface Started {
  type: 'started';
  format: number;
  run: string;
  project: string;
  contract: Contract;
  contractHash: Hash;
  baseline: Baseline;
}

/** Any event may tell how its process was confined. A release that knows nothing of that reads the rest. */
export type Event = EventBody & { confined?: Confined };

type EventBody =
  | Started
  | ItemEvent
  | LedgerEvent
  | DeliveryEvent
  | ({ type: 'baselined'; renamings: Renaming[] } & BaselineFacts & Learned)
  | ({ type: 'remeasured'; scores: Scores; renamings: Renaming[] } & Learned)
  | { type: 'reframed'; contract: Contract; contractHash: Hash; scores?: Scores }
  | { type: 'previewed'; preview: Hash }
  | { type: 'raced'; first: number; last: number }
  | { type: 'advised'; n: number; advice: Advice[]; question: Hash }
  | {
      type: 'began';
      n: number;
      maker: number;
      brief: Hash;
      start: { attempt: number; snapshot: Snapshot };
      plan?: Reply;
      base?: Snapshot;
      /** How many of the human's notes the brief has, where more may have come since it was written. */
      notes?: number;
    }
  | { type: 'sent'; key: string; id: string }
  | { type: 'returned'; key: string }
  | { type: 'refused'; host: string }
  | { type: 'called'; caller?: string }
  | { type: 'spent'; n: number; role: AgentRole; usage: Usage }
  | { type: 'missed'; n?: number; agentId: AgentId; ending: Unavailable; left?: Snapshot }
  | { type: 'waiting'; wait: Wait }
  | { type: 'waited' }
  | ({ type: 'made'; n: number } & Made)
  | { type: 'merged'; n: number; onto: { attempt: number; snapshot: Snapshot }; candidate: Candidate }
  | { type: 'clashed'; n: number; conflicts: string[] }
  | ({ type: 'measured'; n: number; trial: Trial; candidate?: Candidate } & Learned)
  | { type: 'trimmed'; n: number; candidate: Candidate }
  | ({ type: 'confirmed'; n: number; confirmation: Confirmation } & Learned)
  | { type: 'planted'; n: number; planting: Planting }
  | ({ type: 'resampled'; reading: Reading } & Learned)
  | ({ type: 'held'; n: number; holdoutResult: HoldoutResult } & Learned)
  | { type: 'acting'; n: number; index: number }
  | { type: 'acted'; n: number; index: number; result: Proposal['result'] }
  | { type: 'assessed'; n: number; assessment: Assessment }
  | { type: 'reverted'; n: number; takenBack: TakeBacks }
  | { type: 'reviewed'; snapshot: Snapshot; review: Review }
  | { type: 'unreviewed'; snapshot: Snapshot; why: string }
  | { type: 'answered'; answer: Answer }
  | { type: 'steered'; text: string }
  | { type: 'judged'; n: number; verdict: Verdict; summary: string }
  | ({ type: 'ended' } & End)
  | { type: 'resumed'; budget: Partial<Budget>; checker?: Agent }
  | { type: 'stopped' };

/** An event as the journal holds it. */
export type Entry<E = Event> = E & {
  at: number;
  /** The inbox message that brought it. */
  message?: string;
  /** How far the clock has jumped since the last event, as it does in sleep. That is no working time. */
  jump?: number;
};
