import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { turns } from '../support/sample.ts';
import { LISTING } from '../workspace/bench.ts';
import { expectRefusal, finished, text } from './finished.ts';

test("merges with the user's edits, does nothing twice, and undoes only its own part", async () => {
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

test('changes nothing on a conflict, in apply or in undo', async () => {
  const user = await finished();
  user.write({ notes: text('user', 'old') });
  await expectRefusal(user, ['apply', '--force'], "conflicts with the run's in notes");
  user.sh('git checkout -q notes');
  await user.apply();
  user.write({ notes: text('user', 'old') });
  await expectRefusal(user, ['undo'], 'edited the same lines');
});

test('refuses a merge that is worse than best, unless forced', async () => {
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

test('an undo that was cut short says so, and the next leaves no empty folder', async () => {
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

test('an event that a kill left in the inbox counts, and counts once', async () => {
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

test('finishes an apply that was cut short, and until then starts no run', async () => {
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

test('undo brings a deleted file back with its own permissions', async () => {
  const user = project({ private: 'x', other: 'y' });
  user.sh('chmod 600 private');
  await user.run({ goal: 'Remove it', checks: { gone: 'test ! -e private' }, maker: { command: 'rm private' } });
  await user.apply();
  expect(user.has('private')).toBe(false);
  await user.json('undo', '--yes');
  expect(fs.statSync(path.join(user.dir, 'private')).mode & 0o777).toBe(0o600);
});
