import { type Agent, type Budget, type Metric, TITLES } from '../core/contract.ts';
import { tallyText } from '../core/diagnostics.ts';
import { nameOf, spread } from '../core/metric.ts';
import type { Advice } from '../core/review.ts';
import type { Tally } from '../core/spend.ts';
import { progress, type Standing } from '../core/standing.ts';
import { type Attempt, holdoutsAsked, type State } from '../core/state.ts';
import type { Wait } from '../core/turn.ts';
import { clip, count, dollars, duration, grouped, some } from '../core/words.ts';
import { claimLines, healthText } from './audit.ts';
import { notAppliedText } from './confinement.ts';
import { itemLines } from './items.ts';
import { attemptsOf, runOf, type Seen } from './run.ts';

const SHOWN_DROPPED = 5;
const SHOWN_ITEMS = 12;
const SHOWN_FILES = 40;

/** A label and what stands beside it. Views are rows of plain text, and the terminal lays them out. */
export type Row = [label: string, ...lines: string[]];

/** "1 of 2 checks and 14 of 20 tests pass; ms is 180". */
export function standingText(standing: Standing, metric?: Metric): string {
  const checks = standing.checks.filter((check) => check.role === 'check');
  // Where a proof is the goal, the project's tests are a guard.
  const suites = checks.length === 0 && standing.proofs ? standing.checks : checks;
  const passed = suites.reduce((sum, { tests }) => sum + (tests?.passed ?? 0), 0);
  const ran = suites.reduce((sum, { tests }) => sum + (tests?.failed ?? 0), passed);
  const scores = [checks.length > 0 && `${progress(standing)} checks`, ran > 0 && `${passed} of ${ran} tests`];
  const score = scores.filter(Boolean).join(' and ');
  const tallies = checks.flatMap((check) => check.diagnostics ?? []);
  const parts = [
    score && `${score} pass`,
    standing.proofs && (standing.proofs.length > 0 ? count(standing.proofs.length, 'proof') : 'no proof yet'),
    ...tallies.map((tally) => `${tallyText(tally)} from ${tally.tool}`),
    metric && standing.metric && `${nameOf(metric)} is ${spread(standing.metric.samples)}`,
  ];
  return parts.filter(Boolean).join('; ') || 'guards only';
}

/** What is spent, each figure against its limit. */
export function spendText(state: State, moreMs = 0): string {
  const { spend, budget, list, contract } = state;
  const attempts = attemptsOf(state);
  const of = (limit: number | null, format: (amount: number) => string): string =>
    limit === null ? '' : ` of ${format(limit)}`;
  const tokens = `${grouped(spend.tokens)}${of(budget.tokens, grouped)} tokens`;
  return [
    budget.attempts === null || list
      ? count(attempts, 'attempt')
      : `${grouped(attempts)} of ${count(budget.attempts, 'attempt')}`,
    `${duration(Math.round((spend.ms + moreMs) / 1000) * 1000)}${of(budget.timeMs, duration)}`,
    ...(spend.tokens > 0 ? [tokens] : []),
    ...((attempts > 0 && contract.mode !== 'ops') || spend.cost !== null
      ? [`${costText(spend)}${spend.cost === null ? '' : of(budget.cost, dollars)}`]
      : []),
  ].join(', ');
}

export function costText({ cost, unpriced }: Tally): string {
  return cost === null ? 'cost unknown' : `${unpriced > 0 ? 'at least ' : ''}${dollars(cost)}`;
}

function roleSpend({ spend }: State): string[] {
  const roles = Object.entries(spend.roles);
  if (roles.length < 2 || spend.tokens === 0) return [];
  return roles.map(([role, tally]) => `  ${role}: ${count(tally.tokens, 'token')}, ${costText(tally)}`);
}

export function titleOf(agent: Agent): string {
  if ('command' in agent) return clip(agent.command, 80);
  return `${TITLES[agent.agent]}${agent.model ? ` (${clip(agent.model, 60)})` : ''}`;
}

/** Who has an attempt that is under way. */
export function makingRow({ contract }: State, { n, maker }: { n: number; maker: number }): [string, string] {
  const agent = contract.makers[maker];
  return [`Attempt ${n}`, `${agent && contract.makers.length > 1 ? titleOf(agent) : 'the maker'} is working`];
}

/** Which worker has which step. */
export function dutyLines({ list }: State, { duties = [] }: Seen): string[] {
  return duties
    .map(({ worker, run, step }) => {
      const item = list?.items.find((one) => one.run === run);
      return `${worker ?? 'waiting for a worker'}: ${step}${item ? `, of item ${clip(item.id, 60)}` : ''}`;
    })
    .sort();
}

export function makingRows(state: State): [string, string][] {
  return state.begun.filter(({ isMissed }) => !isMissed).map((making) => makingRow(state, making));
}

/** "until Fri 08:03, 2h 5m from now". */
export function untilText({ until }: Wait): string {
  const time = new Date(until).toLocaleString('en-GB', { weekday: 'short', hour: '2-digit', minute: '2-digit' });
  const left = Math.ceil((until - Date.now()) / 1000);
  return `until ${time}${left > 0 ? `, ${duration(left * 1000)} from now` : ''}`;
}

export function limitsText({ attempts, timeMs, cost, tokens }: Budget): string {
  const limits = [
    attempts !== null && count(attempts, 'attempt'),
    timeMs !== null && duration(timeMs),
    cost !== null && dollars(cost),
    tokens !== null && count(tokens, 'token'),
  ];
  return limits.filter(Boolean).join(' or ');
}

export function attemptRow({ n, verdict, summary = '', candidate, reply, proposals = [], refused = [] }: Attempt): Row {
  const amended = candidate?.amended ? [`amends ${some(candidate.amended)}: ${clip(reply.amend ?? '', 200)}`] : [];
  const actions = [
    ...proposals.map(({ name, result }) => `action ${name}: ${clip(result?.text ?? 'not carried out', 200)}`),
    ...refused.map((why) => `action refused: ${why}`),
  ];
  const dropped = [
    ...(candidate?.dropped ?? []).map((edit) => `dropped ${clip(edit.path, 200)}: ${edit.why}`),
    ...(candidate?.ignoredWork ?? []).map((file) => `dropped ${clip(file, 200)}: the project ignores it`),
  ];
  const rest = dropped.length > SHOWN_DROPPED ? [`dropped ${dropped.length - SHOWN_DROPPED} more`] : [];
  const told = verdict ? `${verdict}: ${clip(summary, 600)}` : 'handed in, not yet judged';
  return [`Attempt ${n}`, told, ...amended, ...actions, ...dropped.slice(0, SHOWN_DROPPED), ...rest];
}

/** How a run stands or ended: the outcome, the reason, what was not covered, and what to type. */
export function outcomeRows(state: State, seen: Seen): Row[] {
  const { outcome, reason, risk, basis, gates, uncovered, next } = runOf(state, seen);
  const { best, end, deliveries, contract } = state;
  const applied = deliveries.map((delivery) => {
    const where = delivery.to === 'branch' ? `the branch ${delivery.branch}` : 'your files';
    return `${state.list ? 'the joined work' : `attempt ${delivery.attempt}`} to ${where}${delivery.done ? '' : ', cut short: apply again, or undo'}`;
  });
  return [
    [
      'Outcome',
      `${outcome ?? (seen.running ? 'running' : contract.mode === 'step' ? 'open' : 'stopped')}: ${clip(reason, 1200)}`,
      ...(end?.hint ? end.hint.split('\n') : []),
    ],
    ['Waiting', ...(state.wait ? [untilText(state.wait)] : [])],
    ...resultRows(state),
    ['Holdouts', ...holdoutLines(state)],
    [
      'Risk',
      ...(risk >= 'T2'
        ? [`${risk}, ${basis}${state.riskReasons.length > 0 ? `: ${some(state.riskReasons, 2)}` : ''}`]
        : []),
    ],
    [
      'Gates',
      ...gates.map(({ id, summary }) => (reason.includes(summary) ? `${id} waits` : `${id} waits: ${summary}`)),
    ],
    ['Spent', spendText(state), ...roleSpend(state)],
    ['Not covered', ...uncovered],
    [
      'Applied',
      ...(applied.length === 0 && !state.pushed && best.snapshot !== state.baseline.snapshot
        ? [notAppliedText(state)]
        : applied),
    ],
    ['To take back', ...(deliveries.at(-1)?.done ? [`pawl undo${seen.alone ? '' : ` --run ${state.run}`}`] : [])],
    ['Pushed', ...pushedLines(state)],
    ['Next', ...next],
  ];
}

function resultRows(state: State): Row[] {
  const { best, list, ledger, contract } = state;
  if (list) return [['Items', ...itemLines(list, SHOWN_ITEMS)]];
  if (ledger)
    return [
      ['Claims', ...claimLines(ledger, SHOWN_ITEMS)],
      ['Health', healthText(state)],
    ];
  const which = best.attempt === 0 ? 'the baseline' : `attempt ${best.attempt}`;
  return [['Best', best.standing ? `${which}: ${standingText(best.standing, contract.metric)}` : which]];
}

function pushedLines({ pushed }: State): string[] {
  if (!pushed) return [];
  const { remote, branch, url, withheld, isWhole } = pushed;
  if (withheld) return [`Nothing. ${withheld}`];
  return [`${branch}, to ${remote}${isWhole ? '' : '; its pull request is not written yet'}`, ...(url ? [url] : [])];
}

function holdoutLines(state: State): string[] {
  const { held } = state.best;
  if (!held) return [];
  const passing = held.checks.filter((check) => check.passed).length;
  return [
    `${passing} of ${held.checks.length} pass on best; candidates were put to them ${count(holdoutsAsked(state), 'time')}`,
  ];
}

export function adviceRow(advice: Advice[] = []): Row {
  const seat = ({ seat, text, empty, votes }: Advice): string =>
    `${seat}${votes === undefined ? '' : `, ${count(votes, 'vote')}`}: ${text ? clip(text, 300) : `the seat is empty: ${empty}`}`;
  return ['Council', ...advice.map(seat)];
}

export function headRows({ run, contract }: State): Row[] {
  return [
    ['Run', run],
    ['Goal', clip(contract.goal, 300)],
  ];
}

export function fileRow(files: { path: string; change: string }[]): Row {
  const rest = files.length > SHOWN_FILES ? [`and ${files.length - SHOWN_FILES} more`] : [];
  return ['Files', ...files.slice(0, SHOWN_FILES).map(({ path, change }) => `${change.padEnd(9)}${path}`), ...rest];
}
