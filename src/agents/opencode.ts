import path from 'node:path';
import { PawlError } from '../system/errors.ts';
import type { Env } from '../system/process.ts';
import { type Adapter, isCheckerWithShell, type LaunchRequest } from './adapter.ts';
import { type Json, listOf, objectOf } from './json.ts';
import { parseJsonc } from './jsonc.ts';
import { LOG_IN, opencodeReader } from './opencode-events.ts';
import { accountOf, homesOf, lacksLogin, loginVariables, settingsTexts } from './opencode-login.ts';
import { writePlugin } from './opencode-plugin.ts';
import { setAside } from './set-aside.ts';

/** The agent, in OpenCode's sense, that a checker or a council member runs as. */
const READER = 'pawl-reader';
/** Whatever it is told, it runs the project's plugins, and reading a file loads the instructions above that file. */
const ALWAYS_LOADED = /^((AGENTS|CONTEXT)\.md|\.opencode|opencode\.jsonc?)$/i;

const UNATTENDED: Env = {
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_AUTO_SHARE: undefined,
  OPENCODE_PURE: undefined,
};
const DETACHED: Env = {
  OPENCODE_DISABLE_PROJECT_CONFIG: '1',
  OPENCODE_DISABLE_CLAUDE_CODE: '1',
  OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
};

export const opencode: Adapter = {
  program: 'opencode',
  title: 'OpenCode',
  install: 'npm install -g opencode-ai',
  tested: '1.19.5',
  unset: ['OPENCODE', 'OPENCODE_PID', 'OPENCODE_CLIENT', 'OPENCODE_WORKSPACE_ID', 'AGENT'],
  reader: opencodeReader,
  settings: settingsTexts,

  profile: (env, model) => ({
    reportsCost: true,
    variables: loginVariables(env, model),
    homes: (env) => homesOf(env, model),
  }),

  async launch(request, ask) {
    const { role, site, model, store, resume } = request;
    // A fallback or a council member gets its turn whatever the preview said.
    if (accountOf(request.env, model).login === 'no' && (await lacksLogin(request.env, ask))) {
      throw new PawlError('It is not logged in', LOG_IN);
    }
    // Without a title, it would ask a model for one.
    const args = ['run', '--format', 'json', '--title', 'Pawl'];
    args.push(...(role === 'maker' ? ['--auto'] : ['--agent', READER]));
    if (model) args.push('-m', model);
    if (resume) args.push('-s', resume.id);
    // `--pure` would drop Pawl's plugin, and with it the rule on MCP servers.
    args.push(...request.args.filter((arg) => !/^--pure(=|$)/.test(arg)));
    if (role !== 'maker') setAside(site.dir, (name) => ALWAYS_LOADED.test(name));
    // The user's database holds their conversations, and racing makers would contend for it.
    const database = store ? path.join(store, 'opencode.db') : ':memory:';
    const env = { ...UNATTENDED, OPENCODE_DB: database, OPENCODE_CONFIG_CONTENT: JSON.stringify(configOf(request)) };
    return { args, env: role === 'maker' ? env : { ...env, ...DETACHED } };
  },

  account: async (env, _ask, model) => accountOf(env, model),
  lacksLogin,
};

/** Laid over the user's and the project's configuration. */
function configOf({ role, site, env, model, connectors }: LaunchRequest): Json {
  const given = parseJsonc(env.OPENCODE_CONFIG_CONTENT ?? '') ?? {};
  const plugin = [...listOf(given.plugin), writePlugin(site.scratch, role === 'maker' ? connectors : undefined)];
  // Should a login that Pawl cannot see be missing after all, the code must not go to the free hosted model.
  const unhosted = !model && accountOf(env).login === 'no' && { disabled_providers: ['opencode'] };
  const config = { ...given, ...unhosted, plugin, snapshot: false, share: 'disabled' };
  if (role === 'maker') return config;
  const hasShell = isCheckerWithShell({ role, site });
  const outside = hasShell ? 'allow' : { '*': 'deny', [path.join(site.root, '*')]: 'allow' };
  const reading = { read: 'allow', grep: 'allow', glob: 'allow', external_directory: outside };
  // The last rule that matches wins, and an agent's own rules come after the user's.
  const permission = { '*': 'deny', ...(role === 'checker' && reading), ...(hasShell && { bash: 'allow' }) };
  const agent = { ...objectOf(given.agent), [READER]: { mode: 'primary', permission } };
  // A language server or a formatter may be a program of the project.
  return { ...config, agent, lsp: false, formatter: false };
}
