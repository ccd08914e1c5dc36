import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const TOOLS = ['git', 'sh', 'cat', 'chmod', 'cp', 'env', 'ps', 'rm', 'sleep'];
const ONE_LINER = ['Leave a mark', '--check', 'test -f mark'];
const standIn = (status) => `#!/bin/sh\nif [ "$1" = --version ]; then echo 1.2.3; else ${status}; fi\n`;
const LOGGED_OUT_CLAUDE = standIn(`echo '{"loggedIn":false,"apiProvider":"firstParty"}'; exit 1`);

/** A project whose PATH has a few tools and these programs, so that no real agent can be found. */
function machine(programs = {}, tools = TOOLS) {
  const p = project({});
  const bin = path.join(p.top, 'bin');
  fs.mkdirSync(bin);
  for (const tool of tools) {
    const found = p.sh(`command -v ${tool} || true`).trim();
    if (found) fs.symlinkSync(found, path.join(bin, tool));
  }
  for (const [name, text] of Object.entries(programs)) p.write({ [path.join(bin, name)]: text });
  p.env.PATH = bin;
  return p;
}

test.each([
  ['no agent', {}, ONE_LINER, /npm install -g @anthropic-ai\/claude-code[\s\S]*--agent-command/],
  ['no login', { claude: LOGGED_OUT_CLAUDE }, ONE_LINER, /not logged in[\s\S]*claude auth login/],
  ['another agent', { claude: LOGGED_OUT_CLAUDE }, [...ONE_LINER, '--agent', 'codex'], /npm install -g @openai\/codex/],
  ['an ACP agent', {}, [...ONE_LINER, '--agent', 'copilot'], /npm install -g @github\/copilot/],
  ['no such ACP agent', {}, [...ONE_LINER, '--agent-acp', 'my-agent acp'], /my-agent was not found/],
  ['no such maker', {}, [...ONE_LINER, '--agent-command', 'my-agent'], /my-agent was not found/],
  ['no such check', {}, ['Fix it', '--check', 'my-tests', '--agent-command', 'true'], /my-tests.*not found\nInstall/],
])('%s is exit 2, and says what to install or type', async (_, programs, args, message) => {
  const { code, stderr } = await machine(programs).pawl('run', ...args);
  expect(stderr).toMatch(message);
  expect(code).toBe(2);
});

test('the agent that is logged in is the one that is chosen, and doctor shows both', async () => {
  const p = machine({ claude: LOGGED_OUT_CLAUDE, codex: standIn('echo Logged in') });
  expect((await p.json('preview', ...ONE_LINER)).capabilities[0]).toMatch(/^Codex: 1.2.3, logged in/);
  const { code, findings } = await p.json('doctor');
  expect(code).toBe(0);
  expect(findings).toContainEqual(expect.objectContaining({ name: 'Claude Code', status: 'absent' }));
  expect(findings).toContainEqual(expect.objectContaining({ name: 'Codex', status: 'ok' }));
});

test('an ACP agent is chosen once it has been set up, since another program may have its name', async () => {
  const p = machine({ goose: '#!/bin/sh\n' });
  expect((await p.json('preview', ...ONE_LINER)).error.message).toBe('No coding agent was found.');
  fs.mkdirSync(path.join(p.home, '.config/goose'), { recursive: true });
  expect((await p.json('preview', ...ONE_LINER)).capabilities[0]).toMatch(/^goose: installed/);
  expect((await p.json('doctor')).findings).toContainEqual(expect.objectContaining({ name: 'goose', status: 'ok' }));
});

test('a login that has lapsed does not hand the work to an ACP agent', async () => {
  const p = machine({ claude: LOGGED_OUT_CLAUDE, copilot: '#!/bin/sh\n' });
  fs.mkdirSync(path.join(p.home, '.copilot'));
  expect((await p.json('preview', ...ONE_LINER)).error?.message).toBe('Claude Code is not logged in.');
});

test('without git, doctor and run both say so', async () => {
  const p = machine({}, TOOLS.slice(1));
  expect(await p.json('doctor')).toMatchObject({ code: 2, ready: false });
  const { code, error } = await p.json('run', ...ONE_LINER, '--agent-command', 'true');
  expect(code).toBe(2);
  expect(error.message + error.hint).toMatch(/git[\s\S]*install/i);
});
