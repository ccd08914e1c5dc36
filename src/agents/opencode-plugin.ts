import { pathToFileURL } from 'node:url';
import type { Connectors, McpServer } from './adapter.ts';
import type { Json } from './json.ts';
import { writeSettings } from './settings.ts';

/**
 * Runs inside OpenCode, after every other plugin. Only there are all its MCP servers known, and only there can one see
 * what its stream leaves out: a wait before a retry, an early error, the end of the turn, and what subagents spend.
 */
const SOURCE = `
const children = new Set();
const print = (event) => process.stdout.write(JSON.stringify(event) + '\\n');

export const Pawl = async () => ({
  async config(config) {
    const named = Object.entries(config.mcp ?? {}).filter(([name]) => names.includes(name));
    const enabled = named.map(([name, server]) => [name, { ...server, enabled: true }]);
    config.mcp = { ...Object.fromEntries(enabled), ...servers };
  },
  async event({ event }) {
    const { info, part, status, error, sessionID } = event.properties ?? {};
    if (event.type === 'session.created' && info.parentID) children.add(info.id);
    if (event.type === 'message.part.updated' && part.type === 'step-finish' && children.has(part.sessionID)) {
      print({ type: 'pawl_subagent', part });
    }
    if (event.type === 'session.error' && sessionID && !children.has(sessionID)) print({ type: 'error', error });
    if (event.type !== 'session.status') return;
    if (status.type === 'retry') print({ ...status, type: 'pawl_retry' });
    if (status.type === 'idle' && !children.has(sessionID)) print({ type: 'pawl_idle' });
  },
});
`;

/** Writes the plugin for one turn, and returns its URL. */
export function writePlugin(scratch: string, connectors: Connectors | undefined): string {
  const servers = Object.entries(connectors?.servers ?? {}).map(([name, server]) => [name, serverOf(server)]);
  const given = { names: connectors?.names ?? [], servers: Object.fromEntries(servers) };
  const file = writeSettings(scratch, 'opencode.mjs', `const { names, servers } = ${JSON.stringify(given)};${SOURCE}`);
  return pathToFileURL(file).href;
}

function serverOf(server: McpServer): Json {
  if ('url' in server) return { type: 'remote', url: server.url, headers: server.headers };
  return { type: 'local', command: [server.command, ...server.args], environment: server.env };
}
