import path from 'node:path';
import { type AcpAgent, type AcpName, type Named, programOf, TITLES, titleOf } from '../../core/agent.ts';
import { agentsNamedIn } from '../../core/named-agents.ts';
import { lstat } from '../../system/files.ts';
import { type Env, isProgram, shell } from '../../system/process.ts';
import type { McpServer, Readiness, TurnRequest } from '../adapter.ts';
import { writeSettings } from '../settings.ts';
import { KNOWN } from './known.ts';

/** How to start an agent, and what to tell the user where that fails. */
export interface AcpLaunch {
  title: string;
  argv: string[];
  env: Env;
  /** The model that is still to be chosen, in the protocol. */
  model?: string;
  /** The servers that are still to be handed over, in the protocol. */
  servers: Record<string, McpServer>;
  /** For a program that is missing, or does not speak the protocol. */
  mend: string;
  logIn: string;
}

export function launchOf(agent: AcpAgent, { site, store, connectors }: TurnRequest): AcpLaunch {
  const mcpServers = connectors?.servers ?? {};
  const { model } = agent;
  if (agent.agent === 'acp') {
    // OpenCode has its sessions in one database, which must outlast the turn.
    const hasDatabase = store && agentsNamedIn(agent.acp).includes('opencode');
    const lent = site.isConfined ? ' (in the sandbox it needs its key in "env", or its folder in "home")' : '';
    return {
      title: titleOf({ ...agent, model: undefined }),
      argv: shell(agent.acp),
      env: hasDatabase ? { OPENCODE_DB: path.join(store, 'opencode.db') } : {},
      model,
      servers: mcpServers,
      mend: 'Install or update the program (a wrong command needs a new run)',
      logIn: `Log it in${lent}`,
    };
  }
  const { args, modelFlag, servers, env, install, logIn, withoutKeychain } = KNOWN[agent.agent];
  const filed = servers?.(writeSettings(site.scratch, 'mcp.json', JSON.stringify({ mcpServers })));
  const chosen = model && modelFlag ? [modelFlag, model] : [];
  return {
    title: TITLES[agent.agent],
    argv: [agent.bin ?? programOf(agent.agent), ...args, ...chosen, ...(filed?.args ?? []), ...(agent.args ?? [])],
    env: { ...env, ...filed?.env },
    model: modelFlag ? undefined : model,
    servers: filed ? {} : mcpServers,
    mend: `It may be missing or too old. ${install}`,
    logIn: site.isConfined && withoutKeychain ? `The sandbox hides the system's keychain. ${withoutKeychain}` : logIn,
  };
}

/**
 * Only a session shows whether it is logged in. Other programs go by some of these names, so one that no loop has
 * `named` counts only once it has been set up.
 */
export async function probeAcp({ agent, bin }: Named<AcpName>, env: Env, named: boolean): Promise<Readiness> {
  const { home, install } = KNOWN[agent];
  const installed = (named || lstat(home(env)) !== undefined) && (await isProgram(bin ?? programOf(agent), '/', env));
  if (installed) return { installed, login: 'unknown' };
  return { installed, login: 'unknown', hint: bin ? `Correct "bin": ${bin} was not found.` : `${install}.` };
}
