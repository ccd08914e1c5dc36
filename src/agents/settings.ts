import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { AgentName } from '../core/agent.ts';
import { tried } from '../system/errors.ts';
import type { Env } from '../system/process.ts';

export function inHome(env: Env, name: string): string {
  return path.join(env.HOME || os.homedir(), name);
}

export type Cloud = 'aws' | 'gcloud' | 'azure';

export function cloudFolder(env: Env, cloud: Cloud): string {
  if (cloud === 'gcloud') return env.CLOUDSDK_CONFIG || inHome(env, '.config/gcloud');
  return cloud === 'azure' ? env.AZURE_CONFIG_DIR || inHome(env, '.azure') : inHome(env, '.aws');
}

/** Where each agent keeps the user's settings. */
export function configFolders(env: Env): Record<AgentName, string> {
  return {
    claude: env.CLAUDE_CONFIG_DIR || inHome(env, '.claude'),
    codex: env.CODEX_HOME || inHome(env, '.codex'),
    gemini: path.resolve(env.GEMINI_CLI_HOME || inHome(env, ''), '.gemini'),
    opencode: path.join(env.XDG_CONFIG_HOME || inHome(env, '.config'), 'opencode'),
  };
}

/** The file in which `claude mcp add` stores servers. */
export function claudeStateFile(env: Env): string {
  return path.join(env.CLAUDE_CONFIG_DIR || inHome(env, ''), '.claude.json');
}

/** The text of an agent's own configuration file. Most users have none. */
export function readSettings(...parts: string[]): string {
  return tried(() => fs.readFileSync(path.join(...parts), 'utf8')) ?? '';
}

/** Writes a file for one turn, and returns its path. A server's settings may hold secrets, so it is private. */
export function writeSettings(scratch: string, name: string, text: string): string {
  const file = path.join(scratch, name.replace('.', `-${randomUUID()}.`));
  fs.writeFileSync(file, text, { mode: 0o600 });
  return file;
}
