import type { Comparison } from '../comparison.ts';
import type { Check } from '../contract.ts';
import type { Hash, Snapshot } from '../events.ts';
import type { Reading, ScoreLabel } from '../metric.ts';
import type { Part, Result } from '../results.ts';
import type { Stretch } from '../stretches.ts';
import type { TestFile } from './review.ts';
import type { FileChange } from './risk.ts';
import type { Scores } from './scores.ts';
import type { TestText } from './signs/sign.ts';

// Judging is pure. Whatever it must learn from a disk or a process, it asks for, and someone else finds out.

/** The clean copies in which checks run. */
export type CopyName = 'trial' | 'confirm' | 'holdout';

/** A change to a path that is no plain source: a test, a manifest, a script. */
export interface Edit {
  path: string;
  before?: { mode: string; id: string };
  after?: { mode: string; id: string };
  isTest?: boolean;
}

/** Where a failure is planted: false assertions at a test's `start` or `end`, or a `bare` exception at its end. */
export type Place = 'start' | 'end' | 'bare';

export interface Planted {
  snapshot: Snapshot;
  /** The tests whose code was found. */
  ids: string[];
  /** What the message of the planted failure holds. */
  mark: string;
}

/** All that judging can ask for. */
export interface Observations {
  /** Makes a copy hold a snapshot, and nothing that an earlier command left. No check then runs longer there than `limitMs`. */
  prepare(copy: CopyName, snapshot: Snapshot, limitMs?: number): void;
  /** Where a runner cannot select `part`, the check runs whole. */
  check(copy: CopyName, check: Check, part?: Part): Result;
  verifier(copy: CopyName): Result[];
  /** Since the copy was prepared: the tests, frozen scripts and holdouts that changed, and how many paths are new. */
  dirt(copy: CopyName): { rewritten: string[]; added: number };
  /** One sample of the metric in a prepared copy. Samples of the same `pair` share a seed. */
  sample(copy: CopyName, of: { pair?: number; label?: ScoreLabel; isBest?: boolean }): Sample;
  /** Runs the loop's `same` on two snapshots, under a fresh seed unless one is given. */
  same(before: Snapshot, after: Snapshot, seed?: string): Comparison;
  /** A snapshot's edits to scripts that the checks of this copy execute. */
  scripts(copy: CopyName, snapshot: Snapshot): Edit[];
  /** The changes to tests, manifests and configuration. */
  edits(from: Snapshot, to: Snapshot): Edit[];
  /** The source files that have gained a test inside them, each as the baseline's work with the snapshot's tests. */
  innerTests(snapshot: Snapshot): Edit[];
  /** The text of each file that differs from the baseline. */
  texts(snapshot: Snapshot): FileChange[];
  /** The baseline's tests that are likeliest to concern some paths. */
  testsNear(paths: string[]): TestText[];
  /** The ids of the tests that the changes may break, the likeliest first, each with those that run with it. `only` names the changes. */
  related(from: Snapshot, to: Snapshot, tests: Part['tests'], only?: string[]): string[][];
  /** Where the source differs from the baseline's, in more than comments and layout. */
  stretches(snapshot: Snapshot): Stretch[];
  /** Whether it differs from the baseline only in documentation, comments and layout. */
  isInert(snapshot: Snapshot): boolean;
  /** A throwaway snapshot in which some stretches of one file are taken back. */
  without(snapshot: Snapshot, stretches: Stretch[]): Snapshot;
  /** In milliseconds. No verdict may depend on it. */
  clock(): number;
  /** Whether the scope lets only tests be edited. */
  editsOnlyTests(): boolean;
  /** A snapshot with one side of each edit. */
  write(base: Snapshot, edits: Edit[], side: 'before' | 'after'): Snapshot;
  /** A snapshot with these files written into it. */
  add(base: Snapshot, files: TestFile[]): Snapshot;
  /** A throwaway snapshot in which these tests must fail. */
  plant(snapshot: Snapshot, tests: Part['tests'], place: Place): Planted;
  /** The baseline fares as in `results`, and not as it was remembered. Throws where no run would have started on those. */
  unlearn(results: Result[]): void;
  load(scores: Scores | undefined): Result[];
  store(results: Result[], metric?: Reading, proofs?: string[]): Scores;
  storeText(text: string): Hash;
}

export interface Sample {
  score: number;
  label?: ScoreLabel;
  /** The values of the label's benchmarks. */
  parts?: number[];
  ms: number;
}

export interface Question {
  name: keyof Observations;
  args: unknown[];
}

/** Work that asks questions on its way to a `T`. */
export type Asking<T> = Generator<Question, T, unknown>;

export function* ask<Name extends keyof Observations>(
  name: Name,
  ...args: Parameters<Observations[Name]>
): Asking<ReturnType<Observations[Name]>> {
  return (yield { name, args }) as ReturnType<Observations[Name]>;
}

/** What a question throws where the work is at fault: it broke `setup`, or a command gave no result. */
export interface Unmeasured {
  lacks: 'setup' | 'result';
  message: string;
  output?: string;
}

/** Any other error is no verdict on the work, and is thrown on. */
export function unmeasured(error: unknown): Unmeasured {
  if (Object(error).lacks) return error as Unmeasured;
  throw error;
}
