import { expect, test } from 'vitest';
import { bench, LISTING } from './bench.ts';

const FILES = { file: 'one\n', 'folder/a': 'two\n', 'folder/deep/b': 'three\n', 'other/a': 'four\n', last: '' };

const EDITS = [
  ['a file becomes a folder', 'rm file; mkdir -p file/x; echo 1 > file/x/y'],
  ['a folder becomes a file', 'rm -r folder; echo 1 > folder'],
  ['a folder becomes a link', 'rm -r folder; ln -s other folder'],
  ['a file becomes a link', 'rm file; ln -s other file'],
  ['a file becomes a repository', 'rm file; git init -q file; cd file; touch x; git add x; git commit -qm x; cd ..'],
  ['a new repository', 'git init -q fresh; echo 1 > fresh/x'],
  ['an exec bit', 'chmod +x file'],
  ['a rename to odd names', `mv folder 'a "b" é'; mv file 'new\nline'`],
  ['an edit of the same size and time', 'cp -p file ../old; echo owe > file; touch -r ../old file'],
  ['an edit that git is told to overlook', 'git update-index --assume-unchanged file; echo 1 > file'],
  ['a committed edit', 'echo 1 > file; git commit -qam edit'],
  ['an edit without .git', 'rm -rf .git; echo 1 > file'],
];

test.each(EDITS)('captures, and moves there and back: %s', async (_, script) => {
  const { user, baseline, attempt, inCopy } = await bench(FILES, { git: true });
  const original = user.sh(LISTING);
  const { snapshot } = await attempt(script);
  user.sh(script);
  expect(snapshot).not.toBe(baseline);

  expect(await inCopy('maker', snapshot, LISTING)).toBe(user.sh(LISTING));
  expect(await inCopy('maker', baseline, LISTING)).toBe(original);
  await inCopy('maker', baseline, script);
  expect(await inCopy('maker', baseline, LISTING)).toBe(original);
});

test('sees no edit in a file that was only touched, a stash, or what git cannot hold', async () => {
  const { baseline, attempt } = await bench(FILES);
  const { snapshot } = await attempt(
    'echo 1 > file; git stash -q; touch folder/a; mkdir empty; mkfifo pipe; ln -s a .gitmodules',
  );
  expect(snapshot).toBe(baseline);
});

test.each([
  ['a hook and a setting', 'mkdir .git/hooks; touch .git/hooks/pre-commit; git config a.b c; chmod +x .git/HEAD'],
  ['a text of the same size', 'tr a-y b-z < .git/config > other.txt; cat other.txt > .git/config'],
  ['a link in the place of a folder', 'rm -r .git/info; ln -s ../folder .git/info'],
  ['a link in its own place', 'rm -rf .git; ln -s folder .git'],
  ['a second name for a file', 'ln -f folder/a .git/HEAD; rm .git/config; mkdir .git/config; chmod 0 .git/refs'],
])("a copy's .git is as new after %s", async (_, script) => {
  const { baseline, inCopy } = await bench(FILES, { git: true });
  const look = `${LISTING}; find .git -type l -o -type f -perm -u+x; find .git | sort; cat .git/HEAD .git/config`;
  const fresh = await inCopy('trial', baseline, look);
  await inCopy('trial', baseline, script);
  expect(await inCopy('trial', baseline, look)).toBe(fresh);
});

test('cleans a copy of all that a check left', async () => {
  const { user, baseline, inCopy } = await bench({ ...FILES, '.gitignore': '*.log' });
  await inCopy(
    'trial',
    baseline,
    'echo 1 > file; rm last; touch x.log; mkdir -p n/m; touch n/m/o; chmod -R a-w n folder',
  );
  expect(await inCopy('trial', baseline, `${LISTING}; git status --short`)).toBe(user.sh(LISTING));
});

test('moves a copy by the paths that differ, and leaves the rest alone', async () => {
  const { baseline, attempt, inCopy } = await bench(FILES);
  const { snapshot } = await attempt('echo 1 > file');
  await inCopy('trial', baseline, 'touch ../moment');
  expect(await inCopy('trial', snapshot, 'find folder other last -type f -newer ../moment; cat file')).toBe('1\n');
});

test.each([
  ['its files', 'rm -rf ./* .git'],
  ['the folder', 'rm -rf "$PWD"'],
  ['the folder for a link', 'here=$PWD; cd ..; mv "$here" moved; ln -s moved "$here"'],
])('reports a maker that wipes %s, and gives the next one a whole workspace', async (_, script) => {
  const { user, baseline, attempt, inCopy } = await bench(FILES);
  await expect(attempt(script)).rejects.toThrow('The maker wiped its workspace');
  expect(await inCopy('maker', baseline, LISTING)).toBe(user.sh(LISTING));
});

test('a project of dotfiles is not wiped by deleting some of them', async () => {
  const { attempt, inCopy } = await bench({ '.a': '1', '.b': '2', '.c': '3' });
  const { snapshot } = await attempt('rm .a .b');
  expect(await inCopy('trial', snapshot, 'ls -d .?')).toMatch(/^(\.\.\n)?\.c\n$/);
});

const SOIL = 'echo 1 > file; rm last; mkdir -p n/m; touch n/m/o';

test('a move takes a name for itself, and not for a pattern', async () => {
  const { user, baseline, attempt, inCopy } = await bench({ '*': '1', ':!a': '2', b: '3' });
  const script = `echo 4 > '*'; echo 5 > ':!a'`;
  const { snapshot } = await attempt(script);
  await inCopy('trial', baseline, 'touch ../moment');
  expect(await inCopy('trial', snapshot, 'find b -newer ../moment; git status --short')).toBe('');
  user.sh(script);
  expect(await inCopy('trial', snapshot, LISTING)).toBe(user.sh(LISTING));
});

test.each(['trial', 'maker'] as const)('a scan no longer counts once a command has run in %s', async (role) => {
  const { user, baseline, copies, inCopy } = await bench(FILES);
  const { dir } = await copies.prepare('trial', baseline, []);
  const site = await copies.prepare(role, baseline, []);
  await copies.copy('trial').scan();
  expect(await site.run({ argv: ['sh', '-ec', `cd "$0"; ${SOIL}`, dir] })).toMatchObject({ code: 0 });
  expect(await inCopy('trial', baseline, LISTING)).toBe(user.sh(LISTING));
});

test('cleaning ahead removes what was added, and the next move does the rest', async () => {
  const { user, baseline, copies, attempt, inCopy } = await bench(FILES);
  const script = 'mkdir n; echo 2 > n/new';
  const { snapshot } = await attempt(script);
  await inCopy('trial', baseline, SOIL);
  const copy = copies.copy('trial');
  copy.cleanAhead(new AbortController().signal);
  expect(await copy.scan()).toMatchObject({ touched: ['file'], deleted: ['last'], added: [] });

  await inCopy('trial', baseline, SOIL);
  copy.cleanAhead(new AbortController().signal);
  user.sh(script);
  expect(await inCopy('trial', snapshot, LISTING)).toBe(user.sh(LISTING));
});

test.each([false, true])('a copy that is made ahead is whole when it is used (cut short: %s)', async (isCut) => {
  const { user, baseline, copies, inCopy } = await bench(FILES);
  copies.makeAhead('maker', baseline);
  if (isCut) copies.close();
  expect(await inCopy('maker', baseline, LISTING)).toBe(user.sh(LISTING));
});

test("making a workspace ahead leaves a maker's unread work alone", async () => {
  const { baseline, copies, inCopy, changed } = await bench(FILES);
  await inCopy('maker', baseline, 'echo 1 > file');
  copies.makeAhead('maker', baseline);
  expect(await changed((await copies.capture(baseline, [])).raw)).toEqual(['file']);
});
