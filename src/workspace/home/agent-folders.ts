import path from 'node:path';
import { lstat } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { entriesOf, isFolder } from '../../system/sandbox/mounts.ts';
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
const COPILOT = named(`
  (config|settings|lsp-config|permissions-config)\\.json [^.].*\\.md agents hooks installed-plugins instructions skills`);
const CURSOR = named('(cli-config|hooks|permissions)\\.json agents commands hooks rules skills');
const QWEN = named('settings\\.json [^.].*\\.md \\.env installation_id trustedFolders\\.json agents commands skills');
/** In the folder of an agent whose layout Pawl does not know. */
const CONVERSATIONS = /session|conversation|chat(?!gpt)|thread|histor|transcript|^logs?$|\.(log|jsonl|db|sqlite)\b/i;
/** What the user installed or wrote, and may have linked in. It is shown whole. */
const ADDED = named('bin commands extensions hooks node_modules plugins prompts recipes rules skills');
const MANIFEST = named('package\\.json pyproject\\.toml pyvenv\\.cfg');
const LOGIN = /auth|cred|token|login/i;
const DEPTH = 2;

export function agentFolders(env: Env): AgentFolder[] {
  const inHome = (name: string): string => path.join(homeOf(env), name);
  const moved = (movedBy: string, usual: string) => ({ movedBy, path: path.resolve(env[movedBy] || inHome(usual)) });
  const inXdg = (of: string, parentBy: Parameters<typeof xdg>[1]) => ({
    of,
    parentBy,
    path: path.join(xdg(env, parentBy), of),
  });
  const opencode = (parentBy: Parameters<typeof xdg>[1]) => inXdg('opencode', parentBy);
  const cline = moved('CLINE_DATA_DIR', '.cline/data');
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
      sessions: 'tmp',
      logins: /^(oauth_creds|gemini-credentials|mcp-oauth-tokens)\.json$/,
    },
    { ...opencode('XDG_DATA_HOME'), shown: named('bin'), logins: /^(mcp-)?auth\.json$/ },
    { ...opencode('XDG_STATE_HOME'), shown: named('model\\.json') },
    { ...opencode('XDG_CONFIG_HOME'), shown: ALL },
    { ...opencode('XDG_CACHE_HOME'), shown: ALL },
    { of: 'opencode', path: inHome('.opencode'), shown: ALL },
    ...(env.OPENCODE_CONFIG_DIR ? [{ of: 'opencode', ...moved('OPENCODE_CONFIG_DIR', ''), shown: ALL }] : []),
    {
      of: 'antigravity',
      parentBy: 'GEMINI_HOME',
      path: path.resolve(env.GEMINI_HOME || inHome('.gemini'), 'antigravity-acp'),
      shown: named('settings\\.json [^.].*\\.md'),
      sessions: 'conversations',
      logins: /^acp_(business_)?token\.json$/,
    },
    { of: 'cline', ...moved('CLINE_DIR', '.cline'), shown: named('agents hooks plugins rules skills workflows') },
    { of: 'cline', ...cline, shown: /^$/, sessions: 'sessions' },
    {
      of: 'cline',
      path: path.join(cline.path, 'settings'),
      shown: named('(global-settings|models)\\.json'),
      logins: /^providers\.json$/,
    },
    { of: 'copilot', ...moved('COPILOT_HOME', '.copilot'), shown: COPILOT, sessions: 'session-state' },
    { of: 'cursor', ...moved('CURSOR_CONFIG_DIR', '.cursor'), shown: CURSOR, sessions: 'acp-sessions' },
    { ...inXdg('cursor', 'XDG_CONFIG_HOME'), shown: CURSOR, logins: /^auth\.json$/ },
    // Each of its providers keeps a login in a folder of its own.
    ...byLooks(inXdg('goose', 'XDG_CONFIG_HOME')),
    { ...inXdg('goose', 'XDG_DATA_HOME'), shown: /^$/, sessions: 'sessions' },
    { ...inXdg('goose', 'XDG_STATE_HOME'), shown: /^$/ },
    {
      of: 'qwen',
      ...moved('QWEN_HOME', '.qwen'),
      shown: QWEN,
      sessions: 'projects',
      logins: /^(oauth_creds|mcp-oauth-tokens.*)\.json$/,
    },
    { of: 'aws', path: inHome('.aws'), shown: named('config credentials') },
    { of: 'aws', path: inHome('.aws/sso/cache'), shown: /^$/, logins: /\.json$/ },
    { of: 'gcloud', ...moved('CLOUDSDK_CONFIG', '.config/gcloud'), shown: /^(?!logs$)/ },
    { of: 'azure', ...moved('AZURE_CONFIG_DIR', '.azure'), shown: /^(?!(logs|commands|telemetry)$)/ },
  ];
}

/** The folder that a loop names as the `home` of an agent that Pawl does not know. */
export function unknownFolders(home: string): AgentFolder[] {
  return byLooks({ of: home, path: home, sessions: 'sessions' });
}

/** Tells logins from settings and conversations by their names. A folder that mixes them is lent by itself. */
function byLooks(folder: Omit<AgentFolder, 'shown'>, depth = DEPTH): AgentFolder[] {
  const isTop = depth === DEPTH;
  const entries = entriesOf(folder.path).filter((file) => !isLeftOut(file, 0));
  const isLogin = (file: string): boolean => LOGIN.test(path.relative(isTop ? folder.path : `${folder.path}/..`, file));
  const logins = entries.filter((file) => file.endsWith('.json') && isLogin(file));
  const mixed = entries.filter((file) => isLeftOut(file, DEPTH));
  const inner = entries
    .filter((file) => depth > 0 && lstat(file)?.isDirectory())
    .flatMap((file) => {
      const found = byLooks({ of: folder.of, path: file }, depth - 1);
      return found.some((one) => one.logins) || (isTop && mixed.includes(file)) ? found : [];
    });
  const apart = [...logins, ...mixed, ...inner.map((one) => one.path)];
  const shown = entries.filter((file) => !apart.includes(file));
  return [{ ...folder, shown: exactly(shown), logins: logins.length > 0 ? exactly(logins) : undefined }, ...inner];
}

/** Whether it is a conversation or a link to some other folder, or holds one within `depth` levels. */
function isLeftOut(file: string, depth: number): boolean {
  if (CONVERSATIONS.test(path.basename(file))) return true;
  if (ADDED.test(path.basename(file)) || !isFolder(file)) return false;
  if (lstat(file)?.isSymbolicLink()) return true;
  const entries = depth > 0 ? entriesOf(file) : [];
  // An agent may be installed in its folder, and its code has such names too.
  return !entries.some((one) => MANIFEST.test(path.basename(one))) && entries.some((one) => isLeftOut(one, depth - 1));
}

function exactly(files: string[]): RegExp {
  return new RegExp(`^(${files.map((file) => path.basename(file).replace(/\W/g, '\\$&')).join('|')})$`);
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
