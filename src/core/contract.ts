import type { Agent } from './agent.ts';
import type { Discover, Item } from './list/item.ts';
import type { Metric } from './metric.ts';

/** A loop with its defaults filled in. It is frozen and hashed when a run starts. */
export interface Contract {
  /** In `step` mode the calling agent is the maker, and an `ops` loop has none. In both, `makers` is empty. */
  mode: 'unattended' | 'step' | 'ops';
  /** A named loop's name. */
  name?: string;
  /** The run is a list of items, each with a run of its own. */
  discover?: Discover;
  /** The run gathers claims, and has no checks. */
  audit?: Audit;
  /** The run is that of one item. */
  item?: Item;
  /** The loop file's path, if there is one. */
  file?: string;
  goal: string;
  not?: string;
  /** Where commands start, relative to the project's root. Empty for the root itself. */
  dir: string;
  /** Checks in their order, then guards. */
  checks: Check[];
  /** Checks whose files and output the maker never sees. */
  holdouts: Check[];
  verifier?: string;
  metric?: Metric;
  /** A command that must print on a candidate what it prints on the baseline. */
  same?: string;
  /** Whether the verifier, the metric and `same` may use the network. Each check has its own say. */
  network: boolean;
  /** With it, all that has the network reaches only these hosts, and an agent its own too. */
  hosts?: string[];
  /** Success needs a new test that fails on the baseline. */
  prove: boolean;
  /** The check is the project's test command, which Pawl found by itself, and its failures are taken as the goal. */
  guessed: boolean;
  /** The goal is only a sentence or a task, so work that no test can show may be done without a proof. */
  sentence?: boolean;
  from?: string;
  /** Standing consent to push a success to a new branch of the remote that `from` names. */
  deliver?: 'pr' | 'branch';
  setup?: string;
  /** `home` is relative to the user's home folder. `nothing` is the user's word that the checks need no ignored file. */
  carry: { files: string[]; variables: string[]; home: string[]; nothing: boolean };
  scope: Scope;
  keep: 'repair' | 'better' | 'no-worse' | 'always';
  /** The first works, and each of the others when those before it cannot. */
  makers: Agent[];
  /** One entry for each maker of a race: its place in `makers`. Absent where attempts come one at a time. */
  candidates?: number[];
  uses: Use[];
  risk: Tier;
  /** The one that the loop names, or else the default. A command maker has none by default. */
  checker?: Agent;
  checkerNamed: boolean;
  /** The loop says `checker: none`. */
  checkerDeclined?: boolean;
  /** The default checker reads finished work at any tier. In a run of format 1 it does so from T2 on. */
  checkerByDefault?: boolean;
  /** In step mode, where the loop names no agent as its checker: a sub-agent of the chat may answer if none can. */
  takesSubAgent?: boolean;
  rubric?: string;
  council: Agent[];
  /** The scripts that the council's commands execute: all that a member's copy holds. */
  councilScripts: string[];
  actions: Action[];
  notify?: string;
  /** Workers make, measure and review, and files reach them through this git remote. */
  fleet?: { remote: string };
  budget: Budget;
}

export const TIERS = ['T0', 'T1', 'T2', 'T3'] as const;
export type Tier = (typeof TIERS)[number];

export const PROBE_RESULTS = ['passes', 'fails', 'cannot-run', 'no-probe'] as const;
export type ProbeResult = (typeof PROBE_RESULTS)[number];

export interface Audit {
  subject: string[];
  /** Each verdict, and the result of a probe that earns it. An exit code or a pattern comes before the four plain results. */
  verdicts: { name: string; when: ProbeResult | { exit: number } | { matches: string } }[];
  lenses: string[];
  /** Commands that print the version of an outside source. */
  pins: Record<string, string>;
}

/** A skill or a connector that the maker is given. */
export interface Use {
  name: string;
  probe?: string;
  /** What the maker is told to do when the probe fails. */
  fallback?: string;
}

/** What the maker may propose, and Pawl carries out. */
export interface Action {
  name: string;
  run: string;
  inputs: string[];
  gate: boolean;
}

export interface Check {
  name: string;
  role: 'check' | 'guard' | 'holdout';
  run: string;
  task?: string;
  fail?: FailRule;
  exit: number[];
  report: ReportSource;
  /** The SARIF files that it writes. */
  sarif?: string;
  /** The compilers and linters that its command calls, in their order. */
  chain: string[];
  /** How often in a row it must pass. */
  times: number;
  /** It reads the outside world with the user's credentials, so an earlier result says nothing. */
  live: boolean;
  network: boolean;
  /** The hosts that it may reach, in place of the loop's. */
  hosts?: string[];
  /** For a guard: its failure ends the run. */
  halt: boolean;
  /** A guard that Pawl added by itself, and drops if it has nothing to count. */
  optional?: boolean;
  /** Pawl chose the command, and not the user. */
  found?: boolean;
  /** It is the project's build, which the checks after it need. */
  isBuild?: boolean;
  /** Its place in a red chain of `&&`, whose stages are judged apart. */
  stage?: number;
  /** The project has no tests yet, and this is how its runner exits then. */
  exitWhenEmpty?: number;
  /** It stands for the project's other packages, and tests those that a change reaches. */
  packages?: Package[];
  /** A holdout's files, as globs. */
  files: string[];
}

/** A part of a project that has a manifest of its own. */
export interface Package {
  /** From the project's root. */
  dir: string;
  /** The folders of the packages that it depends on. */
  needs: string[];
  /** The command for its tests, from the loop's `dir`. Absent where it has none, or where the loop's own check is it. */
  test?: string;
}

export type FailRule = { matches: string } | { missing: string } | { equals: string } | { 'any-output': true };

/** The formats that Pawl can read from a file that a check writes. */
export const REPORT_FORMATS = ['junit', 'tap', 'jest', 'vitest', 'mocha'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];
export type ReportSource = 'auto' | 'none' | 'tap' | { format: ReportFormat; files: string };

export interface Scope {
  /** Globs. Empty means everything. */
  edit: string[];
  protect: string[];
  release: string[];
  /** Exact paths: the scripts that the loop's commands execute, and the loop's own files. */
  frozen: string[];
  /** Globs for what is in no snapshot and no brief: holdouts, and the loop file that describes them. */
  hidden: string[];
}

/** `null` is no limit. */
export interface Budget {
  attempts: number | null;
  timeMs: number | null;
  cost: number | null;
  tokens: number | null;
  stall: number | null;
  attemptMs: number | null;
  /** How long an agent may print nothing. */
  silenceMs: number | null;
  /** How long the run may go without an agent that can work. */
  waitMs: number | null;
  /** `auto` is three times what the baseline took, and at least ten minutes. */
  checkMs: number | null | 'auto';
}

/** A contract before Pawl has looked for an agent, and at the baseline's scripts. */
export type Draft = Omit<Contract, 'councilScripts'> & {
  /** For the agent that Pawl finds, where the loop names none. */
  model?: string;
};
