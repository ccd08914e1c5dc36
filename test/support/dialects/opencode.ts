import { write } from '../folder.ts';

export const opencode = {
  run: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
  mcp: (server, tool) => ({ tool: `${server}_${tool}`, input: {} }),
  limit: (until) => ({
    headers: { 'retry-after': String(Math.round((until - Date.now()) / 1000)) },
    body: { type: 'error', error: { type: 'rate_limit_error', message: 'This request would exceed your rate limit' } },
  }),
  point,
};

function point(url, home) {
  const config = {
    model: 'anthropic/claude-sonnet-4-5',
    enabled_providers: ['anthropic'],
    provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
    autoupdate: false,
    share: 'disabled',
  };
  write(home, { '.config/opencode/opencode.json': JSON.stringify(config) });
  return {
    ANTHROPIC_API_KEY: 'dummy',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // It installs its plugin package into each of its configuration folders.
    npm_config_offline: 'true',
  };
}
