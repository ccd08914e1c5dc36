import fs from 'node:fs';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { MARK, quoted, turns } from '../support/sample.ts';

const PAWL = `${quoted(process.execPath)} ${quoted(CLI)}`;
const idsOf = ({ clusters }) => clusters.map(({ entries }) => entries.map(({ id }) => id));

test('like entries of one kind are listed together, until they are marked', async () => {
  const p = project({}, { git: false });
  await p.json('feedback', 'add', 'idea', 'Apply hangs on large files, so show progress');
  await p.json('feedback', 'add', 'Bug', 'apply hangs on a large file');
  await p.json('feedback', 'add', 'bug', 'The \x1b[2Jpreview names the wrong agent');
  p.sh(`printf '\\357\\273\\277Large files: apply is hanging\\r\\nfor 2 minutes\\r\\n' | ${PAWL} feedback add bug -`);
  const listed = await p.json('feedback', 'list');
  expect(idsOf(listed)).toEqual([[2, 4], [1], [3]]);
  expect(listed.clusters[0].entries[1].text).toBe('Large files: apply is hanging\nfor 2 minutes');
  expect((await p.pawl('feedback', 'list')).stdout).not.toContain('\x1b');
  expect(fs.statSync(`${p.state}/feedback`).mode & 0o77).toBe(0);

  expect((await p.json('feedback', 'mark', '2', '9')).error.message).toBe('There is no entry 9.');
  expect(await p.json('feedback', 'mark', '2', '4')).toMatchObject({ marked: [2, 4] });
  p.write({ [`${p.state}/feedback/3.json`]: '{"kind":' });
  const after = await p.json('feedback', 'list');
  expect(idsOf(after)).toEqual([[1]]);
  expect(after).toMatchObject({ filed: [{ id: 2 }, { id: 4 }], unread: [expect.stringContaining('3.json')] });
});

test('entries that come at once all get an id of their own', async () => {
  const p = project({}, { git: false });
  const added = await Promise.all([...'abcdef'].map((text) => p.json('feedback', 'add', 'idea', text)));
  expect(added.map(({ entry }) => entry.id).sort()).toEqual([1, 2, 3, 4, 5, 6]);
});

test('a loop logs its failure once through notify, and never its success', async () => {
  const p = project({});
  const loop = { ...MARK, notify: `${PAWL} feedback failure`, budget: { attempts: 1 } };
  expect(await p.run({ ...loop, maker: turns('touch mark') })).toMatchObject({ outcome: 'success' });
  const { run } = await p.run({ ...loop, maker: turns('touch other') });
  p.sh(`${PAWL} status --json | ${PAWL} feedback failure`);
  const text = expect.stringMatching(/^A run ended exhausted: .*\nAttempt 1, no-gain/);
  expect((await p.json('feedback', 'list')).clusters).toMatchObject([{ kind: 'bug', entries: [{ run, text }] }]);
});

test.each([
  ['an unknown kind', ['add', 'rant', 'text'], 'no kind of entry'],
  ['a blank text', ['add', 'bug', ' \n'], '1 to 20,000'],
  ['a long text', ['add', 'bug', 'x'.repeat(20_001)], '1 to 20,000'],
  ['an unknown entry', ['draft', '1', '--repo', 'a/b'], 'no entry 1'],
])('%s is refused', async (_, args, cause) => {
  const p = project({}, { git: false });
  expect(await p.json('feedback', ...args)).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(cause) },
  });
});

needs('bwrap')("in a chat's sandbox, the error has the line that grants the state folder", () => {
  const p = project({}, { git: false, variables: { CODEX_THREAD_ID: 'a' } });
  expect(p.sh(`! bwrap --ro-bind / / --dev /dev ${PAWL} feedback add bug text 2>&1`)).toContain('--add-dir');
});
