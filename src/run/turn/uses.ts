import path from 'node:path';
import type { Connectors } from '../../agents/adapter.ts';
import { projectServers } from '../../agents/servers.ts';
import type { Agent } from '../../core/agent.ts';
import type { Use } from '../../core/contract.ts';
import type { State } from '../../core/state.ts';
import { readText } from '../../system/files.ts';
import { shell } from '../../system/process.ts';
import type { Context } from '../context.ts';

const PROBE_MS = 60_000;

/** The `uses` whose probe fails. A probe has what this maker has and no more, so that it tells what the maker will find. */
export async function lackingUses(maker: Agent, state: State, context: Context): Promise<string[]> {
  const { copies, dependencies, hooks } = context;
  const { snapshot } = state.baseline;
  const probed = state.contract.uses.flatMap(({ name, probe }) => (probe ? { name, probe } : []));
  if (probed.length === 0) return [];
  await copies.prepare('checker', snapshot, await dependencies.suppliesFor(snapshot));
  const { site, env } = context.placeOf(maker, 'checker');
  const lacking: string[] = [];
  for (const { name, probe } of probed) {
    hooks.onActivity(`probing ${name}`);
    const { code, cut } = await site.run({ argv: shell(probe), env, timeoutMs: PROBE_MS, signal: hooks.signal });
    if (code !== 0 || cut) lacking.push(name);
  }
  return lacking;
}

export function connectorsOf(maker: Agent, lacking: string[], state: State, context: Context): Connectors | undefined {
  const { project, contract } = state;
  const names = contract.uses.map(({ name }) => name).filter((name) => !lacking.includes(name));
  if (names.length === 0) return undefined;
  const { site, env } = context.placeOf(maker, 'maker');
  // The user's own file, and not the one in the workspace, which a maker could point anywhere.
  const text = readText(path.join(project, '.mcp.json'));
  return { names, project, servers: projectServers(text, names, { ...site.env, ...env }) };
}

/** What the brief says of each. */
export function useLines(uses: Use[], lacking: string[]): string[] {
  return uses.map(({ name, probe, fallback }) => {
    if (lacking.includes(name))
      return `- ${name} does not work now. ${fallback ? `Instead: ${fallback}` : 'Do without it.'}`;
    return `- Use ${name} where it helps.${fallback && !probe ? ` If it does not work: ${fallback}` : ''}`;
  });
}
