import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { turns } from '../support/sample.ts';
import { LISTING } from '../workspace/bench.ts';
import { expectRefusal, finished, text } from './finished.ts';

long()("merges with the user's edits, does nothing twice, and undoes only its own part", async () => {
  const user = await finished();
  user.write({ notes: text('old', 'user'), mine: '1' });
  await user.apply();
  expect(user.read('notes')).toBe(text('maker', 'user'));
  expect(await user.json('apply', '--yes')).toMatchObject({ code: 0, files: [] });

  user.write({ notes: text('maker', 'later') });
  expect((await user.json('undo', '--yes')).code).toBe(0);
  expect([user.read('notes'), user.has('mark'), user.has('mine')]).toEqual([text('old', 'later'), false, true]);
  await expectRefusal(user, ['undo'], 'nothing to undo');
});

long()('changes nothing on a conflict, in apply or in undo', async () => {
  const user = await finished();
  user.write({ notes: text('user', 'old') });
  await expectRefusal(user, ['apply', '--force'], "conflicts with the run's in notes");
  user.sh('git checkout -q notes');
  await user.apply();
  user.write({ notes: text('user', 'old') });
  await expectRefusal(user, ['undo'], 'edited the same lines');
});

long()('refuses a merge that is worse than best, unless forced', async () => {
  const user = await finished({ loop: { guards: { apart: 'test ! -f mark || test ! -f mine' } } });
  user.write({ mine: '' });
  await expectRefusal(user, ['apply'], 'guard "apart" now fails');
  expect((await user.json('apply', '--force', '--yes')).code).toBe(0);
  expect(user.has('mark')).toBe(true);
});

test('delivers and takes back swaps, links, exec bits and odd names, and keeps permissions', async () => {
  const also = `rm file; mkdir file; echo 1 > file/in; rm -r folder; ln -s notes folder; chmod +x tool
    printf 'a\\r\\n' > 'é "x"\ny'`;
  const user = await finished({
    files: { file: '', 'folder/a/b': '', tool: '' },
    before: 'chmod 600 notes tool',
    also,
  });
  const before = user.sh(LISTING);
  const mode = (file) => fs.statSync(path.join(user.dir, file)).mode & 0o777;
  await user.apply();
  expect([user.read('file/in'), user.sh('readlink folder'), user.read('é "x"\ny')]).toEqual([
    '1\n',
    'notes\n',
    'a\r\n',
  ]);
  expect([mode('notes'), mode('tool')]).toEqual([0o600, 0o700]);
  await user.json('undo', '--yes');
  expect(user.sh(LISTING)).toBe(before);
  expect([mode('notes'), mode('tool')]).toEqual([0o600, 0o600]);
});

test('never overwrites an ignored file', async () => {
  const files = { '.gitignore': '*.log\n', 'folder/a': '', 'folder/my.log': 'precious' };
  const user = await finished({ files, also: 'rm -r folder; touch folder' });
  await expectRefusal(user, ['apply'], 'an ignored file is in its way');
  user.sh('rm folder/my.log; echo mark >> .gitignore; echo precious > mark');
  await expectRefusal(user, ['apply'], 'mark');
});

/** Takes the last event off the journal, as if a kill had come before it. Gives the run's folder. */
function unrecord(user, type) {
  const journal = user.sh('find "$PAWL_HOME" -name "*.jsonl"').trim();
  const lines = user.read(journal).split(/(?<=\n)/);
  expect(JSON.parse(lines.pop()).event.type).toBe(type);
  fs.writeFileSync(journal, lines.join(''));
  return path.dirname(journal);
}

long()('an undo that was cut short says so, and the next leaves no empty folder', async () => {
  const user = await finished({ also: 'mkdir -p new/deep; touch new/deep/file' });
  const before = user.everything();
  await user.apply();
  await user.json('undo', '--yes');
  unrecord(user, 'undone');
  user.sh('mkdir new; touch mark');

  expect((await user.pawl('status')).stdout).toMatch(/cut\s+short/);
  await user.json('undo', '--yes');
  expect(user.everything()).toBe(before);
});

long()('an event that a kill left in the inbox counts, and counts once', async () => {
  const user = await finished();
  await user.json('apply', '--branch', 'first', '--yes');
  await user.apply();
  await user.json('undo', '--yes');
  user.write({ [`${unrecord(user, 'undone')}/inbox/1-killed`]: '{"type":"undone"}' });

  expect((await user.pawl('status')).stdout).not.toContain('to your files');
  await user.apply();
  expect(await user.json('undo', '--yes')).toMatchObject({ branch: null });
  expect(await user.json('undo', '--yes')).toMatchObject({ branch: 'first' });
});

long()('finishes an apply that was cut short, and until then starts no run', async () => {
  const user = await finished();
  await user.apply();
  // As a kill leaves it: the intent is recorded, one file is in place, and one is still staged.
  unrecord(user, 'applied');
  user.sh('mkdir .pawl-apply; mv mark .pawl-apply/0');
  await expectRefusal(user, ['run', `${user.top}/loop.yaml`], 'may be half changed');
  await expectRefusal(user, ['apply', '--branch', 'other'], 'cut short in your files');

  await user.apply();
  expect(user.sh('git status --short')).toBe(' M notes\n?? mark\n');
  await user.json('undo', '--yes');
  expect(user.sh('git status --short')).toBe('');
});

test.each([
  ['apply', 'maker', 'user\nmaker\nend\n', '1\nnear\n'],
  ['undo', 'old', 'user\nend\n', '1\ndropped\nnear\n'],
])('%s goes on after a kill and edits beside the changed lines', async (command, first, grown, shrunk) => {
  const files = { grown: 'end\n', shrunk: '1\ndropped\n2\n' };
  const user = await finished({ files, also: `printf 'maker\\nend\\n' > grown; printf '1\\n2\\n' > shrunk` });
  await user.apply();
  unrecord(user, 'applied');
  const notes = (line) => text(line, 'old').replace('2', 'user');
  // Only `shrunk` was not yet written.
  user.sh('mkdir .pawl-apply');
  user.write({ notes: notes('maker'), grown: 'user\nmaker\nend\n', shrunk: '1\ndropped\nnear\n', mark: 'mine' });

  expect((await user.json(command, '--yes')).code).toBe(0);
  expect(['notes', 'grown', 'shrunk', 'mark'].map(user.read)).toEqual([notes(first), grown, shrunk, 'mine']);
  expect(user.has('.pawl-apply')).toBe(false);
});

test('undo does not double a line that the user has put back', async () => {
  const user = await finished({
    files: { list: 'a\ndropped\nb\nc\nd\n' },
    also: `printf 'a\nb\nc\nd\n' > list; seq 9 >> list`,
  });
  await user.apply();
  user.write({ list: user.read('list').replace('b', 'dropped\nand needed\nb') });
  await expectRefusal(user, ['undo'], 'the same lines since, in list');
});

test('applies again after the user reverted it by hand', async () => {
  const user = await finished();
  await user.apply();
  user.sh('git checkout -q notes; rm mark');
  await user.apply();
  expect(user.sh('git status --short')).toBe(' M notes\n?? mark\n');
});

test.each([
  ['in the files', ['apply'], 'true'],
  ['on a branch that the user merged', ['apply', '--branch', 'half'], 'git merge -q half'],
])('delivers the rest of a run whose first half is %s', async (_, first, then) => {
  const user = project({ count: '0\n' });
  await user.run({
    goal: 'Count to two',
    checks: { one: 'test $(cat count) -ge 1', two: 'test $(cat count) -ge 2' },
    maker: turns('echo 1 > count; touch scaffold', 'echo 2 > count; rm scaffold'),
    budget: { attempts: 1 },
  });
  expect(await user.json(...first, '--yes')).toMatchObject({ code: 0, outcome: 'exhausted' });
  user.sh(then);
  await user.json('resume', '--attempts', '2');
  await user.apply();
  expect([user.read('count'), user.has('scaffold')]).toEqual(['2\n', false]);
});

test('diff gives a patch of many chunks whole, also as JSON', async () => {
  const user = await finished({ also: `yes 'é "quoted" €' | head -30000 > large` });
  const { stdout } = await user.pawl('diff');
  expect(stdout.match(/^\+é "quoted" €$/gm)).toHaveLength(30_000);
  expect((await user.json('diff')).patch).toBe(stdout);
  await user.apply();
  expect(user.read('large')).toBe('é "quoted" €\n'.repeat(30_000));
});

long()('diff gives an exact patch of texts that are too long for git to compare', async () => {
  const lines = 'yes | head -2100000';
  const before = `${lines} > edited; (${lines}; echo 1) > gone; git add -A; git commit -qm long`;
  const also = `rm gone; (${lines}; printf end) > 'é new'; (echo n; yes | head -2099999) > edited; chmod +x edited`;
  const user = await finished({ before, also });
  const { stdout } = await user.pawl('diff');
  expect(stdout).toContain('@@ -1,4 +1,4 @@\n-y\n+n\n y\n y\n y\n');
  user.write({ '../patch': stdout });
  user.sh('git apply ../patch');
  expect(await user.json('apply', '--yes')).toMatchObject({ code: 0, files: [] });
});

// It matters where the disk ignores case, as a Mac's does.
test('delivers and takes back a rename of case alone, of a file and of a folder', async () => {
  const also = 'mv button x; mv x Button; echo more >> Button; mv Parts x; mv x parts';
  const user = await finished({ files: { button: 'b\n', 'Parts/one': '1\n' }, also });
  const names = () => user.sh('ls | grep -i -e button -e parts');
  await user.apply();
  expect([names(), user.read('Button')]).toEqual(['Button\nparts\n', 'b\nmore\n']);
  await user.json('undo', '--yes');
  expect([names(), user.sh('git status --short')]).toEqual(['Parts\nbutton\n', '']);
});
