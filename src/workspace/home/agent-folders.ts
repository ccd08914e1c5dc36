import path from 'node:path';
import type { Env } from '../../system/process.ts';
import { entriesOf } from '../../system/sandbox/mounts.ts';
import { homeOf, xdg } from './folders.ts';

/** A folder of an agent's own, or of the cloud through which it reaches its model. */
export interface AgentFolder {
  of: string;
  path: string;
  /** The entries that are shown. Conversations, logs and whatever is unknown are not. */
  shown: RegExp;
  /** The files whose refresh outlasts the command. */
  logins?: RegExp;
  /** The entry that holds its conversations. */
  sessions?: string;
  /** What the agent makes in the folder for as long as it refreshes. */
  lock?: string;
  /** With one of these variables, it does not use its stored login. */
  keys?: string[];
  /** The variable that names the folder, or the one that names its parent. */
  movedBy?: string;
  parentBy?: string;
}

const ALL = /./;
const named = (names: string): RegExp => new RegExp(`^(${names.trim().split(/\s+/).join('|')})$`);
const CLAUDE = named(`
  settings(\\.local)?\\.json remote-settings\\.json policy-limits\\.json.* [^.].*\\.md agents commands hooks local
  output-styles plugins rules scripts skills workflows`);
const CODEX = named(`
  .*\\.toml [^.].*\\.md \\.env hooks\\.json installation_id models_cache\\.json agents hooks packages plugins prompts
  rules skills`);
const GEMINI = named(`
  settings\\.json [^.].*\\.md \\.env google_accounts\\.json installation_id trustedFolders\\.json trusted_hooks\\.json
  acknowledgments agents commands extensions hooks policies skills`);

export function agentFolders(env: Env): AgentFolder[] {
  const inHome = (name: string): string => path.join(homeOf(env), name);
  const moved = (movedBy: string, usual: string) => ({ movedBy, path: path.resolve(env[movedBy] || inHome(usual)) });
  const opencode = (parentBy: Parameters<typeof xdg>[1]) => ({
    of: 'opencode',
    parentBy,
    path: path.join(xdg(env, parentBy), 'opencode'),
  });
  const profiles = path.join(xdg(env, 'XDG_CONFIG_HOME'), 'anthropic');
  return [
    {
      of: 'claude',
      ...moved('CLAUDE_CONFIG_DIR', '.claude'),
      shown: CLAUDE,
      sessions: 'projects',
      logins: /^\.credentials\.json$/,
      lock: '.oauth_refresh.lock',
      keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
    },
    { of: 'claude', path: profiles, shown: named('active_config configs') },
    { of: 'claude', path: path.join(profiles, 'credentials'), shown: /^$/, logins: /\.json$/ },
    {
      of: 'codex',
      ...moved('CODEX_HOME', '.codex'),
      shown: CODEX,
      sessions: 'sessions',
      logins: /^(auth|\.credentials)\.json$/,
      keys: ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN'],
    },
    {
      of: 'gemini',
      parentBy: 'GEMINI_CLI_HOME',
      path: path.resolve(env.GEMINI_CLI_HOME || homeOf(env), '.gemini'),
      shown: GEMINI,
      logins: /^(oauth_creds|gemini-credentials|mcp-oauth-tokens)\.json$/,
    },
    { ...opencode('XDG_DATA_HOME'), shown: named('bin'), logins: /^(mcp-)?auth\.json$/ },
    { ...opencode('XDG_STATE_HOME'), shown: named('model\\.json') },
    { ...opencode('XDG_CONFIG_HOME'), shown: ALL },
    { ...opencode('XDG_CACHE_HOME'), shown: ALL },
    { of: 'opencode', path: inHome('.opencode'), shown: ALL },
    ...(env.OPENCODE_CONFIG_DIR ? [{ of: 'opencode', ...moved('OPENCODE_CONFIG_DIR', ''), shown: ALL }] : []),
    { of: 'aws', path: inHome('.aws'), shown: named('config credentials') },
    { of: 'aws', path: inHome('.aws/sso/cache'), shown: /^$/, logins: /\.json$/ },
    { of: 'gcloud', ...moved('CLOUDSDK_CONFIG', '.config/gcloud'), shown: /^(?!logs$)/ },
    { of: 'azure', ...moved('AZURE_CONFIG_DIR', '.azure'), shown: /^(?!(logs|commands|telemetry)$)/ },
  ];
}

/** Where a maker's session lies during its turn. No other copy's scratch folder has one. */
export function sessionStore(scratch: string): string {
  return path.join(scratch, 'session');
}

export function loginsIn(folder: AgentFolder): string[] {
  return entriesOf(folder.path).filter((file) => folder.logins?.test(path.basename(file)));
}

/** What an agent reads beside its folders: shared skills, another agent's instructions, a file that a variable names. */
export function readBeside(agent: string, env: Env): string[] {
  const inHome = (name: string): string => path.join(homeOf(env), name);
  if (agent === 'aws') return [env.AWS_CONFIG_FILE, env.AWS_SHARED_CREDENTIALS_FILE].flatMap((file) => file ?? []);
  if (agent === 'gcloud') return env.GOOGLE_APPLICATION_CREDENTIALS ? [env.GOOGLE_APPLICATION_CREDENTIALS] : [];
  const others = [inHome('.claude/CLAUDE.md'), inHome('.claude/skills'), env.OPENCODE_CONFIG ?? []].flat();
  return [inHome('.agents/skills'), ...(agent === 'opencode' ? others : [])];
}
