import type { Environment } from '../agents/environment.ts';
import { sandboxOf } from '../agents/environment.ts';
import type { Contract } from '../core/contract.ts';
import type { Baseline } from '../core/events.ts';
import { named } from '../core/results.ts';
import type { State } from '../core/state.ts';
import { isJudged } from '../core/verdict/risk.ts';
import type { Scores } from '../core/verdict/scores.ts';
import { some } from '../core/words.ts';
import type { Choice, NoSandbox } from '../system/sandbox/sandbox.ts';
import { present } from '../text/rows.ts';
import { namesOnlyTests } from '../workspace/kinds.ts';
import { agentWeaknesses } from './agents.ts';
import { limitsText } from './text.ts';

export const NO_HOLDOUTS = 'No hidden tests (holdouts), so code that special-cases the visible ones may pass.';
export const JUDGED = "Whether the goal is met is in the end a model's judgement.";

/** What Pawl cannot promise for this loop on this machine. */
export function weaknesses({ contract, baseline, budget }: State, scores: Scores, environment: Environment): string[] {
  const { holdouts, metric, scope } = contract;
  if (contract.mode === 'ops')
    return ['The actions run with your rights, outside any sandbox.', ...agentWeaknesses(environment, budget)];
  const quoted = (all: { name: string }[]): string => some(all.map(({ name }) => `"${name}"`));
  const blind = scores.checks.filter(
    (check) => !check.formats && !check.diagnostics && !named(contract.checks, check)?.isBuild,
  );
  const counted = scores.checks.filter((check) => check.diagnostics);
  const mayEditTests = scope.edit.length === 0 || scope.edit.some((glob) => glob === '**' || namesOnlyTests([glob]));
  const bare = holdouts.filter((holdout) => holdout.files.length === 0);
  const found = present([
    ...withoutSandbox(contract, sandboxOf(environment)),
    ...(contract.mode === 'step' ? inStepMode(contract) : []),
    holdouts.length === 0 && scores.checks.length > 0 && NO_HOLDOUTS,
    bare.length > 0 &&
      `No "files" for ${quoted(bare)}: all but ${some(scope.hidden) || 'the command'} is in plain sight.`,
    blind.length > 0 &&
      `Exit code only for ${quoted(blind)}: partial progress, a lost test or an early exit goes unseen.`,
    counted.length > 0 && `A comment that silences a tool lowers the count of ${quoted(counted)} as a fix does.`,
    metric && metric.source !== 'time' && 'The maker may edit code that runs in the process which prints the score.',
    contract.verifier && "If the verifier loads the maker's code into its own process, that code can print its answer.",
    metric && scores.checks.length + holdouts.length === 0 && 'Only the metric judges: skipping the work would win.',
    contract.prove &&
      !mayEditTests &&
      `A proof is a new test, and one outside ${some(scope.edit)} will be dropped. Add your tests' folder to --edit.`,
    isJudged(contract) && (contract.checker || (contract.takesSubAgent && !contract.sentence)) && JUDGED,
    (contract.guessed || contract.sentence) &&
      !contract.checker &&
      'With no checker, nothing tells whether your sentence is met: the tests only show that they pass.',
    contract.not && 'The "not" rule is told to the maker, and at most a checker looks at it.',
    ...agentWeaknesses(environment, budget),
    !limitsText(budget) && 'No budget: nothing caps what this run spends.',
    historyGap(contract, baseline),
    baseline.links.length > 0 &&
      `Links lead out of the project, and copies share their targets: ${some(baseline.links)}`,
  ]);
  return [...new Set(found)];
}

/** How git in a copy answers otherwise than in the project. */
function historyGap({ fleet }: Contract, { history, outlined }: Baseline): string | undefined {
  if (fleet) return history && "A worker's copies have none of your git history, tags or branches.";
  const effect = "Commits have other ids, and a diff with one shows only the maker's changes.";
  return outlined && `Copies get your git history without its old files, since ${outlined}. ${effect}`;
}

function inStepMode({ holdouts, budget, checker, hosts, takesSubAgent }: Contract): string[] {
  const isOffline = process.env.CODEX_SANDBOX_NETWORK_DISABLED && checker && 'agent' in checker;
  return present([
    "Step mode: the maker has the chat's own rights, and can reach your files and Pawl's state. A gate needs your terminal.",
    holdouts.length > 0 && 'So the holdouts are only out of sight: a maker that looks for them can read them.',
    hosts && 'So "network" limits the checks, and not the maker.',
    (budget.cost !== null || budget.tokens !== null) && "Pawl cannot see the chat's spend, so no budget counts it.",
    isOffline &&
      !takesSubAgent &&
      'This chat has no network, and the checker needs it. When it blocks, run pawl resume in your own terminal.',
  ]);
}

/** How to get a sandbox, and whether agents start without one. */
export function cureLines({ hint, consent }: NoSandbox): string[] {
  const meanwhile = consent
    ? ['You have let agents run without one. To take that back:', consent.undo]
    : ['Until then Pawl starts no agent, unless you allow that when it asks on a terminal, or set PAWL_SANDBOX=off.'];
  return hint ? [...hint.split('\n'), ...meanwhile] : [];
}

export function withoutSandbox({ holdouts, checks, network }: Contract, choice: Choice): string[] {
  if (choice.sandbox?.remounts) return [];
  if (choice.sandbox)
    return ['In this sandbox a process that detaches itself outlives its command, though still confined.'];
  return present([
    `No sandbox: ${choice.problem}. The maker and the checks run with your rights, and could reach outside their copies.`,
    ...cureLines(choice),
    'So gates rest on trust: a maker that tries can answer its own.',
    holdouts.length > 0 && 'So the holdouts are only out of sight: a maker that looks for them can read them.',
    (!network || [...checks, ...holdouts].some((check) => !check.network)) && 'So "network: false" is not enforced.',
  ]);
}
