import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { MARK } from '../support/sample.ts';
import { expectRefusal, finished, text } from './finished.ts';

const OWN_STATE = 'cksum .git/index .git/HEAD notes; git rev-parse HEAD; ls';

test("commits the run's work without the user's private work, and moves nothing else", async () => {
  const before = "sed '$s/old/private/' notes > new; mv new notes; touch diary staged; git add staged";
  const user = await finished({ before });
  const state = user.sh(OWN_STATE);
  expect(await user.json('apply', '--branch', 'pawl/fix', '--yes')).toMatchObject({ code: 0, branch: 'pawl/fix' });
  expect(user.sh('git ls-tree --name-only pawl/fix')).toBe('mark\nnotes\n');
  expect(user.sh('git show pawl/fix:notes')).toBe(text('maker', 'old'));
  expect(user.sh('git log --format="%an: %s" pawl/fix')).toBe('Pawl tests: Leave a mark\nPawl tests: first\n');
  expect(user.sh(OWN_STATE)).toBe(state);

  expect(await user.json('apply', '--branch', 'pawl/fix', '--yes')).toMatchObject({ code: 0, files: [] });
  await expectRefusal(user, ['apply', '--branch', 'main'], 'exists already');
  await expectRefusal(user, ['apply', '--branch', 'a..b'], 'no valid name');
  await user.json('undo', '--yes');
  expect(user.sh('git branch')).toBe('* main\n');
});

test('refuses work that rests on an uncommitted file', async () => {
  const user = await finished({ before: 'echo secret > diary', also: 'echo more >> diary' });
  await expectRefusal(user, ['apply', '--branch', 'fix'], 'Commit the work that the run started from');
});

long()('leaves out uncommitted files and edits that the maker moved, and refuses text that it copied', async () => {
  const code = 'the first line of the code\nthe second line of it\n';
  const before = 'echo pin 1234 > diary; echo private >> code; echo private >> list';
  const also = 'mkdir docs; mv diary code docs; echo maker >> docs/code; echo maker >> list';
  const user = await finished({ files: { code, list: 'one\n' }, before, also });
  expect(await user.json('apply', '--branch', 'fix', '--yes')).toMatchObject({ code: 0, left: ['docs/diary'] });
  expect(user.sh('git ls-tree -r --name-only fix')).toBe('docs/code\nlist\nmark\nnotes\n');
  expect(user.sh('git show fix:docs/code fix:list')).toBe(`${code}maker\none\nmaker\n`);

  user.write({ diary: 'a thought that I have told nobody\n' });
  await user.run({ ...MARK, maker: { command: 'touch mark; cat diary >> notes' } });
  await expectRefusal(user, ['apply', '--branch', 'other'], 'notes would hold text');
  expect((await user.json('apply', '--branch', 'other', '--force', '--yes')).code).toBe(0);
});

test('commits work that only shares a line with an uncommitted file', async () => {
  const idiom = `echo 'if __name__ == "__main__":'`;
  const before = `echo 'run_my_experiment(with_these, two_arguments)' > scratch; ${idiom} >> scratch`;
  const user = await finished({ before, also: `${idiom} >> notes` });
  expect(await user.json('apply', '--branch', 'fix', '--yes')).toMatchObject({ code: 0, branch: 'fix' });
});

long()('commits all of the work after it was applied to the files, and spares a branch that has moved', async () => {
  const user = await finished();
  await user.apply();
  await user.json('apply', '--branch', 'fix', '--yes');
  expect(user.sh('git diff --name-only main fix')).toBe('mark\nnotes\n');
  user.sh('git branch -f fix main');
  await expectRefusal(user, ['undo'], 'has moved');
});

const SUBMODULE = `git init -q ../lib; (cd ../lib; echo pinned > code; git add code; git commit -qm lib)
  git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm submodule
  git config submodule.recurse true`;

test('measures a ref and a branch with their submodules as pinned', async () => {
  const loop = { from: 'main', guards: { lib: 'grep pinned lib/code' } };
  const user = await finished({ before: `${SUBMODULE}; echo dirty > lib/code`, loop });
  user.sh('echo 1 > later; git add later; git commit -qm later');
  expect((await user.json('apply', '--branch', 'fix', '--yes')).code).toBe(0);
  expect(user.sh('git diff --name-only main fix; git -C lib status --short')).toBe('mark\nnotes\n M code\n');
});

test('refuses to put work inside a submodule on a branch', async () => {
  const user = await finished({ before: SUBMODULE, also: 'touch lib/more' });
  await expectRefusal(user, ['apply', '--branch', 'fix'], 'edits the submodule lib');
});
