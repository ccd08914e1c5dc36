import type { Env } from '../system/process.ts';
import type { Connectors, LaunchRequest } from './adapter.ts';
import { type Json, objectOf, parseObject } from './json.ts';
import { claudeStateFile, readSettings, writeSettings } from './settings.ts';

/** The arguments that give a maker the servers and skills that the loop names, and let it use them unasked. */
export function connectorArgs({ connectors, env, site }: LaunchRequest): string[] {
  if (!connectors?.names.length) return [];
  const known = { ...ownServers(env, connectors), ...connectors.servers };
  const servers = Object.entries(known).filter(([name]) => connectors.names.includes(name));
  const skills = connectors.names.map((name) => `Skill(${name})`);
  if (servers.length === 0) return ['--allowedTools', ...skills];

  // A server's settings may hold secrets, and anyone can read a command line.
  const file = writeSettings(site.scratch, 'mcp.json', JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
  const tools = servers.map(([name]) => `mcp__${name.replace(/[^\w-]/g, '_')}`);
  return ['--allowedTools', ...skills, ...tools, '--mcp-config', file];
}

/** What `claude mcp add` has stored, for the user and for the real project. */
function ownServers(env: Env, { project }: Connectors): Json {
  const state = parseObject(readSettings(claudeStateFile(env))) ?? {};
  const local = objectOf(objectOf(state.projects)[project]);
  return { ...objectOf(state.mcpServers), ...objectOf(local.mcpServers) };
}
