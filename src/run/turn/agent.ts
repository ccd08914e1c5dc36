import fs from 'node:fs';
import path from 'node:path';
import { probeAgent, profileOf } from '../../agents/agents.ts';
import type { ProbedAgent } from '../../agents/environment.ts';
import { ACP_NAMES, AGENT_NAMES, type Agent, type KnownName } from '../../core/agent.ts';
import { realHome } from '../../storage/home.ts';
import { PawlError } from '../../system/errors.ts';
import { type Env, isProgram } from '../../system/process.ts';
import { checkHome } from '../../workspace/access.ts';
import { ownEnv } from './keys.ts';

/** Finds out whether an agent could take a turn, and calls no model. */
export async function probe(agent: Agent, cwd: string, keys: Env = {}, named = true): Promise<ProbedAgent> {
  const env = { ...process.env, ...ownEnv(agent, keys) };
  if ('command' in agent) return { agent, fault: await missingProgram(agent.command, cwd, env) };
  if (agent.agent === 'acp') {
    for (const home of profileOf(agent, env).homes(env)) checkHome(home, realHome(), env);
    return { agent, fault: await missingProgram(agent.acp, cwd, env) };
  }
  const readiness = await probeAgent(agent, env, named);
  const { installed, login, hint = '' } = readiness;
  if (installed && login !== 'no') return { agent, readiness };
  const fault = new PawlError(`${profileOf(agent).title} is not ${installed ? 'logged in' : 'installed'}.`, hint);
  return { agent, readiness, fault };
}

/** The quick look at an agent that the user may never use. */
export function probeUnnamed(agent: KnownName): Promise<ProbedAgent> {
  return probe({ agent }, '/', {}, false);
}

/** The first of these that is logged in, or else may be. Some take seconds to answer, so they are asked in turn. */
export async function firstReady(names: readonly KnownName[]): Promise<{ found?: ProbedAgent; all: ProbedAgent[] }> {
  const all: ProbedAgent[] = [];
  for (const agent of names) {
    const probed = await probeUnnamed(agent);
    all.push(probed);
    if (probed.readiness?.login === 'yes') return { found: probed, all };
  }
  return { found: all.find(({ fault }) => !fault), all };
}

export async function defaultMaker(): Promise<ProbedAgent> {
  const { found, all } = await firstReady(AGENT_NAMES);
  if (found) return found;
  // A login that has lapsed must not send the work, and its bill, to a program that came with an editor.
  const loggedOut = all.find(({ readiness }) => readiness?.installed)?.fault;
  if (loggedOut) throw loggedOut;
  const other = (await firstReady(ACP_NAMES)).found;
  if (other) return other;
  const hints = [
    ...all.map(({ agent, fault }) => `For ${profileOf(agent).title}: ${fault?.hint}`),
    `For ${ACP_NAMES.join(', ')}: --agent NAME`,
    'For any other: --agent-acp "my-agent acp", or --agent-command "./my-agent"',
  ];
  throw new PawlError('No coding agent was found.', hints.join('\n'));
}

/** Only a command that opens with a plain name is looked at. Anything richer is left to the shell. */
async function missingProgram(command: string, cwd: string, env: Env): Promise<PawlError | undefined> {
  const program = command.match(/^\s*([\w./-]+)(?:\s+(?!\()|$)/)?.[1];
  // A worker has no project folder, and so cannot look for a program that is one of the project's files.
  const hasFolder = fs.existsSync(cwd);
  // A run gives its maker a `pawl`.
  if (!program || program === 'pawl' || (!hasFolder && /^[^/]+\//.test(program))) return undefined;
  if (await isProgram(program, hasFolder ? cwd : '/', env)) return undefined;
  if (program.includes('/') && fs.existsSync(path.resolve(cwd, program))) {
    return new PawlError(`The agent's program ${program} is not executable.`, `Make it so: chmod +x ${program}`);
  }
  return new PawlError(`The agent's program ${program} was not found.`, 'Install it, or correct the command.');
}
