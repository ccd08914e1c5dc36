import type { Env } from '../system/process.ts';
import { type Account, type Adapter, type Ask, type DryRuns, isCheckerWithShell } from './adapter.ts';
import { claudeReader } from './claude-events.ts';
import { connectorArgs } from './claude-mcp.ts';
import { type Json, objectOf, parseObject } from './json.ts';
import { type Cloud, cloudFolder, configFolders, readSettings } from './settings.ts';

/** The smallest cap that survives rounding. Claude Code refuses a cap of zero. */
const MIN_COST = 0.0001;
/** Its own ten take three minutes. These outlast a hiccup, and Pawl backs off from anything longer. */
const RETRIES = '4';

const CLOUDS: { flag: string; variables: string; name: Cloud }[] = [
  { flag: 'CLAUDE_CODE_USE_BEDROCK', variables: 'AWS_', name: 'aws' },
  { flag: 'CLAUDE_CODE_USE_VERTEX', variables: 'GOOGLE_APPLICATION_CREDENTIALS$|CLOUDSDK_', name: 'gcloud' },
  { flag: 'CLAUDE_CODE_USE_FOUNDRY', variables: 'AZURE_', name: 'azure' },
];

/** These would tie it to the Claude Code from which Pawl was started. */
const PARENT_VARIABLES = [
  'CLAUDECODE',
  'CLAUDE_PID',
  'CLAUDE_CODE_CHILD_NOTES_DIR',
  'CLAUDE_CODE_CHILD_SESSION',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_MESSAGING_SOCKET',
  'CLAUDE_CODE_MESSAGING_TOKEN',
  'CLAUDE_CODE_SESSION_ATTENDED',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_SSE_PORT',
];

/** Otherwise an `@path` in a diff would pull that file into the prompt, even in a turn without tools. */
const NO_MENTIONS = JSON.stringify({ env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' } });
/** The user's settings stay, since they may hold the model and the login. */
const DETACHED = ['--safe-mode', '--setting-sources', 'user', '--settings', NO_MENTIONS, '--no-session-persistence'];

/** Shows the login that a key hides. */
const NO_KEYS = JSON.stringify({ env: { ANTHROPIC_API_KEY: '', ANTHROPIC_AUTH_TOKEN: '' } });

const ROLE_ARGS = {
  maker: ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
  checker: [...DETACHED, '--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob'],
  council: [...DETACHED, '--permission-mode', 'dontAsk', '--tools', ''],
};

const WITH_SHELL = [
  ...DETACHED,
  '--permission-mode',
  'dontAsk',
  '--tools',
  'Read,Grep,Glob,Bash',
  '--allowedTools',
  'Bash',
];

export const claude: Adapter = {
  program: 'claude',
  title: 'Claude Code',
  install: 'npm install -g @anthropic-ai/claude-code',
  tested: '2.1.358',
  unset: PARENT_VARIABLES,
  reader: claudeReader,
  settings,
  account,

  profile(env) {
    const logins = ['ANTHROPIC_', 'CLAUDE_CODE_(OAUTH|CLIENT)_', ...cloudsOf(env).map((cloud) => cloud.variables)];
    return { reportsCost: true, variables: new RegExp(`^(${logins.join('|')})`), homes };
  },

  launch(request) {
    const { role, schema, site, costLeft, model, resume, dryRuns, env } = request;
    const own = isCheckerWithShell(request) ? WITH_SHELL : ROLE_ARGS[role];
    const args = ['-p', '--output-format', 'stream-json', '--verbose', ...own];
    if (role === 'maker') args.push(...connectorArgs(request));
    else if (schema) args.push('--json-schema', JSON.stringify(schema));
    if (dryRuns) args.push('--settings', JSON.stringify({ hooks: { Stop: [stopHook(dryRuns)] } }));
    if (site.cwd) args.push('--add-dir', site.root);
    if (costLeft !== undefined) args.push('--max-budget-usd', Math.max(costLeft, MIN_COST).toFixed(4));
    if (model) args.push('--model', model);
    if (resume) args.push('--resume', resume.id);
    // The user's come last, where they win, and after flags that take no value.
    args.push('--strict-mcp-config', '--no-chrome', ...request.args);
    return { args, env: { CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? RETRIES } };
  },
};

function stopHook({ stopHook: command, stopHookSeconds: timeout }: DryRuns): Json {
  return { hooks: [{ type: 'command', command, timeout }] };
}

async function account(env: Env, ask: Ask): Promise<Account> {
  // Only a request shows whether a cloud's login works.
  const [cloud] = cloudsOf(env);
  if (cloud) return { login: 'unknown', payer: `the cloud account that $${cloud.flag} selects` };
  const status = await authStatus(ask);
  if (status.loggedIn !== true) {
    const hasKey = env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN || env.CLAUDE_CODE_OAUTH_TOKEN;
    if (hasKey || status.loggedIn !== false || status.apiProvider !== 'firstParty') return { login: 'unknown' };
    return { login: 'no', hint: 'Run `claude auth login`, or set ANTHROPIC_API_KEY.' };
  }
  const variable = keyVariable(status, env);
  if (variable) {
    const hidden = isSubscription(await authStatus(ask, '--settings', NO_KEYS), env);
    return { login: 'yes', payer: `the API key in $${variable}`, strayKey: hidden ? variable : undefined };
  }
  if (isSubscription(status, env)) return { login: 'yes', payer: 'your subscription' };
  return { login: 'yes', payer: status.apiKeySource ? "the API key in Claude Code's settings" : undefined };
}

async function authStatus(ask: Ask, ...flags: string[]): Promise<Json> {
  const { output } = await ask(...flags, 'auth', 'status');
  // Warnings may stand around it.
  return parseObject(/^\{.*\}$/ms.exec(output)?.[0] ?? '') ?? {};
}

/** The status calls both a gateway's token and a subscription's an `oauth_token`. */
function keyVariable(status: Json, env: Env): string | undefined {
  if (env.ANTHROPIC_AUTH_TOKEN && status.authMethod === 'oauth_token') return 'ANTHROPIC_AUTH_TOKEN';
  return status.apiKeySource === 'ANTHROPIC_API_KEY' ? 'ANTHROPIC_API_KEY' : undefined;
}

function isSubscription({ authMethod, apiKeySource }: Json, env: Env): boolean {
  if (apiKeySource) return false;
  return authMethod === 'claude.ai' || (authMethod === 'oauth_token' && Boolean(env.CLAUDE_CODE_OAUTH_TOKEN));
}

function homes(env: Env): string[] {
  return [configFolders(env).claude, ...cloudsOf(env).map((cloud) => cloudFolder(env, cloud.name))];
}

function settings(env: Env): [string] {
  return [readSettings(configFolders(env).claude, 'settings.json')];
}

/** The clouds through which it reaches its model. The login of any other cloud is none of its business. */
function cloudsOf(env: Env): typeof CLOUDS {
  const flags = { ...env, ...objectOf(parseObject(...settings(env))?.env) };
  return CLOUDS.filter((cloud) => /^(1|true|yes|on)$/i.test(String(flags[cloud.flag])));
}
