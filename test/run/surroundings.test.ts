import { expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { holding, never, stage, strictly } from '../system/sandbox/stage.ts';

for (const sandbox of ['off', 'require']) {
  const needing = (...programs) => needs(...programs, ...(sandbox === 'off' ? [] : ['bwrap']));
  const staged = (files, more = {}) => stage(files, { variables: { PAWL_SANDBOX: sandbox, ...more } });

  needing()(`a copy has the shell's streams and empty folders, and signs nothing (sandbox: ${sandbox})`, async () => {
    const user = staged({ '.gitignore': 'logs/\ndist/\nspool/\n', 'logs/old': '', 'dist/built': '' });
    user.sh('mkdir -p tmp/pids spool; git config --global commit.gpgsign true; git config --global gpg.program false');
    const lines = [
      'echo 1 > /dev/stderr; echo 2 >> /dev/stdout; cat /dev/stdin',
      'test -z "$(ls logs)$(ls spool)$(ls tmp/pids)"; test -d logs -a -d spool -a -d tmp/pids -a ! -e dist',
      'touch logs/new spool/new',
      '(cd "$(mktemp -d)" && git init -q && git commit -q --allow-empty -m first)',
    ];
    await user.succeeds({
      maker: { command: strictly(...lines, 'test -z "$CI"', 'touch mark') },
      checks: { mark: strictly(...lines, 'test "$CI" = 1', 'test -f mark') },
    });
  });

  needing()(`siblings that code or a link names are there, and keep no write (sandbox: ${sandbox})`, async () => {
    const user = staged({});
    write(user.home, {
      'code/app/test/units.js': "require('../../units/index'); require('linked');",
      'code/units/index.js': "require('./inner.js');",
      'code/units/inner.js': '',
      'code/linked/index.js': '',
      'code/other/notes': '',
    });
    user.sh('cd ~/code/app && git init -q . && mkdir node_modules && ln -s ../../linked node_modules/linked');
    const harm = 'echo "throw 1" | tee ../units/inner.js node_modules/linked/index.js || true';
    await user.succeeds(holding('node test/units.js', never('ls ../other'), harm), `${user.home}/code/app`);
    expect(user.sh('cat ~/code/units/inner.js ~/code/linked/index.js')).toBe('');
  });

  needing('python3')(`in a worktree, the main checkout's venv imports the copy (sandbox: ${sandbox})`, async () => {
    const user = staged({ 'lib/sums.py': 'TOTAL = 1\n', '.gitignore': '.venv\n' });
    user.sh(`python3 -m venv --without-pip .venv && git worktree add -q ../side
      packages=$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')
      echo "$PWD/lib" > "$packages/__editable__.sums.pth"; touch "$packages/only_here.py"`);
    Object.assign(user.env, { VIRTUAL_ENV: `${user.dir}/.venv`, PATH: `${user.dir}/.venv/bin:${user.env.PATH}` });
    const checks = { total: "python3 -c 'import only_here, sums; assert sums.TOTAL == 22'" };
    await user.succeeds({ checks, maker: { command: 'echo "TOTAL = 22" > lib/sums.py' } }, `${user.top}/side`);
  });
}

test("a link that an earlier run left beside a copy leads nothing into the user's sibling", async () => {
  const user = stage({}, { variables: { PAWL_SANDBOX: 'off' } });
  write(user.home, { 'code/app/old': '', 'code/lib/core/index.js': '', 'code/lib/core/.git/HEAD': 'mine' });
  // This size, which takes no room, makes it a link.
  user.sh('cd ~/code && git init -q app && dd if=/dev/null of=lib/large bs=1 seek=2000000000 2>/dev/null');
  for (const sibling of ['../lib', '../lib/core']) {
    write(user.home, { 'code/app/requirements.txt': sibling });
    await user.succeeds(holding('test -f ../lib/core/index.js'), `${user.home}/code/app`);
  }
  expect(user.sh('cat ~/code/lib/core/.git/HEAD')).toBe('mine');
});

test('a check that fails and names a withheld variable is told how to get it', async () => {
  const user = project({}, { variables: { SHOP_TOKEN: 'made-up-for-this-test' } });
  const checks = { mark: "test -f mark && sh -uc 'echo $SHOP_TOKEN'" };
  await user.run({ ...MARK, checks, maker: { command: 'touch mark' }, budget: { attempts: 1 } });
  expect((await user.json('show', '1')).checks[0].output).toContain("--carry '$SHOP_TOKEN'");
});

test('a baseline that names a withheld variable starts no maker, and the hinted command runs', async () => {
  const user = project({}, { variables: { SHOP_TOKEN: 'made-up-for-this-test' } });
  const loop = user.loop({ ...MARK, checks: { a: "sh -uc 'echo $SHOP_TOKEN'" }, maker: { command: 'true' } });
  const { code, stderr } = await user.pawl('run', loop, '--yes');
  expect([code, stderr]).toEqual([2, expect.stringContaining(`pawl run ${loop} --yes --carry '$SHOP_TOKEN'`)]);
  expect(await user.pawl('run', loop, '--yes', '--carry', '$SHOP_TOKEN')).toMatchObject({ code: 0 });
});
