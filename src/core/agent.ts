import { clip } from './words.ts';

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'opencode'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export const TITLES: Record<AgentName, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
};

/** In `env`, `$NAME` stands for a variable of Pawl's own, and an empty value takes the variable away. */
export type Agent = (Cli | { command: string }) & { env?: Record<string, string> };

export interface Cli {
  agent: AgentName;
  model?: string;
  args?: string[];
  /** The program to start in place of the usual one. */
  bin?: string;
}

export function titleOf(agent: Agent): string {
  if ('command' in agent) return clip(agent.command, 80);
  return `${TITLES[agent.agent]}${agent.model ? ` (${clip(agent.model, 60)})` : ''}`;
}
