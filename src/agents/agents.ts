import { type AcpAgent, type Agent, type AgentName, type Cli, isAcp, titleOf } from '../core/agent.ts';
import { agentsNamedIn } from '../core/named-agents.ts';
import type { Turn } from '../core/turn.ts';
import { type Env, isProgram, runProcess } from '../system/process.ts';
import { KNOWN, loginVariables } from './acp/known.ts';
import { probeAcp } from './acp/launch.ts';
import type { Adapter, Ask, Profile, Readiness, TurnRequest } from './adapter.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { commandTurn } from './command.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { inHome } from './settings.ts';
import { streamTurn } from './stream.ts';

export type { Profile, Readiness, TurnRequest };

export const ADAPTERS: Record<AgentName, Adapter> = { claude, codex, gemini, opencode };
const PROBE_MS = 20_000;

/** These would tie an agent to the one from which Pawl was started. */
const UNMARKED: Env = Object.fromEntries(
  Object.values(ADAPTERS).flatMap(({ unset }) => unset.map((name) => [name, undefined])),
);

/** Gives an agent its brief and waits for it to stop. Whatever goes wrong with the agent is an ending, not an error. */
export async function takeTurn(agent: Agent, given: TurnRequest): Promise<Turn> {
  const request = { ...given, env: { ...given.env, ...UNMARKED } };
  if ('command' in agent) return commandTurn(agent.command, request);
  if (isAcp(agent)) return (await import('./acp/turn.ts')).acpTurn(agent, request);
  return streamTurn(ADAPTERS[agent.agent], agent, request);
}

/** `env` is the agent's environment, which leads to the provider that it is set up for. */
export function profileOf(agent: Agent, env: Env = process.env): Profile {
  if ('command' in agent) {
    return { title: agent.command, reportsCost: false, reportsTokens: false, variables: undefined, homes: () => [] };
  }
  if (isAcp(agent)) return acpProfile(agent, env);
  const adapter = ADAPTERS[agent.agent];
  return { title: adapter.title, reportsTokens: true, ...adapter.profile(env, agent.model) };
}

/** The protocol leaves it to the agent whether it tells what it spends. */
function acpProfile(agent: AcpAgent, env: Env): Profile {
  const profile = { title: titleOf({ ...agent, model: undefined }), reportsCost: false, reportsTokens: false };
  if (agent.agent !== 'acp') {
    const { home } = KNOWN[agent.agent];
    return { ...profile, variables: loginVariables(agent.agent, env), homes: (env) => [home(env)] };
  }
  const { acp, home, model } = agent;
  const named = agentsNamedIn(acp).flatMap((name) => profileOf({ agent: name, model }, env).variables ?? []);
  const variables = named.length > 0 ? new RegExp(named.map(({ source }) => source).join('|')) : undefined;
  return {
    ...profile,
    variables,
    homes: (env) => (home ? [home.startsWith('~/') ? inHome(env, home.slice(2)) : home] : []),
  };
}

export function testedVersion(name: AgentName): string {
  return ADAPTERS[name].tested;
}

/** Finds out, without calling a model, whether an agent could take a turn. One that a loop has `named` gets a closer look. */
export async function probeAgent(cli: Cli, given: Env, named = false): Promise<Readiness> {
  if (isAcp(cli)) return probeAcp(cli, given, named);
  const { agent, bin, model } = cli;
  const adapter = ADAPTERS[agent];
  const env = { ...given, ...UNMARKED };
  // At the root of the disk, no project's settings or hooks are in reach.
  const ask: Ask = (...args) =>
    runProcess({ argv: [bin ?? adapter.program, ...args], cwd: '/', env, timeoutMs: PROBE_MS });
  let account = await adapter.account(env, ask, model);
  if (named && account.login === 'no' && (await adapter.lacksLogin?.(env, ask)) === false)
    account = { login: 'unknown' };
  // Some take seconds to print their version, which nobody should wait for who does not use them.
  if (account.login === 'no' && (await isProgram(bin ?? adapter.program, '/', env)))
    return { installed: true, ...account };
  const about = await ask('--version');
  // An install that cannot print its version is broken, and the cure is the same. A slow one is only slow.
  if (about.code !== 0 && !about.cut) {
    const hint = bin ? `Correct "bin": ${bin} --version fails.` : `Run \`${adapter.install}\`.`;
    return { installed: false, login: 'unknown', hint };
  }
  const version = /\b\d+\.\d+\.\d+(?=\s|$|-)/.exec(about.output)?.[0];
  return { installed: true, version, ...account };
}
