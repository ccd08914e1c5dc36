import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { FIX, MARK, SAMPLE, SUITE, say, spec, turns } from '../support/sample.ts';

const COPY_A = { ...MARK, maker: { command: 'cp a mark' } };

test('starts from a local ref, without the working tree', async () => {
  const user = project({ a: 'tagged\n' });
  user.sh('git tag v1; echo later > a; git commit -qam later; echo dirty > a');
  const before = user.everything();
  await user.run({ ...COPY_A, from: 'v1' });
  expect(user.everything()).toBe(before);
  await user.apply();
  expect([user.read('mark'), user.read('a')]).toEqual(['tagged\n', 'dirty\n']);
});

test("fetches a remote's branch afresh, and not into the user's repository", async () => {
  const user = project({ a: 'old\n' });
  user.sh(`git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q origin
    git clone -q ../remote.git ../other; cd ../other; echo fresh > a; git commit -qam fresh; git push -q`);
  const before = user.everything();
  expect((await user.run({ ...COPY_A, from: 'origin/main' })).outcome).toBe('success');
  expect(user.everything()).toBe(before);

  expect((await user.json('apply', '--branch', 'done', '--yes')).code).toBe(0);
  expect(user.sh('git show done:mark; git log --format=%s done~')).toBe('fresh\nfresh\nfirst\n');
});

test('refuses a ref that does not exist', async () => {
  const user = project({ a: '' });
  const { code, stderr } = await user.pawl('run', user.loop({ ...COPY_A, from: 'nowhere' }), '--yes');
  expect(code).toBe(2);
  expect(stderr).toContain('"nowhere" is no commit, branch or run');
});

test("starts from an earlier run's best with its lessons, and delivers both", async () => {
  const user = project({ a: '' });
  const first = await user.run({ ...MARK, maker: turns(`echo 1 > mark; ${say({ lesson: 'Marks are files' })}`) });
  const second = await user.run({
    goal: 'Leave another',
    checks: { second: 'test -f second' },
    from: first.run,
    maker: { command: "grep -q 'Marks are files' && cp mark second" },
  });
  expect(verdicts(second)).toEqual(['promoted']);
  await user.apply();
  expect([user.read('mark'), user.read('second')]).toEqual(['1\n', '1\n']);
});

test("a test's name is no complaint about an ignored file", async () => {
  const user = project({
    ...SAMPLE,
    '.gitignore': 'cache/',
    'test/text.test.js': spec('cache is missing', "shout('a')", 'A'),
  });
  user.write({ 'cache/entry': '' });
  expect(await user.run({ ...SUITE, maker: { command: FIX } })).toMatchObject({ outcome: 'success' });
});
