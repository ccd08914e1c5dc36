import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { snapshotFolder } from '../../src/workspace/snapshot.ts';
import { Store } from '../../src/workspace/store.ts';
import { long } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { never, strictly } from '../system/sandbox/stage.ts';

const OBJECTS = 'cat-file --batch-all-objects --batch';
/** Large enough that git's objects are worth copying. */
const LARGE = 'head -c 2200000 /dev/urandom > large && git add -A && git commit -qm large';
const WITH_PAST = `seq 2000 > text && echo zebra >> text && git add text && git commit -qm past && seq 2000 > text && ${LARGE}`;
const cloned = (options: string) =>
  `git config uploadpack.allowFilter true && git clone -q ${options} "file://$PWD" ../new && rm -rf .git && mv ../new/.git .`;

/** The snapshot that a run takes of a project, checked against one that owes nothing to the project's git. */
async function baselineOf(user, loop = {}) {
  const maker = { command: 'test $PAWL_ATTEMPT = 1 || touch mark' };
  await user.run({ ...MARK, maker, budget: { attempts: 1 }, ...loop });
  const recalled = user.sh(`find ${user.state} -path '*/refs/recalled'`).trim();
  const store = new Store(path.resolve(recalled, '../../..'), 'test');
  const snapshot = fs.readFileSync(recalled, 'utf8').trim();
  const all = String(await store.git(OBJECTS.split(' ')));
  await store.git(['fsck', '--strict']);
  return { snapshot, all, store };
}

async function fromDisk(user): Promise<string> {
  return (await snapshotFolder(new Store(path.join(user.top, 'plain'), 'test'), user.dir, [])).snapshot;
}

test("git's objects stand in only for the very bytes on disk, and bring no past along", async () => {
  const attributes = 'masked filter=mask\ncrlf text eol=crlf\n';
  const user = project({ '.gitattributes': attributes, hidden: 'one', racy: 'one', crlf: 'a\r\n', plain: 'one' });
  for (const odd of ['a\nb', '"c\\', 'plain\r', 'é ']) fs.writeFileSync(path.join(user.dir, odd), odd);
  user.sh(`git config filter.mask.clean 'tr a-y b-z' && echo same > masked && ln -s plain link && ${WITH_PAST}
    git repack -qadf && git update-index --assume-unchanged hidden && printf two > hidden && chmod +x plain
    git config core.trustctime false && cp -p racy ../old && printf two > racy && touch -r ../old racy && echo 1 > new`);
  const before = user.everything();
  const { snapshot, all } = await baselineOf(user, { checks: { mark: strictly('git fsck', 'test -f mark') } });
  expect(snapshot).toBe(await fromDisk(user));
  expect(all).not.toMatch(/zebra|tbnf|^past$/m);
  expect(user.everything()).toBe(before);
});

test("a run outlasts the project's objects and a gc, and the store and the history share one pack", async () => {
  const user = project({});
  user.sh(WITH_PAST);
  const checks = { mark: strictly('git fsck', 'git log -p | grep -q zebra', 'test -f mark') };
  await baselineOf(user, { checks });
  const large = user.sh(`find ${user.state} -name '*.pack' -size +2000k -exec ls -i {} +`).match(/^ *\d+/gm);
  expect([large.length, new Set(large).size]).toEqual([3, 1]);
  user.sh('rm -rf .git/objects/??');
  await user.json('gc', '--yes');
  expect(await user.json('resume', '--attempts', '2', '--yes')).toMatchObject({ outcome: 'success' });
});

test('no object of a holdout comes along', async () => {
  const user = project({ exam: 'okapi' });
  user.sh(`${WITH_PAST} && git gc -q`);
  const maker = { command: strictly(never(`git ${OBJECTS} | grep -aE 'okap[i]|zebr[a]'`), 'touch mark') };
  const holdouts = { a: { run: 'true', files: ['exam'] } };
  expect(await user.run({ ...MARK, maker, holdouts })).toMatchObject({ outcome: 'success' });
});

test("a maker's git leads to no object of the project's, by path or by hard link", async () => {
  const user = project({});
  user.sh(`${WITH_PAST} && git gc -q`);
  const lenders = 'git count-objects -v | grep ^alternate';
  const maker = { command: strictly(lenders, never(`${lenders} | grep -F ${user.dir}/.git`), 'touch mark') };
  expect(await user.run({ ...MARK, maker })).toMatchObject({ outcome: 'success' });
  expect(user.sh('find .git/objects -type f -links +1')).toBe('');
});

test("the store is whole after the project's deletion", async () => {
  const user = project({});
  user.sh(WITH_PAST);
  const { snapshot, store } = await baselineOf(user);
  const large = fs.readFileSync(path.join(user.dir, 'large'));
  fs.rmSync(user.dir, { recursive: true });
  await store.git(['fsck', '--strict']);
  expect(large.equals(await store.git(['cat-file', 'blob', `${snapshot}:large`]))).toBe(true);
});

for (const [name, shape] of [
  ['a shallow clone', cloned('--depth 1')],
  ['a partial clone whose remote is gone', `${cloned('--filter=blob:none -n')} && git read-tree HEAD`],
  ['a clone that borrows its objects', 'mv .git ../lender && git clone -qsn ../lender ../new && mv ../new/.git .'],
  ['more files than one process hashes', 'seq 2100 | split -l 1 -a 3 && git add . && git commit -qm many'],
  ['a repository with SHA-256', 'rm -rf .git && git init -q --object-format=sha256 && git add . && git commit -qm a'],
  [
    'a repository with a torn object',
    'o=.git/objects/$(git hash-object large | sed "s,..,&/,"); chmod +w $o; truncate -s 99 $o',
  ],
]) {
  long()(`the baseline of ${name} is its files`, async () => {
    const user = project({});
    user.sh(`${WITH_PAST} && ${shape}`);
    const before = user.everything();
    expect((await baselineOf(user)).snapshot).toBe(await fromDisk(user));
    expect(user.everything()).toBe(before);
  });
}
