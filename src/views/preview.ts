import { profileOf } from '../agents/agents.ts';
import type { Environment } from '../agents/environment.ts';
import { sandboxOf } from '../agents/environment.ts';
import { titleOf } from '../core/agent.ts';
import { DOES_NOT_FIT, LENSES, type Ledger, verdictsText } from '../core/audit/claims.ts';
import type { Audit, Check, Contract, Use } from '../core/contract.ts';
import { ownWords } from '../core/list/item.ts';
import { foundAmong } from '../core/list/plan.ts';
import { nameOf, targetText, withUnit } from '../core/metric.ts';
import { named } from '../core/results.ts';
import type { State } from '../core/state.ts';
import type { CheckScore, Scores } from '../core/verdict/scores.ts';
import { clip, count, duration, some } from '../core/words.ts';
import { present } from '../text/rows.ts';
import { keepsCredentials } from '../workspace/access.ts';
import { withheld } from '../workspace/environment.ts';
import { accountLines, agentWeaknesses, everyone } from './agents.ts';
import { evidenceLevel, riskLines, roleLines } from './assurance.ts';
import { UNCONFINED } from './audit.ts';
import { baselineLines } from './baseline.ts';
import { listNotes } from './notes.ts';
import { limitsText, type Row } from './text.ts';
import { cureLines, weaknesses } from './weaknesses.ts';

const HOME_NOTE =
  'Of your home folder, commands see only tools, caches, their settings, neighbours that the project names and what you carry. An agent also has its own login.';
const WITHOUT_PROOF = 'it changes only docs or tests, or the maker says why no test can show it';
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

interface Measured {
  state: State;
  /** The state whose baseline is shown: for a list, its first item's. */
  sample: State;
  environment: Environment;
}

export function previewOf({ state: own, sample: state, environment }: Measured): Preview {
  const { contract } = state;
  const { goal, not } = own.contract;
  const scores = state.baseline.scores ?? { checks: [], evidence: '', signature: '' };
  const usual = {
    objective: [clip(goal, 600), ...(not ? [`Not: ${clip(not, 300)}`] : []), ...listLines(own)],
    done: doneLines(contract, scores),
    scope: scopeLines(contract),
    risk: riskLines(state),
    capabilities: [...capabilityLines(state, environment), ...sandboxLines(contract, environment)],
    roles: roleLines(state),
    evidence: [...evidenceLines(state, scores), evidenceLevel(state)],
    loop: [
      `Each attempt starts at ${startText(contract)}. A gain must hold in two clean copies.`,
      ...raceLines(contract),
    ],
    stop: [stopLine(state)],
    baseline: state.baseline.scores ? baselineLines(state, scores) : [],
    weaknesses: weaknesses(state, scores, environment),
  };
  return contract.audit && state.ledger
    ? { ...usual, ...auditFields(state, contract.audit, state.ledger, environment) }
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
    risk: ['T1: the only result is a ledger.'],
    roles: [
      `Maker: ${contract.makers.map(titleOf).join(', or else ') || 'the calling agent'}. Its probes decide, and its word does not.`,
    ],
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

function listLines({ list, contract: { discover } }: State): string[] {
  if (!list || !discover) return [];
  const titles = foundAmong(list.items).map((item) => clip(ownWords(item) ?? item.id, 60));
  const how = 'tasks' in discover ? 'in order' : `${discover.workers} at a time`;
  const lines = [
    `${count(titles.length, 'item')}, ${how}: ${some(titles, 5)}`,
    ...(titles.length < list.items.length
      ? ['Then the whole is measured, and any checker reads it against the plan. Any gate is asked once, at the end.']
      : []),
    'Each has its own attempts. Time, cost and tokens are for all. Below is the first.',
  ];
  return [...(list.items.length > 0 ? lines : ['There is nothing to do.']), ...listNotes(list)];
}

function raceLines({ candidates = [], makers, budget }: Contract): string[] {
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

function doneLines(contract: Contract, scores: Scores): string[] {
  const { checks, holdouts, verifier, metric, same, guessed, prove, sentence, rubric } = contract;
  const least = metric?.minDelta ? `, in gains of at least ${withUnit(metric.minDelta, metric.unit)}` : '';
  return [
    ...[...checks, ...holdouts].map((check) => doneLine(check, guessed)),
    ...(verifier ? [verifierLine(verifier, scores)] : []),
    ...(metric ? [`${targetText(metric)}${least}`] : []),
    ...(same ? [`${clip(same, 120)} prints what it prints on the baseline`] : []),
    ...(guessed && sentence ? ['or the maker says why those failures are unrelated, and shows its own work'] : []),
    ...(prove && checks.length > 0 ? ['a new test fails without the work, and passes with it'] : []),
    ...(prove && sentence ? [`${checks.length > 0 ? 'or' : 'no test command was found:'} ${WITHOUT_PROOF}`] : []),
    ...(rubric ? [`the checker finds that: ${clip(rubric, 300)}`] : []),
  ];
}

function verifierLine(verifier: string, { checks }: Scores): string {
  const names = checks.filter(({ formats }) => formats?.includes('verifier')).map(({ name }) => name);
  return `${clip(verifier, 120)} says true for ${some(names, 6)}`;
}

function doneLine(check: Check, guessed: boolean): string {
  const { role, name, run, fail, exit, times, halt, packages } = check;
  if (packages) {
    const tested = packages.filter(({ test }) => test).map(({ dir }) => dir || 'the root');
    if (tested.length === 0) return `${name}: each package that the work adds, or gives tests, must pass`;
    return `${name}: each that the work changes, or that depends on one, gets no worse (${some(tested, 5)})`;
  }
  const line = run.trim().replace(/\s*\n\s*/g, ' ⏎ ');
  const command = name === run ? line : `${name}: ${clip(line, 120)}`;
  const codes = exit.join() === '0' ? '' : ` with exit code ${exit.join(' or ')}`;
  const often = times > 1 ? ` ${times} times in a row` : '';
  const rule = fail ? `; FAIL is ${clip(JSON.stringify(fail), 100)}` : '';
  if (check.isBuild)
    return `${command} gets no worse (added by Pawl: it runs first in each copy, since the tests need it)`;
  if (role === 'guard') return `${command} gets no worse${halt ? ', or the run halts' : ''}${rule}`;
  const note = role === 'holdout' ? ' (a holdout)' : guessed ? ' (found by Pawl; name another with --check)' : '';
  return `${command} passes${often}${codes}${rule}${note}`;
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

function sandboxLines(contract: Contract, environment: Environment): string[] {
  const { mode, checks, network, hosts, fleet } = contract;
  const { sandbox } = sandboxOf(environment);
  const live = checks.filter((check) => check.live).map((check) => check.name);
  const access =
    keepsCredentials(contract) || !sandbox
      ? `With ${fleet ? "a worker's" : 'your'} credentials`
      : 'Live, and given only the secrets that you carry';
  const layers = sandbox?.overlays ? '' : ', with real copies of dependencies';
  return present([
    sandbox && `Sandbox: ${sandbox.name}${layers}${network ? '' : '; the checks have no network'}.`,
    sandbox && mode !== 'ops' && HOME_NOTE,
    hosts && `Network: only ${present([some(hosts, 8), "each agent's own hosts"]).join(', and ')}.`,
    ...checks.map((check) => check.hosts && `Network of ${check.name}: ${some(check.hosts, 8) || 'no host'}`),
    live.length > 0 && `${access}: ${some(live)}.`,
    fleet && `Fleet: the project's files go to ${clip(fleet.remote, 120)}.`,
    environment.fleet && `The agents and the sandbox are those of worker ${environment.fleet.worker}.`,
  ]);
}

function scopeLines({ scope, dir }: Contract): string[] {
  const frozen = [...scope.protect, ...scope.frozen];
  return [
    `May edit ${some(scope.edit, 8) || 'anything'}. Changes to existing tests, manifests or configuration wait for your approval.`,
    ...(frozen.length > 0 ? [`Frozen: ${some(frozen, 8)}`] : []),
    ...(scope.hidden.length > 0 ? [`Hidden: ${some(scope.hidden, 8)}`] : []),
    ...(scope.release.length > 0 ? [`Released: ${some(scope.release, 8)}`] : []),
    ...(dir ? [`Commands start in ${dir}.`] : []),
  ];
}

function capabilityLines({ contract, baseline }: State, environment: Environment): string[] {
  const logins = everyone(environment).map(({ agent }) => profileOf(agent).variables);
  const { carry, setup } = contract;
  const given = [
    ...(contract.fleet ? [] : baseline.dependencies),
    ...carry.files,
    ...carry.home.map((name) => `~/${name}`),
    ...carry.variables.map((name) => `$${name}`),
  ];
  // A worker withholds variables of its own, and this machine's do not reach it.
  const secret = (contract.fleet ? [] : withheld(carry.variables))
    .filter((name) => !logins.some((login) => login?.test(name)))
    .map((name) => `$${name}`);
  return [
    ...(contract.makers.some((maker) => 'command' in maker) ? ['The maker is your own command.'] : []),
    ...accountLines(environment),
    ...contract.uses.map((use) => useLine(use, environment.lacking?.includes(use.name))),
    ...(given.length > 0 ? [`Copies get ${some(given, 5)}.`] : []),
    ...(contract.checks.length > 0 && process.env.CI === undefined ? ['Checks run with CI=1.'] : []),
    ...(setup ? [`Setup: ${clip(setup, 120)}`] : []),
    ...(secret.length > 0 ? [`Withheld unless carried: ${some(secret.sort(), 20)}.`] : []),
  ];
}

function useLine({ name, probe, fallback }: Use, isLacking = false): string {
  if (!isLacking) return `Uses ${name}: ${probe ? 'its probe passes' : 'not probed'}.`;
  return `Uses ${name}: its probe fails, ${fallback ? `so the maker is told: ${clip(fallback, 200)}` : 'and it has no fallback.'}`;
}
