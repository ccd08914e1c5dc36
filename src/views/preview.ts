import type { Environment } from '../agents/environment.ts';
import { titleOf } from '../core/agent.ts';
import { DOES_NOT_FIT, LENSES, type Ledger, verdictsText } from '../core/audit/claims.ts';
import type { Audit, Check, Contract } from '../core/contract.ts';
import { ownWords } from '../core/list/item.ts';
import { foundAmong } from '../core/list/plan.ts';
import { nameOf } from '../core/metric.ts';
import { named } from '../core/results.ts';
import type { State } from '../core/state.ts';
import { RISK } from '../core/verdict/risk.ts';
import type { CheckScore, Scores } from '../core/verdict/scores.ts';
import { clip, count, duration, some } from '../core/words.ts';
import { present } from '../text/rows.ts';
import { agentWeaknesses } from './agents.ts';
import { evidenceLevel, inWords, makersText, type Naming, riskLines, roleLines } from './assurance.ts';
import { UNCONFINED } from './audit.ts';
import { baselineLines } from './baseline.ts';
import { doneLines, proofLines } from './done.ts';
import { listNotes } from './notes.ts';
import { capabilityLines, sandboxLines, scopeLines } from './reach.ts';
import { limitsText, type Row } from './text.ts';
import { cureLines, weaknesses } from './weaknesses.ts';

const KEEP: Record<Contract['keep'], string> = {
  repair: 'the last attempt while repairs bring something new, and else at best',
  better: 'best',
  'no-worse': 'best, or a later attempt that was no worse',
  always: 'the last attempt, whatever its verdict',
};

/** What a run would do, and what it cannot promise. This shape is public: each field is lines of text. */
export type Preview = Record<Field, string[]>;
type Field =
  | 'objective'
  | 'done'
  | 'scope'
  | 'risk'
  | 'capabilities'
  | 'roles'
  | 'evidence'
  | 'loop'
  | 'stop'
  | 'baseline'
  | 'weaknesses';

export interface Measured {
  state: State;
  /** The state whose baseline is shown: for a list, its first item's. */
  sample: State;
  environment: Environment;
}

export function previewOf({ state: own, sample: state, environment }: Measured, name: Naming = inWords): Preview {
  const { contract } = state;
  const scores = state.baseline.scores ?? { checks: [], evidence: '', signature: '' };
  const usual = {
    objective: [...goalLines(own.contract), ...listLines(own)],
    done: [...doneLines(contract, scores), ...proofLines(contract)],
    scope: scopeLines(contract),
    risk: riskLines(state, name),
    capabilities: [...capabilityLines(state, environment), ...sandboxLines(contract, environment)],
    roles: roleLines(state, name),
    evidence: [...evidenceLines(state, scores), evidenceLevel(state, name)],
    loop: [
      `Each attempt starts at ${startText(contract)}. A gain must hold in two clean copies.`,
      ...raceLines(contract),
    ],
    stop: [stopLine(state)],
    baseline: state.baseline.scores ? baselineLines(state, scores) : [],
    weaknesses: weaknesses(state, scores, environment),
  };
  return contract.audit && state.ledger
    ? {
        ...usual,
        ...auditFields(state, contract.audit, state.ledger, environment),
        risk: [`${name('T1', RISK.T1)}: the only result is a ledger.`],
      }
    : usual;
}

function auditFields(
  { contract, budget }: State,
  audit: Audit,
  ledger: Ledger,
  environment: Environment,
): Partial<Preview> {
  const choice = environment.sandbox;
  const pins = Object.keys(audit.pins).map(
    (name) => `${name}: ${ledger.pins[name] ?? 'its command failed, so it pins nothing'}`,
  );
  return {
    done: ['Two rounds bring no new claim, and each lens has had its turn.'],
    scope: [`Claims of ${some(ledger.files, 5)}. No edit is kept.`],
    roles: [`Maker: ${makersText(contract)}. Its probes decide, and its word does not.`],
    evidence: [`${verdictsText(audit).join('; ')}. Any other result is ${DOES_NOT_FIT}, and goes to you.`],
    loop: [`Lenses: ${some(audit.lenses, 5) || `none. On offer: ${Object.keys(LENSES).join(', ')}`}.`],
    stop: [`After two rounds with no new claim, or ${limitsText(budget) || 'no limit'}.`],
    baseline: [`${count(ledger.files.length, 'file')} in the subject.`, ...pins],
    weaknesses: [
      ...(choice.sandbox ? [] : [UNCONFINED, ...cureLines(choice)]),
      'An agent writes each claim and its probe, and the two may not match. Read the probes of the rows that matter.',
      ...agentWeaknesses(environment, budget),
    ],
  };
}

export function previewRows(preview: Preview): Row[] {
  return Object.entries(preview).map(([field, lines]) => [field.charAt(0).toUpperCase() + field.slice(1), ...lines]);
}

export function goalLines({ goal, not }: Contract): string[] {
  return present([clip(goal, 600), not && `Not: ${clip(not, 300)}`]);
}

export function itemsText({ list, contract: { discover } }: State): string | undefined {
  if (!list || !discover) return undefined;
  if (list.items.length === 0) return 'There is nothing to do.';
  const titles = foundAmong(list.items).map((item) => clip(ownWords(item) ?? item.id, 60));
  const how = 'tasks' in discover ? 'in order' : `${discover.workers} at a time`;
  return `${count(titles.length, 'item')}, ${how}: ${some(titles, 5)}`;
}

function listLines(state: State): string[] {
  const { list } = state;
  if (!list) return [];
  return present([
    itemsText(state),
    foundAmong(list.items).length < list.items.length &&
      'Then the whole is measured, and any checker reads it against the plan. Any gate is asked once, at the end.',
    list.items.length > 0 && 'Each has its own attempts. Time, cost and tokens are for all. Below is the first.',
    ...listNotes(list),
  ]);
}

export function raceLines({ candidates = [], makers, budget }: Contract): string[] {
  if (candidates.length === 0) return [];
  const who = makers.length > 1 ? `: ${some(candidates.flatMap((place) => makers[place] ?? []).map(titleOf), 8)}` : '';
  const races =
    budget.attempts === null
      ? ''
      : `, so the budget is ${count(Math.ceil(budget.attempts / candidates.length), 'race')}`;
  return [
    `${candidates.length} makers race${who}. Each is an attempt${races}. The best is kept, and other gains are merged onto it.`,
  ];
}

function stopLine({ contract, budget }: State): string {
  const { metric } = contract;
  const limits = [limitsText(budget), budget.stall !== null && `${budget.stall} in a row that bring nothing new`];
  const stops = limits.filter(Boolean).join(', or after ');
  const turnMs = contract.mode === 'step' ? null : budget.attemptMs;
  const turn = turnMs === null ? '' : ` A turn may take ${duration(turnMs)}.`;
  const hasLimits = contract.makers.some((maker) => 'agent' in maker);
  const waitMs = hasLimits ? budget.waitMs : null;
  const wait = waitMs === null ? '' : ` A usage limit is waited out for up to ${duration(waitMs)}.`;
  const isOpenEnded = metric && metric.target === undefined;
  if (!stops)
    return `${isOpenEnded ? 'Open-ended: only when you stop it' : 'At success'}, with no limit.${turn}${wait}`;
  return `${isOpenEnded ? 'Open-ended: it never succeeds, and ends' : 'At success,'} after ${stops}.${turn}${wait}`;
}

/** Each idea for a metric is tried by itself, and never repaired. */
function startText({ keep, metric }: Contract): string {
  return KEEP[metric && keep === 'repair' ? 'better' : keep];
}

function evidenceLines({ contract, baseline }: State, scores: Scores): string[] {
  const { metric, verifier, same } = contract;
  const results = [...scores.checks, ...(baseline.held?.checks ?? [])];
  const { name, unit } = scores.metric?.label ?? {};
  const which = `${name ? `"${clip(name, 60)}"` : 'the number'}${unit ? `, in ${unit},` : ''}`;
  const how = metric?.source === 'time' ? 'the time taken by' : `${which} printed by`;
  return present([
    ...[...contract.checks, ...contract.holdouts].map((check) => evidenceLine(check, named(results, check))),
    verifier && 'the verifier: name by name, as the baseline fixed them',
    same && 'same: its standard output, byte by byte, with a fresh PAWL_SEED for each attempt',
    metric && `${nameOf(metric)}: ${how} ${clip(metric.command, 80)}, in pairs against best until noise is ruled out`,
  ]);
}

function evidenceLine({ name, live, fail, packages }: Check, result: CheckScore | undefined): string {
  if (packages) return `${name}: their own tests, against the baseline, once the work reaches them`;
  const tools = result?.diagnostics?.map(({ tool }) => tool);
  const kinds = [
    result?.formats && `test by test (${result.formats.join(', ')})`,
    tools && `diagnostics, counted (${tools.join(', ')})`,
  ];
  const evidence = kinds.filter(Boolean).join(' and ') || `exit code${fail ? ' and FAIL rule' : ''} only`;
  return `${name}: ${evidence}${live ? ', live' : ''}`;
}
