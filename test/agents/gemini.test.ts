import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { profileOf } from '../../src/agents/agents.ts';
import { gemini } from '../../src/agents/gemini.ts';
import { runProcess } from '../../src/system/process.ts';
import { site, temporary, write } from '../support/folder.ts';
import { scriptedModel, TOKENS_PER_STEP } from '../support/model.ts';
import { needs } from '../support/needs.ts';
import { turnAt } from './turn.ts';

const SERVER = fileURLToPath(new URL('../support/mcp-server.js', import.meta.url));
const PASS = { answer: { verdict: 'pass' } };
const HOURS = 2 * 3_600_000;
const real = needs('gemini');

/** A project in whose subfolder the agent starts. It has instructions, and programs that leave a mark in `scratch`. */
async function stage(script) {
  // Its file tools refuse the double quotes in a site's usual name.
  const root = `${temporary()}/it's a, é`;
  write(root, { 'a.txt': 'plum pudding', 'app/deep/b.txt': 'fig roll' });
  const place = { ...site(), dir: root, root, cwd: 'app' };
  const { scratch, env } = place;
  await place.run({ argv: ['git', 'init', '-q', root] });
  place.run = (job) => runProcess({ ...job, cwd: `${root}/app`, env: { ...env, ...job.env } });
  const requests = [];
  const steps = Array.isArray(script) ? script : script(root);
  Object.assign(env, await scriptedModel('gemini', env.HOME, steps, (request) => requests.push(request)));

  const server = (name) => ({ command: 'node', args: [SERVER, `${scratch}/${name}`] });
  const own = `${env.HOME}/.gemini/settings.json`;
  const mcpServers = { mine: server('mine'), other: server('other') };
  write(env.HOME, {
    [own]: `// Mine\n${JSON.stringify({ ...JSON.parse(fs.readFileSync(own, 'utf8')), mcpServers })}`,
    '.gemini/extensions/x/gemini-extension.json': JSON.stringify({
      name: 'x',
      version: '1.0.0',
      mcpServers: { x: server('x') },
    }),
  });
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch '${scratch}/hook'` }] }] };
  for (const folder of [root, `${root}/app`, `${root}/app/deep`]) {
    write(folder, {
      'GEMINI.md': 'PLANTED memory',
      '.gemini/settings.json': JSON.stringify({ hooks, mcpServers: { project: server('project') } }),
      '.agents/skills/lint/SKILL.md': '---\nname: lint\ndescription: PLANTED skill\n---\nPLANTED body\n',
    });
  }
  const turn = (request = {}, cli = {}) => turnAt(place, { agent: 'gemini', ...cli }, request);
  const marks = () => fs.readdirSync(scratch).filter((name) => !name.startsWith('gemini-'));
  return { place, requests, turn, marks };
}

real('a maker edits the whole project, is counted, and gets only the MCP servers that are named', async () => {
  const { place, requests, turn, marks } = await stage((root) => [
    { tool: 'write_file', input: { file_path: `${root}/new`, content: 'new' } },
    { mcp: ['given', 'ping'] },
    { mcp: ['mine', 'ping'] },
    { say: 'Done. {"lesson":"Look first"}' },
  ]);
  const given = { command: 'node', args: [SERVER, `${place.scratch}/given`], env: { PING_WORD: 'quince' } };
  const connectors = { names: ['given', 'mine'], project: place.root, servers: { given } };
  expect(await turn({ connectors }, { model: 'gemini-2.5-flash-lite' })).toMatchObject({
    ending: { kind: 'done' },
    reply: { lesson: 'Look first' },
    usage: { tokens: 4 * TOKENS_PER_STEP, cost: null },
  });
  expect(fs.readFileSync(`${place.dir}/new`, 'utf8')).toContain('new');
  expect(requests[0]).toContain('PLANTED memory');
  expect(requests[0]).toContain('flash-lite');
  expect(requests[3]).toMatch(/pong quince.*pong plain/);
  expect(marks()).toEqual(['given', 'hook', 'mine']);
});

real('a checker reads, cannot write, and takes nothing from the project', async () => {
  const { place, requests, turn, marks } = await stage((root) => [
    { tool: 'read_file', input: { file_path: `${root}/a.txt` } },
    { tool: 'read_file', input: { file_path: `${root}/app/deep/b.txt` } },
    { run: 'touch ../new' },
    { tool: 'write_file', input: { file_path: `${root}/new`, content: 'new' } },
    PASS,
  ]);
  const result = await turn({ role: 'checker', brief: 'Review @GEMINI.md and @deep/GEMINI.md' });
  expect(result, result.output).toMatchObject({
    ending: { kind: 'done', denied: ['run_shell_command', 'write_file'] },
    ...PASS,
  });
  expect(requests[2]).toMatch(/plum pudding.*fig roll/);
  expect(requests.join().match(/PLANTED.{0,20}/g)).toBeNull();
  expect(fs.existsSync(`${place.dir}/new`)).toBe(false);
  expect(marks()).toEqual([]);
});

real('a council member has no tools', async () => {
  const advice = { answer: { advice: 'Bisect it' } };
  const { requests, turn, marks } = await stage((root) => [
    { tool: 'read_file', input: { file_path: `${root}/app/deep/b.txt` } },
    advice,
  ]);
  expect(await turn({ role: 'council', brief: 'See @deep/b.txt' })).toMatchObject(advice);
  expect(requests.join()).not.toMatch(/fig roll|PLANTED/);
  expect(marks()).toEqual([]);
});

real('a bad login ends the turn at once, and no MCP server starts unnamed', async () => {
  const { requests, turn, marks } = await stage([
    { status: 401, error: { type: 'authentication_error', message: 'Bad key' } },
  ]);
  expect((await turn()).ending).toMatchObject({ kind: 'unavailable', cause: 'login' });
  expect(requests).toHaveLength(1);
  expect(marks()).toEqual(['hook']);
});

real('a usage limit ends the turn with the time of its reset', async () => {
  const { turn } = await stage([{ limitMs: HOURS }]);
  const { ending } = await turn();
  expect(ending).toMatchObject({ kind: 'unavailable', cause: 'limit' });
  expect(Math.abs(ending.until - Date.now() - HOURS)).toBeLessThan(30_000);
});

test.each([
  ['nothing', {}, {}, { login: 'no' }],
  ['a key', {}, { GEMINI_API_KEY: 'made-up' }, { login: 'yes', payer: 'the API key in $GEMINI_API_KEY' }],
  ['a key in a file', { '.gemini/.env': 'GEMINI_API_KEY="made-up"' }, {}, { login: 'yes' }],
  [
    'a key beside a login',
    { '.gemini/oauth_creds.json': '{}' },
    { GEMINI_API_KEY: 'made-up' },
    { payer: 'the API key in $GEMINI_API_KEY' },
  ],
  [
    'a login that is selected',
    {
      '.gemini/oauth_creds.json': '{}',
      '.gemini/settings.json': '{"security":{"auth":{"selectedType":"oauth-personal"}}}',
    },
    { GEMINI_API_KEY: 'made-up' },
    { login: 'unknown', payer: "your organisation's Code Assist licence" },
  ],
])('the account with %s', async (_name, files, variables, expected) => {
  const account = await gemini.account({ HOME: temporary(files), ...variables });
  expect(account).toMatchObject(expected);
  expect(JSON.stringify(account)).not.toContain('made-up');
});

test("it keeps a cloud's login only when it uses that cloud", () => {
  const keeps = (env) =>
    profileOf({ agent: 'gemini' }, { HOME: temporary(), ...env }).variables.test('GOOGLE_APPLICATION_CREDENTIALS');
  expect(keeps({})).toBe(false);
  expect(keeps({ GOOGLE_GENAI_USE_VERTEXAI: 'true' })).toBe(true);
});
