import { type Environment, sandboxOf } from '../agents/environment.ts';
import { titleOf } from '../core/agent.ts';
import type { Contract } from '../core/contract.ts';
import { needsChecker } from '../core/loop/advance.ts';
import { takesSubAgent } from '../core/loop/sub-agent.ts';
import type { State } from '../core/state.ts';
import type { Scores } from '../core/verdict/scores.ts';
import { count, some } from '../core/words.ts';
import { present, type Row, row } from '../text/rows.ts';
import { payerLines } from './agents.ts';
import { makersText, NO_MAKER, reviewerLines, unaskedLines } from './assurance.ts';
import { findingLines } from './baseline.ts';
import { doneLines, proofLines } from './done.ts';
import { listNotes } from './notes.ts';
import { goalLines, itemsText, type Measured, type Preview, raceLines } from './preview.ts';
import { exposureLines } from './reach.ts';
import { limitsText, scoresText } from './text.ts';
import { JUDGED, NO_HOLDOUTS } from './weaknesses.ts';

/** The short preview: eight lines for an ordinary one-liner. Every warning that is special to this loop is in it. */
export function overviewRows({ state: own, sample: state, environment }: Measured, full: Preview): Row[] {
  const { contract, baseline, ledger } = state;
  const { scores } = baseline;
  const listed = own.list ? listNotes(own.list) : [];
  const withReviews = !ledger && state.checker !== undefined && needsChecker(state);
  const special = full.weaknesses.filter((line) => line !== NO_HOLDOUTS && line !== JUDGED);
  const usual = usualText(contract, environment, full);
  return [
    row('Goal', ...goalLines(own.contract), itemsText(own), ...listed),
    ['Done when', ...(ledger || !scores ? full.done : decidingLines(state, scores))],
    ['Now', ...(ledger || !scores ? full.baseline : [standingText(state, scores), ...findingLines(state, scores)])],
    ['Work', ...workLines(state, environment)],
    row('Cost', limitText(state, own.list !== undefined), ...payerLines(environment, withReviews)),
    row('Warnings', ...unaskedLines(own.contract), ...exposureLines(contract, environment), ...special, usual),
    row('More', !usual && 'Add --full for every setting.'),
  ];
}

/** The weaknesses that most runs share, in one line. */
function usualText({ hosts, mode }: Contract, environment: Environment, full: Preview): string | undefined {
  const isOpen = mode === 'unattended' && !hosts && sandboxOf(environment).sandbox;
  const found = present([
    full.weaknesses.includes(NO_HOLDOUTS) && 'No hidden tests.',
    isOpen && 'The network is open.',
  ]);
  return found.length > 0 ? `${found.join(' ')} For more, add --full.` : undefined;
}

function decidingLines({ contract, risk }: State, scores: Scores): string[] {
  const { prove, sentence, checks, metric } = contract;
  const isExcusable = prove && sentence && checks.length > 0;
  return present([
    ...doneLines(contract, scores),
    ...(isExcusable ? ['a new test proves the work, or the maker says why none can'] : proofLines(contract)),
    risk === 'T3' && 'you approve it, since the work is high-risk',
    metric && metric.target === undefined && 'Open-ended: with no target, only a limit or you can end it.',
  ]);
}

function standingText({ contract, baseline }: State, scores: Scores): string {
  const where = contract.from ? `at ${contract.from}: ` : '';
  const when = baseline.remembered === undefined ? '' : ' (from an earlier run)';
  return `${where}${scoresText(scores, contract.metric)}${when}`;
}

function workLines(state: State, environment: Environment): string[] {
  const { contract, ledger, checker } = state;
  const { mode, scope, council } = contract;
  if (mode === 'ops') return [NO_MAKER];
  const copy = mode === 'step' || !sandboxOf(environment).sandbox ? 'a copy' : 'a sandboxed copy';
  const maker = mode === 'step' ? 'The calling agent' : makersText(contract);
  if (ledger) return [`${maker} works in ${copy}. No edit is kept.`];
  const reviews = needsChecker(state) ? 'reviews' : 'reviews if it is risky';
  // What a chat's sub-agent may do takes more words.
  const isPlain = !takesSubAgent(state) && council.length === 0;
  const reviewer = isPlain ? `; ${checker ? `${titleOf(checker)} ${reviews}` : 'nobody reviews'}` : '';
  return present([
    `${maker} edits ${copy}${reviewer}.`,
    scope.edit.length > 0 && `It may edit only ${some(scope.edit, 8)}.`,
    ...raceLines(contract),
    ...(isPlain ? [] : reviewerLines(state)),
  ]);
}

/** A run with no limit at all has a warning. */
function limitText({ budget, contract }: State, isList: boolean): string | undefined {
  const attempts = budget.attempts !== null && `${count(budget.attempts, 'attempt')}${isList ? ' for each item' : ''}`;
  const limits = present([attempts, limitsText({ ...budget, attempts: null })]).join(' or ');
  const isPaid = contract.mode === 'unattended' && budget.cost === null && budget.tokens === null;
  const open = present([budget.timeMs === null && 'time', isPaid && 'money']);
  return limits && `At most ${limits}${open.length > 0 ? `, with no cap on ${open.join(' or ')}` : ''}.`;
}
