import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseToml } from '../agents/codex-toml.ts';
import { type Json, listOf, objectOf, textOf } from '../agents/json.ts';
import { parseJsonc } from '../agents/jsonc.ts';
import { claudeStateFile, configFolders } from '../agents/settings.ts';
import { AGENT_NAMES, type AgentName } from '../core/agent.ts';
import { list, readText } from '../system/files.ts';
import { type Block, blocksOf, type Kind } from './survey-blocks.ts';

type Scope = 'project' | 'user';

/** A name and no more: a server's arguments and variables may hold secrets. */
export interface Installed {
  name: string;
  type: Kind;
  scope: Scope;
  agents: string[];
  blocks: Block[];
}

/** What the four agents would find here. It reads their files, and starts nothing. */
export class Survey {
  readonly installed: Installed[] = [];
  /** Files and folders that are there, but could not be read. */
  readonly unread = new Set<string>();

  constructor(root: string) {
    const user = configFolders(process.env);
    this.scan('project', root, (agent) => `${root}/.${agent}`);
    this.scan('user', os.homedir(), (agent) => user[agent]);

    const state = this.settings(claudeStateFile(process.env));
    this.add('server', 'project', ['claude'], keys(this.settings(`${root}/.mcp.json`).mcpServers));
    this.add('server', 'project', ['claude'], keys(objectOf(objectOf(state.projects)[root]).mcpServers));
    this.add('server', 'user', ['claude'], keys(state.mcpServers));
    this.openCodeSettings('project', root);
    this.claudePlugins(user.claude, root);
  }

  private scan(scope: Scope, top: string, own: (agent: AgentName) => string): void {
    for (const agent of AGENT_NAMES) {
      this.add('skill', scope, agent === 'claude' ? [agent, 'opencode'] : [agent], this.skills(`${own(agent)}/skills`));
      this.add('sub-agent', scope, [agent], this.subAgents(`${own(agent)}/agents`));
    }
    this.add('skill', scope, ['codex', 'gemini', 'opencode'], this.skills(`${top}/.agents/skills`));
    this.add('server', scope, ['gemini'], keys(this.settings(`${own('gemini')}/settings.json`).mcpServers));
    this.add('skill', scope, ['opencode'], this.skills(`${own('opencode')}/skill`));
    this.add('sub-agent', scope, ['opencode'], this.subAgents(`${own('opencode')}/agent`));
    this.openCodeSettings(scope, own('opencode'));
    const codex = this.settings(`${own('codex')}/config.toml`, parseToml);
    const roles = Object.entries(objectOf(codex.agents)).filter(([, one]) => typeof one === 'object');
    this.add('server', scope, ['codex'], keys(codex.mcp_servers));
    this.add('sub-agent', scope, ['codex'], keys(Object.fromEntries(roles)));
  }

  private openCodeSettings(scope: Scope, folder: string): void {
    for (const name of ['opencode.json', 'opencode.jsonc']) {
      const { mcp, agent } = this.settings(`${folder}/${name}`);
      const subAgents = Object.entries(objectOf(agent)).filter(([, one]) => objectOf(one).mode === 'subagent');
      this.add('server', scope, ['opencode'], keys(mcp));
      this.add('sub-agent', scope, ['opencode'], keys(Object.fromEntries(subAgents)));
    }
  }

  private claudePlugins(claude: string, root: string): void {
    const { plugins } = this.settings(`${claude}/plugins/installed_plugins.json`);
    for (const [id, installs] of Object.entries(objectOf(plugins))) {
      for (const { installPath, projectPath } of listOf(installs).map(objectOf)) {
        if (!textOf(installPath) || (projectPath && projectPath !== root)) continue;
        const scope = projectPath ? 'project' : 'user';
        const named = (names: string[]): string[] => names.map((name) => `${id.split('@')[0]}:${name}`);
        const servers = this.settings(`${installPath}/.mcp.json`);
        this.add('skill', scope, ['claude'], named(this.skills(`${installPath}/skills`)));
        this.add('sub-agent', scope, ['claude'], named(this.subAgents(`${installPath}/agents`)));
        this.add('server', scope, ['claude'], named(keys(servers.mcpServers ?? servers)));
      }
    }
  }

  private add(type: Kind, scope: Scope, agents: string[], names: string[]): void {
    for (const name of names) {
      const known = this.installed.find((one) => one.name === name && one.type === type && one.scope === scope);
      if (known) known.agents = [...new Set([...known.agents, ...agents])].sort();
      else this.installed.push({ name, type, scope, agents, blocks: blocksOf(type, name) });
    }
  }

  private skills(folder: string): string[] {
    return (this.read(folder, list) ?? []).filter((name) => fs.existsSync(path.join(folder, name, 'SKILL.md')));
  }

  private subAgents(folder: string): string[] {
    return (this.read(folder, list) ?? []).flatMap((file) => /^(?!readme\.)(.+)\.(md|toml)$/i.exec(file)?.[1] ?? []);
  }

  private settings(file: string, parse = parseJsonc): Json {
    const text = this.read(file, readText)?.trim();
    const settings = text ? parse(text) : {};
    if (!settings) this.unread.add(file);
    return settings ?? {};
  }

  private read<T>(file: string, how: (file: string) => T): T | undefined {
    try {
      return how(file);
    } catch {
      this.unread.add(file);
      return undefined;
    }
  }
}

function keys(table: unknown): string[] {
  return Array.isArray(table) ? [] : Object.keys(objectOf(table));
}
