import type { KnownName } from '../core/agent.ts';
import type { Audit, FailRule, ReportFormat, Tier } from '../core/contract.ts';

type Limit<T> = T | 'unlimited';
/** Such as `90s`, `30m` or `1h30m`. */
type Duration = string;
type OneOrMany<T> = T | T[];

/** What the user writes: the keys of a `loop.yaml`. */
export interface Loop {
  goal: string;
  not?: string;
  dir?: string;
  checks?: Record<string, string | LoopCheck>;
  guards?: Record<string, string | (Omit<LoopCheck, 'task'> & { halt?: boolean })>;
  holdouts?: Record<string, string | (Omit<LoopCheck, 'task'> & { files?: OneOrMany<string> })>;
  metric?: LoopMetric;
  verifier?: string;
  same?: string;
  prove?: boolean;
  network?: boolean | string[];
  from?: string;
  setup?: string;
  carry?: OneOrMany<string>;
  scope?: { edit?: OneOrMany<string>; protect?: OneOrMany<string> };
  keep?: 'repair' | 'better' | 'no-worse' | 'always';
  maker?: OneOrMany<LoopAgent> | 'none';
  candidates?: number | LoopAgent[];
  discover?: { run?: string; tasks?: string; workers?: number; 'max-items'?: number };
  uses?: Record<string, { probe?: string; fallback?: string } | undefined>;
  audit?: LoopAudit;
  risk?: Tier;
  checker?:
    | KnownName
    | 'none'
    | (LoopCli & Partial<LoopAcp> & { agent?: KnownName; command?: string; rubric?: string });
  council?: LoopAgent[];
  actions?: Record<string, string | { run: string; inputs?: OneOrMany<string>; gate?: boolean }>;
  deliver?: 'pr' | 'branch';
  notify?: string;
  trigger?: LoopTrigger;
  budget?: LoopBudget;
}

export type LoopAgent =
  KnownName | (LoopCli & { agent: KnownName }) | LoopAcp | { command: string; env?: LoopCli['env'] };

export interface LoopAcp extends Pick<LoopCli, 'model' | 'env'> {
  acp: string;
  home?: string;
}

export interface LoopCli {
  model?: string;
  args?: (string | number)[];
  env?: Record<string, string | number | boolean | undefined>;
  bin?: string;
}

export interface LoopAudit {
  subject: OneOrMany<string>;
  verdicts?: (string | Record<string, Audit['verdicts'][number]['when']>)[];
  lenses?: string[];
  pins?: Record<string, string>;
}

export interface LoopCheck {
  run: string;
  task?: string;
  fail?: FailRule;
  exit?: OneOrMany<number>;
  report?: 'auto' | 'none' | 'tap' | Partial<Record<ReportFormat | 'sarif', string>>;
  times?: number;
  live?: boolean;
  network?: boolean | string[];
}

export interface LoopMetric {
  run?: string;
  time?: string;
  name?: string;
  direction?: 'lower' | 'higher';
  target?: number | string;
  'min-delta'?: number | string;
}

export interface LoopTrigger {
  cron?: string;
  timezone?: string;
  every?: Duration;
  watch?: OneOrMany<string>;
  webhook?: string;
}

export interface LoopBudget {
  attempts?: Limit<number>;
  time?: Limit<Duration>;
  cost?: Limit<number>;
  tokens?: Limit<number>;
  stall?: Limit<number>;
  'attempt-time'?: Limit<Duration>;
  silence?: Limit<Duration>;
  wait?: Limit<Duration>;
  'check-time'?: Limit<Duration>;
}
