import path from 'node:path';
import { type Agent, KNOWN_NAMES } from '../core/agent.ts';
import type { Budget } from '../core/contract.ts';
import { clip } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { limitsOf } from './budget.ts';
import type { Loop } from './loop.ts';
import { budgetSchema, loopSchema } from './schema.ts';
import { validate } from './validate.ts';

const FLAGS = new Map(
  Object.entries({
    goal: 'The goal',
    checks: '--check',
    discover: '--tasks',
    guards: '--guard',
    maker: '--agent-command',
    checker: '--checker-command',
  }),
);

export interface BudgetFlags {
  attempts?: string;
  time?: string;
  cost?: string;
  tokens?: string;
  checkTime?: string;
}

export interface CheckerFlags {
  checker?: string;
  checkerCommand?: string;
}

export interface LoopFlags extends BudgetFlags, CheckerFlags {
  check?: string[];
  guard?: string[];
  same?: string;
  metric?: string;
  metricName?: string;
  lower?: boolean;
  higher?: boolean;
  target?: string;
  edit?: string[];
  protect?: string[];
  carry?: string[];
  setup?: string;
  from?: string;
  agent?: string[];
  agentAcp?: string;
  agentCommand?: string;
  model?: string;
  candidates?: string;
  rubric?: string;
  prove?: boolean;
  step?: boolean;
  tasks?: string;
  fleet?: string;
}

/** A loop with flags laid over it. Lists grow, and single values are replaced. */
export function withFlags(loop: Loop, flags: LoopFlags, here: string): Loop {
  const [first, second] = makerFlagsIn(flags);
  if (second) throw new PawlError(`${first} and ${second} both name the maker.`, 'Give one of them.');
  if (flags.agentAcp?.trim() === '') throw new PawlError('--agent-acp is empty.', 'Give a command: "goose acp"');
  const unknown = flags.agent?.find((given) => !KNOWN_NAMES.some((name) => name === given.toLowerCase()));
  if (unknown !== undefined) {
    throw new PawlError(
      `--agent must be one of ${KNOWN_NAMES.join(', ')}, and it is "${clip(unknown, 60)}".`,
      'For any other: --agent-acp "my-agent acp", or --agent-command "./my-agent"',
    );
  }
  // On a command line, paths start at the current folder.
  const globs = (old: string | string[] = [], added: string[] = []): string[] => [
    ...[old].flat(),
    ...added.map((glob) => glob.replace(/^(!?)([^/$~].*)$/s, (_, not, rest) => not + path.join(here, rest))),
  ];
  const all = [...(flags.check ?? []), ...(flags.guard ?? [])];
  const commands = (added: string[] = []): object =>
    Object.fromEntries(added.map((run) => [nameOf(run, all.indexOf(run)), run]));
  const merged = {
    ...loop,
    checks: { ...loop.checks, ...commands(flags.check) },
    guards: { ...loop.guards, ...commands(flags.guard) },
    metric: metricOf(loop.metric, flags),
    scope: { edit: globs(loop.scope?.edit, flags.edit), protect: globs(loop.scope?.protect, flags.protect) },
    carry: flags.carry ? globs(loop.carry, flags.carry) : loop.carry,
    same: flags.same ?? loop.same,
    setup: flags.setup ?? loop.setup,
    from: flags.from ?? loop.from,
    maker: makerOf(loop, flags),
    candidates: candidatesOf(loop, flags),
    discover: flags.tasks === undefined ? loop.discover : { tasks: globs([], [flags.tasks])[0] },
    prove: flags.prove ?? loop.prove,
    checker: checkerOf(loop, flags),
    budget: { ...loop.budget, ...budgetOf(flags) },
  };
  return validate(loopSchema, merged, () => '', flagOf);
}

/** The limits that `resume` sets anew. */
export function limitsFromFlags(flags: BudgetFlags): Partial<Budget> {
  return limitsOf(validate(budgetSchema, budgetOf(flags), () => '', flagOf));
}

export function checkerFromFlags({ checker: name, checkerCommand: command }: CheckerFlags): Agent | undefined {
  if (name !== undefined && command !== undefined) {
    throw new PawlError('--checker and --checker-command both name the checker.', 'Give one of them.');
  }
  if (command?.trim() === '') throw new PawlError('--checker-command is empty.', 'Give a command: "./review.sh"');
  if (command !== undefined) return { command };
  const agent = KNOWN_NAMES.find((known) => known === name?.toLowerCase());
  if (name === undefined || agent) return agent && { agent };
  throw new PawlError(
    `--checker must be one of ${KNOWN_NAMES.join(', ')}.`,
    'For any other: --checker-command "./review.sh"\nA new run may also decline it: --checker none',
  );
}

function checkerOf({ checker }: Loop, flags: LoopFlags): object | string | undefined {
  const isDeclined = flags.checker?.toLowerCase() === 'none' && flags.checkerCommand === undefined;
  const named = isDeclined ? undefined : checkerFromFlags(flags);
  if (isDeclined || (checker === 'none' && !named)) {
    if ((flags.rubric ?? Object(checker).rubric) === undefined) return 'none';
    throw new PawlError('A rubric is for a checker to judge, and the checker is "none".', 'Take one of them out.');
  }
  if (!named && flags.rubric === undefined) return checker;
  const written = typeof checker === 'string' ? { agent: checker, rubric: undefined } : checker;
  return { ...(named ?? written), rubric: flags.rubric ?? written?.rubric };
}

function makerFlagsIn({ agent, agentAcp, agentCommand }: LoopFlags): string[] {
  const given = { '--agent': agent, '--agent-acp': agentAcp, '--agent-command': agentCommand };
  return Object.entries(given).flatMap(([flag, value]) => (value === undefined ? [] : flag));
}

/** A model belongs to one agent, so it goes to the first, and not to its fallbacks. */
function makerOf(loop: Loop, { agent, agentAcp, agentCommand, model, candidates }: LoopFlags): unknown {
  const other = agentAcp === undefined ? (agent ?? loop.maker) : { acp: agentAcp };
  const maker = agentCommand === undefined ? other : { command: agentCommand };
  if (model === undefined) return maker;
  if (!/^[^\s-]/.test(model)) throw new PawlError('--model has no name.', 'Give one that your agent knows.');
  const [first, ...others] = [maker ?? []].flat();
  const hasRacers =
    candidates === undefined ? Array.isArray(loop.candidates) && !(agent ?? agentAcp) : /[a-z]/i.test(candidates);
  if (hasRacers) {
    throw new PawlError(
      '--model cannot tell which of the racing agents it is for.',
      'Give each its "model" in a loop file.',
    );
  }
  if (first === 'none' || (typeof first === 'object' && 'command' in first)) {
    throw new PawlError(
      '--model is for an agent that Pawl starts by its name.',
      'Take it out, or put it into your own command.',
    );
  }
  return first && [{ ...(typeof first === 'string' ? { agent: first.toLowerCase() } : first), model }, ...others];
}

/** The flag that sets a key. */
function flagOf([key = '', inner]: string[]): string {
  if (key === 'metric' && inner === 'target') return '--target';
  if (key === 'metric' && inner === 'name') return '--metric-name';
  if (inner === 'max-items' || inner === 'rubric') return `--${inner}`;
  return FLAGS.get(key) ?? `--${key === 'budget' || key === 'scope' ? inner : key}`;
}

function metricOf(metric: Loop['metric'], flags: LoopFlags): object | undefined {
  const { metric: run, metricName: name, lower, higher, target } = flags;
  if (lower && higher) throw new PawlError('--lower and --higher contradict each other.', 'Give one of them.');
  if ((run ?? name ?? target) === undefined && !lower && !higher) return metric;
  return {
    ...metric,
    ...(run !== undefined && { run, time: undefined }),
    ...(name !== undefined && { name }),
    ...((lower || higher) && { direction: lower ? 'lower' : 'higher' }),
    ...(target !== undefined && { target: target.trim() && Number.isFinite(Number(target)) ? Number(target) : target }),
  };
}

/** A maker that is named by a flag takes the place of each of the file's racers. */
function candidatesOf({ candidates }: Loop, flags: LoopFlags): unknown {
  if (flags.candidates !== undefined) {
    return /^[\d.-]+$/.test(flags.candidates) ? Number(flags.candidates) : flags.candidates.split(',');
  }
  return Array.isArray(candidates) && makerFlagsIn(flags).length > 0 ? candidates.length : candidates;
}

function budgetOf({ attempts, time, cost, tokens, checkTime }: BudgetFlags): object {
  const given = Object.entries({ attempts, time, cost, tokens, 'check-time': checkTime }).flatMap(([key, text]) => {
    if (text === undefined) return [];
    return [[key, /^\$?(\d*\.)?\d+$/.test(text) ? Number(text.replace('$', '')) : text.toLowerCase()]];
  });
  return Object.fromEntries(given);
}

/** A short command is its own best name. */
function nameOf(run: string, index: number): string {
  return clip(run, 40) === run ? run : `${clip(run, 36)} (${index + 1})`;
}
