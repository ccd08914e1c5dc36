import { type Environment, sandboxOf } from '../agents/environment.ts';
import type { Contract } from '../core/contract.ts';
import type { State } from '../core/state.ts';
import type { Scores } from '../core/verdict/scores.ts';
import { count, some } from '../core/words.ts';
import { present, type Row, row } from '../text/rows.ts';
import { accountLines } from './agents.ts';
import { makersText, NO_MAKER, reviewCost, reviewerLines, unaskedLines } from './assurance.ts';
import { findingLines } from './baseline.ts';
import { doneLines, proofLines } from './done.ts';
import { listNotes } from './notes.ts';
import { goalLines, itemsText, type Measured, type Preview, raceLines } from './preview.ts';
import { exposureLines } from './reach.ts';
import { limitsText, scoresText } from './text.ts';

/** The short preview. It leaves out settings and what every run shares, and never a warning of the `full` one. */
export function overviewRows({ state: own, sample: state, environment }: Measured, full: Preview): Row[] {
  const { contract, baseline, ledger } = state;
  const { scores } = baseline;
  const listed = own.list ? listNotes(own.list) : [];
  return [
    row('Goal', ...goalLines(own.contract), itemsText(own), ...listed),
    ['Done when', ...(ledger || !scores ? full.done : decidingLines(state, scores))],
    ['Now', ...(ledger || !scores ? full.baseline : [standingText(state, scores), ...findingLines(state, scores)])],
    ['Work', ...workLines(state, environment)],
    row('Cost', limitText(state, own.list !== undefined), ...accountLines(environment), !ledger && reviewCost(state)),
    ['Warnings', ...unaskedLines(own.contract), ...exposureLines(contract, environment), ...full.weaknesses],
    ['More', 'Add --full for every setting.'],
  ];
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
  const { contract, ledger } = state;
  if (contract.mode === 'ops') return [NO_MAKER];
  const maker = `Maker: ${makersText(contract)}, ${placeText(contract, environment)}.`;
  if (ledger) return [`${maker} No edit is kept.`];
  const only = contract.scope.edit.length > 0 ? ` It may edit ${some(contract.scope.edit, 8)}.` : '';
  return [maker + only, ...raceLines(contract), ...reviewerLines(state)];
}

function placeText({ mode, hosts }: Contract, environment: Environment): string {
  if (mode === 'step' || !sandboxOf(environment).sandbox) return 'in a copy';
  return `in a sandboxed copy with ${hosts ? 'a limited' : 'an open'} network`;
}

/** A run with no limit at all has a warning. */
function limitText({ budget, contract }: State, isList: boolean): string | undefined {
  const attempts = budget.attempts !== null && `${count(budget.attempts, 'attempt')}${isList ? ' for each item' : ''}`;
  const limits = present([attempts, limitsText({ ...budget, attempts: null })]).join(' or ');
  const isPaid = contract.mode === 'unattended' && budget.cost === null && budget.tokens === null;
  const open = present([budget.timeMs === null && 'time', isPaid && 'money']);
  return limits && `At most ${limits}${open.length > 0 ? `, with no cap on ${open.join(' or ')}` : ''}.`;
}
