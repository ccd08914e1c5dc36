import { clip } from './words.ts';

/** The programs that have an adapter of their own. */
export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** The programs that Pawl knows by name, and speaks to in the Agent Client Protocol. */
export const ACP_NAMES = ['antigravity', 'cline', 'copilot', 'cursor', 'goose', 'qwen'] as const;
export type AcpName = (typeof ACP_NAMES)[number];

export const KNOWN_NAMES = [...AGENT_NAMES, ...ACP_NAMES] as const;
export type KnownName = AgentName | AcpName;

export const TITLES: Record<KnownName, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
  antigravity: 'Antigravity',
  cline: 'Cline',
  copilot: 'Copilot',
  cursor: 'Cursor',
  goose: 'goose',
  qwen: 'Qwen Code',
};

const PROGRAMS: Partial<Record<KnownName, string>> = { antigravity: 'agy_acp_server.par', cursor: 'cursor-agent' };

/** In `env`, `$NAME` stands for a variable of Pawl's own, and an empty value takes the variable away. */
export type Agent = (Cli | AcpCommand | { command: string }) & { env?: Record<string, string> };

export type Cli = Named<AgentName> | Named<AcpName>;

export interface Named<Name> {
  agent: Name;
  model?: string;
  args?: string[];
  /** The program to start in place of the usual one. */
  bin?: string;
}

/** A shell command that speaks the Agent Client Protocol. */
export interface AcpCommand extends Named<'acp'> {
  acp: string;
  /** The folder of its settings and its login. `~/` stays, since a worker has a home folder of its own. */
  home?: string;
}

export type AcpAgent = Named<AcpName> | AcpCommand;

export function isAcp(agent: Agent): agent is AcpAgent {
  return 'agent' in agent && !AGENT_NAMES.some((name) => name === agent.agent);
}

/** The shell command that starts it, where the user wrote one. */
export function commandOf(agent: Agent): string | undefined {
  if ('command' in agent) return agent.command;
  return agent.agent === 'acp' ? agent.acp : undefined;
}

export function programOf(name: KnownName): string {
  return PROGRAMS[name] ?? name;
}

export function titleOf(agent: Agent): string {
  if ('command' in agent) return clip(agent.command, 80);
  const title = agent.agent === 'acp' ? clip(agent.acp, 80) : TITLES[agent.agent];
  return `${title}${agent.model ? ` (${clip(agent.model, 60)})` : ''}`;
}
