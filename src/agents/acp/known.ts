import path from 'node:path';
import type { AcpName } from '../../core/agent.ts';
import type { Env } from '../../system/process.ts';
import { inHome, readSettings } from '../settings.ts';

/** What the protocol does not tell of an agent. The folders that a sandbox lends it are in `agent-folders.ts`. */
interface Known {
  /** What makes its program speak the protocol. */
  args: string[];
  /** For one that offers no choice of model in the protocol. */
  modelFlag?: string;
  /** For one that does not start the MCP servers which the protocol hands it: how to give it a file of them. */
  servers?(file: string): { args?: string[]; env?: Env };
  env?: Env;
  install: string;
  logIn: string;
  /** For one that keeps its login in the system's keychain, which a sandbox hides: what to do instead. */
  withoutKeychain?: string;
  /** The folder of its settings, which is there once it has been set up. */
  home(env: Env): string;
  /** The files in that folder which may name a provider or a server. */
  settings: string[];
  /** Its own variables, as a pattern. */
  variables: string;
  /** The variables of the provider that its settings name. */
  providerKeys?(settings: string): string[];
  hosts: string[];
}

const keysOf = (provider = ''): string[] => (provider ? [`${provider.toUpperCase()}_(API_KEY|TOKEN)`] : []);

export const KNOWN: Record<AcpName, Known> = {
  antigravity: {
    args: process.platform === 'linux' ? ['--uid='] : [],
    install: 'Unpack the antigravity-acp archive of the ACP registry, and put its folder on PATH',
    logIn: 'Sign in to its ACP server once, from an editor such as Zed',
    withoutKeychain: 'Sign in to its ACP server from an editor such as Zed, with AGY_ACP_FORCE_FILE_STORAGE=1',
    home: (env) => path.join(env.GEMINI_HOME || inHome(env, '.gemini'), 'antigravity-acp'),
    settings: ['settings.json'],
    variables: 'AGY_.*',
    providerKeys: (settings) => (settings.includes('gemini-api-key') ? ['GEMINI_API_KEY'] : []),
    hosts: ['cloudcode-pa', 'daily-cloudcode-pa', 'generativelanguage', 'oauth2'].map((one) => `${one}.googleapis.com`),
  },
  cline: {
    args: ['--acp'],
    // Otherwise a daemon does the work, which outlives the turn and may be the user's own.
    env: { CLINE_SESSION_BACKEND_MODE: 'local', CLINE_NO_AUTO_UPDATE: '1' },
    servers: (file) => ({ env: { CLINE_MCP_SETTINGS_PATH: file } }),
    install: 'Run `npm install -g cline`',
    logIn: 'Run `cline auth`, or set CLINE_API_KEY',
    home: (env) => env.CLINE_DATA_DIR || inHome(env, '.cline/data'),
    settings: ['settings/providers.json'],
    variables: 'CLINE_.*',
    providerKeys: (settings) => keysOf(/"lastUsedProvider":\s*"(\w+)"/.exec(settings)?.[1]),
    hosts: ['api.cline.bot', 'api.workos.com'],
  },
  copilot: {
    args: ['--acp', '--no-auto-update', '--no-ask-user', '--disable-builtin-mcps'],
    modelFlag: '--model',
    servers: (file) => ({ args: ['--additional-mcp-config', `@${file}`] }),
    install: 'Run `npm install -g @github/copilot`',
    logIn: 'Run `copilot login`, or set COPILOT_GITHUB_TOKEN',
    withoutKeychain: 'Set COPILOT_GITHUB_TOKEN to a token with the permission "Copilot Requests"',
    home: (env) => env.COPILOT_HOME || inHome(env, '.copilot'),
    settings: [],
    // It would take GH_TOKEN too, with which a maker could push.
    variables: 'COPILOT_.*',
    hosts: ['*.githubcopilot.com', 'api.github.com'],
  },
  cursor: {
    args: ['acp'],
    install: 'Run `curl https://cursor.com/install -fsS | bash`',
    logIn: 'Run `cursor-agent login`, or set CURSOR_API_KEY',
    withoutKeychain: process.platform === 'darwin' ? 'Set CURSOR_API_KEY' : undefined,
    home: (env) => env.CURSOR_CONFIG_DIR || inHome(env, '.cursor'),
    settings: [],
    variables: 'CURSOR_.*',
    hosts: ['*.cursor.sh'],
  },
  goose: {
    args: ['acp'],
    install: 'Run `brew install block-goose-cli`',
    logIn: 'Run `goose configure`',
    withoutKeychain:
      "Set its provider's key, such as ANTHROPIC_API_KEY, or run `GOOSE_DISABLE_KEYRING=1 goose configure`",
    home: (env) => path.join(env.XDG_CONFIG_HOME || inHome(env, '.config'), 'goose'),
    settings: ['config.yaml'],
    // A tool for database migrations has the same name, and a password in GOOSE_DBSTRING.
    variables: 'GOOSE_PROVIDER.*',
    providerKeys: (settings) => keysOf(/^(?:GOOSE_PROVIDER|active_provider)[=:]\s*["']?(\w+)/m.exec(settings)?.[1]),
    hosts: [],
  },
  qwen: {
    args: ['--acp'],
    modelFlag: '--model',
    install: 'Run `npm install -g @qwen-code/qwen-code`',
    logIn: 'Run `qwen` and choose a provider with /auth',
    home: (env) => env.QWEN_HOME || inHome(env, '.qwen'),
    settings: ['settings.json', '.env'],
    variables: '(QWEN|DASHSCOPE|BAILIAN|OPENAI)_.*',
    providerKeys: (settings) => settings.match(/(?<="envKey":\s*")\w+/g) ?? [],
    hosts: ['dashscope.aliyuncs.com', 'dashscope-intl.aliyuncs.com', '*.dashscope.aliyuncs.com', 'chat.qwen.ai'],
  },
};

/** Its own variables and its files of settings as one text. The variables come first, since they win. */
export function settingsOf(name: AcpName, env: Env): string {
  const { home, settings, variables } = KNOWN[name];
  const own = Object.keys(env).filter((one) => env[one] && new RegExp(`^(${variables})$`).test(one));
  const files = settings.map((file) => readSettings(home(env), file));
  return [...own.map((one) => `${one}=${env[one]}`), ...files].join('\n');
}

export function loginVariables(name: AcpName, env: Env): RegExp {
  const { variables, providerKeys } = KNOWN[name];
  return new RegExp(`^(${[variables, ...(providerKeys?.(settingsOf(name, env)) ?? [])].join('|')})$`);
}
