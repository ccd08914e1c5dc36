import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { describe, expect, onTestFinished } from 'vitest';
import { write } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { done } from '../support/stand-in.ts';
import { until } from '../system/alive.ts';
import { holding, never, stage, strictly, USERS } from '../system/sandbox/stage.ts';

const FILES = { 'source.txt': 'source', '.gitignore': 'node_modules/\nprivate.txt\n', 'private.txt': 'made-up' };
const LOGINS = {
  '.ssh/id_ed25519': 'made-up',
  '.aws/credentials': 'made-up',
  '.config/gh/hosts.yml': 'made-up',
  '.netrc': 'made-up',
  '.npmrc': '//registry.example.invalid/:_authToken=made-up',
};
const CONNECT = "require('net').connect(process.argv[2], '127.0.0.1', () => process.exit(0));";
const SERVE = `const net = require('net');
const server = net.createServer().listen(0, '127.0.0.1', () => {
  net.connect(server.address().port, '127.0.0.1', () => process.exit(0));
});`;

const SETTINGS = USERS.flatMap((user) => ['overlays', 'no overlays'].map((kind) => ({ user, kind })));

describe.each(SETTINGS)('as $user, with $kind', (setting) => {
  const test = needs('bwrap');

  test("an agent's program may be a file of the project, which the maker cannot change", async () => {
    const turn = `touch mark; echo '# mine now' >> judge; ${done()}`;
    const program = `#!/bin/sh\n[ "$1" = --version ] && echo 2.1.358 && exit\n[ "$1" = auth ] && exit\n${turn}\n`;
    const { succeeds } = stage({ agent: program, judge: program }, setting);
    const maker = { agent: 'claude', bin: './agent' };
    const run = await succeeds({ checks: { mark: 'test -f mark' }, maker, council: [{ ...maker, bin: './judge' }] });
    expect(run.attempts[0].dropped).toEqual(['judge']);
  });

  test('a command sees its copy, and no secret, and its writes land nowhere else', async () => {
    const variables = { SERVICE_TOKEN: 'made-up', CARRIED_TOKEN: 'carried', PLAIN: 'plain' };
    const home = { ...LOGINS, 'notes/today': 'notes', 'notes/other': 'made-up', '.pypirc': 'carried' };
    const { top, dir, state, succeeds, read, has } = stage(FILES, { ...setting, home, variables });
    const strays = [`${top}/stray`, `${top}/home/stray`, `${top}/home/notes/stray`, `/var/tmp/${randomUUID()}`];
    const loop = holding(
      `test "$(pwd)" = ${dir}`,
      `test ! -e ${dir}/private.txt`,
      never(`ls ${state}/projects/*/runs/*/evidence`),
      never(
        `grep -s made-up ${Object.keys(LOGINS)
          .map((file) => `~/${file}`)
          .join(' ')}`,
      ),
      'grep notes ~/notes/today',
      never('cat ~/notes/other'),
      'grep carried ~/.pypirc',
      'test "$SERVICE_TOKEN,$CARRIED_TOKEN,$PLAIN" = ,carried,plain',
      'git log --oneline',
      'mktemp',
      ...[...strays, '~/notes/today', `${dir}/source.txt`].map((file) => `(echo stray > ${file}) || true`),
    );
    await succeeds({ ...loop, carry: ['~/.pypirc', '~/notes/today', '$CARRIED_TOKEN'] });
    expect(strays.filter(has)).toEqual([]);
    expect([read('source.txt'), read('../home/notes/today'), has('mark')]).toEqual(['source', 'notes', false]);
  });

  test('a change to a dependency or a cache reaches the next check, and no further', async () => {
    const files = { ...FILES, 'node_modules/dep/index.js': 'original' };
    const { succeeds, read, has } = stage(files, { ...setting, home: { '.cache/pnpm/kept': 'kept' } });
    const cache = '~/.cache/new';
    const patch = ['grep original node_modules/dep/index.js', 'echo patched > node_modules/dep/index.js'];
    await succeeds({
      maker: { command: strictly(...patch, `echo maker > ${cache}`, 'touch mark') },
      checks: {
        first: strictly(...patch, never(`grep -s maker ${cache}`), `echo check > ${cache}`),
        second: strictly('grep patched node_modules/dep/index.js', `grep check ${cache}`, 'test -f mark'),
        third: 'grep kept ~/.cache/pnpm/kept',
      },
    });
    expect([read('node_modules/dep/index.js'), has('../home/.cache/new')]).toEqual(['original', false]);
  });

  test('setup and the maker have the network that "network: false" takes from checks', async () => {
    const server = net.createServer((socket) => socket.on('error', () => {}).end()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const connect = `node connect.cjs ${server.address().port}`;
    const { succeeds, has } = stage({ ...FILES, 'connect.cjs': CONNECT, 'serve.cjs': SERVE }, setting);
    await succeeds({
      network: false,
      setup: `${connect} && mkdir -p node_modules/dep && echo installed > node_modules/dep/index.js`,
      maker: { command: `${connect} && grep installed node_modules/dep/index.js && touch mark` },
      checks: {
        cut: `test -f mark && grep installed node_modules/dep/index.js && ! ${connect} && node serve.cjs`,
        open: { run: `test -f mark && ${connect}`, network: true },
      },
    });
    expect(has('node_modules')).toBe(false);
  });

  test('no process outlives its command, or a killed Pawl', async () => {
    const { start, loop } = stage(FILES, setting);
    const [early, late] = [randomUUID(), randomUUID()];
    const isRunning = (name) => spawnSync('pgrep', ['-f', `^sh -c .* ${name}$`]).status === 0;
    // It leaves its group and sheds its variables, so only the sandbox can find it.
    const stray = (name) =>
      `env -i setsid sh -c ': > ${name}; sleep 300; :' ${name} & until test -f ${name}; do sleep 0.05; done`;
    const maker = { command: `${stray(late)}; sleep 300` };
    const { child, ended } = start([
      'run',
      loop({ goal: 'Wait', checks: { red: `${stray(early)}; false` }, maker }),
      '--yes',
    ]);
    await until(() => isRunning(late));
    expect(isRunning(early)).toBe(false);
    child.kill('SIGKILL');
    await ended;
    await until(() => !isRunning(late));
  });
});

describe.each(['overlays', 'no overlays'])('with %s', (kind) => {
  const setting = { kind, user: 'an ordinary user' };

  needs('bwrap', 'npm')('npm can write its cache, and a maker under /tmp can start', async () => {
    const files = { ...FILES, 'package.json': '{ "name": "a", "version": "1.0.0" }' };
    const { top, succeeds, home } = stage(files, { ...setting, home: { '.npm/old': '' } });
    const agent = fs.mkdtempSync('/tmp/pawl-test-');
    onTestFinished(() => fs.rmSync(agent, { recursive: true }));
    fs.chmodSync(agent, 0o755);
    write(agent, { 'bin/agent': '#!/bin/sh\n. "$(dirname "$0")/../library"', library: 'touch mark' });
    write(top, { 'judge.sh': 'test -f mark && npm pack --offline && test -d ~/.npm/_cacache' });
    await succeeds({ maker: { command: `${agent}/bin/agent` }, checks: { packs: `sh ${top}/judge.sh` } });
    expect(fs.readdirSync(`${home}/.npm`)).toEqual(['old']);
  });

  needs('bwrap', 'go')('Go can start its build cache', async () => {
    const files = { 'go.mod': 'module example.invalid/a\n\ngo 1.19\n', 'a.go': 'package a\n' };
    const { succeeds, has } = stage(files, { ...setting, home: { '.cache/other/file': '' } });
    await succeeds({ maker: { command: 'touch mark' }, checks: { builds: 'test -f mark && go build ./...' } });
    expect(has('../home/.cache/go-build')).toBe(false);
  });
});
