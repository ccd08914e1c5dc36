import { expect, test } from 'vitest';
import { expectRefusal, finished, text } from './finished.ts';

const DIVERGED = `git checkout -qb side; echo side > both; git commit -qam side
  git checkout -q main; echo main > both; git commit -qam main`;

test('waits for a git operation to end, wherever that could harm the work', async () => {
  const user = await finished({ files: { both: '' }, before: DIVERGED });
  user.sh('git rebase side || true');
  await expectRefusal(user, ['apply'], 'git rebase --abort');
  await expectRefusal(user, ['apply', '--branch', 'fix'], 'half-done HEAD');
  user.sh('git rebase --abort; git merge side || true');
  await expectRefusal(user, ['apply'], 'git merge is under way');
  user.sh('git merge --abort');
  await user.apply();
  user.sh('git bisect start');
  await expectRefusal(user, ['undo'], 'git bisect reset');
});

test.each([
  ['resolves the conflict', 'true', 'echo resolved > both'],
  ['builds on the merge', 'echo resolved > both; git add both', 'true'],
])('delivers work that %s which the run started from', async (_, own, also) => {
  const user = await finished({ files: { both: '' }, before: `${DIVERGED}; git merge side || ${own}`, also });
  await user.apply();
  expect(user.read('both')).toBe('resolved\n');
  expect((await user.json('undo', '--yes')).code).toBe(0);
});

test('leaves alone another worktree, and what a sparse checkout leaves out', async () => {
  const before = 'git worktree add -q trees/hotfix; git sparse-checkout set other';
  const also = 'test -e trees/hotfix && touch seen; mkdir -p lib trees/hotfix; echo new | tee lib/util trees/hotfix/x';
  const user = await finished({ files: { 'lib/util': 'years of work\n' }, before, also });
  expect((await user.json('diff')).files.map(({ path }) => path)).toEqual(['lib/util', 'mark', 'notes']);
  await expectRefusal(user, ['apply'], 'git sparse-checkout add lib');
  expect(user.read('trees/hotfix/notes')).toBe(text('old', 'old'));
});
