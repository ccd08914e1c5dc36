import fs from 'node:fs';
import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { SAMPLE, SUITE, save, turns } from '../support/sample.ts';

const FILES = {
  'src/word': 'old\n',
  'bin/says': '#!/bin/sh\ngrep -q new "$(dirname "$(readlink -f "$0")")/../src/word"\n',
};
const OLD_TESTS = SAMPLE['test/text.test.js'];

/** Previews a loop in a project whose files, like the loop, have the project's path in place of `@`. */
function preview(loop, files = {}) {
  const user = project(FILES);
  const placed = (value) => JSON.parse(JSON.stringify(value).replaceAll('@', user.dir));
  user.write(placed(files));
  fs.symlinkSync(`${user.dir}/bin/says`, `${user.home}/says`);
  user.env.PATH += `:${user.home}`;
  return user.json('preview', user.loop(placed({ goal: 'Say new', maker: turns('true'), ...loop })));
}

const checking = (run) => ({ checks: { word: run } });

test.each([
  ['a missing program', checking('no-such-program-here'), {}, /cannot run/],
  ['a missing script', checking('sh check.sh'), {}, /check.sh, which does not exist/],
  ['a red guard with nothing to count', { ...checking('false'), guards: { g: 'false' } }, {}, /could not get worse/],
  ['a path in the command', checking('grep -q new @/src/word'), {}, /own files.*its command names/],
  ['a path in a script', checking('sh check.sh'), { 'check.sh': 'cd @ && grep -q new src/word' }, /check.sh names/],
  ['a path in a test', SUITE, { ...SAMPLE, 'test/text.test.js': OLD_TESTS.replace('..', '@') }, /text.test.js names/],
  ['a link on PATH', checking('says'), {}, /says on your PATH is a link/],
  ['a path in the metric', { metric: { run: 'wc -c < @/src/word', direction: 'lower' } }, {}, /The metric reads your/],
  [
    'a path in the verifier',
    { verifier: 'cat @/src/answer' },
    { 'src/answer': '{"checks":{"a":false}}' },
    /verifier reads/,
  ],
])('refuses %s', async (_, loop, files, why) => {
  const { code, error } = await preview(loop, files);
  expect([code, error?.message]).toEqual([2, expect.stringMatching(why)]);
});

test.each([
  ['a red command that also reads the copy', checking('echo @; grep -q new src/word'), {}],
  ['a comment', checking('sh check.sh'), { 'check.sh': '# Written in @\ntest -f mark' }],
  ['a file that the check does not call', checking('test -f mark'), { 'test/a.test.js': 'load("@/a")' }],
  ['the name of another folder', checking('test -f mark || test -d @-data'), {}],
  ['a test that also reads the copy', SUITE, { ...SAMPLE, 'test/text.test.js': `${OLD_TESTS}const home = '@';` }],
  ['a metric that also reads the copy', { metric: { run: 'echo @; wc -c < src/word', direction: 'lower' } }, {}],
])('accepts the path in %s', async (_, loop, files) => {
  const { code, error } = await preview(loop, files);
  expect([code, error]).toEqual([0, undefined]);
});

test('does not promote source that rewrites a test or a script while the checks run', async () => {
  const files = {
    'src/start': '',
    'test/word.sh': 'test -f mark',
    'check.sh': 'date > test/log.snap; sh test/word.sh',
  };
  const user = project({ ...files, 'test/log.snap': '' });
  const checks = { start: 'eval "$(cat src/start)"', word: 'sh check.sh' };
  const rewrite = (file) => save({ 'src/start': `echo true > ${file}` });
  const maker = turns(rewrite('test/word.sh'), rewrite('check.sh'), 'touch mark');
  const run = await user.run({ goal: 'Leave a mark', checks, maker });
  expect(verdicts(run)).toEqual(['unconfirmed', 'unconfirmed', 'promoted']);
  expect(run.attempts[0].summary).toBe('test/word.sh changed while the checks ran');
});
