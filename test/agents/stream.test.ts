import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { site, temporary } from '../support/folder.ts';
import { long } from '../support/needs.ts';
import { turnAt } from './turn.ts';

/** Takes a turn with a stand-in for the agent's program, which prints these lines and then runs `after`. */
function replay(agent, lines, after = '', request = {}, servers = '[]') {
  const stream = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n');
  const script = `#!/bin/sh
case "$*" in *'mcp list --json') echo '${servers}'; exit;; *'sandbox -c'*|*app-server) exit;; esac
cat "$0.jsonl"
echo
${after}
`;
  const folder = temporary({ fake: script, 'fake.jsonl': stream });
  return turnAt(site(), { agent, bin: `${folder}/fake` }, request);
}

const usage = { input_tokens: 1, cache_read_input_tokens: 20, cache_creation_input_tokens: 300, output_tokens: 4000 };
const says = (text, more = {}) => ({
  type: 'assistant',
  message: { id: 'one', content: [{ type: 'text', text }], usage },
  ...more,
});
const result = (more = {}) => ({ type: 'result', subtype: 'success', is_error: false, total_cost_usd: 0.5, ...more });
const apiError = (more) => result({ is_error: true, terminal_reason: 'api_error', ...more });
const message = (text) => ({ type: 'item.completed', item: { type: 'agent_message', text } });
const failure = (message) => ({ type: 'turn.failed', error: { message } });
const completed = { type: 'turn.completed', usage: { input_tokens: 100, cached_input_tokens: 90, output_tokens: 5 } };

describe.each([
  ['claude', says, result()],
  ['codex', message, completed],
])('%s', (agent, text, terminal) => {
  test('survives unknown events and lines that are not events', async () => {
    const odd = ['warning', 'null', '[1]', '{"type":', { type: 'new' }, { type: 'assistant', message: { content: 1 } }];
    expect((await replay(agent, [...odd, terminal])).ending).toEqual({ kind: 'done' });
  });

  test('survives a huge line', async () => {
    const after = `head -c 50000000 /dev/zero | tr '\\0' x; echo; echo '${JSON.stringify(terminal)}'`;
    expect((await replay(agent, [text('x'.repeat(3e6))], after)).ending).toEqual({ kind: 'done' });
  });

  test('a stream that is cut off in mid-line is a crash', async () => {
    const { ending } = await replay(agent, [text('Hi')], `printf '{"type":"resu'; kill -KILL $$`);
    expect(ending).toMatchObject({ kind: 'failed', cause: 'crash' });
  });

  test('a silent program is ended', async () => {
    const { ending } = await replay(agent, [text('Thinking')], 'sleep 100', { silenceMs: 300 });
    expect(ending).toMatchObject({ kind: 'failed', cause: 'silence' });
  });

  test('one that is long and busy is not', async () => {
    const busy = `for i in $(seq 15); do echo '{"type":"new"}'; sleep 0.2; done; echo '${JSON.stringify(terminal)}'`;
    expect((await replay(agent, [], busy, { silenceMs: 2000 })).ending).toEqual({ kind: 'done' });
  });

  test("inherits no parent session's marks", async () => {
    const env = { CLAUDECODE: '1', CODEX_THREAD_ID: '1', CODEX_SANDBOX_NETWORK_DISABLED: '1' };
    const { output } = await replay(agent, [terminal], 'env', { env });
    expect(output).not.toMatch(/CLAUDECODE|CODEX_/);
  });

  test('exit 0 without the terminal event fails, and gives no reply', async () => {
    const { ending, reply } = await replay(agent, [text('{"blocked":"x"}'), JSON.stringify(terminal).slice(0, -1)]);
    expect(ending.why).toContain('exited before its turn was over');
    expect(reply).toEqual({});
  });

  test('a terminal event on standard error does not count', async () => {
    expect((await replay(agent, [], `echo '${JSON.stringify(terminal)}' >&2`)).ending.kind).toBe('failed');
  });

  test('a crash fails, even after the terminal event', async () => {
    const { ending } = await replay(agent, [terminal], 'echo panic; exit 9');
    expect(ending.why).toContain('exited with code 9: "panic"');
  });

  test("the model's words decide nothing", async () => {
    const words = text("You've hit your usage limit. unexpected status 401. Not logged in");
    expect((await replay(agent, [words, terminal])).ending.kind).toBe('done');
    expect((await replay(agent, [words], 'exit 1')).ending.kind).toBe('failed');
  });

  test('a time-out fails', async () => {
    const { ending } = await replay(agent, [text('Thinking')], 'sleep 100', { timeoutMs: 300 });
    expect(ending.why).toContain('ran out of time');
  });

  long()('a program that lingers is ended, and is done', async () => {
    expect((await replay(agent, [terminal], 'sleep 1000')).ending).toEqual({ kind: 'done' });
  });

  test('a missing program is unavailable', async () => {
    const { ending } = await turnAt(site({}, { PATH: temporary() }), { agent });
    expect(ending).toMatchObject({ cause: 'program', hint: expect.stringContaining('npm install -g') });
  });
});

describe('Claude Code', () => {
  test('counts every model of the result', async () => {
    const model = { inputTokens: 1, cacheReadInputTokens: 2, cacheCreationInputTokens: 3, outputTokens: 4 };
    const turn = await replay('claude', [says('Hi'), result({ usage, modelUsage: { big: model, small: model } })]);
    expect(turn.usage).toEqual({ tokens: 20, cost: 0.5 });
  });

  test('counts each message once when it is killed', async () => {
    const turn = await replay('claude', [says('One block'), says('Another')], 'kill -KILL $$');
    expect(turn.usage).toEqual({ tokens: 4321, cost: null });
  });

  test('work after a result needs a result of its own', async () => {
    expect((await replay('claude', [result(), says('More')])).ending.kind).toBe('failed');
  });

  test('is stopped when its tokens are spent', async () => {
    const turn = await replay('claude', [says('Hi')], 'sleep 1000', { tokensLeft: 4000 });
    expect(turn).toMatchObject({ ending: { kind: 'failed', cause: 'cap' }, usage: { tokens: 4321 } });
  });

  test("retries less, unless the user's variable says otherwise", async () => {
    const retries = async (env) => (await replay('claude', [], 'echo $CLAUDE_CODE_MAX_RETRIES', { env })).output.trim();
    expect([await retries({}), await retries({ CLAUDE_CODE_MAX_RETRIES: '9' })]).toEqual(['4', '9']);
  });

  test("may renew a subscription's token once", async () => {
    const init = { type: 'system', subtype: 'init', apiKeySource: 'none' };
    const retry = (attempt) => ({ type: 'system', subtype: 'api_retry', attempt, error_status: 401 });
    expect((await replay('claude', [init, retry(1), says('Hi'), result()])).ending.kind).toBe('done');
    expect((await replay('claude', [init, retry(1), retry(2)], 'sleep 1000')).ending.cause).toBe('login');
  });

  test.each([
    ['billing_error', 400, 'credit'],
    ['rate_limit', 429, 'server'],
    ['server_error', 529, 'server'],
    ['invalid_request', 404, 'model'],
    ['invalid_request', 400, 'crash'],
  ])('%s %i has the cause %s', async (error, status, cause) => {
    const lines = [says('Sorry', { error }), apiError({ api_error_status: status, result: 'Sorry' })];
    const { ending } = await replay('claude', lines, 'exit 1');
    expect(ending).toMatchObject({ cause, why: expect.stringContaining('"Sorry"') });
  });
});

describe('Codex', () => {
  test('counts cached tokens once, and goes on after an error event', async () => {
    const turn = await replay('codex', [{ type: 'error', message: 'unexpected status 401' }, completed]);
    expect(turn).toMatchObject({ ending: { kind: 'done' }, usage: { tokens: 105, cost: null } });
  });

  test('is not left to wait for the network', async () => {
    const waits = Array(5).fill({ type: 'error', message: 'Reconnecting... waiting for network' });
    expect((await replay('codex', waits, 'sleep 1000')).ending.kind).toBe('unavailable');
  });

  test.each([{ 'home/config.toml': '[mcp_servers.mine]' }, { '.codex/config.toml': '' }])(
    'does not start when it cannot list the MCP servers that %j may hold',
    async (files) => {
      const place = site(files);
      const bin = `${temporary({ fake: '#!/bin/sh\necho Error: bad config' })}/fake`;
      const { ending } = await turnAt(place, { agent: 'codex', bin }, { env: { CODEX_HOME: `${place.dir}/home` } });
      expect(ending).toMatchObject({ kind: 'unavailable', why: 'Codex could not be started: "Error: bad config"' });
    },
  );

  test('needs no list where no settings could hold an MCP server', async () => {
    const { ending, output } = await replay('codex', [completed], 'echo "$@"', {}, 'no list');
    expect(ending).toEqual({ kind: 'done' });
    expect(output).toContain('features.plugins=false');
  });

  const logLine = `echo 'now  INFO codex_otel.trace_safe: event.name="e" input_token_count=100 output_token_count=5 x=1' >&2`;

  test('counts a request once when its log line comes after the total', async () => {
    expect((await replay('codex', [completed], `sleep 0.1; ${logLine}`)).usage.tokens).toBe(105);
  });

  test('does not quote its log of tokens as the cause of a crash', async () => {
    const { ending, usage } = await replay('codex', ['Out of memory'], `sleep 0.1; ${logLine}; exit 3`);
    expect([ending.why, usage.tokens]).toEqual(['Codex exited with code 3: "Out of memory"', 105]);
  });

  test('names what was declined', async () => {
    const declined = { type: 'item.completed', item: { type: 'command_execution', status: 'declined' } };
    const { ending } = await replay('codex', [declined, completed]);
    expect(ending).toEqual({ kind: 'done', denied: ['command_execution'] });
  });

  test.each([
    ['at 9:15 PM', new Date(2030, 5, 15, 21, 16)],
    ['at 1:00 PM', new Date(2030, 5, 15, 13, 1)],
    ['at 12:05 AM', new Date(2030, 5, 16, 0, 6)],
    ['at Jul 2nd, 2030 6:03 AM', new Date(2030, 6, 2, 6, 4)],
    ['later', undefined],
  ])('reads the reset "%s" at one in the afternoon', async (when, until) => {
    vi.setSystemTime(new Date(2030, 5, 15, 13, 0, 30));
    onTestFinished(() => void vi.useRealTimers());
    const { ending } = await replay('codex', [failure(`You’ve hit your usage limit. Try again ${when}.`)], 'exit 1');
    expect([ending.cause, ending.until]).toEqual(['limit', until?.getTime()]);
  });

  test.each([
    ['Quota exceeded.', 'credit'],
    ['exceeded retry limit, last status: 429', 'server'],
    ['unexpected status 502 Bad Gateway', 'server'],
    ['{"error":{"code":"model_not_found"}}', 'model'],
    ['unexpected status 400: bad input "Quota exceeded"', 'crash'],
  ])('%s has the cause %s', async (said, cause) => {
    expect((await replay('codex', [failure(said)], 'exit 1')).ending.cause).toBe(cause);
  });
});
