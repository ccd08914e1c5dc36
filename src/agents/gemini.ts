import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { list } from '../system/files.ts';
import type { Env } from '../system/process.ts';
import { type Account, type Adapter, type DryRuns, isCheckerWithShell, type LaunchRequest } from './adapter.ts';
import { geminiReader, LOG_IN, NO_LOGIN } from './gemini-events.ts';
import { type Json, listOf, objectOf, textOf } from './json.ts';
import { parseJsonc } from './jsonc.ts';
import { cloudFolder, configFolders, readSettings } from './settings.ts';

/** Its own ten take four minutes. */
const MAX_REQUESTS = 3;
const CLOUD_LOGINS = ['vertex-ai', 'compute-default-credentials'];

/** What is not lent to a turn's home: the user's conversations, and what Pawl writes itself. */
const NOT_LENT = /^(settings\.json|tmp|history|projects\.json.*)$/;
/** All that is lent to a checker or a council member. */
const LOGIN_FILES = /^(oauth_creds\.json|google_accounts\.json|gemini-credentials\.json|installation_id)$/;

// No approval mode is read-only when headless: the model may leave plan mode unasked.
const NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 900\n';
const READ_TOOLS = `[[rule]]
toolName = ["read_file", "list_directory", "grep_search", "glob"]
decision = "allow"
priority = 950
`;
const SHELL = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 950\nallowRedirection = true\n';

const DETACHED: Json = {
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  mcpServers: {},
  tools: {},
  context: {},
  advanced: { ignoreLocalEnv: true },
  policyPaths: undefined,
};

export const gemini: Adapter = {
  program: 'gemini',
  title: 'Gemini CLI',
  install: 'npm install -g @google/gemini-cli',
  tested: '0.72.0',
  unset: [
    'GEMINI_CLI',
    'GEMINI_CLI_NO_RELAUNCH',
    'GEMINI_CLI_IDE_AUTH_TOKEN',
    'GEMINI_CLI_IDE_PID',
    'GEMINI_CLI_IDE_SERVER_PORT',
    'GEMINI_CLI_IDE_WORKSPACE_PATH',
  ],
  reader: geminiReader,
  settings: (env) => [
    ...['.env', 'settings.json'].map((name) => readSettings(configFolders(env).gemini, name)),
    ownVariables(env),
  ],

  profile(env) {
    const inCloud = CLOUD_LOGINS.includes(methodOf(env));
    return {
      reportsCost: false,
      variables: inCloud ? /^(GEMINI_|GOOGLE_)/ : /^(GEMINI_|GOOGLE_(API_KEY|CLOUD_ACCESS_TOKEN)$)/,
      homes: (env) => [configFolders(env).gemini, ...(inCloud ? [cloudFolder(env, 'gcloud')] : [])],
    };
  },

  launch(request) {
    const { role, site, model, connectors, resume } = request;
    const isMaker = role === 'maker';
    const args = ['-o', 'stream-json', '--approval-mode', isMaker ? 'yolo' : 'default'];
    if (!isMaker) args.push('-e', 'none');
    // An empty list would allow every server.
    const servers = isMaker && connectors?.names.length ? connectors.names : [`none-${randomUUID()}`];
    args.push(...servers.map((name) => `--allowed-mcp-server-names=${name}`));
    // Relative, because it splits a path at each comma.
    if (site.cwd) args.push('--include-directories', path.relative(path.join(site.root, site.cwd), site.root));
    if (model) args.push('-m', model);
    if (resume) args.push('--resume', resume.id);
    const env = { GEMINI_CLI_HOME: makeHome(request), GEMINI_CLI_TRUST_WORKSPACE: String(isMaker), NO_BROWSER: 'true' };
    return { args: [...args, ...request.args], env, input: withoutMentions(request.brief) };
  },

  account,
  // With no prompt it calls no model, and it looks at the login first.
  lacksLogin: async (_env, ask) => (await ask('-o', 'stream-json')).code === NO_LOGIN,
};

/** It would attach each file whose name resembles an `@word`, and run a brief that starts with `/` as a command. */
function withoutMentions(brief: string): string {
  if (!/^\s*\/|@/.test(brief)) return brief;
  return `Below, each \\@ stands for a plain at sign.\n\n${brief.replaceAll('@', '\\@')}`;
}

/**
 * No flag takes settings, and a file of system settings must belong to root. So a turn gets a home of its own, with
 * amended settings and links to the rest of the user's.
 */
function makeHome(request: LaunchRequest): string {
  const { role, site, env, store } = request;
  const own = configFolders(env).gemini;
  const home = fs.mkdtempSync(path.join(site.scratch, 'gemini-'));
  const folder = path.join(home, '.gemini');
  fs.mkdirSync(folder);
  const lent = list(own).filter((name) => (role === 'maker' ? !NOT_LENT.test(name) : LOGIN_FILES.test(name)));
  for (const name of lent) fs.symlinkSync(path.join(own, name), path.join(folder, name));
  if (store) fs.symlinkSync(store, path.join(folder, 'tmp'));
  fs.writeFileSync(path.join(home, '.env'), ownVariables(env), { mode: 0o600 });
  if (role === 'maker') {
    fs.symlinkSync(path.join(own, '../.agents'), path.join(home, '.agents'));
  } else {
    fs.mkdirSync(path.join(folder, 'policies'));
    const rules = [NO_TOOLS, role === 'checker' && READ_TOOLS, isCheckerWithShell(request) && SHELL];
    fs.writeFileSync(path.join(folder, 'policies/pawl.toml'), rules.filter(Boolean).join(''));
  }
  const text = readSettings(own, 'settings.json') || '{}';
  const settings = parseJsonc(text);
  // Broken settings go as they are, so that it refuses them, and does not fall back on another login.
  fs.writeFileSync(path.join(folder, 'settings.json'), settings ? JSON.stringify(amended(settings, request)) : text);
  return home;
}

function amended(settings: Json, { role, connectors, dryRuns }: LaunchRequest): Json {
  const general = { maxAttempts: MAX_REQUESTS, ...objectOf(settings.general), enableAutoUpdate: false };
  if (role === 'maker') {
    const mcpServers = { ...objectOf(settings.mcpServers), ...connectors?.servers };
    return { ...settings, general, mcpServers, hooks: withStopHook(objectOf(settings.hooks), dryRuns) };
  }
  // With the check off, it does not refuse to start in a folder that is not trusted. It takes nothing from one.
  const security = { ...objectOf(settings.security), folderTrust: { enabled: false } };
  return { ...settings, ...DETACHED, general, security };
}

function withStopHook(own: Json, dryRuns?: DryRuns): Json {
  if (!dryRuns) return own;
  const hook = { type: 'command', command: dryRuns.stopHook, timeout: dryRuns.stopHookSeconds * 1000 };
  return { ...own, AfterAgent: [...listOf(own.AfterAgent), { hooks: [hook] }] };
}

async function account(env: Env): Promise<Account> {
  const method = methodOf(env);
  const has = (name: string): boolean => fs.existsSync(path.join(configFolders(env).gemini, name));
  const missing: Account = { login: 'no', hint: `${LOG_IN}.` };
  if (CLOUD_LOGINS.includes(method)) return { login: 'unknown', payer: 'your Google Cloud project' };
  if (method === 'oauth-personal') {
    // A login may also be in the system's keychain. The list of accounts then names it.
    const active = parseJsonc(readSettings(configFolders(env).gemini, 'google_accounts.json'))?.active;
    // Google no longer serves a personal account, and only a request shows which kind this is.
    if (has('oauth_creds.json')) return { login: 'unknown', payer: "your organisation's Code Assist licence" };
    return active || env.GOOGLE_CLOUD_ACCESS_TOKEN ? { login: 'unknown' } : missing;
  }
  if (method !== 'gemini-api-key') return method ? { login: 'unknown' } : missing;
  // A key that was typed into it is in the system's keychain.
  if (!withFile(env).GEMINI_API_KEY) return { login: 'unknown', payer: 'a stored API key' };
  return { login: 'yes', payer: 'the API key in $GEMINI_API_KEY' };
}

/** How it logs in, by its own order of precedence. Empty if it has no way. */
function methodOf(given: Env): string {
  const settings = parseJsonc(readSettings(configFolders(given).gemini, 'settings.json'));
  const selected = textOf(objectOf(objectOf(settings?.security).auth).selectedType);
  const env = withFile(given);
  if (selected) return selected;
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true') return 'vertex-ai';
  if (env.GOOGLE_GEMINI_BASE_URL) return 'gateway';
  if (env.GEMINI_API_KEY) return 'gemini-api-key';
  return [env.CLOUD_SHELL, env.GEMINI_CLI_USE_COMPUTE_ADC].includes('true') ? 'compute-default-credentials' : '';
}

function withFile(env: Env): Env {
  const lines = variablesFile(env).matchAll(/^[ \t]*(?:export +)?(\w+) *= *["']?([^\s"']*)/gm);
  return { ...Object.fromEntries([...lines].map(([, name, value]) => [name, value])), ...env };
}

/** The lines of the user's variables file that a turn gets. */
function ownVariables(env: Env): string {
  return (variablesFile(env).match(/^[ \t]*(export +)?(GEMINI|GOOGLE)_.*/gm) ?? []).join('\n');
}

function variablesFile(env: Env): string {
  const folder = configFolders(env).gemini;
  return readSettings(folder, fs.existsSync(path.join(folder, '.env')) ? '.env' : '../.env');
}
