import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../system/process.ts';
import type { Account, Ask } from './adapter.ts';
import { type Json, listOf, objectOf, textOf } from './json.ts';
import { parseJsonc } from './jsonc.ts';
import { LOG_IN } from './opencode-events.ts';
import { type Cloud, cloudFolder, configFolders, inHome, readSettings } from './settings.ts';

/** With no model named, it picks among the providers that have a key. */
const COMMON = ['anthropic', 'openai', 'google', 'openrouter', 'opencode', 'xai', 'groq', 'mistral', 'deepseek'];
/** The providers whose variables are not just NAME_API_KEY. */
const VARIABLES: Record<string, string[]> = {
  google: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  'google-vertex': ['GOOGLE_APPLICATION_CREDENTIALS'],
  'amazon-bedrock': ['AWS_BEARER_TOKEN_BEDROCK', 'AWS_SECRET_ACCESS_KEY', 'AWS_ACCESS_KEY_ID', 'AWS_SESSION_TOKEN'],
  'github-copilot': ['GITHUB_TOKEN'],
  'opencode-go': ['OPENCODE_API_KEY'],
  huggingface: ['HF_TOKEN'],
  moonshotai: ['MOONSHOT_API_KEY'],
  togetherai: ['TOGETHER_API_KEY'],
};
const CLOUDS: Record<string, Cloud> = { 'amazon-bedrock': 'aws', 'google-vertex': 'gcloud' };

export function loginVariables(env: Env, model?: string): RegExp {
  const names = providersOf(env, model).flatMap((provider) => variablesOf(env, provider));
  return new RegExp(`^(${['OPENCODE_AUTH_CONTENT', ...names].join('|')})$`);
}

export function homesOf(env: Env, model?: string): string[] {
  const clouds = providersOf(env, model).flatMap((provider) => CLOUDS[provider] ?? []);
  return [dataFolder(env), ...clouds.map((cloud) => cloudFolder(env, cloud))];
}

export function accountOf(env: Env, model?: string): Account {
  const accounts = providersOf(env, model).flatMap((provider) => accountAt(env, provider) ?? []);
  const [first, ...others] = accounts.filter(({ login }) => login === 'yes');
  // Which of several it picks, and so who pays, depends on the model that it used last.
  if (first) return others.length > 0 ? { login: 'yes' } : first;
  // Left to itself, it would send the code to a free hosted model. Only the user may choose that.
  const isChosen = modelOf(env, model)?.startsWith('opencode/');
  return accounts.length > 0 || isChosen ? { login: 'unknown' } : { login: 'no', hint: `${LOG_IN}.` };
}

/** Its list of logins names the variables that it sees, and so those that a wrapper adds. */
export async function lacksLogin(env: Env, ask: Ask): Promise<boolean> {
  const output = stripVTControlCharacters((await ask('auth', 'list')).output);
  const variables = output.match(/\b[A-Z\d_]+_(KEY|TOKEN)$/gm) ?? [];
  return /\d credentials?$/m.test(output) && variables.every((name) => env[name]);
}

function accountAt(env: Env, provider: string): Account | undefined {
  const stored = objectOf(storedLogins(env)[provider]);
  const settings = providerSettings(env, provider);
  const key = settings.map(({ options }) => textOf(objectOf(options).apiKey)).findLast(Boolean);
  const variable = variablesOf(env, provider).find((name) => env[name]);
  if (stored.type === 'oauth') return { login: 'yes', payer: `your ${provider} subscription` };
  if (key && !key.startsWith('{env:')) return { login: 'yes', payer: `the ${provider} API key in its configuration` };
  if (stored.type && !key) return { login: 'yes', payer: `the ${provider} API key that it has stored` };
  // That pair may be meant for Claude Code, which reads the address in another way.
  if (variable === 'ANTHROPIC_API_KEY' && env.ANTHROPIC_BASE_URL) return { login: 'unknown' };
  if (variable) return { login: 'yes', payer: `the API key in $${variable}` };
  // A local server needs no key, and a cloud or a plugin has other ways.
  return COMMON.includes(provider) ? undefined : { login: 'unknown' };
}

function modelOf(env: Env, model?: string): string | undefined {
  const configured = configsOf(env).map((config) => textOf(config.model));
  return model ?? configured.findLast(Boolean);
}

/** The provider in use, or where no model is named, all that it might pick. */
function providersOf(env: Env, model?: string): string[] {
  const configs = configsOf(env);
  const named = modelOf(env, model);
  if (named) return named.split('/', 1);
  const known = [storedLogins(env), ...configs.map((config) => objectOf(config.provider))].flatMap(Object.keys);
  return [...new Set([...COMMON, ...known])];
}

function variablesOf(env: Env, provider: string): string[] {
  const settings = providerSettings(env, provider);
  const quoted = JSON.stringify(settings).match(/(?<=\{env:)\w+/g) ?? [];
  const listed = settings.flatMap((one) => listOf(one.env).map(textOf)).filter((name) => /^\w+$/.test(name));
  return [...quoted, ...listed, ...(VARIABLES[provider] ?? [`${provider.toUpperCase().replace(/\W/g, '_')}_API_KEY`])];
}

function providerSettings(env: Env, provider: string): Json[] {
  return configsOf(env).map((config) => objectOf(objectOf(config.provider)[provider]));
}

/** The user's own configurations. A later one wins. */
export function settingsTexts(env: Env): string[] {
  const global = configFolders(env).opencode;
  const inFolder = (folder?: string): string[] =>
    folder ? ['opencode.json', 'opencode.jsonc'].map((name) => readSettings(folder, name)) : [];
  return [
    readSettings(global, 'config.json'),
    ...inFolder(global),
    readSettings(env.OPENCODE_CONFIG ?? ''),
    ...inFolder(inHome(env, '.opencode')),
    ...inFolder(env.OPENCODE_CONFIG_DIR),
    env.OPENCODE_CONFIG_CONTENT ?? '',
  ];
}

function configsOf(env: Env): Json[] {
  return settingsTexts(env).map((text) => parseJsonc(text) ?? {});
}

function storedLogins(env: Env): Json {
  return parseJsonc(env.OPENCODE_AUTH_CONTENT ?? readSettings(dataFolder(env), 'auth.json')) ?? {};
}

function dataFolder(env: Env): string {
  return path.join(env.XDG_DATA_HOME || inHome(env, '.local/share'), 'opencode');
}
