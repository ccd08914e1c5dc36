import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, onTestFinished } from 'vitest';
import { temporary, write } from '../support/folder.ts';
import { long, needs } from '../support/needs.ts';
import { until } from '../system/alive.ts';
import { holding, never, stage, strictly, USERS } from '../system/sandbox/stage.ts';

const SECRET = 'token=made-up\n';
const SECRETS = [
  '.bashrc',
  '.profile',
  '.zsh_history',
  'work/other/notes',
  'work/library/.env',
  'work/library/app/.env.local',
  'dotfiles/zshrc',
  '.local/share/other/data',
  '.local/share/uv/credentials/all',
  '.tool/credentials.json',
  '.tool/config.yml',
  '.cargo/credentials.toml',
  '.m2/settings.xml',
  '.gradle/gradle.properties',
  '.cache/huggingface/stored_tokens',
  '.cache/browser/page',
  '.npm/_logs/last',
  'go/src/other/main.go',
  '.codex/auth.json',
  'work/library/production.env',
  'work/client/apps/web/.env',
  '.nvm/versions/node/v20/etc/npmrc',
  '.virtualenvs/other/bin/postactivate',
];
const NEEDED = {
  '.tool/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../data/text"',
  '.tool/data/text': 'tool',
  '.local/share/apps/app/bin/app': '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../text"',
  '.local/share/apps/app/text': 'app',
  'dotfiles/own.sh': '#!/bin/sh\necho own',
  'scripts/judge.sh': 'true',
  'work/library/index.js': 'library',
  'work/library/package.json': '{ "dependencies": { "deeper": "file:../deeper" } }',
  'work/deeper/index.js': 'deeper',
  'work/linked/index.js': 'linked',
  'work/editable/module.py': 'editable',
  'work/library/key.pem': '-----BEGIN PRIVATE KEY----- made-up',
  'work/client/deploy.sh': '#!/bin/sh',
  'work/client/.git/HEAD': '',
  '.cargo/env': 'true',
  'sdk/go/go.env': 'GOTOOLCHAIN=auto',
  '.local/state/mise/trusted-configs/project': '',
  '.m2/repository/jar': 'jar',
  '.cache/huggingface/hub/model': 'model',
  '.npmrc': 'registry=https://registry.example.invalid/\n//registry.example.invalid/:_authToken=made-up\n',
  '.gitconfig': `[include]\npath = dotfiles/git\n[url "https://made-up@example.invalid/"]\ninsteadOf = short:\n`,
  'dotfiles/git': '[user]\nname = Included\n[core]\nexcludesFile = ~/.ignored\n[assistant]\nid = made-up\n',
  '.ignored': 'mine\n',
};

const SETTINGS = USERS.flatMap((user) => ['overlays', 'no overlays'].map((kind) => ({ user, kind })));

describe.each(SETTINGS)('as $user, with $kind', (setting) => {
  long(needs('bwrap'))('the home folder shows what is needed, and no secret beside it or inside it', async () => {
    const moved = temporary({ 'other/key': SECRET });
    fs.chmodSync(moved, 0o755);
    const files = { ...NEEDED, ...Object.fromEntries(SECRETS.map((file) => [file, SECRET])) };
    const { home, env, succeeds } = stage({}, { ...setting, home: files, variables: { XDG_CONFIG_HOME: moved } });
    const project = `${home}/work/project`;
    write(project, {
      'package.json': '{ "dependencies": { "library": "file:../library" } }',
      '.gitignore': 'node_modules\n.venv\n',
      '.venv/pyvenv.cfg': '',
      '.venv/lib/python3.11/site-packages/editable.pth': `${home}/work/editable\n`,
    });
    const link = (target, file) => execFileSync('sh', ['-c', `mkdir -p $(dirname ${file}); ln -s ${target} ${file}`]);
    link('../../linked', `${project}/node_modules/linked`);
    link('../share/apps/app/bin/app', `${home}/.local/bin/app`);
    link('../dotfiles/own.sh', `${home}/bin/own`);
    link('../work/client/deploy.sh', `${home}/bin/deploy`);
    // The last folder is closed to an ordinary user, as root's are after `su`.
    env.PATH = `${home}/.tool/bin:${home}/.local/bin:${home}/bin:${env.PATH}:${temporary({})}/bin`;

    const loop = holding(
      'test "$(tool) $(app) $(own)" = "tool app own"',
      'sh ~/scripts/judge.sh',
      'sh -lc tool',
      'cat ../library/index.js ../deeper/index.js node_modules/linked/index.js ../editable/module.py',
      'cat ~/.m2/repository/jar ~/.cache/huggingface/hub/model',
      '. ~/.cargo/env; ls ~/.local/state/mise/trusted-configs/project',
      'grep auto ~/sdk/go/go.env',
      'grep ^registry ~/.npmrc',
      'test "$(git config user.name)" = Included',
      'git check-ignore mine',
      ...(setting.kind === 'overlays' ? ['git config --global user.name Another'] : []),
      // The pattern must not find this command's own text.
      never('grep -Rsl "made-u[p]" ~ "$XDG_CONFIG_HOME" | grep .'),
    );
    await succeeds(loop, project);
    expect(fs.readFileSync(`${home}/.gitconfig`, 'utf8')).toBe(NEEDED['.gitconfig']);
  });
});

long(needs('bwrap'))(
  'a command that lacks a hidden path is told how to carry it, and a maker cannot link to one',
  async () => {
    const { home, run, pawl, succeeds } = stage({}, { home: { 'data/table': 'made-up' } });
    const maker = {
      command: `ln -s ${home}/data data; echo '{ "a": "file:${home}/data" }' > package.json; touch mark`,
    };
    const loop = { maker, checks: { reads: 'grep -q made-up "$HOME/data/table" && test -f mark' } };
    expect((await run(loop)).outcome).not.toBe('success');
    const { stdout } = await pawl('show', '1');
    expect(stdout.replace(/\s+/g, ' ')).toContain('carry: [~/data/table]');
    await succeeds({ ...loop, maker: { command: 'touch mark' }, carry: ['~/data/table'] });
  },
);

needs('bwrap')("TMPDIR may lie in the home folder, and a holdout's script beside a check's stays hidden", async () => {
  const scripts = { 'tools/judges/check.sh': 'test -f mark', 'tools/judges/held.sh': 'test -f mark # private' };
  const { top, home, env, succeeds } = stage({}, { home: { ...scripts, 'tmp/old': '' } });
  env.TMPDIR = `${home}/tmp`;
  const blind = never(`grep -s "privat[e]\\|holdout[s]" ~/tools/judges/* ${top}/loop.yaml | grep .`);
  const loop = holding('mktemp', blind, 'sh ~/tools/judges/check.sh || true');
  await succeeds({ ...loop, holdouts: { held: 'sh ~/tools/judges/held.sh' } });
});

needs('bwrap')('an environment that a check names is there for the maker too, and a linked secret is not', async () => {
  const outside = temporary({ bashrc: SECRET, npmrc: `fund=false\n${SECRET}`, auth: SECRET });
  const venvs = ['one', 'two'].flatMap((name) => [`venvs/${name}/pyvenv.cfg`, `venvs/${name}/bin/activate`]);
  const home = Object.fromEntries([...venvs, '.codex/config.toml'].map((file) => [file, '']));
  const files = { 'check.sh': strictly('. "$HOME/venvs/one/bin/activate"', 'ls ~/venvs/two/bin') };
  const { sh, succeeds } = stage(files, { home });
  sh(`cd; ln -sf ${outside}/bashrc .bashrc; ln -sf ${outside}/npmrc .npmrc; ln -s ${outside}/auth .codex/auth.json`);
  const blind = never(`grep -rs -D skip "made-u[p]" ${outside} | grep .`);
  const maker = { command: strictly('sh che*.sh', 'grep fund ~/.npmrc', blind, 'touch mark') };
  await succeeds({ maker, checks: { mark: 'sh check.sh && test -f mark' } });
});

needs('bwrap')('a project that is the home folder does not bring its logins along', async () => {
  const files = { '.ssh/id_ed25519': SECRET, '.codex/auth.json': SECRET, notes: '' };
  const { home, succeeds } = stage({}, { home: files, variables: { PAWL_HOME: temporary() } });
  await succeeds(holding('test -f notes', never('grep -rs "made-u[p]" ~ | grep .')), home);
});

const canMount = process.getuid?.() === 0 && spawnSync('unshare', ['-m', 'true']).status === 0;

describe.runIf(canMount)('what keeps a layer from working', () => {
  needs('bwrap')('a mount that appears in the middle of a run does not end it', async () => {
    const { top, dir, home, start, loop, state } = stage({}, { home: { '.pyenv/drive/.keep': '' } });
    const wait = `touch waiting; until test -f go; do sleep 0.05; done; touch mark`;
    const file = loop({ goal: 'Mark', maker: { command: wait }, checks: { mark: 'test -f mark' } });
    const { ended } = start(['run', file, '--yes'], dir);
    // Folders come and go while it looks, so its exit code says nothing.
    const waiting = () => spawnSync('find', [top, '-name', 'waiting'], { encoding: 'utf8' }).stdout.trim();
    await until(() => fs.existsSync(state) && waiting());
    execFileSync('mount', ['-t', 'tmpfs', 'tmpfs', `${home}/.pyenv/drive`]);
    onTestFinished(() => void execFileSync('umount', ['-l', `${home}/.pyenv/drive`]));
    fs.writeFileSync(waiting().replace(/waiting$/, 'go'), '');
    expect((await ended).code).toBe(0);
  });

  needs('bwrap')("a folder of another group, or below another owner's, can be written", async () => {
    const outer = temporary({ 'own/.keep': '' });
    const files = { '.gitignore': 'node_modules\n', 'node_modules/dep/index.js': '' };
    const home = { '.npm/_cacache/index/old': '' };
    const place = stage(files, { home, variables: { TMPDIR: `${outer}/own` } });
    place.sh(`chgrp 12345 node_modules/dep ~/.npm/_cacache/index; chmod 755 ${outer}; chown 12345 ${outer}`);
    const writes = strictly(
      'touch node_modules/dep/new ~/.npm/_cacache/new',
      'mkdir -p ~/.npm/_cacache/index/new',
      'mktemp',
    );
    await place.succeeds(holding(writes));
  });
});

describe.each(['overlays', 'no overlays'])('with %s', (kind) => {
  long(needs('bwrap'))('a script on PATH that spells a key is hidden, unless the loop names it', async () => {
    const script = (text) => `#!/bin/sh\n${text}\n`;
    const home = {
      'bin/page': script('curl -H "Authorization: Bearer made-up-0123456789abc" "$1"'),
      'dotfiles/ship.sh': script('export DEPLOY_TOKEN=made-up-0123456789abc'),
      'bin/judge': script('API_KEY=needed-0123456789abcdef true'),
      'bin/plain': script('token="$(cat "$1")"; password=$2'),
    };
    const { home: dir, env, sh, run, pawl, succeeds } = stage({ name: 'page' }, { kind, home });
    sh('ln -s ../dotfiles/ship.sh ~/bin/ship');
    env.PATH = `${dir}/bin:${env.PATH}`;
    await succeeds(holding('judge', 'grep -q token ~/bin/pl*', never('grep -Rsl -D skip "made-u[p]" ~ | grep .')));
    await run({ checks: { pages: 'test -f mark && "$(cat name)"' }, maker: { command: 'touch mark' } });
    expect((await pawl('show', '1')).stdout.replace(/\s+/g, ' ')).toContain('carry: [~/bin/page]');
  });
});
