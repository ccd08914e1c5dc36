import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { temporary, write } from './folder.ts';
import { scriptedModel } from './model.ts';

const HOUR_S = 3600;
const REFRESH_MS = 1500;
const SCOPES = ['user:inference', 'user:profile'];

function jwt(claims) {
  const parts = [{ alg: 'none' }, claims, 'unsigned'];
  return parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
}

const ID_TOKEN = jwt({ 'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'made-up' } });

/** Each logs the program in with a token that has expired, and gives the variables that lead it to the server. */
const LOGINS = {
  claude(home, _server, { ANTHROPIC_API_KEY: _, ...env }) {
    const login = { accessToken: 'old', refreshToken: 'refresh-0', expiresAt: 1, scopes: SCOPES };
    write(home, { '.claude/.credentials.json': JSON.stringify({ claudeAiOauth: login }) });
    return env;
  },

  codex(home, server) {
    const tokens = { id_token: ID_TOKEN, access_token: jwt({ exp: 1 }), refresh_token: 'refresh-0' };
    const login = { tokens: { ...tokens, account_id: 'made-up' }, last_refresh: '2020-01-01T00:00:00Z' };
    const config = fs.readFileSync(`${home}/.codex/config.toml`, 'utf8');
    write(home, {
      '.codex/auth.json': JSON.stringify({ OPENAI_API_KEY: null, ...login }),
      '.codex/config.toml': `chatgpt_base_url = "${urlOf(server)}"\n${config.replace(/env_key.*/, 'requires_openai_auth = true')}`,
    });
    return { CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${urlOf(server)}/oauth/token` };
  },
};

/**
 * A scripted model, and on loopback a token server that is slow, rotates the refresh token and refuses a used one.
 * Returns the agent's variables, the refresh token that is good now, and those that were refused.
 */
export async function subscription(agent, home, steps) {
  let rotations = 0;
  const current = () => `refresh-${rotations}`;
  const refused = [];
  const server = http.createServer(async (request, response) => {
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (!request.url.endsWith('/oauth/token')) return send(404, {});
    const { refresh_token: token } = await json(request);
    if (token !== current()) {
      refused.push(token);
      return send(400, { error: 'invalid_grant' });
    }
    rotations++;
    await delay(REFRESH_MS);
    const access = jwt({ exp: Math.round(Date.now() / 1000) + HOUR_S });
    const tokens = { id_token: ID_TOKEN, access_token: access, refresh_token: current() };
    send(200, { ...tokens, expires_in: HOUR_S, scope: SCOPES.join(' ') });
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = LOGINS[agent](home, server, await scriptedModel(agent, home, steps));
  return { env: { ...env, ...proxyTo(server, home) }, current, refused };
}

function urlOf(server) {
  return `http://127.0.0.1:${server.address().port}`;
}

/** Claude Code's token host cannot be set. So the server is also a proxy, which answers itself and passes nothing on. */
function proxyTo(server, home) {
  const host = 'platform.claude.com';
  const [key, cert] = [`${temporary()}/key`, `${home}/proxy.crt`];
  const subject = ['-subj', `/CN=${host}`, '-addext', `subjectAltName=DNS:${host}`];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject];
  execFileSync('openssl', request, { stdio: 'ignore' });
  const secure = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) });
  secure.on('request', (...args) => server.emit('request', ...args));
  server.on('connect', (_request, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  return { HTTPS_PROXY: urlOf(server), NO_PROXY: '127.0.0.1', NODE_EXTRA_CA_CERTS: cert };
}
