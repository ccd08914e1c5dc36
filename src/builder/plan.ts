import path from 'node:path';
import type { Draft } from '../core/contract.ts';
import { draftContract } from '../loop-file/contract.ts';
import { withFlags } from '../loop-file/flags.ts';
import type { Loop } from '../loop-file/loop.ts';
import { callingAgent } from '../system/caller.ts';
import { PawlError } from '../system/errors.ts';
import { lstat } from '../system/files.ts';
import { type Answers, entryOf, failRuleOf, halves, isNothing, nameOf } from './answers.ts';
import { loopFaults } from './faults.ts';
import { actionText, findText, PATTERNS, patternText } from './statements.ts';
import { filled, templateOf } from './templates.ts';
import { type Launch, type Trigger, triggerOf } from './triggers.ts';

export const HOSTS = { claude: '.claude/skills', codex: '.agents/skills' };
export const STANDARD_GATES = ['Merge', 'Send', 'Spend', 'Delete', 'Publish', 'Push'];

export const MAX_ITEMS_DRAFT = 25;
const WORKERS = 4;

/** The answers, checked and with their defaults filled in. */
export interface Plan {
  name: string;
  folder: string;
  loop: Loop;
  /** The loop as a run would take it. */
  draft: Draft;
  goal: string;
  scripts: Record<string, string>;
  byHand?: string;
  pattern: string;
  trigger: Trigger;
  launch: Launch[];
  find: string;
  action: string;
  state?: string;
  gates: string[];
  conventions: string[];
}

/** `scriptsAt` is where the loop's scripts lie, if not yet in its folder. */
export function planOf(given: Answers, root: string, scriptsAt?: string): Plan {
  const name = nameOf(given.name ?? given.template?.toLowerCase());
  const host = hostOf(given, root);
  const folder = `${HOSTS[host]}/${name}`;
  const template = templateOf(given, root);
  if (!template && given.set) throw new PawlError('--set fills a blank of a template.', 'Name one with --template.');
  const base = template && filled(template, given.set ?? [], scriptsAt ?? folder);
  const answers = { ...base?.answers, ...given };
  const pattern = answers.pattern?.trim().toLowerCase() ?? (answers.rubric ? 'evaluator' : 'verifier');
  entryOf(PATTERNS, pattern, '--pattern');
  const trigger = triggerOf(answers.trigger);
  const loop = loopOf(answers, base?.loop, pattern, trigger);
  const isForChat = loop.maker !== 'none' && !loop.audit;
  const launch = trigger.launches({ name, goal: loop.goal, host: isForChat ? host : undefined });
  if (loop.audit) launch.push({ where: 'To probe its claims again, with no agent', line: 'pawl audit recheck' });

  const [fault] = loopFaults(loop, root);
  if (fault) throw new PawlError(fault.message, fault.hint);
  const draft = draftContract({ loop, flags: {}, cwd: root, root });
  const all = (key: 'gate' | 'convention'): string[] =>
    [...(base?.answers[key] ?? []), ...(given[key] ?? [])].filter((text) => text.trim());
  const gates = all('gate').filter((text) => !isNothing(text));
  if (gates.length === 0) {
    throw new PawlError(
      'The gate list is empty. What could this loop do that you cannot take back?',
      `Name each with --gate. If it is only these, say --gate standard: ${STANDARD_GATES.join(', ').toLowerCase()}.`,
    );
  }
  return {
    name,
    folder,
    loop,
    draft,
    // What follows the first paragraph of an audit's goal tells the maker how to probe.
    goal: loop.audit ? (loop.goal.split('\n\n')[0] ?? '') : loop.goal,
    scripts: template?.scripts ?? {},
    byHand: answers.byHand?.trim() || undefined,
    pattern: patternText(draft),
    trigger,
    launch,
    find: findText(draft, answers.find),
    action: actionText(draft, answers.action),
    state: answers.state || undefined,
    gates: [...STANDARD_GATES, ...gates.filter((text) => text.trim().toLowerCase() !== 'standard')],
    conventions: all('convention'),
  };
}

/** The keys that make a loop a list, an ops loop, or one that hands in its own work. */
function triggerKeys(answers: Answers, base: Loop | undefined, pattern: string): Partial<Loop> {
  const { ops, tasks, discover: run = base?.discover?.run, maxItems } = answers;
  if (run === undefined && (maxItems || pattern === 'orchestrator'))
    throw new PawlError(
      'An orchestrator and --max-items need items.',
      'Give a command that prints them: --discover "…"',
    );
  if (run !== undefined && tasks) throw new PawlError('--discover and --tasks both give the items.', 'Keep one.');
  if (ops && (answers.agent || answers.agentAcp || answers.agentCommand))
    throw new PawlError('An ops loop has no agent.', 'Leave out --ops, or the agent.');
  const most = maxItems ?? base?.discover?.['max-items'] ?? MAX_ITEMS_DRAFT;
  const discover = {
    run,
    workers: pattern === 'orchestrator' ? WORKERS : undefined,
    // What is no number stays as typed, for the schema's error to quote.
    'max-items': Number(most) || (most as number),
  };
  return {
    ...(run !== undefined && { discover }),
    ...(ops && { maker: 'none', actions: { job: { run: ops, gate: false } } }),
    deliver: (answers.deliver?.toLowerCase() as Loop['deliver']) ?? base?.deliver,
  };
}

function loopOf(answers: Answers, base: Loop | undefined, pattern: string, trigger: Trigger): Loop {
  const { goal = base?.goal, check = [], rubric, live, use = [] } = answers;
  if (goal === undefined) {
    const hint = 'Give --goal or --template, or run pawl new on a terminal without --yes. See: pawl new --help';
    throw new PawlError('The loop has no goal.', hint);
  }
  if (pattern === 'evaluator' && !rubric && (base?.checker ?? 'none') === 'none')
    throw new PawlError('An evaluator needs a rubric.', 'Write it: --rubric "…"');
  const fail = failRuleOf(answers.fail);
  if ((fail || live) && check.length === 0) throw new PawlError('--fail and --live describe a --check.', 'Add one.');

  const uses = use.map((pair) => halves(pair, '=')).map(([name, text]) => [name, { fallback: text || undefined }]);
  const written = {
    ...base,
    goal,
    uses: { ...base?.uses, ...Object.fromEntries(uses) },
    checker: rubric ? { rubric } : base?.checker,
    keep: pattern === 'ralph' ? 'always' : base?.keep,
    ...triggerKeys(answers, base, pattern),
    trigger: trigger.key,
    budget: { attempts: answers.ops ? 3 : 10, ...base?.budget },
  } satisfies Loop;
  const { not, checks = {}, guards, metric, ...rest } = withFlags(written, answers, '');
  // grep and diff exit with 1 for an ordinary answer, and with a FAIL rule it is the output that decides.
  const long = (run: string): object => ({ run, fail, exit: isSearch(run) && fail ? [0, 1] : undefined, live });
  const entries = Object.entries(checks).map(([name, run]) => {
    const isLong = typeof run === 'string' && check.includes(run) && (fail || live);
    return [name, isLong ? long(run) : run];
  });
  return pruned({ not, checks: Object.fromEntries(entries), guards, metric, ...rest });
}

function isSearch(run: string): boolean {
  return /(^|\|)\s*(git )?([ef]?grep|rg|diff)\b[^|;&]*$/.test(run.replace(/'[^']*'|"[^"]*"/g, 'text'));
}

/** Without the empty sections that laying flags over a loop leaves. */
function pruned(loop: Loop): Loop {
  const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
  const scope = Object.fromEntries(Object.entries(loop.scope ?? {}).filter(([, globs]) => !isEmpty(globs)));
  const entries = Object.entries({ ...loop, scope }).filter(([key, value]) => key === 'carry' || !isEmpty(value));
  return { goal: loop.goal, ...Object.fromEntries(entries) };
}

/** The maker's host or the calling chat's, else the one that the project shows signs of. */
function hostOf({ agent }: Answers, root: string): keyof typeof HOSTS {
  const has = (file: string): boolean => lstat(path.join(root, file))?.isDirectory() === true;
  const reader = agent?.[0]?.toLowerCase() ?? callingAgent()?.agent;
  if (reader) return reader === 'claude' ? 'claude' : 'codex';
  return !has('.claude') && (has('.agents') || has('.codex')) ? 'codex' : 'claude';
}
