import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../system/process.ts';
import { quoted } from '../system/quote.ts';
import type { Ask, Launch, LaunchRequest, McpServer } from './adapter.ts';
import { foldersOf } from './codex-project.ts';
import { overrides, settingsIn, type Toml, toml } from './codex-toml.ts';
import { type Json, listOf, objectOf, parseObject, textOf } from './json.ts';
import { writeSettings } from './settings.ts';

type Table = Record<string, Toml>;

const UNASKED = { enabled: true, default_tools_approval_mode: 'approve' };
/** Left alone, Codex begins without a server that is slow to start, as one from `npx` is. */
const PATIENCE = 'mcp_optional_startup_grace_ms=30000';

/**
 * Turns off every MCP server but those that a maker's loop names. No flag does that and leaves the user's model and
 * provider, so Codex is asked which servers it would start with the `args` of this turn.
 */
export async function mcpLaunch(request: LaunchRequest, args: string[], ask: Ask, configs: Json[]): Promise<Launch> {
  const connectors = request.role === 'maker' ? request.connectors : undefined;
  const { names = [], servers = {} } = connectors ?? {};
  // The last `-c mcp_servers` replaces all that came before it, here as in the turn.
  const askAlike: Ask = (...more) => ask(...settingsIn(args), '-c', 'mcp_servers={}', ...more);
  const table = new Map<string, Toml>();
  const env: Env = {};
  const settings = names.length > 0 ? [PATIENCE] : [];
  const listed = await listServers(askAlike).catch((error: unknown) => {
    if (mayHaveServers(request, configs)) throw error;
    settings.push('features.plugins=false');
    return new Map<string, Json>();
  });

  for (const [name, transport] of listed) {
    // A plugin's server has no entry to add to, and an entry is not valid without a transport.
    table.set(name, { enabled: false, [transport.type === 'stdio' ? 'command' : 'url']: '' });
  }
  const own = names.filter((name) => listed.has(name) && !Object.hasOwn(servers, name));
  if (own.length > 0) {
    const configured = await listServers((...more) => askAlike('-c', 'features.plugins=false', ...more));
    const plugged = own.filter((name) => !configured.has(name));
    for (const name of own) table.set(name, UNASKED);
    for (const name of plugged) table.delete(name);
    if (plugged.length > 0) settings.push(await pluginSetting(plugged, askAlike));
  }
  for (const [name, server] of Object.entries(servers).filter(([name]) => names.includes(name))) {
    // Under the same name, Codex would blend the two definitions.
    const alias = listed.has(name) ? `${name}-project` : name;
    table.set(alias, { ...UNASKED, ...transportOf(server, request.site.scratch, env) });
  }
  return { args: overrides([...settings, `mcp_servers=${toml(Object.fromEntries(table))}`]), env };
}

/** Where no settings could hold a server, a turn can do without the list. */
function mayHaveServers({ site, args }: LaunchRequest, configs: Json[]): boolean {
  const inProject = foldersOf(site).some((folder) => fs.existsSync(path.join(site.dir, folder, '.codex')));
  return inProject || settingsIn(args).length > 0 || configs.some((config) => config.mcp_servers ?? config.profile);
}

/** Each server's transport, by name. */
async function listServers(ask: Ask): Promise<Map<string, Json>> {
  const exit = await ask('mcp', 'list', '--json');
  // The turn will not start either, and says why.
  if (exit.code === 127 || exit.cut === 'abort') return new Map();
  // Warnings may stand around the list, which holds secrets and is never quoted.
  const text = /^\[(\]|$.*^\])$/ms.exec(exit.output)?.[0];
  const list = parseObject(`{"servers":${text}}`)?.servers;
  if (!list) throw new Error(/^error\b.*/im.exec(exit.output)?.[0] ?? '`codex mcp list --json` gave no list');
  const servers = listOf(list).map(objectOf);
  return new Map(servers.map((server) => [textOf(server.name), objectOf(server.transport)]));
}

/** Codex does not say which plugin a server comes from, so each plugin gets the setting. */
async function pluginSetting(names: string[], ask: Ask): Promise<string> {
  const { output } = await ask('plugin', 'list', '--json');
  const installed = listOf(parseObject(/^\{$.*^\}$/ms.exec(output)?.[0] ?? '')?.installed);
  const setting = { mcp_servers: Object.fromEntries(names.map((name) => [name, UNASKED])) };
  const plugins = installed.map((plugin) => [textOf(objectOf(plugin).pluginId), setting]);
  return `plugins=${toml(Object.fromEntries(plugins))}`;
}

/** Anyone can read a command line, so a program's settings go into a script, and headers into `env`. */
function transportOf(server: McpServer, scratch: string, env: Env): Table {
  if ('url' in server) {
    const variables: Table = {};
    for (const [header, value] of Object.entries(server.headers)) {
      const variable = `PAWL_MCP_SECRET_${Object.keys(env).length}`;
      env[variable] = value;
      variables[header] = variable;
    }
    return { url: server.url, env_http_headers: variables };
  }
  const exports = Object.entries(server.env).map(([name, value]) => `export ${quoted(`${name}=${value}`)}\n`);
  const command = [server.command, ...server.args].map(quoted).join(' ');
  return { command: '/bin/sh', args: [writeSettings(scratch, 'mcp.sh', `${exports.join('')}exec ${command}\n`)] };
}
