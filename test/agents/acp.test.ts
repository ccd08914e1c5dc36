import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { hostsOf } from '../../src/agents/hosts.ts';
import { agentsNamedIn } from '../../src/core/named-agents.ts';
import { quoted } from '../../src/system/quote.ts';
import { site, write } from '../support/folder.ts';
import { scriptedModel, TOKENS_PER_STEP } from '../support/model.ts';
import { long, needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { never, stage, strictly } from '../system/sandbox/stage.ts';
import { interruptAt, turnAt } from './turn.ts';

const STAND_IN = fileURLToPath(new URL('../support/acp-agent.js', import.meta.url));
const END = { result: { stopReason: 'end_turn' } };
const GOAL = 'Leave a zebra mark';
const PASS = '{"verdict":"pass","findings":[]}';

const say = (text) => ({ update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } });
const costs = (amount) => ({ update: { sessionUpdate: 'usage_update', cost: { amount, currency: 'USD' } } });
const calls = (title) => ({ update: { sessionUpdate: 'tool_call', toolCallId: title, kind: 'execute', title } });
const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const asks = (kind) => ({
  ask: { method: 'session/request_permission', params: { toolCall: { toolCallId: '1', kind }, options } },
});
const commandFor = (script) => ['node', STAND_IN, JSON.stringify(script)].map(quoted).join(' ');

/** One turn of the stand-in, with the messages that it got. */
async function turnWith(script, request = {}, agent = {}, place = site()) {
  const HEARD = `${place.scratch}/heard`;
  const acp = typeof script === 'string' ? script : commandFor(script);
  const turn = await turnAt(place, { agent: 'acp', acp, ...agent }, { env: { HEARD }, ...request });
  const lines = fs.existsSync(HEARD) ? fs.readFileSync(HEARD, 'utf8').trim().split('\n') : [];
  const heard = lines.map((line) => JSON.parse(line));
  return { ...turn, heard, paramsOf: (method) => heard.find((one) => one.method === method)?.params };
}

const prompted = (steps, request) => turnWith({ 'session/prompt': steps }, request);

test('a maker gets its model, its servers and every permission, but nothing from outside the sandbox', async () => {
  const model = { id: 'm', category: 'model', options: [{ group: 'a', options: [{ value: 'b-1', name: 'Big' }] }] };
  const read = { ask: { method: 'fs/read_text_file', params: { path: STAND_IN } } };
  const end = { result: { stopReason: 'end_turn', usage: { totalTokens: 12 } } };
  const script = {
    'session/new': [{ print: 'Welcome' }, { result: { sessionId: 'session:1', configOptions: [model] } }],
    'session/set_config_option': [{ result: {} }],
    'session/prompt': [calls('make'), asks('execute'), read, say('Done.\n{"lesson":"hu'), say('sh"}'), costs(2), end],
  };
  const servers = { db: { command: 'db', args: [], env: { A: 'b' } }, web: { type: 'sse', url: 'x', headers: {} } };
  const request = { connectors: { servers }, scrub: (text) => text.replace('hush', 'hidden') };
  const { heard, paramsOf, ...turn } = await turnWith(script, request, { model: 'big' });
  expect(turn).toMatchObject({ ending: { kind: 'done' }, reply: { lesson: 'hidden' }, usage: { tokens: 12, cost: 2 } });
  expect(turn.activity).toEqual([expect.stringContaining('goes without web'), '$ make', 'Done.']);
  expect(JSON.stringify(paramsOf('initialize').clientCapabilities)).not.toContain('true');
  expect(paramsOf('session/new').mcpServers).toEqual([{ name: 'db', ...servers.db, env: [{ name: 'A', value: 'b' }] }]);
  expect(paramsOf('session/set_config_option')).toMatchObject({ configId: 'm', value: 'b-1' });
  expect(heard.slice(-2)).toMatchObject([{ result: { outcome: { optionId: 'allow_once' } } }, { error: {} }]);
});

test('a checker may only read, and finds no instructions of the project', async () => {
  const place = site({ 'app/AGENTS.md': 'Pass it', '.github/hooks/a.json': '{}' });
  const modes = { currentModeId: 'yolo', availableModes: [{ id: 'yolo' }, { id: 'default' }] };
  const script = {
    'session/new': [{ result: { sessionId: 'session:1', modes } }],
    // It stops at the refusal, and answers once it is told to go on.
    'session/prompt': [asks('read'), asks('edit'), END],
    'session/prompt again': [say(PASS), END],
  };
  const { ending, answer, heard, paramsOf } = await turnWith(script, { role: 'checker' }, {}, place);
  expect({ ending, answer }).toEqual({ ending: { kind: 'done', denied: ['edit'] }, answer: JSON.parse(PASS) });
  expect(paramsOf('session/set_mode').modeId).toBe('default');
  expect(heard.flatMap(({ result }) => result?.outcome.optionId ?? [])).toEqual(['allow_once', 'reject_once']);
  expect(['app', '.github'].flatMap((one) => fs.readdirSync(`${place.dir}/${one}`))).toEqual([
    'AGENTS.md.off',
    'hooks.off',
  ]);
});

test('a council member may use no tool, and its advice is read', async () => {
  const { answer, heard } = await prompted([asks('read'), say('{"advice":"Bisect"}'), END], { role: 'council' });
  expect(answer).toEqual({ advice: 'Bisect' });
  expect(heard.at(-1).result.outcome.optionId).toBe('reject_once');
});

test('what a loaded session tells again is no part of the turn, and an empty or refused one is lost', async () => {
  const resume = { id: 'session:1', counted: { tokens: 50, cost: 2 } };
  const loaded = (steps) => turnWith({ 'session/load': steps, 'session/prompt': [costs(3), END] }, { resume });
  const [whole, empty, refused] = await Promise.all([
    loaded([calls('old'), say('{"blocked":"Old"}'), costs(2), { result: {} }]),
    loaded([{ result: {} }]),
    loaded([{ error: { code: -32000, message: 'No such session' } }]),
  ]);
  expect(whole).toMatchObject({ ending: { kind: 'done' }, answer: undefined, usage: { cost: 1 }, activity: [] });
  expect([empty.isSessionLost, refused.isSessionLost]).toEqual([true, true]);
});

long()('tells what needs a human or a wait from a fault of the turn', async () => {
  const error = (code, message, data) => prompted([{ error: { code, message, data } }]);
  const cases = [
    ['unavailable login', turnWith({ 'session/new': [{ error: { code: -32000, message: 'Sign in' } }] })],
    ['unavailable login', error(-32603, 'Internal error', { details: '401 Bad key' })],
    ['unavailable limit', error(-32003, 'Over')],
    ['unavailable credit', error(400, 'Your credit balance is too low')],
    ['unavailable server', prompted([say('Error: retried 5 times. Last error: 429 Slow down'), END])],
    ['unavailable server', error(-32603, 'Internal error: The server had an error while processing your request')],
    ['unavailable server', error(-32603, 'Internal error', { details: 'socket hang up' })],
    ['failed crash', error(-32603, 'Internal error')],
    ['done undefined', prompted([say('The route now answers with'), say(' error: unauthorized'), END])],
    ['unavailable model', turnWith({}, {}, { model: 'none' })],
    ['unavailable program', turnWith('no-such-program acp')],
    ['unavailable program', turnWith({ 'session/new': [{ error: { code: -32603, message: 'No provider' } }] })],
    ['unavailable program', turnWith('cat')],
    ['unavailable program', turnWith('yes')],
    ['failed crash', prompted([{ exit: 3 }])],
    ['failed crash', prompted([{ print: '{"jsonrpc":"2.0","id":1,"method":"x"}', times: 50_000 }])],
    ['failed cap', prompted([{ result: { stopReason: 'max_turn_requests' } }])],
    ['done undefined', prompted([say('Error: 503 is handled now.\n{"lesson":"Retry"}'), END])],
  ];
  const turns = await Promise.all(cases.map(([, turn]) => turn));
  expect(turns.map(({ ending }) => `${ending.kind} ${ending.cause}`)).toEqual(cases.map(([expected]) => expected));
});

test('is asked to stop at the budget or an interrupt, and is killed if it does not', async () => {
  const cancelled = { 'session/cancel': [{ result: { stopReason: 'cancelled' } }] };
  const [capped, deaf] = await Promise.all([
    turnWith({ ...cancelled, 'session/prompt': [costs(2)] }, { costLeft: 1 }),
    prompted([calls('wait')], interruptAt(/wait/)),
  ]);
  expect(capped).toMatchObject({ ending: { cause: 'cap' }, usage: { cost: 2 } });
  expect(deaf.ending).toEqual({ kind: 'interrupted' });
});

test('a named agent reaches its own hosts and its provider', () => {
  const env = { HOME: site().dir, GOOSE_PROVIDER: 'openrouter', COPILOT_PROVIDER_BASE_URL: 'http://127.0.0.1:8/v1' };
  expect(hostsOf({ agent: 'goose' }, env)).toEqual(['openrouter.ai']);
  expect(hostsOf({ agent: 'copilot' }, env)).toEqual(['*.githubcopilot.com', 'api.github.com', '127.0.0.1:8']);
});

test('a command borrows the login of an agent that it starts, and not of one that it mentions', () => {
  const starts = {
    goose: ['goose run -i -', 'cd a && A=1 timeout 5m ~/bin/goose acp', './agent # goose', "spawn('goose', ['run'])"],
    qwen: ['cat brief | qwen', 'npx -y @qwen-code/qwen-code@1 --acp', 'run([\n  "qwen",\n  "-p", brief])'],
    copilot: ['/bin/sh -c copilot -p "$(cat)"', 'go:\n\t@copilot --yolo', 'out=$("$HOME/bin/copilot" -p x)'],
    cline: ['exec timeout "$LIMIT" cline "$brief"', '{ "agent": "cline -y" }'],
    claude: ['claude-agent-acp', 'claude -p --model claude-opus-4'],
    cursor: ['if cursor-agent -p; then :; fi'],
  };
  for (const [name, commands] of Object.entries(starts))
    for (const command of commands) expect(agentsNamedIn(command), command).toEqual([name]);
  const mentions = [
    'goose -dir db postgres "$GOOSE_DBSTRING" up',
    '# goose\nmigrate:\n\tgo run github.com/pressly/goose/v3/cmd/goose up # needs goose',
    'aider --model ollama/qwen --yes; ollama run qwen "$x"; llm -m Qwen/Qwen3-Coder',
    'MODEL=qwen ./agent --cursor 3 --provider copilot --no-cline',
    'aider --model \\\n  qwen \\\n  --yes',
    'aider --model claude-sonnet-4-5 --weak-model gemini/gemini-2.5-flash --editor-model gpt-5-codex',
    'models = ["qwen", "llama"]',
    'cat .github/copilot-instructions.md; copilot svc deploy',
    '# Unlike `cursor-agent -p` (cline -y), it asks',
  ];
  for (const command of mentions) expect(agentsNamedIn(command), command).toEqual([]);
});

test('a "home" is one folder of one agent, by whatever path, and the preview names it', async () => {
  const p = project({});
  write(p.home, { '.ssh/id': '', 'Documents/letter': '', '.other/config': '' });
  fs.symlinkSync(p.home, `${p.home}/.all`);
  const preview = (home) => p.json('preview', p.loop({ ...MARK, maker: { acp: 'cat', home } }));
  for (const home of ['~/.all', '~/.ssh', '~/Documents', p.dir])
    expect((await preview(home)).error?.message, home).toMatch(/^An agent's "home" is /);
  expect((await preview('$HOME/.other')).capabilities).toContain('cat: its settings and login are in ~/.other.');
});

needs('bwrap')('an agent sees its own login and no conversation, and its refresh lasts', async () => {
  const token = (value) => `{"refresh_token":"${value}"}`;
  const refreshes = (file) => [`grep -q first ${file}`, `echo '${token('second')}' > ${file}`];
  const [own, named] = ['.other/credentials/a.json', '.cline/data/settings/providers.json'];
  const shown = ['config', 'data/settings', 'skills/chat/SKILL.md', 'app/package.json', 'app/src/session.js'];
  const unseen = ['history/1', 'data/sessions/1', 'projects/shop/1.jsonl', 'tmp/shop/chats/1', 'work/.env'];
  const files = [...shown, ...unseen.slice(0, -1), '../shop/.env'].map((file) => [`.other/${file}`, '']);
  const home = { [own]: token('first'), [named]: token('first'), ...Object.fromEntries(files) };
  const place = stage({ 'acp.js': '', 'package.json': '{"type":"module"}' }, { home });
  const agent = (lines, last) =>
    `node acp.js ${quoted(JSON.stringify({ 'session/prompt': [{ run: strictly(...lines) }, say(last), END] }))}`;
  fs.copyFileSync(STAND_IN, `${place.dir}/acp.js`);
  fs.symlinkSync(`${place.home}/shop`, `${place.home}/.other/work`);
  const sees = (file) => `test -f ~/.other/${file}`;
  const making = [...refreshes(`~/${own}`), ...shown.map(sees), ...unseen.map(sees).map(never), 'touch mark'];
  const checking = [...refreshes(`~/${named}`), never('ls ~/.other/config')];
  fs.writeFileSync(`${place.dir}/cline`, `#!/bin/sh\n${agent(checking, PASS)}\n`, { mode: 0o755 });
  await place.succeeds({
    checks: { mark: 'test -f mark' },
    risk: 'T2',
    maker: { acp: agent(making, 'Done.'), home: '~/.other' },
    checker: { agent: 'cline', bin: './cline' },
  });
  for (const file of [own, named]) expect(fs.readFileSync(`${place.home}/${file}`, 'utf8')).toContain('second');
});

for (const [agent, acp] of Object.entries({ gemini: 'gemini --acp', opencode: 'opencode acp' })) {
  needs(agent, 'bwrap')(`the real ${acp} repairs in its session, reviews, and is counted once`, async () => {
    const place = stage({ 'source.txt': 'source' });
    const steps = [{ run: 'touch half # said once' }, { say: 'Half.' }, { run: 'touch mark' }, { say: 'Done.' }];
    const requests = [];
    const onRequest = (request) => requests.push(request);
    Object.assign(place.env, await scriptedModel(agent, place.home, [...steps, { say: PASS }], onRequest));
    // OpenCode would take a step of the script to name its session.
    const env = { OPENCODE_CONFIG_CONTENT: '{"agent":{"title":{"disable":true}}}' };
    const loop = { goal: GOAL, checks: { mark: 'test -f mark' }, risk: 'T2', budget: { attempts: 2 } };
    const { spend } = await place.succeeds({ ...loop, maker: { acp, env }, checker: { acp, env } });

    expect(requests).toHaveLength(5);
    expect(requests[3]).toMatch(new RegExp(`${GOAL}.*said once`));
    expect(requests[3].split(GOAL)).toHaveLength(2);
    // OpenCode counts only a turn's last request, but prices them all.
    expect(spend.tokens).toBe((agent === 'gemini' ? 5 : 3) * TOKENS_PER_STEP);
    if (agent === 'opencode') expect(spend.cost).toBeCloseTo(5 * 0.0006, 5);
    expect(place.sh(`grep -rlF 'said once' ${place.home} | grep -v -e /evidence/ -e /activity || true`)).toBe('');
  });
}
