import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { hostsOf } from '../../../src/agents/hosts.ts';
import { hostText, isListed, parseHost, parseHosts } from '../../../src/system/sandbox/hosts.ts';
import { temporary } from '../../support/folder.ts';
import { scriptedModel } from '../../support/model.ts';
import { long, needs } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { MARK, say } from '../../support/sample.ts';
import { never, stage, strictly } from './stage.ts';

const HOST = 'api.good.test';
const FILES = {
  'get.js': `fetch(process.argv[2], { method: 'POST', body: 'hello' })
    .then((response) => (response.ok ? response.text() : Promise.reject()))
    .then(console.log, () => process.exit(1));`,
  'own.js': `const server = require('http').createServer((_, response) => response.end('own'));
    server.listen(0, '127.0.0.1', async () => {
      console.log(await (await fetch('http://localhost:' + server.address().port)).text());
      process.exit(0);
    });`,
};

async function listening(server, host = '127.0.0.1') {
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const echo = async (request, response) => response.end(`${await text(request)} from ${request.headers.host}`);

function splice(client, port) {
  const server = net.connect(port, '127.0.0.1');
  for (const socket of [client, server]) socket.on('error', () => {});
  client.pipe(server).pipe(client);
}

/** Gives a project a proxy of the user's own, which stands for the internet. Its one HTTPS host serves from `port`. */
async function behindProxy({ top, sh, env }, port) {
  sh(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=ca -keyout ../ca.key -out ca.pem
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=host -keyout ../key -out ../cert \\
      -CA ca.pem -CAkey ../ca.key -addext subjectAltName=DNS:${HOST} -addext basicConstraints=CA:FALSE`);
  const [key, cert] = ['key', 'cert'].map((name) => fs.readFileSync(`${top}/${name}`));
  const secure = await listening(tls.createServer({ key, cert }, (client) => splice(client, port)));
  const asked = new Set();
  const note = (request) => asked.add(`${request.url} ${atob(request.headers['proxy-authorization'].slice(6))}`);
  const proxy = http.createServer((request, response) => note(request) && echo(request, response));
  proxy.on('connect', (request, client) => {
    note(request);
    if (request.url !== `${HOST}:443`) return client.destroy();
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client, secure);
  });
  const url = `http://made:up%21@127.0.0.1:${await listening(proxy)}`;
  Object.assign(env, { HTTPS_PROXY: url, http_proxy: url });
  return asked;
}

test('hosts are read as people type them', () => {
  const typed = [' Example.COM. ', 'https://me@a.test/v1?x', 'a.test:8080', '*.a.test', '.a.test', '::1', 'bü.test'];
  expect(parseHosts(typed).map(hostText).join(' ')).toBe(
    'example.com a.test a.test:8080 *.a.test *.a.test [::1] xn--b-eha.test',
  );
  expect(
    ['', 'a b', 'a.test,b.test', 'a.*.test', '*a.test', 'a:0', 'a:70000', 'a:b', 'a:1:2'].filter(parseHost),
  ).toEqual([]);
  const list = parseHosts(['*.a.test', 'b.test:443']);
  const asked = ['x.y.a.test:1', 'b.test:443', 'a.test:443', 'xa.test:443', 'b.test:80', 'x.b.test:443'];
  expect(parseHosts(asked).map((host) => isListed(list, host))).toEqual([true, true, false, false, false, false]);
});

test("an agent's own hosts follow its settings, and a command may wrap any agent", () => {
  const HOME = temporary({ '.codex/config.toml': '# base_url = "https://old.test"\nbase_url = "http://localhost/v1"' });
  const env = { HOME, ANTHROPIC_BASE_URL: 'https://gate.test/x', SHOP_BASE_URL: 'https://shop.test' };
  const own = (agent) => hostsOf(agent, env).filter((host) => host.includes(':'));
  expect(own({ agent: 'claude' })).toEqual(['gate.test:443']);
  expect(own({ agent: 'codex' })).toEqual(['localhost:80']);
  expect(own({ command: 'mine' })).toEqual(['gate.test:443', 'localhost:80']);
  const bedrock = { HOME, CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1' };
  expect(hostsOf({ agent: 'claude' }, bedrock)).toContain('bedrock-runtime.eu-west-1.amazonaws.com');
});

test('a list that is wrong, or that no sandbox enforces, is refused', async () => {
  const { run } = project({});
  const loop = { ...MARK, maker: { command: 'touch mark' } };
  expect((await run({ ...loop, network: ['a.test b.test'] })).error.message).toMatch(/network.*must be a host/);
  expect((await run({ ...loop, network: ['a.test'] })).error.message).toContain('no sandbox can enforce');
});

long(needs('bwrap', 'curl', 'openssl'))('every role reaches the listed hosts and no other', async () => {
  const place = stage(FILES, { variables: { NO_PROXY: '127.0.0.2' } });
  const { write, succeeds, pawl } = place;
  const [listed, unlisted] = [await listening(http.createServer(echo)), await listening(http.createServer(echo))];
  const direct = await listening(http.createServer(echo), '127.0.0.2');
  const asked = await behindProxy(place, unlisted);
  write({
    'asks.sh': strictly('curl -f http://plain.test | grep "from plain.test"', never('curl -f https://$1.test')),
  });

  const run = await succeeds({
    network: ['*.Good.test', 'http://plain.test/path', `localhost:${listed}`, `127.0.0.2:${direct}`],
    setup: 'sh asks.sh setup',
    maker: {
      command: strictly(
        'grep "reach only these hosts: .*plain.test"',
        'sh asks.sh maker',
        'curl --cacert ca.pem -d hello https://api.good.test | grep hello',
        'NODE_EXTRA_CA_CERTS=ca.pem node get.js https://api.good.test | grep hello',
        `node get.js http://127.0.0.2:${direct} | grep hello`,
        `curl -d hello http://127.0.0.2:${direct} | grep hello`,
        `node get.js http://localhost:${listed} | grep hello`,
        'node own.js | grep own',
        never('node get.js http://fetch.test:81'),
        never(`curl http://127.0.0.1:${unlisted}`),
        never(`curl --noproxy '*' http://127.0.0.2:${direct}`),
        never('test -e /dev/fd/3'),
        'touch mark',
      ),
    },
    checks: {
      mark: 'sh asks.sh check && test -f mark',
      narrow: { run: never('curl -f http://plain.test'), network: [] },
      local: { run: `curl http://127.0.0.1:${unlisted}`, network: ['localhost'] },
      open: { run: `curl --noproxy '*' http://127.0.0.2:${direct}`, network: true },
    },
    checker: { command: `sh asks.sh checker >&2 && ${say({ verdict: 'pass', findings: [] })}` },
  });
  const refused = ['setup.test', 'check.test', 'plain.test', 'maker.test', 'fetch.test:81', 'checker.test'];
  expect(run.refusedHosts).toEqual(refused);
  for (const view of ['status', 'report']) expect((await pawl(view)).stdout).toContain(refused.join(', '));
  expect(asked).toEqual(new Set(['http://plain.test/ made:up!', 'api.good.test:443 made:up!']));
});

long(needs('bwrap'))(
  "a list tells what was refused to its items, and an audit's recheck keeps to the hosts",
  async () => {
    const { succeeds, pawl } = stage(FILES);
    const ask = 'node get.js https://refused.test';
    const discover = { run: `echo '[{"id":"a"}]'` };
    const list = await succeeds({ ...MARK, discover, maker: { command: `${ask}; touch mark` }, network: [] });
    expect(list.refusedHosts).toEqual(['refused.test']);

    const maker = { command: say({ claims: [{ text: 'It is reached', where: 'get.js:1', probe: { run: ask } }] }) };
    await succeeds({ audit: { subject: 'get.js' }, maker, network: ['a.test'], budget: { attempts: 4 } });
    expect(JSON.parse((await pawl('audit', 'export', '--json')).stdout).loop.network).toEqual(['a.test']);
  },
);

for (const [agent, model] of [
  ['claude'],
  ['codex'],
  ['gemini', 'gemini-2.5-pro'],
  ['opencode', 'anthropic/claude-sonnet-4-5'],
]) {
  long(needs(agent, 'bwrap', 'curl', 'openssl'))(`the real ${agent} reaches its own host, and no other`, async () => {
    const place = stage(FILES, { home: { '.config/opencode/.gitignore': '' } });
    const steps = [{ run: 'curl -f https://refused.test || touch mark' }, { say: 'Done.' }];
    const front = (url) => behindProxy(place, new URL(url).port).then(() => `https://${HOST}`);
    const trust = { NODE_EXTRA_CA_CERTS: `${place.dir}/ca.pem`, SSL_CERT_FILE: `${place.dir}/ca.pem` };
    Object.assign(place.env, trust, await scriptedModel(agent, place.home, steps, undefined, front));
    const run = await place.succeeds({ ...MARK, maker: { agent, model }, network: [] });
    // Where Codex's own sandbox starts, its commands never get as far as the proxy.
    expect(new Set([...run.refusedHosts, 'refused.test']).size).toBe(1);
  });
}
