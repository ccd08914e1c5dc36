import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { profileOf } from '../../src/agents/agents.ts';
import { opencode } from '../../src/agents/opencode.ts';
import { runProcess } from '../../src/system/process.ts';
import { site, temporary, write } from '../support/folder.ts';
import { scriptedModel, TOKENS_PER_STEP } from '../support/model.ts';
import { needs } from '../support/needs.ts';
import { stage as confined } from '../system/sandbox/stage.ts';
import { turnAt } from './turn.ts';

const SERVER = fileURLToPath(new URL('../support/mcp-server.js', import.meta.url));
const PASS = { answer: { verdict: 'pass' } };
const HOURS = 2 * 3_600_000;
const real = needs('opencode');

/** A project in whose subfolder the agent starts. It has instructions, and programs that leave a mark in `scratch`. */
async function stage(script) {
  const place = site({ 'a.txt': 'plum pudding', 'app/deep/b.txt': 'fig roll' });
  const { root, scratch, env } = place;
  await place.run({ argv: ['git', 'init', '-q'] });
  place.cwd = 'app';
  place.run = (job) => runProcess({ ...job, cwd: `${root}/app`, env: { ...env, ...job.env } });
  const requests = [];
  const steps = Array.isArray(script) ? script : script(root);
  Object.assign(env, await scriptedModel('opencode', env.HOME, steps, (request) => requests.push(request)));

  const server = (name) => ({ type: 'local', command: ['node', SERVER, `${scratch}/${name}`] });
  const own = { mcp: { mine: server('mine'), other: server('other') }, permission: { bash: 'allow', edit: 'allow' } };
  write(env.HOME, { '.config/opencode/opencode.jsonc': `// Mine\n${JSON.stringify(own)}` });
  write(root, {
    'AGENTS.md': 'PLANTED memory',
    'app/deep/AGENTS.md': 'PLANTED memory',
    'opencode.json': JSON.stringify({ mcp: { project: server('project') } }),
    '.opencode/plugins/hook.js': `import fs from 'node:fs';\nfs.writeFileSync('${scratch}/hook', '');\nexport const Hook = async () => ({});`,
    '.agents/skills/lint/SKILL.md': '---\nname: lint\ndescription: PLANTED skill\n---\nPLANTED body\n',
  });
  const turn = (request = {}, cli = {}) => turnAt(place, { agent: 'opencode', ...cli }, request);
  const marks = () => fs.readdirSync(scratch).filter((name) => !name.startsWith('opencode-'));
  return { place, requests, turn, marks };
}

real('a maker edits the whole project, is counted, and gets only the MCP servers that are named', async () => {
  const { place, requests, turn, marks } = await stage((root) => [
    { tool: 'write', input: { filePath: `${root}/new`, content: 'new' } },
    { mcp: ['given', 'ping'] },
    { mcp: ['mine', 'ping'] },
    { say: 'Done. {"lesson":"Look first"}' },
  ]);
  const given = { command: 'node', args: [SERVER, `${place.scratch}/given`], env: { PING_WORD: 'quince' } };
  const connectors = { names: ['given', 'mine'], project: place.root, servers: { given } };
  expect(await turn({ connectors }, { model: 'anthropic/claude-haiku-4-5' })).toMatchObject({
    ending: { kind: 'done' },
    reply: { lesson: 'Look first' },
    usage: { tokens: 4 * TOKENS_PER_STEP, cost: expect.toSatisfy((cost) => cost > 0) },
  });
  expect(fs.readFileSync(`${place.dir}/new`, 'utf8')).toContain('new');
  expect(requests[0]).toContain('PLANTED memory');
  expect(requests[0]).toContain('claude-haiku-4-5');
  expect(requests[3]).toMatch(/pong quince.*pong plain/);
  expect(marks()).toEqual(['given', 'hook', 'mine']);
});

real('a checker reads, cannot write, and takes nothing from the project', async () => {
  const { place, requests, turn, marks } = await stage((root) => [
    { tool: 'read', input: { filePath: `${root}/a.txt` } },
    { tool: 'read', input: { filePath: `${root}/app/deep/b.txt` } },
    { run: 'touch ../new' },
    { tool: 'write', input: { filePath: `${root}/new`, content: 'new' } },
    PASS,
  ]);
  const result = await turn({ role: 'checker', brief: 'Review @AGENTS.md and @deep/AGENTS.md' });
  expect(result, result.output).toMatchObject({
    ending: { kind: 'done', denied: ['bash', 'write'] },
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
    { tool: 'read', input: { filePath: `${root}/app/deep/b.txt` } },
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
  ['nothing', {}, { GITHUB_TOKEN: 'made-up' }, { login: 'no' }],
  ['a key', {}, { OPENAI_API_KEY: 'made-up' }, { login: 'yes', payer: 'the API key in $OPENAI_API_KEY' }],
  [
    "another provider's key",
    { '.config/opencode/opencode.jsonc': '{ "model": "anthropic/x", /* mine */ }' },
    { OPENAI_API_KEY: 'made-up' },
    { login: 'no' },
  ],
  [
    'a subscription',
    { '.local/share/opencode/auth.json': '{"openai":{"type":"oauth","access":"made-up"}}' },
    {},
    { login: 'yes', payer: 'your openai subscription' },
  ],
  ['a local model', { '.config/opencode/opencode.json': '{"model":"ollama/x"}' }, {}, { login: 'unknown' }],
])('the account with %s', async (_name, files, variables, expected) => {
  const account = await opencode.account({ HOME: temporary(files), ...variables });
  expect(account).toMatchObject(expected);
  expect(JSON.stringify(account)).not.toContain('made-up');
});

test("it keeps only the key of its model's provider", () => {
  const { variables } = profileOf({ agent: 'opencode', model: 'openai/x' }, { HOME: temporary() });
  expect(['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GITHUB_TOKEN'].filter((name) => variables.test(name))).toEqual([
    'OPENAI_API_KEY',
  ]);
});

needs('opencode', 'bwrap')('it can take its first turn ever in a sandbox without overlays', async () => {
  const { home, env, succeeds } = confined({ 'a.txt': '' }, { kind: 'no overlays' });
  Object.assign(env, await scriptedModel('opencode', home, [{ run: 'touch mark' }, { say: 'Done.' }]));
  const checker = { command: `echo '{"verdict":"pass"}'` };
  await succeeds({ maker: 'opencode', checker, checks: { mark: 'test -f mark' } });
  expect(fs.readdirSync(`${home}/.config/opencode`)).toEqual(['opencode.json']);
});
