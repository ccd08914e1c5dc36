import { titleOf } from '../core/agent.ts';
import { tally } from '../core/audit/claims.ts';
import type { Budget } from '../core/contract.ts';
import { applyCommand, nameOfWork } from '../core/delivery.ts';
import { type Metric, nameOf, spread } from '../core/metric.ts';
import type { Tally } from '../core/spend.ts';
import type { Wait } from '../core/turn.ts';
import { tallyText } from '../core/verdict/diagnostics.ts';
import type { Advice } from '../core/verdict/review.ts';
import { lacksProof, progress, type Scores } from '../core/verdict/scores.ts';
import { clip, count, dollars, duration, grouped, some } from '../core/words.ts';
import { atMost, type Marked, type MarkedRow, marked, present, type Row, row } from '../text/rows.ts';
import type { ItemView } from './items.ts';
import type { AttemptView, RunView } from './model.ts';

const SHOWN_DROPPED = 5;
const SHOWN_FILES = 40;

export type { Row };

/** "1 of 2 checks and 14 of 20 tests pass; ms is 180". */
export function scoresText(scores: Scores, metric?: Metric): string {
  const checks = scores.checks.filter((check) => check.role === 'check');
  // Where a proof is the goal, the project's tests are a guard.
  const suites = checks.length === 0 && scores.proofs ? scores.checks : checks;
  const passed = suites.reduce((sum, { tests }) => sum + (tests?.passed ?? 0), 0);
  const ran = suites.reduce((sum, { tests }) => sum + (tests?.failed ?? 0), passed);
  const counts = [checks.length > 0 && `${progress(scores)} checks`, ran > 0 && `${passed} of ${ran} tests`];
  const score = counts.filter(Boolean).join(' and ');
  const tallies = checks.flatMap((check) => check.diagnostics ?? []);
  const parts = present([
    score && `${score} pass`,
    lacksProof(scores) ? 'no proof yet' : Boolean(scores.proofs?.length) && count(scores.proofs?.length ?? 0, 'proof'),
    ...tallies.map((tally) => `${tallyText(tally)} from ${tally.tool}`),
    metric && scores.metric && `${nameOf(metric)} is ${spread(scores.metric.samples, metric.unit)}`,
  ]);
  return parts.join('; ') || (scores.checks.length > 0 ? `${passing(scores)} guards pass` : 'no check runs');
}

/** What a run has to show, in one line. */
export function scoreText({ items, ledger, best, contract }: RunView): string {
  if (items) return `${items.filter(({ isDone }) => isDone).length} of ${count(items.length, 'item')} done`;
  if (ledger) return tally(ledger.rows) || 'No claim yet';
  return best.scores ? scoresText(best.scores, contract.metric) : 'Nothing is measured yet';
}

/** The time spent up to now, in whole seconds. */
export function spentMs({ spend: { ms, since } }: RunView): number {
  return Math.round((ms + (since ? Date.now() - since : 0)) / 1000) * 1000;
}

/** What is spent, each figure against its limit. */
export function spendText(view: RunView): string {
  const { spend, budget, items, contract } = view;
  const { attempts } = spend;
  const of = (limit: number | null, format: (amount: number) => string): string =>
    limit === null ? '' : ` of ${format(limit)}`;
  const isPaid = view.attempts.length + attempts > 0 && contract.mode !== 'ops';
  const ofAll = budget.attempts !== null && !items && `${grouped(attempts)} of ${count(budget.attempts, 'attempt')}`;
  return present([
    ofAll || count(attempts, 'attempt'),
    `${duration(spentMs(view))}${of(budget.timeMs, duration)}`,
    spend.tokens > 0 && `${grouped(spend.tokens)}${of(budget.tokens, grouped)} tokens`,
    spend.cost === null ? isPaid && costText(spend) : `${costText(spend)}${of(budget.cost, dollars)}`,
  ]).join(', ');
}

export function costText({ cost, unpriced }: Tally): string {
  return cost === null ? 'cost unknown' : `${unpriced > 0 ? 'at least ' : ''}${dollars(cost)}`;
}

export function roleSpend({ spend }: RunView): string[] {
  const roles = Object.entries(spend.roles);
  if (roles.length < 2 || spend.tokens === 0) return [];
  return roles.map(([role, tally]) => `  ${role}: ${count(tally.tokens, 'token')}, ${costText(tally)}`);
}

/** Who has an attempt that is under way. */
export function makingRow({ contract }: Pick<RunView, 'contract'>, { n, agent }: RunView['making'][number]): Row {
  return [`Attempt ${n}`, `${agent && contract.makers.length > 1 ? titleOf(agent) : 'the maker'} is working`];
}

/** Which worker has which step. */
export function assignmentLines({ items, workers = [] }: RunView): string[] {
  return workers
    .map(({ worker, run, step }) => {
      const item = items?.find((one) => one.run === run);
      return `${worker ?? 'waiting for a worker'}: ${step}${item ? `, of item ${clip(item.id, 60)}` : ''}`;
    })
    .sort();
}

/** "until Fri 08:03, 2h 5m from now". */
export function untilText({ until }: Wait): string {
  const time = new Date(until).toLocaleString('en-GB', { weekday: 'short', hour: '2-digit', minute: '2-digit' });
  const left = Math.ceil((until - Date.now()) / 1000);
  return `until ${time}${left > 0 ? `, ${duration(left * 1000)} from now` : ''}`;
}

export function limitsText({ attempts, timeMs, cost, tokens }: Budget): string {
  return present([
    attempts !== null && count(attempts, 'attempt'),
    timeMs !== null && duration(timeMs),
    cost !== null && dollars(cost),
    tokens !== null && count(tokens, 'token'),
  ]).join(' or ');
}

type Told = Pick<AttemptView, 'n' | 'verdict' | 'summary' | 'candidate' | 'reply' | 'proposals' | 'refused'>;

export function attemptRow(attempt: Told): MarkedRow {
  const { n, verdict, summary = '' } = attempt;
  const told = verdict ? marked(verdict, clip(summary, 600)) : 'handed in, not yet checked';
  return [`Attempt ${n}`, told, ...attemptDetails(attempt)];
}

export function attemptDetails({ candidate, reply, proposals = [], refused = [] }: Told): (string | Marked)[] {
  const amended = candidate?.amended ? [`amends ${some(candidate.amended)}: ${clip(reply.amend ?? '', 200)}`] : [];
  const actions = [
    ...proposals.map(({ name, result }) => `action ${name}: ${clip(result?.text ?? 'not carried out', 200)}`),
    ...refused.map((why) => `action refused: ${why}`),
  ];
  const drop = (what: string): Marked => ({ status: 'dropped', rest: ` ${what}` });
  const dropped = [
    ...(candidate?.dropped ?? []).map((edit) => drop(`${clip(edit.path, 200)}: ${edit.why}`)),
    ...(candidate?.ignoredWork ?? []).map((file) => drop(`${clip(file, 200)}: the project ignores it`)),
  ];
  return [...amended, ...actions, ...atMost(dropped, SHOWN_DROPPED, (n) => drop(`${n} more`))];
}

export function itemLine(item: ItemView): Marked {
  return itemTitle(item, item.outcome && !item.isDone ? ` (${clip(item.reason, 300)})` : '');
}

export function itemTitle({ id, task, status }: ItemView, after = ''): Marked {
  return marked(status, clip(task ? `${id}. ${task}` : id, 80) + after);
}

export function outcomeRow({ status, reason, hint }: RunView): MarkedRow {
  return ['Outcome', marked(status, clip(reason, 1200)), ...(hint?.split('\n') ?? [])];
}

/** "2 of 3". */
export function passing({ checks }: Pick<Scores, 'checks'> = { checks: [] }): string {
  return `${checks.filter(({ passed }) => passed).length} of ${checks.length}`;
}

export function appliedLines({ run, deliveries, attempts, items = [] }: RunView): string[] {
  const all = count(items.length, items[0]?.task ? 'task' : 'item');
  return deliveries.map((one) => {
    const verdict = attempts.find(({ n }) => n === one.attempt)?.verdict;
    const named = one.taken && `${nameOfWork(one)} (${verdict ? `${verdict}, ` : ''}taken by hand)`;
    const what = one.items === undefined ? [named || nameOfWork(one)] : present([`${one.items} of ${all}`, named]);
    const where = one.to === 'branch' ? `the branch ${one.branch}` : 'your files';
    const again = one.taken ? applyCommand(one, run) : 'apply';
    const fate = one.done ? (one.isReplaced ? ', since replaced' : '') : `, cut short: ${again} again, or undo`;
    return `${what.join(' and ')} to ${where}${fate}`;
  });
}

export function deliveryRows(view: RunView): Row[] {
  const { applied, deliveries, applyRest, undo, pushed, best, sandbox, contract } = view;
  const lines = appliedLines(view);
  // Only a sandbox around all of a run keeps it from the user's files. In step mode none stands around the maker.
  const isSure = sandbox !== null && sandbox !== 'none' && contract.mode !== 'step';
  if (applied === 'no' && !pushed && best.hasChanged)
    lines.push(isSure ? 'Not yet: your files are untouched.' : 'Not yet.');
  if (applied === 'partly' && deliveries.at(-1)?.taken) {
    if (best.hasChanged) lines.push(applyRest ? `For best in its place: ${applyRest}` : 'Best is not applied.');
  } else if (applied === 'partly') lines.push(applyRest ? `For the rest: ${applyRest}` : 'The rest is not applied.');
  return [['Applied', ...lines], row('To take back', undo), pushed ? pushedRow(pushed) : ['Pushed']];
}

function pushedRow({ remote, branch, url, withheld, isWhole, ...work }: NonNullable<RunView['pushed']>): Row {
  if (withheld) return ['Pushed', `Nothing. ${withheld}`];
  const what = work.taken ? `${nameOfWork(work)} (taken by hand) as ` : '';
  return row('Pushed', `${what}${branch}, to ${remote}${isWhole ? '' : '; its pull request is not written yet'}`, url);
}

export function adviceText({ seat, text, empty, votes }: Advice): string {
  return `${seat}${votes === undefined ? '' : `, ${count(votes, 'vote')}`}: ${text ? clip(text, 300) : `it did not answer: ${empty}`}`;
}

export function headRows({ run, contract }: Pick<RunView, 'run' | 'contract'>): Row[] {
  return [
    ['Run', run],
    ['Goal', clip(contract.goal, 300)],
  ];
}

export function fileRow(files: { path: string; change: string }[]): Row {
  const lines = files.map(({ path, change }) => `${change.padEnd(9)}${path}`);
  return ['Files', ...atMost(lines, SHOWN_FILES)];
}
