import { expect, test } from 'vitest';
import { long, needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { holding, never, stage, strictly } from '../system/sandbox/stage.ts';

const RELEASED = `git tag -a v1.0 -m release && git update-ref refs/remotes/origin/main HEAD
  git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
  git checkout -qb topic && echo 1 > mine && git add mine && git commit -qm second`;
const OBJECTS = 'git cat-file --batch-all-objects --batch';
const same = (command, text) => `test "$(echo $(${command}))" = '${text}'`;

/** Whether a check passes on the baseline, and what the preview warns of. */
async function previewed(user, lines, loop = {}) {
  const checks = { all: strictly(...lines) };
  const preview = await user.json('preview', user.loop({ ...MARK, checks, maker: { command: 'true' }, ...loop }));
  expect(preview.baseline?.[0], JSON.stringify(preview)).toMatch(/1 of 1 checks/);
  return preview.weaknesses.join('\n');
}

for (const sandbox of ['off', 'require']) {
  (sandbox === 'off' ? test : needs('bwrap'))(`git answers as in the project (sandbox: ${sandbox})`, async () => {
    const user = stage({ old: '', '.gitignore': '.env\n' }, { variables: { PAWL_SANDBOX: sandbox } });
    user.sh(`${RELEASED}
      git remote add origin https://me:made-up-word@example.invalid/app.git && git remote add near "$PWD"
      git config branch.main.remote https://me:made-up-word@example.invalid/app.git
      git branch -qu origin/main && git tag baseline && echo KEY=stashed-word > .env && git stash -qa`);
    const before = user.everything();
    const maker = strictly(
      same('git describe', user.sh('git describe').trim()),
      same('git log --format=%s', 'second first'),
      same('git merge-base HEAD origin/HEAD', user.sh('git rev-parse main').trim()),
      same('git rev-parse --abbrev-ref HEAD @{upstream}', 'topic origin/main'),
      same('git remote get-url origin', 'https://example.invalid/app.git'),
      never(`${OBJECTS} | grep -a stashed-word`),
      never('grep made-up-word .git/config'),
      'touch mark && git add mark',
      same('git diff --name-only baseline', 'mark'),
      'git commit -qm mark && git tag v2 && git branch -D main && git gc -q',
      never('git push near topic:pushed'),
    );
    const seen = ['origin/main', 'main...HEAD'].map((base) => same(`git diff --name-only ${base}`, 'mark mine'));
    const check = strictly(...seen, same('git ls-files', '.gitignore mark mine old'), never('git rev-parse v2'));
    await user.succeeds({ maker: { command: maker }, checks: { changed: check } });
    expect(user.everything()).toBe(before);
  });
}

test('a check that asks for uncommitted changes sees the candidate as such', async () => {
  const user = stage({ old: '' }, { variables: { PAWL_SANDBOX: 'off' } });
  user.sh('git tag v1');
  const check = strictly(same('git diff --name-only HEAD', 'mark'), same('git describe --tags', 'v1'));
  await user.succeeds({ maker: { command: 'touch mark' }, checks: { changed: check } });
});

test.each([
  ['a range from the branch that the user is on', 'git diff --name-only main...HEAD'],
  ['a script beside one that names a range', 'npm run -s changed'],
])('%s sees the candidate', async (_, command) => {
  const scripts = { changed: 'git diff --name-only HEAD', notes: 'git log v1..HEAD' };
  const user = stage({ 'package.json': JSON.stringify({ scripts }, null, 2) }, { variables: { PAWL_SANDBOX: 'off' } });
  await user.succeeds({ maker: { command: 'touch mark' }, checks: { changed: same(command, 'mark') } });
});

test('refs stay as they were, and their objects outlast a gc of the project', async () => {
  const user = project({ old: '' });
  user.sh(RELEASED);
  const checks = { mark: strictly('git log -p topic v1.0', 'test -f mark') };
  const maker = { command: 'test $PAWL_ATTEMPT = 1 || touch mark' };
  await user.run({ ...MARK, checks, maker, budget: { attempts: 1 } });
  user.sh(`git checkout -q main && git branch -qD topic && git tag -d v1.0
    git reflog expire --expire=now --all && git gc -q --prune=now`);
  await previewed(user, [never('git rev-parse topic'), 'git fsck']);
  expect(await user.json('resume', '--attempts', '2', '--yes')).toMatchObject({ outcome: 'success' });
});

test.each([
  [
    'a holdout that was once a visible test',
    'git mv cases exam',
    { holdouts: { a: { run: 'true', files: ['exam'] } } },
  ],
  ['a secret that is now ignored', 'git rm -q --cached .env && echo .env > .gitignore', {}],
])('the history loses its old files for %s, and the preview says so', async (_, hide, loop) => {
  const user = project(loop.holdouts ? { cases: 'zebra' } : { '.env': 'KEY=zebra' });
  user.sh(`${RELEASED} && ${hide} && git add -A && git commit -qm "Hide ${loop.holdouts ? 'zebra' : 'it'}"`);
  await previewed(user, ['true']);
  const lines = [
    'git describe | grep ^v1.0-2-',
    'git fsck',
    'git diff --quiet main',
    never(`${OBJECTS} | grep -a zebr[a]`),
  ];
  expect(await previewed(user, lines, loop)).toMatch(
    /without its old files, since it (may hold the holdouts|holds .env)/,
  );
});

const SHAPES = [
  ['a shallow clone', 'git clone -q --depth 1 "file://$PWD" ../new && rm -rf .git && mv ../new/.git .'],
  [
    'a linked worktree',
    'mkdir ../new && mv .git ../new && git -C ../new worktree add -qf ../side topic && mv ../side/.git .',
  ],
  [
    'a submodule',
    'git clone -q . ../part && git -c protocol.file.allow=always submodule add -q ../part && git commit -qm part',
  ],
  ['a detached head', 'git checkout -q --detach main'],
];
for (const [name, shape] of SHAPES) {
  long()(`the history of ${name}`, async () => {
    const user = project({ old: '' });
    user.sh(`${RELEASED} && ${shape}`);
    const asked = 'git describe --always --dirty; git log --format=%H; git rev-parse --abbrev-ref HEAD';
    await previewed(user, [same(asked, user.sh(`echo $(${asked})`).trim())]);
  });
}

long()('the history of a repository with SHA-256, and of "from"', async () => {
  const user = project({ old: '' }, { git: false });
  user.sh(`git init -q -b main --object-format=sha256 && git add . && git commit -qm first && ${RELEASED}`);
  expect(await previewed(user, ['git describe | grep ^v1.0-1-'])).toContain('SHA-256');
  await previewed(user, [same('git describe; git branch --show-current', 'v1.0 main')], { from: 'main' });
});

long()('a run from a fetched branch has its commits, and so has the run that goes on from it', async () => {
  const user = project({ old: '' });
  user.sh('git clone -q . ../up && git remote add origin ../up && git -C ../up commit -q --allow-empty -m later');
  const { run } = await user.run({
    ...MARK,
    from: 'origin/main',
    ...holding(same('git log --format=%s origin/main', 'later first')),
  });
  await previewed(user, [same('git diff --name-only origin/main...HEAD', 'mark')], { from: run });
});

long()('a copy has the files that a partial clone has fetched since the last run', async () => {
  const user = project({ note: 'one\n' });
  user.sh(`git checkout -qb topic && echo two > note && git commit -qam second && git checkout -q main
    git config uploadpack.allowFilter true && mv .git ../origin.git && rm note
    git clone -q --filter=blob:none "file://${user.top}/origin.git" .`);
  await previewed(user, ['true']);
  user.sh('git checkout -q topic && echo three > note');
  await previewed(user, [same('git show HEAD~:note', 'two')]);
});

long()('a damaged pack of an earlier run is not handed on', async () => {
  const user = project({ note: 'one\n' });
  await previewed(user, ['true']);
  user.sh(
    `find ${user.state} -path '*/store.git/history/*.pack' | while read -r pack; do rm "$pack"; : > "$pack"; done`,
  );
  await previewed(user, [same('git log --format=%s', 'first')]);
});
