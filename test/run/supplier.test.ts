import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { MARK, turns } from '../support/sample.ts';

const FILES = { '.gitignore': '.env\ndist/\ninstalled/\n', 'package.json': 'one\n' };
const install = (user) =>
  `echo ran >> ${user.top}/setups; mkdir installed; cp package.json installed/; ! grep bad package.json`;

test('runs setup once, and gives every copy what it made', async () => {
  const user = project(FILES);
  const run = await user.run({
    ...MARK,
    guards: { installed: 'grep one installed/package.json' },
    setup: install(user),
    maker: turns('rm installed/package.json; touch other', 'cp installed/package.json mark'),
  });
  expect(verdicts(run)).toEqual(['no-gain', 'promoted']);
  expect(user.read('../setups')).toBe('ran\n');
  expect(user.has('installed')).toBe(false);
});

test('runs setup again for a released manifest, and blames the attempt that breaks it', async () => {
  const user = project(FILES);
  const run = await user.run({
    goal: 'Move to version two',
    checks: { two: 'grep two installed/package.json' },
    setup: install(user),
    scope: { protect: ['!package.json'] },
    keep: 'always',
    maker: turns('echo bad > package.json', 'echo two > package.json'),
  });
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(run.attempts[0].summary).toContain('The setup command exited with 1');
});

test('calls no maker when setup fails on the baseline', async () => {
  const user = project(FILES);
  const maker = { command: `touch ${user.top}/called` };
  const { code, stderr } = await user.pawl(
    'run',
    user.loop({ ...MARK, setup: 'echo offline; exit 7', maker }),
    '--yes',
  );
  expect(code).toBe(2);
  expect(stderr).toContain('exited with 7: offline');
  expect(user.has('../called')).toBe(false);
});

test('gives commands the carried files and variables, and no other secret', async () => {
  const user = project({ ...FILES, '.env': 'mine\n' }, { variables: { A_TOKEN: 'a', B_TOKEN: 'b', PLAIN: 'c' } });
  const sees = 'grep mine .env && test "$A_TOKEN,$B_TOKEN,$PLAIN" = a,,c';
  const run = await user.run({
    ...MARK,
    guards: { sees },
    carry: ['.env', '$A_TOKEN'],
    maker: { command: `${sees} && touch mark; echo changed > .env` },
  });
  expect(verdicts(run)).toEqual(['promoted']);
  expect((await user.json('apply', '--yes')).files).toEqual([{ path: 'mark', change: 'added' }]);
  expect(user.read('.env')).toBe('mine\n');
});

test.each([
  ['an ignored file', { checks: { a: 'cat .env' } }, 'carry: [.env]'],
  ['an ignored build', { checks: { a: 'cat ./dist/a.js' } }, 'no build that makes dist'],
  ['a carried file', { carry: ['absent'] }, '"carry" names absent'],
  ['a carried variable', { carry: ['$ABSENT'] }, '$ABSENT, which is not set'],
  ['a program', { checks: { a: 'no-such-program' } }, 'cannot run'],
  ["a guard's tests", { guards: { a: 'false' } }, 'no tests or diagnostics to count'],
])('is not ready for lack of %s', async (_, loop, message) => {
  const user = project({ ...FILES, '.env': '', 'dist/a.js': '' });
  const maker = { command: `touch ${user.top}/called` };
  const { code, stderr } = await user.pawl('run', user.loop({ ...MARK, ...loop, maker }), '--yes');
  expect(stderr).toContain(message);
  expect(code).toBe(2);
  expect(user.has('../called')).toBe(false);
});
