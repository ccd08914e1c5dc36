import { ACP_NAMES, type AcpName, AGENT_NAMES, type Agent, type AgentName, commandOf } from '../core/agent.ts';
import { agentsNamedIn } from '../core/named-agents.ts';
import { tried } from '../system/errors.ts';
import type { Env } from '../system/process.ts';
import { KNOWN, loginVariables, settingsOf } from './acp/known.ts';
import { ADAPTERS } from './agents.ts';

const ANTHROPIC = ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com', 'claude.ai'];
const OPENAI = ['api.openai.com', 'chatgpt.com', 'auth.openai.com', 'auth.api.openai.org'];
const GOOGLE = ['generativelanguage', 'cloudcode-pa', 'oauth2'].map((name) => `${name}.googleapis.com`);

/** The usual providers of the agents that take any. Any other is known by its base URL, or the loop lists it. */
const PROVIDERS: Record<string, string[]> = {
  anthropic: ANTHROPIC,
  openai: OPENAI,
  google: GOOGLE,
  opencode: ['opencode.ai'],
  openrouter: ['openrouter.ai'],
  xai: ['api.x.ai'],
  groq: ['api.groq.com'],
  mistral: ['api.mistral.ai'],
  deepseek: ['api.deepseek.com'],
  'github-copilot': ['*.githubcopilot.com'],
};

/** A server's address in a variable, an argument, JSON or TOML. */
const BASE_URL = /(?:base_?url|api_base|endpoint)["']?\s*[=:]\s*["']?(https?:\/\/[^\s"',]+)/gi;

/** The variables that each agent reads. */
const VARIABLES: Record<AgentName, RegExp> = {
  claude: /^(ANTHROPIC_|CLAUDE_CODE_USE_|AWS_(DEFAULT_)?REGION|CLOUD_ML_REGION)/,
  codex: /^(OPENAI|CODEX)_/,
  gemini: /^(GEMINI|GOOGLE|CODE_ASSIST)_/,
  opencode: /^(OPENCODE_|ANTHROPIC_|OPENAI_|AWS_(DEFAULT_)?REGION|GOOGLE_CLOUD_LOCATION)/,
};

/** The hosts that an agent needs in order to work at all. A command may wrap any of the four, or one that it names. */
export function hostsOf(agent: Agent, env: Env): string[] {
  const cli = 'agent' in agent ? agent : undefined;
  const command = commandOf(agent);
  const names: unknown[] = command === undefined ? [cli?.agent] : [...AGENT_NAMES, ...agentsNamedIn(command)];
  const words = command === undefined ? (cli?.args ?? []) : [command];
  const ofAdapters = AGENT_NAMES.filter((name) => names.includes(name)).flatMap((name) => {
    // Only OpenCode's models name their provider.
    const model = name === 'opencode' ? cli?.model : undefined;
    const settings = [model ?? '', ...ADAPTERS[name].settings(env)];
    const read = Object.keys(env).filter((one) => VARIABLES[name].test(one) || one in (agent.env ?? {}));
    const text = [...read.map((one) => `${one}=${env[one] ?? ''}`), ...settings, ...words].join('\n');
    return [...usualHosts(name, model), ...baseUrls(text), ...cloudHosts(text)];
  });
  const given = [...words, ...Object.keys(agent.env ?? {}).map((one) => `${one}=${env[one] ?? ''}`)];
  const ofAcp = ACP_NAMES.filter((name) => names.includes(name)).flatMap((name) => acpHosts(name, given, env));
  return [...new Set([...ofAdapters, ...ofAcp])];
}

/** Its own hosts, and those of each provider whose key it gets. */
function acpHosts(name: AcpName, given: string[], env: Env): string[] {
  const login = loginVariables(name, env);
  const providers = Object.keys(PROVIDERS).filter((provider) => login.test(`${provider.toUpperCase()}_API_KEY`));
  const text = [settingsOf(name, env), ...given].join('\n');
  return [...KNOWN[name].hosts, ...providers.flatMap((provider) => PROVIDERS[provider] ?? []), ...baseUrls(text)];
}

/** Its API and token hosts. */
function usualHosts(name: AgentName, model = ''): string[] {
  if (name !== 'opencode') return { claude: ANTHROPIC, codex: OPENAI, gemini: GOOGLE }[name];
  const [provider] = model.split('/');
  return ['models.dev', ...(provider ? (PROVIDERS[provider] ?? []) : Object.values(PROVIDERS).flat())];
}

/** Each with its port, so that a server on loopback opens no other. */
function baseUrls(text: string): string[] {
  const found = [...text.replace(/^\s*(#|\/\/).*/gm, '').matchAll(BASE_URL)];
  const urls = found.flatMap(([, url = '']) => tried(() => new URL(url)) ?? []);
  return urls.map(({ hostname, port, protocol }) => `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`);
}

function cloudHosts(text: string): string[] {
  const setting = (name: string): string | undefined => text.match(`(?:${name})"?\\s*[=:]\\s*"?([\\w-]+)`)?.[1];
  const isOn = (name: string): boolean => /^(1|true|yes|on)$/i.test(setting(name) ?? '');
  const hosts: string[] = [];
  if (isOn('USE_BEDROCK') || text.includes('amazon-bedrock')) {
    const region = setting('AWS_REGION|AWS_DEFAULT_REGION') ?? 'us-east-1';
    const services = ['bedrock-runtime', 'bedrock', 'sts', 'oidc', 'portal.sso'];
    hosts.push(...services.map((service) => `${service}.${region}.amazonaws.com`));
  }
  if (isOn('USE_VERTEX|USE_VERTEXAI') || /google-vertex|vertex-ai/.test(text)) {
    const region = setting('CLOUD_ML_REGION|GOOGLE_CLOUD_LOCATION') ?? 'us-east5';
    hosts.push(...['aiplatform', `${region}-aiplatform`, 'oauth2', 'sts'].map((name) => `${name}.googleapis.com`));
  }
  const resource = setting('FOUNDRY_RESOURCE');
  return resource ? [...hosts, `${resource}.services.ai.azure.com`, 'login.microsoftonline.com'] : hosts;
}
