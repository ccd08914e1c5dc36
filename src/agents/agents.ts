import type { Agent, AgentName, Cli } from '../core/agent.ts';
import type { Turn } from '../core/turn.ts';
import { type Env, isProgram, runProcess } from '../system/process.ts';
import type { Adapter, Ask, Profile, Readiness, TurnRequest } from './adapter.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { commandTurn } from './command.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { streamTurn } from './stream.ts';

export type { Profile, Readiness, TurnRequest };

export const ADAPTERS: Record<AgentName, Adapter> = { claude, codex, gemini, opencode };
const PROBE_MS = 20_000;

/** These would tie an agent to the one from which Pawl was started. */
const UNMARKED: Env = Object.fromEntries(
  Object.values(ADAPTERS).flatMap(({ unset }) => unset.map((name) => [name, undefined])),
);

/** Gives an agent its brief and waits for it to stop. Whatever goes wrong with the agent is an ending, not an error. */
export function takeTurn(agent: Agent, given: TurnRequest): Promise<Turn> {
  const request = { ...given, env: { ...given.env, ...UNMARKED } };
  return 'command' in agent ? commandTurn(agent.command, request) : streamTurn(ADAPTERS[agent.agent], agent, request);
}

/** `env` is the agent's environment, which leads to the provider that it is set up for. */
export function profileOf(agent: Agent, env: Env = process.env): Profile {
  if ('command' in agent) {
    return { title: agent.command, reportsCost: false, reportsTokens: false, variables: undefined, homes: () => [] };
  }
  const adapter = ADAPTERS[agent.agent];
  return { title: adapter.title, reportsTokens: true, ...adapter.profile(env, agent.model) };
}

export function testedVersion(name: AgentName): string {
  return ADAPTERS[name].tested;
}

/** Finds out, without calling a model, whether an agent could take a turn. One that a loop has `named` gets a closer look. */
export async function probeAgent({ agent, bin, model }: Cli, given: Env, named = false): Promise<Readiness> {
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
