import { shortfalls } from '../core/budget.ts';
import type { Outcome, Verdict } from '../core/events.ts';
import { waitingGates } from '../core/gates.ts';
import { isFinished } from '../core/items.ts';
import { ignoredWorkOf } from '../core/lineage.ts';
import { targetText } from '../core/metric.ts';
import { median } from '../core/noise.ts';
import { isJudged } from '../core/risk.ts';
import { openChecks } from '../core/standing.ts';
import { type Attempt, attemptAt, holdoutsAsked, isPushed, owesDelivery, type State } from '../core/state.ts';
import type { AgentRole } from '../core/turn.ts';
import { clip, count, some } from '../core/words.ts';
import type { Duty } from '../journal/duties.ts';
import { auditNotes, claimsOf, type Health, healthOf, type RunClaim } from './audit.ts';
import { confinementNotes } from './confinement.ts';
import { ignoredNotes, itemsOf, listNotes, type RunItem } from './items.ts';

/** A run, as `--json` prints it and the library returns it. This shape is public. */
export interface Run {
  run: string;
  goal: string;
  /** Null while the run is open. */
  outcome: Outcome | null;
  reason: string;
  /** A process is working on it now. */
  running: boolean;
  risk: 'T0' | 'T1' | 'T2' | 'T3';
  basis: 'verified' | 'judged';
  /** Attempt 0 is the baseline. */
  best: { attempt: number; snapshot: string; metric: number | null };
  attempts: RunAttempt[];
  /** Only in a list, whose attempts are in its items' own runs. */
  items?: RunItem[];
  /** Only in an audit. */
  claims?: RunClaim[];
  health?: Health;
  gates: { id: string; summary: string }[];
  spend: RunSpend & { attempts: number; seconds: number; roles: Partial<Record<AgentRole, RunSpend>> };
  /** No agent can work until then, which is an ISO 8601 time. */
  waiting: { until: string; why: string } | null;
  /** Only on a fleet: the steps that are out, and who has each. */
  workers?: Duty[];
  /** How often a candidate was put to the holdouts. Null without any. */
  holdouts: { asked: number } | null;
  /** The tests and checks that both passed and failed on one snapshot. */
  flaky: string[];
  /** What `deliver` or `apply --pr` has done. `withheld` says why `deliver` pushed nothing. */
  pushed: { branch: string | null; url: string | null; withheld: string | null } | null;
  /** The sandbox's name, or `none` if any part of the run had none. Null where that is not on record. */
  sandbox: string | null;
  /** The hosts that a command asked for, and that `network` does not list. */
  refusedHosts: string[];
  /** What this result does not show. */
  uncovered: string[];
  /** The commands to type next, the likeliest first. */
  next: string[];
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

/** What a view needs to know beyond the journal. */
export interface Seen {
  running: boolean;
  /** No other run would be taken for this one, so commands need no `--run`. */
  alone: boolean;
  duties?: Duty[];
}

export function runOf(state: State, seen: Seen): Run {
  const { run, contract, end, best, wait, pushed, confined } = state;
  const { ms, ...spend } = state.spend;
  const attempts = state.attempts.flatMap((attempt) => {
    const { n, verdict, summary = '', candidate, usage } = attempt;
    const dropped = candidate?.dropped.map((edit) => edit.path) ?? [];
    return verdict ? [{ n, verdict, summary, dropped, maker: makerOf(state, attempt), spend: usage }] : [];
  });
  return {
    run,
    goal: contract.goal,
    outcome: end?.outcome ?? null,
    reason: end?.reason ?? openReason(state, seen),
    running: seen.running,
    risk: state.risk,
    basis: isJudged(contract) ? 'judged' : 'verified',
    best: {
      attempt: best.attempt,
      snapshot: best.snapshot,
      metric: best.standing?.metric ? median(best.standing.metric.samples) : null,
    },
    attempts,
    items: state.list && itemsOf(state, state.list),
    claims: state.ledger && claimsOf(state.ledger),
    health: state.ledger && healthOf(state.ledger),
    gates: waitingGates(state).map(({ id, summary }) => ({ id, summary })),
    spend: { attempts: state.list ? attemptsOf(state) : attempts.length, seconds: Math.round(ms / 1000), ...spend },
    waiting: wait ? { until: new Date(wait.until).toISOString(), why: wait.why } : null,
    workers: contract.fleet && (seen.duties ?? []),
    holdouts: contract.holdouts.length > 0 ? { asked: holdoutsAsked(state) } : null,
    flaky: flakyNames(state),
    pushed: pushed
      ? { branch: pushed.branch ?? null, url: pushed.url ?? null, withheld: pushed.withheld ?? null }
      : null,
    sandbox: confined ? ('name' in confined ? confined.name : 'none') : null,
    refusedHosts: state.refusedHosts ?? [],
    uncovered: [...uncovered(state), ...confinementNotes(state)],
    next: nextCommands(state, seen),
  };
}

export function makerOf({ contract }: State, attempt: Attempt): string {
  const maker = contract.makers[attempt.maker];
  if (maker) return 'agent' in maker ? maker.agent : 'command';
  return contract.mode === 'ops' ? 'none' : 'caller';
}

export function attemptsOf({ list, attempts }: State): number {
  return list ? list.items.reduce((sum, { latest }) => sum + (latest?.attempts ?? 0), 0) : attempts.length;
}

export function flakyNames({ flaky }: State): string[] {
  return flaky.map(({ check, test }) => test ?? check);
}

function openReason({ contract, wait, errands, list, begun: [making] }: State, { running }: Seen): string {
  if (running) return wait ? `The run is waiting: ${wait.why}` : 'The run is working.';
  const hasOpenItem = list?.items.some(({ run, result }) => run && !result);
  if (contract.fleet && (hasOpenItem || Object.keys(errands).length > 0)) {
    return 'The run was stopped, and nothing is lost. Workers go on with any steps that they have, unless pawl stop has cancelled them.';
  }
  if (contract.mode !== 'step') return 'The run was stopped before it ended. Nothing is lost.';
  return making ? `Attempt ${making.n} has begun.` : 'The goal is not met yet.';
}

function uncovered(state: State): string[] {
  const { best, contract, attempts, end } = state;
  if (state.ledger) return auditNotes(state);
  if (state.list) return listNotes(state.list);
  if (!best.standing) return ['Nothing has been measured yet.'];
  const { checks } = best.standing;
  const notes = openChecks(best.standing).map(({ name, why, tests }) => {
    const failing = tests?.failed ? `: ${some(tests.failing, 3, tests.failed)}` : '';
    return `Check "${name}" does not pass (${why})${failing}`;
  });
  for (const { name, why } of checks.filter(({ role, passed }) => role === 'guard' && !passed)) {
    notes.push(`Guard "${name}" has old failures, which were tolerated (${why}).`);
  }
  const { metric } = contract;
  if (metric?.target !== undefined && !best.standing.metric?.met)
    notes.push(`The target is not met: ${targetText(metric)}.`);
  for (const { name, why } of best.held?.checks.filter(({ passed }) => !passed) ?? []) {
    notes.push(`Holdout "${name}" does not pass (${why}).`);
  }
  if (state.flaky.length > 0) {
    notes.push(
      `Flaky, so neither gain nor regression: ${some(flakyNames(state))}. To hunt one, give its check "times".`,
    );
  }
  const skipped = checks.reduce((sum, check) => sum + (check.tests?.skipped ?? 0), 0);
  if (skipped > 0) notes.push(`${count(skipped, 'test')} did not run, being skipped.`);
  const blind = checks.filter((check) => !check.formats && !check.diagnostics).map((check) => `"${check.name}"`);
  if (blind.length > 0) notes.push(`No per-test results came from ${some(blind)}.`);
  const dropped = attemptAt(state, best.attempt)?.candidate?.dropped.map((edit) => edit.path) ?? [];
  if (dropped.length > 0) notes.push(`Best lacks the maker's edits to ${some(dropped)}, which were dropped.`);
  notes.push(...ignoredNotes(ignoredWorkOf(state), state.run));
  const review = state.reviews[best.snapshot];
  if (best.standing.proofs?.length === 0) notes.push('No new test proves the goal yet.');
  for (const { name, result } of attempts.flatMap(({ proposals = [] }) => proposals)) {
    if (result?.ok === false) notes.push(`The action "${name}" did not succeed: ${clip(result.text, 200)}`);
  }
  for (const { text } of review?.findings ?? []) notes.push(`The checker notes: ${clip(text, 300)}`);
  if (contract.not && !review) notes.push('Nothing checked the "not" rule.');
  if (end?.outcome === 'no-op') notes.push('If there is work to do, no check shows it. With --prove, a new test must.');
  else if (review) notes.push("Whatever the checks do not test rests on the checker's judgement.");
  else if (best.attempt > 0) notes.push('Whatever the checks do not test: nobody has reviewed the diff.');
  return notes;
}

function nextCommands(state: State, { running, alone }: Seen): string[] {
  const { end, best, baseline, attempts, deliveries, run } = state;
  const pawl = (command: string): string => `pawl ${command}${alone ? '' : ` --run ${run}`}`;
  const { mode, item } = state.contract;
  if (item) return [`pawl show ${attempts.length} --run ${run}`, `pawl status --run ${run.split('.')[0]}`];
  const gates = waitingGates(state);
  const which = gates.length > 1 ? '--all' : gates[0]?.id;
  const decide = which ? [pawl(`approve ${which}`), pawl(`reject ${which} --why "…"`)] : [];
  if (running && !end) return [...decide, pawl('log --follow'), pawl('stop')];
  if (!end && mode === 'step') {
    const last = attempts.at(-1);
    const learning = last?.verdict && last.verdict !== 'promoted' ? ' --lesson "…"' : '';
    const isPending = state.begun.length > 0 || (last && !last.verdict);
    return [pawl(isPending ? 'evaluate' : `begin --hypothesis "…" --approach "…"${learning}`), ...decide];
  }

  const more = shortfalls(state).map(({ key, more }) => ` --${key} ${more}`);
  const isApplied = deliveries.some((delivery) => delivery.done && delivery.attempt === best.attempt);
  const hasWork = best.snapshot !== baseline.snapshot || baseline.earlier;
  const deliver = hasWork && !isApplied ? [pawl('diff'), pawl('apply')] : [];
  if (state.ledger) {
    const goOn = end?.outcome === 'success' ? [] : [pawl(`resume${more.join('')}`)];
    return [pawl('audit export'), pawl('audit keep'), ...goOn, pawl('audit recheck')];
  }
  if (owesDelivery(state)) return [pawl('diff'), pawl('resume')];
  if (end?.outcome === 'success') return isPushed(state) && !isApplied ? [pawl('diff')] : deliver;
  const prove = `pawl ${mode === 'step' ? 'start' : 'run'} "GOAL" --prove`;
  if (end?.outcome === 'no-op') return state.list || mode === 'ops' ? deliver : [...deliver, prove];
  const failed = state.list?.items.find((item) => item.result && !isFinished(item) && !item.result.gates.length);
  if (failed) {
    const attempts = failed.result?.outcome === 'exhausted' ? ` --attempts ${2 * (state.budget.attempts ?? 5)}` : '';
    return [...decide, `pawl log --run ${failed.run}`, pawl(`resume${more.join('') || attempts}`), ...deliver];
  }
  const look = end?.outcome === 'stalled' ? [pawl(`show ${attempts.length}`)] : [];
  const needsOne = end?.outcome === 'blocked' && !state.checker && state.risk >= 'T2' ? ' --checker claude' : '';
  return [...decide, ...look, pawl(`resume${more.join('')}${needsOne}`), ...(which ? [] : deliver)];
}
