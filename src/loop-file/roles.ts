import os from 'node:os';
import path from 'node:path';
import type { Agent } from '../core/agent.ts';
import type { Action, Contract, Use } from '../core/contract.ts';
import { clip } from '../core/words.ts';
import { PawlError } from '../system/errors.ts';
import { isWithin, real } from '../system/files.ts';
import type { Loop, LoopAgent } from './loop.ts';

type Roles = Pick<
  Contract,
  | 'makers'
  | 'candidates'
  | 'uses'
  | 'risk'
  | 'checker'
  | 'checkerNamed'
  | 'checkerDeclined'
  | 'rubric'
  | 'council'
  | 'actions'
  | 'notify'
>;

/** Who takes part in a run, and what may be done outside it. Without a maker, Pawl looks for one. */
export function rolesOf(loop: Loop, root: string): Roles {
  const checker = checkerOf(loop);
  return {
    ...makersOf(loop, root),
    uses: Object.entries(loop.uses ?? {}).map(([name, entry]) => useOf(name, entry)),
    risk: loop.risk ?? 'T1',
    checker: checker && agentOf(checker, root),
    checkerNamed: loop.checker !== undefined && loop.checker !== 'none',
    checkerDeclined: loop.checker === 'none' || undefined,
    rubric: typeof loop.checker === 'object' ? loop.checker.rubric?.trim() : undefined,
    council: (loop.council ?? []).map((member) => agentOf(member, root)),
    actions: Object.entries(loop.actions ?? {}).map(([name, entry]) => actionOf(name, entry)),
    notify: loop.notify,
  };
}

/** The agents that race are makers too, so each is a fallback for the others. */
function makersOf({ maker = [], candidates = 1 }: Loop, root: string): Pick<Roles, 'makers' | 'candidates'> {
  const named = [maker === 'none' ? [] : maker].flat().map((one) => agentOf(one, root));
  if (typeof candidates === 'number') {
    return { makers: named, candidates: candidates > 1 ? Array(candidates).fill(0) : undefined };
  }
  const racers = candidates.map((one) => agentOf(one, root));
  const makers = new Map([...racers, ...named].map((agent) => [JSON.stringify(agent), agent]));
  const places = racers.map((agent) => [...makers.keys()].indexOf(JSON.stringify(agent)));
  return { makers: [...makers.values()], candidates: places.length > 1 ? places : undefined };
}

function checkerOf({ checker }: Loop): LoopAgent | undefined {
  if (typeof checker !== 'object') return checker === 'none' ? undefined : checker;
  const { agent, command, acp, model, args, env, bin, home } = checker;
  const [first, second] = (['agent', 'command', 'acp'] as const).filter((key) => checker[key]);
  if (second) throw new PawlError(`The checker has both "${first}" and "${second}".`, 'Keep one.');
  if (home && !acp) throw new PawlError('The checker has "home", which goes with "acp".', 'Take it out.');
  if (acp && (args || bin)) throw new PawlError('"acp" takes no "args" or "bin".', 'Put them into its command.');
  if (acp) return { acp, model, env, home };
  if (agent) return { agent, model, args, env, bin };
  if (model || args || bin || (env && !command)) {
    throw new PawlError('The checker has settings for an agent, and names none.', 'Add it, such as  agent: codex');
  }
  return command ? { command, env } : undefined;
}

function agentOf(written: LoopAgent, root: string): Agent {
  if (typeof written === 'string') return { agent: written };
  const variables = Object.entries(written.env ?? {}).map(([name, value = '']) => [name, inHome(String(value))]);
  const env = written.env && Object.fromEntries(variables);
  if ('command' in written) return { command: written.command, env };
  if ('acp' in written) {
    const { acp, model, home } = written;
    return { agent: 'acp', acp, model, env, home: home && homeOf(home, root) };
  }
  const { agent, model, args, bin } = written;
  return {
    agent,
    model,
    args: args?.map(String),
    env,
    bin: bin?.includes('/') ? path.resolve(root, inHome(bin)) : bin,
  };
}

/** A stand-in takes the folder's place, and so would hide the project. */
function homeOf(written: string, root: string): string {
  const folder = path.resolve(root, inHome(written.replace(/^(~$|\$HOME\b|\$\{HOME\})/, '~/')));
  const [place, project] = [real(folder) ?? folder, real(root) ?? root];
  if (!isWithin(place, project) && !isWithin(project, place))
    return isWithin(os.homedir(), folder) ? `~/${path.relative(os.homedir(), folder)}` : folder;
  throw new PawlError(
    `An agent's "home" is ${clip(written, 60)}, which is not a folder of its own.`,
    'Name the one that holds its settings and login, outside the project, such as  home: ~/.kimi',
  );
}

function inHome(text: string): string {
  return text.startsWith('~/') ? path.join(os.homedir(), text.slice(2)) : text;
}

/** The name goes into the agents' own lists of tools, where other characters have a meaning. */
function useOf(name: string, entry: Omit<Use, 'name'> = {}): Use {
  if (/^\w[\w.:-]{0,99}$/.test(name)) return { name, ...entry };
  throw new PawlError(
    `"uses" names "${clip(name, 60)}", which cannot be the name of a skill or an MCP server.`,
    'Use letters, digits and _ . : - only.',
  );
}

function actionOf(name: string, entry: NonNullable<Loop['actions']>[string]): Action {
  const { run, inputs: written = [], gate = true } = typeof entry === 'string' ? { run: entry } : entry;
  const inputs = [written].flat();
  if (new Set(inputs.map(variableOf)).size < inputs.length) {
    throw new PawlError(`Two inputs of the action "${name}" would be the same variable.`, 'Rename one of them.');
  }
  return { name, run, inputs, gate };
}

export function variableOf(input: string): string {
  return `PAWL_INPUT_${input.toUpperCase().replaceAll('-', '_')}`;
}
