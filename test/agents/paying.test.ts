import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { site, write } from '../support/folder.ts';
import { reveal } from '../support/hidden.ts';
import { scriptedModel } from '../support/model.ts';
import { long, needs } from '../support/needs.ts';
import { turnAt } from './turn.ts';

const DONE = { say: 'Done.' };
const RESET = Math.ceil(Date.now() / 1000) + 7200;
const SUBSCRIBED = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' };
const NO_NAMESPACES = 'bwrap: No permissions to create new namespace';

async function stage(agent, steps) {
  const place = site();
  const requests = [];
  Object.assign(place.env, await scriptedModel(agent, place.env.HOME, steps, (request) => requests.push(request)));
  return { place, requests, turn: (request = {}, cli = {}) => turnAt(place, { agent, ...cli }, request) };
}

async function serving(listener) {
  const server = http.createServer(listener).listen(0, '127.0.0.1');
  // As a proxy it refuses, so that no program reaches its vendor.
  server.on('connect', (_request, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** Adds Anthropic's headers on limits to each answer of the scripted model. */
async function withLimits({ env }, limits) {
  const headers = Object.entries(limits).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]);
  const model = env.ANTHROPIC_BASE_URL;
  const url = await serving((request, response) => {
    const onward = http.request(model + request.url, { method: request.method, headers: request.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, { ...answer.headers, ...Object.fromEntries(headers) })),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  Object.assign(env, SUBSCRIBED, { ANTHROPIC_BASE_URL: url });
}

needs('claude')("Claude Code's extra usage is a usage limit, unless there is a cost budget", async () => {
  const { place, turn, requests } = await stage('claude', [{ run: 'sleep 20' }, { run: 'true' }, DONE]);
  const limits = { status: 'rejected', reset: RESET, 'representative-claim': 'five_hour', 'overage-status': 'allowed' };
  await withLimits(place, limits);
  expect((await turn()).ending).toMatchObject({ cause: 'limit', billable: true, until: RESET * 1000 });
  expect(requests).toHaveLength(1);
  expect((await turn({ mayBill: true })).ending).toEqual({ kind: 'done' });
});

needs('claude')("a spend cap on Claude Code's extra usage is not waited for", async () => {
  const { place, turn } = await stage('claude', [{ limitMs: 60_000 }]);
  const capped = { 'overage-status': 'rejected', 'overage-disabled-reason': 'org_spend_cap_reached' };
  await withLimits(place, { 'representative-claim': 'overage', ...capped });
  expect((await turn()).ending).toMatchObject({ cause: 'credit', why: expect.stringContaining('spend cap') });
});

for (const agent of ['claude', 'codex']) {
  needs(agent)(`a spend cap and a closed account are no crash of ${agent}`, async () => {
    const refusing = (message) => ({ status: 400, error: { type: 'invalid_request_error', message } });
    const { turn } = await stage(agent, [refusing('You have reached your specified API usage limits.')]);
    expect((await turn()).ending).toMatchObject({ kind: 'unavailable', cause: 'credit' });
    const closed = await stage(agent, [refusing('This organization has been disabled.')]);
    expect((await closed.turn()).ending).toMatchObject({ kind: 'unavailable', cause: 'login' });
  });

  needs(agent)(`a turn of ${agent} is an outage if none of its commands started`, async () => {
    const refused = { run: `echo '${NO_NAMESPACES}' >&2; exit 1` };
    const { turn } = await stage(agent, [refused, DONE, refused, { run: 'false' }, DONE]);
    expect((await turn()).ending).toMatchObject({ cause: 'program', why: expect.stringContaining(NO_NAMESPACES) });
    expect((await turn()).ending).toEqual({ kind: 'done' });
  });
}

needs('codex')("a workspace's spend cap is no crash of Codex", async () => {
  const { turn } = await stage('codex', [DONE]);
  const url = await serving((_request, response) => {
    response.writeHead(429, { 'x-codex-rate-limit-reached-type': 'workspace_member_usage_limit_reached' });
    response.end('{"error":{"type":"usage_limit_reached"}}');
  });
  const { ending } = await turn({}, { args: ['-c', `model_providers.mock.base_url="${url}"`] });
  expect(ending).toMatchObject({ cause: 'credit', why: expect.stringContaining('spend cap') });
});

needs('codex')('Codex is given no turn that it would pay for with credits', async () => {
  // Its settings and its proxy lead it to the server below.
  reveal('codex');
  const place = site();
  const window = { used_percent: 100, limit_window_seconds: 18_000, reset_after_seconds: 7200, reset_at: RESET };
  const rate_limit = { allowed: false, limit_reached: true, primary_window: window };
  const usage = { plan_type: 'plus', rate_limit, credits: { has_credits: true, unlimited: false, balance: '12' } };
  const url = await serving((request, response) =>
    response.writeHead(request.url.endsWith('/usage') ? 200 : 404).end(JSON.stringify(usage)),
  );
  const tokens = { id_token: 'e30.e30.x', access_token: 'made-up', refresh_token: 'made-up' };
  write(place.env.HOME, {
    '.codex/auth.json': JSON.stringify({ tokens, last_refresh: new Date() }),
    '.codex/config.toml': `chatgpt_base_url = "${url}"\n[analytics]\nenabled = false\n`,
  });
  Object.assign(place.env, { HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' });
  const { ending } = await turnAt(place, { agent: 'codex' });
  expect(ending).toMatchObject({ cause: 'limit', billable: true, until: RESET * 1000 });
});

long(needs('gemini'))('an account that Gemini CLI does not serve is no crash', async () => {
  const { place, turn } = await stage('gemini', [DONE]);
  const reasonMessage = 'This client is no longer supported for Gemini Code Assist for individuals.';
  const ineligibleTiers = [{ reasonCode: 'UNSUPPORTED_CLIENT', tierId: 'free-tier', reasonMessage }];
  const url = await serving((_request, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ineligibleTiers })),
  );
  const file = `${place.env.HOME}/.gemini/settings.json`;
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('gemini-api-key', 'oauth-personal'));
  const login = { GEMINI_API_KEY: undefined, GOOGLE_GENAI_USE_GCA: 'true', GOOGLE_CLOUD_ACCESS_TOKEN: 'made-up' };
  const { ending } = await turn({
    env: { ...login, CODE_ASSIST_ENDPOINT: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' },
  });
  expect(ending).toMatchObject({ cause: 'login', why: expect.stringContaining(reasonMessage) });
});

long(needs('opencode'))('a spend cap is not retried by OpenCode', async () => {
  const error = { type: 'rate_limit_error', message: 'Your project has exceeded its spending cap.' };
  const { turn, requests } = await stage('opencode', [{ status: 429, error }]);
  expect([(await turn()).ending.cause, requests.length]).toEqual(['credit', 1]);
});

needs('codex', 'bwrap')(
  "where Codex's sandbox cannot start, it works only in Pawl's or by the user's choice",
  async () => {
    const { place, turn, requests } = await stage('codex', [{ run: 'echo $((6 * 7))x' }, DONE]);
    const { run } = place;
    const unnestable = 'bwrap --bind / / --dev /dev --unshare-user --disable-userns'.split(' ');
    place.run = (job) => run({ ...job, argv: [...unnestable, ...job.argv] });
    expect((await turn()).ending).toMatchObject({ cause: 'program', why: expect.stringContaining('bwrap: ') });
    expect(requests).toEqual([]);

    place.isConfined = true;
    expect((await turn({}, { args: ['--sandbox=workspace-write'] })).ending.cause).toBe('program');
    expect((await turn()).ending).toEqual({ kind: 'done' });
    expect(requests.at(-1)).toContain('42x');
  },
);
