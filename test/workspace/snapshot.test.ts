import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';
import { bench, LISTING } from './bench.ts';

test('takes uncommitted, staged and untracked work', async () => {
  const before = 'echo new > a; echo s > staged; git add staged; echo u > untracked; rm gone';
  const { inCopy, baseline, paths } = await bench({ a: 'old', gone: '' }, { git: true, before });
  expect(await paths()).toEqual(['a', 'staged', 'untracked']);
  expect(await inCopy('trial', baseline, 'cat a')).toBe('new\n');
});

test.each([
  ['no git', 'true'],
  ['no commit', 'git init -q'],
  ['a nested repository with no commit', 'git init -q; git -C sub init -q'],
  ['a nested repository', 'git init -q; cd sub; git init -q; git add b; git commit -qm b; cd ..; git add -A'],
])('takes a folder with %s', async (_, before) => {
  const { paths } = await bench({ a: '1', 'sub/b': '2' }, { before });
  expect(await paths()).toEqual(['a', 'sub/b']);
});

test('names a snapshot by its files alone', async () => {
  const [one, same, other] = await Promise.all([
    bench({ a: '1' }),
    bench({ a: '1' }, { git: true }),
    bench({ a: '2' }),
  ]);
  expect(one.baseline).toBe(same.baseline);
  expect(one.baseline).not.toBe(other.baseline);
});

test('keeps a tracked file that is ignored, and its edits, but not its ignored neighbours', async () => {
  const files = { '.gitignore': 'dist/\n', 'dist/kept': '1', 'dist/built': '2' };
  const { paths, attempt, changed } = await bench(files, { git: true, before: 'git add -f dist/kept' });
  expect(await paths()).toEqual(['.gitignore', 'dist/kept']);
  const candidate = await attempt('echo 3 > dist/kept; echo 4 > dist/more');
  expect(await changed(candidate.snapshot)).toEqual(['dist/kept']);
  expect(candidate.ignored).toEqual(['dist/more']);
});

test('ignores what git ignores', async () => {
  const rules = {
    '.gitignore': '\uFEFF*.log\r\n/top\r\nbuild/\r\n[z-a]\r\nodd[\r\n\\#hash\r\ntrail  \r\ndeep/**/x\r\n',
    'a/.gitignore': '!keep.log\n/here\nany\nb/c\n',
    'self/.gitignore': '*\n',
    'holder/.gitignore': '*\n!.gitignore\n',
    'app/[id] (x)/.gitignore': 'out\n',
  };
  const names = [
    'x.log',
    'top',
    'a/top',
    'build/x',
    'a/build',
    '#hash',
    'trail',
    'deep/1/2/x',
    'a/keep.log',
    'keep.log',
  ];
  const more = ['a/here', 'a/b/here', 'a/b/any', 'any', 'a/b/c', 'a/d/b/c', 'self/x', 'holder/x', 'mine', 'X.LOG'];
  const files = [...names, ...more, 'app/[id] (x)/out', 'app/[id] (x)/in'].map((name) => [name, '']);
  const before = 'git init -q; mkdir -p .git/info; echo mine > .git/info/exclude';
  const { paths, user } = await bench({ ...rules, ...Object.fromEntries(files) }, { before });
  expect(await paths()).toEqual(user.sh('git ls-files -oz --exclude-standard').split('\0').slice(0, -1).sort());
});

test('leaves out dependency and cache folders that nothing ignores', async () => {
  const files = {
    a: '',
    'node_modules/x/i.js': '',
    'p/__pycache__/a.pyc': '',
    'env/pyvenv.cfg': '',
    'vendor/v.go': '',
  };
  const { paths, survey } = await bench(files);
  expect(await paths()).toEqual(['a', 'vendor/v.go']);
  expect(survey.excluded.dependency).toEqual(['env', 'node_modules']);
});

test('freezes the ignore rules at the baseline', async () => {
  const { attempt, changed } = await bench({ '.gitignore': '*.log\n', 'src/a': '' });
  const candidate = await attempt("echo hidden > .gitignore; echo '*' > src/.gitignore; touch hidden src/b x.log");
  expect(await changed(candidate.snapshot)).toEqual(['hidden', 'src/b']);
  expect(candidate.dropped.map((edit) => edit.path)).toEqual(['.gitignore', 'src/.gitignore']);
});

test('keeps bytes, line ends, exec bits, links and odd names', async () => {
  const files = {
    '.gitattributes': '* text=auto eol=lf ident\n*.u16 working-tree-encoding=UTF-16\n',
    'crlf.txt': '$Id$\r\nmixed\n\r\n',
    'a.u16': 'not UTF-16',
    binary: Buffer.from([0, 255, 13, 10, 128]),
    empty: '',
    'run.sh': '#!/bin/sh\n',
    'a b/"c" \'d\'/é 日本\\.txt': '1',
    'new\nline\t': '2',
    '-rf': '3',
    ':(glob)*': '4',
  };
  const before = 'git init -q; git config core.autocrlf true; ln -s run.sh in; ln -s none broken; ln -s ../out out';
  const { inCopy, baseline, user, survey } = await bench(files, { before });
  expect(await inCopy('trial', baseline, LISTING)).toBe(user.sh(LISTING));
  expect(survey.links).toEqual(['out']);
});

test('refuses a file past the size limit, unless it is ignored', async () => {
  const before = 'dd if=/dev/null of=huge bs=1048576 seek=1025';
  await expect(bench({}, { before })).rejects.toThrow('huge is larger than the limit of 1 GB');
  expect(await (await bench({ '.gitignore': 'huge' }, { before })).paths()).toEqual(['.gitignore']);
});

test("leaves the user's files and git state alone, whatever the maker does with git", async () => {
  const user = project({ a: '1' });
  user.sh('echo 2 > a; git stash -q; echo 3 > a; touch untracked');
  const before = user.everything();
  const command = `set -e; echo 4 > a; git stash -q; git checkout -qb side; touch mark; git add -A; git commit -qm mine
    git gc -q --prune=now; git config core.fsmonitor 'touch ${user.top}/ran'`;
  const run = await user.run({ ...MARK, maker: { command } });
  expect(run.outcome).toBe('success');
  expect(user.everything()).toBe(before);
  expect(user.has('../ran')).toBe(false);
});

test('works in a linked worktree', async () => {
  const user = project({ a: '1' });
  user.sh('git worktree add -q ../linked');
  const before = user.everything();
  const loop = user.loop({ ...MARK, maker: { command: 'touch mark' } });
  for (const args of [['run', loop], ['apply']]) {
    expect(await user.start([...args, '--yes'], `${user.top}/linked`).ended).toMatchObject({ code: 0 });
  }
  expect(user.has('../linked/mark')).toBe(true);
  expect(user.everything()).toBe(before);
});

test('ignores by any case where git does, and freezes that', async () => {
  const files = { '.gitignore': '*.env\n', 'PROD.ENV': '' };
  const { paths, attempt } = await bench(files, { before: 'git init -q; git config core.ignorecase true' });
  expect(await paths()).toEqual(['.gitignore']);
  expect((await attempt('touch TEST.ENV')).ignored).toEqual(['TEST.ENV']);
});
