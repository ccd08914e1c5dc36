import type { Verdict } from '../core/events.ts';
import type { AgentRole } from '../core/turn.ts';
import { median } from '../core/verdict/noise.ts';
import { claimsOf, type Health, healthOf, type RunClaim } from './audit.ts';
import type { RunItem } from './items.ts';
import type { RunView } from './model.ts';

type AsInView = 'outcome' | 'reason' | 'running' | 'risk' | 'basis' | 'workers' | 'holdouts' | 'flaky' | 'sandbox';

/** A run, as `--json` prints it and the library returns it. This shape is public. */
export interface Run extends Pick<RunView, 'run' | AsInView | 'refusedHosts' | 'untested' | 'next'> {
  goal: string;
  /** Attempt 0 is the baseline. */
  best: { attempt: number; snapshot: string; metric: number | null };
  /** Who has reviewed best. A sub-agent of the maker's own chat is weaker than a checker. */
  review: { by: 'checker' | 'sub-agent'; passed: boolean; weaker: boolean } | null;
  attempts: RunAttempt[];
  /** Only in a list, whose attempts are in its items' own runs. */
  items?: RunItem[];
  /** Only for a plan: what looks like an open task, and is not worked. `line` is counted from 1. */
  unworked?: { line: number; text: string; reason: string }[];
  /** Only in an audit. */
  claims?: RunClaim[];
  health?: Health;
  gates: { id: string; summary: string }[];
  spend: RunSpend & { attempts: number; seconds: number; roles: Partial<Record<AgentRole, RunSpend>> };
  /** No agent can work until then, which is an ISO 8601 time. */
  waiting: { until: string; why: string } | null;
  /** What `deliver` or `apply --pr` has done. `withheld` says why `deliver` pushed nothing. */
  pushed: { branch: string | null; url: string | null; withheld: string | null } | null;
  /** In step mode: the attempt that waits for the calling agent, or the question for its sub-agent. */
  attempt?: number;
  workspace?: string;
  brief?: string;
  asked?: { snapshot: string; folder: string; question: string; again?: boolean };
  /** Why to believe best, beyond that its checks pass. */
  evidence: string[];
  /** What this result does not show. */
  uncovered: string[];
}

export interface RunAttempt {
  n: number;
  verdict: Verdict;
  summary: string;
  dropped: string[];
  /** The agent's name, `command`, or in step mode `caller`. */
  maker: string;
  /** What its maker spent. */
  spend: RunSpend;
}

export interface RunSpend {
  tokens: number;
  /** US dollars. An unknown cost is null, never 0. */
  cost: number | null;
  /** How many turns have no known cost. With any, `cost` is a lower bound. */
  unpriced: number;
}

export function jsonOf(view: RunView): Run {
  const { run, outcome, reason, running, risk, basis, workers, holdouts, flaky, sandbox, refusedHosts, next } = view;
  const { contract, best, ledger, wait, pushed } = view;
  const { attempts, ms, since: _, ...spend } = view.spend;
  const metric = best.scores?.metric ? median(best.scores.metric.samples) : null;
  const weaker = best.review?.bySubAgent ?? false;
  return {
    ...{ run, goal: contract.goal, outcome, reason, running, risk, basis },
    best: { attempt: best.attempt, snapshot: best.snapshot, metric },
    review: best.review ? { by: weaker ? 'sub-agent' : 'checker', passed: best.review.passed, weaker } : null,
    attempts: view.attempts.flatMap(({ n, verdict, summary = '', candidate, makerName, usage }) => {
      const dropped = candidate?.dropped.map((edit) => edit.path) ?? [];
      return verdict ? { n, verdict, summary, dropped, maker: makerName, spend: usage } : [];
    }),
    items: view.items?.map(({ id, run, outcome, reason }) => ({ id, run, outcome, reason })),
    unworked: view.unworked,
    claims: ledger && claimsOf(ledger),
    health: ledger && healthOf(ledger),
    gates: view.gates.map(({ id, summary }) => ({ id, summary })),
    spend: { attempts, seconds: Math.round(ms / 1000), ...spend },
    waiting: wait ? { until: new Date(wait.until).toISOString(), why: wait.why } : null,
    pushed: pushed
      ? { branch: pushed.branch ?? null, url: pushed.url ?? null, withheld: pushed.withheld ?? null }
      : null,
    ...{ workers, holdouts, flaky, sandbox, refusedHosts },
    evidence: view.evidence.map(({ text }) => text),
    untested: view.untested,
    uncovered: view.notes.map(({ text }) => text),
    next,
  };
}
