import { expect, test } from 'vitest';
import { probeAgent, profileOf } from '../../src/agents/agents.ts';
import { hostsOf } from '../../src/agents/hosts.ts';
import { temporary } from '../support/folder.ts';

const PROVIDER = 'model_provider = "own"\n[model_providers.own]\nenv_key = "OWN_KEY"\n# env_key = "OLD_KEY"\n';
const BEDROCK = '{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}';
const NAMES = ['ANTHROPIC_API_KEY', 'CODEX_API_KEY', 'AWS_SECRET_ACCESS_KEY', 'GITHUB_TOKEN', 'OWN_KEY', 'OLD_KEY'];

test.each([
  ['claude', {}, {}, ['ANTHROPIC_API_KEY']],
  ['claude', {}, { CLAUDE_CODE_USE_BEDROCK: '1' }, ['ANTHROPIC_API_KEY', 'AWS_SECRET_ACCESS_KEY']],
  ['claude', { '.claude/settings.json': BEDROCK }, {}, ['ANTHROPIC_API_KEY', 'AWS_SECRET_ACCESS_KEY']],
  ['codex', {}, {}, ['CODEX_API_KEY']],
  ['codex', { '.codex/config.toml': PROVIDER }, {}, ['CODEX_API_KEY', 'OWN_KEY']],
])('%s with %j and %j keeps only its own login', (agent, files, variables, kept) => {
  const profile = profileOf({ agent }, { HOME: temporary(files), ...variables });
  expect(NAMES.filter((name) => profile.variables.test(name))).toEqual(kept);
});

test("Gemini CLI may reach the server that ~/.env gives it, and no other of that file's", () => {
  const HOME = temporary({ '.env': 'GOOGLE_GEMINI_BASE_URL=https://gate.test\nSHOP_BASE_URL=https://shop.test\n' });
  expect(hostsOf({ agent: 'gemini' }, { HOME }).filter((host) => host.includes(':'))).toEqual(['gate.test:443']);
});

test("an agent's folder follows its variable", () => {
  const env = { HOME: temporary(), CODEX_HOME: temporary() };
  expect(profileOf({ agent: 'claude' }, env).homes(env)).toEqual([`${env.HOME}/.claude`]);
  expect(profileOf({ agent: 'codex' }, env).homes(env)).toEqual([env.CODEX_HOME]);
});

const LOGGED_OUT = { claude: '{"loggedIn":false,"apiProvider":"firstParty"}', codex: 'Not logged in' };

test.each([
  ['claude', 'no', {}, {}],
  ['claude', 'unknown', {}, { CLAUDE_CODE_USE_VERTEX: '1' }],
  ['claude', 'unknown', {}, { ANTHROPIC_AUTH_TOKEN: 'dummy' }],
  ['claude', 'unknown', {}, { ANSWER: 'unknown command' }],
  ['codex', 'no', {}, {}],
  ['codex', 'yes', {}, { CODEX_API_KEY: 'dummy' }],
  ['codex', 'unknown', { '.codex/config.toml': PROVIDER }, {}],
  ['codex', 'unknown', {}, { ANSWER: 'unknown command' }],
  ['opencode', 'yes', {}, { ANTHROPIC_API_KEY: 'dummy' }],
  ['opencode', 'unknown', {}, { ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: 'http://127.0.0.1' }],
])('the login of %s is %s with %j and %j', async (agent, login, files, variables) => {
  const bin = temporary({ [agent]: '#!/bin/sh\n[ "$1" = --version ] && echo 1.2.3 && exit\necho "$ANSWER"\nexit 1\n' });
  const env = { PATH: bin, HOME: temporary(files), ANSWER: LOGGED_OUT[agent], ...variables };
  expect(await probeAgent({ agent }, env)).toMatchObject({ installed: true, login });
});

test('a missing program comes with the command that installs it', async () => {
  const readiness = await probeAgent({ agent: 'codex' }, { PATH: temporary(), HOME: temporary() });
  expect(readiness).toEqual({ installed: false, login: 'unknown', hint: 'Run `npm install -g @openai/codex`.' });
});
