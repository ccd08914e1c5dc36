import { sha256 } from '../system/files.ts';
import type { Env } from '../system/process.ts';
import {
  type Account,
  type Adapter,
  type Ask,
  type DryRuns,
  isCheckerWithShell,
  type LaunchRequest,
} from './adapter.ts';
import { creditsDue } from './codex-credits.ts';
import { codexReader, TOKEN_LOG } from './codex-events.ts';
import { mcpLaunch } from './codex-mcp.ts';
import { distrust } from './codex-project.ts';
import { sandboxArgs } from './codex-sandbox.ts';
import { overrides, parseToml, toml } from './codex-toml.ts';
import { type Json, listOf, objectOf, textOf } from './json.ts';
import { configFolders, readSettings, writeSettings } from './settings.ts';

/** What a session sets for the commands that it runs. */
const PARENT_VARIABLES = [
  'CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS',
  'CODEX_CI',
  'CODEX_MANAGED_BY_NPM',
  'CODEX_MANAGED_PACKAGE_ROOT',
  'CODEX_SANDBOX',
  'CODEX_SANDBOX_NETWORK_DISABLED',
  'CODEX_SESSION_ID',
  'CODEX_THREAD_ID',
  'CODEX_TOOL_CALL_ID',
  'CODEX_VERSION',
];

// Unlike `--disable`, a setting is harmless in a version that lacks the feature.
const UNATTENDED = ['approval_policy="never"', 'features.unbounded_connection_retries=false', 'features.apps=false'];
const DETACHED = ['features.hooks=false', 'features.plugins=false', 'agents.enabled=false', 'web_search="disabled"'];
const NO_TOOLS = ['shell_tool', 'view_image', 'image_generation', 'goals', 'sleep_tool'].map(
  (name) => `features.${name}=false`,
);

export const codex: Adapter = {
  program: 'codex',
  title: 'Codex',
  install: 'npm install -g @openai/codex',
  tested: '0.177.3',
  unset: PARENT_VARIABLES,
  reader: codexReader,
  settings,
  account,

  profile(env) {
    const providers = configsOf(env).flatMap((config) => Object.values(objectOf(config.model_providers)));
    const keys = providers.map((provider) => textOf(objectOf(provider).env_key)).filter((key) => /^\w+$/.test(key));
    const logins = ['CODEX_', 'OPENAI_', ...keys.map((key) => `${key}$`)];
    return {
      reportsCost: false,
      variables: new RegExp(`^(${logins.join('|')})`),
      homes: (env) => [configFolders(env).codex],
    };
  },

  async extraUsage(program, request) {
    return request.env.CODEX_API_KEY || hasOtherServer(request.env) ? undefined : creditsDue(program, request);
  },

  async launch(request, ask) {
    const { role, site, model, resume, dryRuns } = request;
    const args = ['--skip-git-repo-check', ...overrides(UNATTENDED), ...(await sandboxArgs(request, ask))];
    if (role !== 'maker') args.push(...detachedArgs(request));
    if (site.cwd && (role === 'maker' || isCheckerWithShell(request))) args.push('--add-dir', site.root);
    if (isCheckerWithShell(request)) args.push('--add-dir', site.scratch);
    if (dryRuns) args.push('--add-dir', dryRuns.writes, ...overrides(stopHook(dryRuns)));
    if (model) args.push('--model', model);
    // Of two `-c` for one key the later wins. The flags that follow keep `--image` from taking the final `-`.
    args.push(...request.args);
    const mcp = await mcpLaunch(request, args, ask, configsOf(request.env));
    const env = { ...mcp.env, RUST_LOG: `${request.env.RUST_LOG || 'error'},${TOKEN_LOG}` };
    return { args: ['exec', '--json', ...args, ...mcp.args, ...(resume ? ['resume', resume.id] : []), '-'], env };
  },
};

/** Codex runs a hook only if it trusts its hash. The flag that waives this would let the project's hooks run too. */
function stopHook({ stopHook: command, stopHookSeconds: timeout }: DryRuns): string[] {
  const hooks = [{ async: false, command, timeout, type: 'command' }];
  const trusted = { trusted_hash: `sha256:${sha256(JSON.stringify({ event_name: 'stop', hooks }))}` };
  return [
    `hooks.Stop=${toml([{ hooks }])}`,
    `hooks.state=${toml({ '/<session-flags>/config.toml:stop:0:0': trusted })}`,
  ];
}

async function account(env: Env, ask: Ask): Promise<Account> {
  // `codex login status` knows neither of keys in the environment nor of other providers.
  if (hasOtherServer(env)) return { login: 'unknown' };
  // It prints a part of a stored key, so none of its text is passed on.
  const { code, cut, output } = await ask('login', 'status');
  const subscribed = /^Logged in using ChatGPT/m.test(output);
  if (env.CODEX_API_KEY) {
    const strayKey = subscribed ? 'CODEX_API_KEY' : undefined;
    return { login: 'yes', payer: 'the API key in $CODEX_API_KEY', strayKey };
  }
  if (subscribed) return { login: 'yes', payer: 'your subscription' };
  if (code === 0 && !cut) {
    return { login: 'yes', payer: /\bAPI key\b/.test(output) ? 'the API key that `codex login` stored' : undefined };
  }
  const hasKey = env.OPENAI_API_KEY || env.CODEX_ACCESS_TOKEN;
  if (hasKey || !/^Not logged in/m.test(output)) return { login: 'unknown' };
  return { login: 'no', hint: 'Run `codex login`, or set CODEX_API_KEY.' };
}

function hasOtherServer(env: Env): boolean {
  const isOther = (config: Json): unknown => config.openai_base_url || (config.model_provider ?? 'openai') !== 'openai';
  return Boolean(env.OPENAI_BASE_URL) || configsOf(env).some(isOther);
}

function detachedArgs({ role, schema, site }: LaunchRequest): string[] {
  const args = ['--ephemeral', '--ignore-rules', ...overrides([...DETACHED, ...distrust(site)])];
  if (role === 'council') args.push(...overrides(NO_TOOLS));
  if (schema) args.push('--output-schema', writeSettings(site.scratch, 'schema.json', JSON.stringify(strict(schema))));
  return args;
}

/** Its server refuses a schema with an optional property, and takes one that may be null. */
function strict(schema: object): object {
  const { properties, items, required } = objectOf(schema);
  if (items) return { ...schema, items: strict(objectOf(items)) };
  if (!properties) return schema;
  const all = Object.entries(objectOf(properties)).map(([name, one]) => {
    const own = strict(objectOf(one));
    return [name, listOf(required).includes(name) ? own : { anyOf: [own, { type: 'null' }] }];
  });
  return { ...schema, properties: Object.fromEntries(all), required: all.map(([name]) => name) };
}

function settings(env: Env): string[] {
  return [configFolders(env).codex, '/etc/codex'].map((folder) => readSettings(folder, 'config.toml'));
}

/** The user's and the machine's, and each profile in them. Codex itself complains of one that is broken. */
function configsOf(env: Env): Json[] {
  const files = settings(env).map((text) => parseToml(text) ?? {});
  return files.flatMap((config) => [config, ...Object.values(objectOf(config.profiles)).map(objectOf)]);
}
