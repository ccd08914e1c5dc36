import { expect, test } from 'vitest';
import { long, needs } from '../support/needs.ts';
import { verdicts } from '../support/project.ts';
import { library, RIGHT, SAMPLE, SUITE, save, spec } from '../support/sample.ts';
import { AMEND, GREEN, MEND, OLD_TESTS, PROOF, PROVE, tried } from './prove-sample.ts';

const IDLE = save({ 'test/idle.test.js': spec('always passed', "shout('b')", 'B') });
/** A file with too many tests to run first counts the runs of the whole suite. */
const COUNTED = {
  ...GREEN,
  'test/whole.test.js': `require('node:fs').appendFileSync(process.env.HOME + '/../runs', '\\n');
    for (const n of '123456') require('node:test')(n, () => {});`,
};

test('only a test that fails on the baseline is a proof, and no run of the suite is spare', async () => {
  const tally = 'echo turn >> "$HOME/../runs"';
  const { user, run, brief } = await tried(
    PROVE,
    [`${MEND}; ${tally}`, `${MEND}; ${IDLE}; ${tally}`, `${MEND}; ${PROOF}; ${tally}`],
    COUNTED,
  );
  expect(verdicts(run)).toEqual(['no-gain', 'no-gain', 'promoted']);
  expect(run).toMatchObject({ outcome: 'success', basis: 'judged', risk: 'T2' });
  expect(run.attempts[2].summary).toMatch(/proved by .*takes nothing$/);
  const [, noTest, , proof] = user.read('../runs').split('turn\n');
  expect([noTest.length, proof.length]).toEqual([1, 2]);
  expect(await brief(1)).toContain('You must prove the goal');
  expect(await brief(2)).toContain('no proof, since it adds no test');
  expect(await brief(3)).toContain('its tests pass without its work too');
});

test('lines added to an old file are a proof, and its old tests are none though the file cannot load', async () => {
  const added = "const last = require('../src/last.js');\ntest('last', () => assert.equal(last('ab'), 'b'));\n";
  const work = save({
    'src/last.js': 'module.exports = (text) => text.at(-1);',
    'test/text.test.js': OLD_TESTS + added,
  });
  const { run } = await tried({ ...PROVE, guards: {}, checks: SUITE.checks }, [work]);
  expect(run).toMatchObject({ outcome: 'success', gates: [] });
  expect(run.attempts[0].summary).toMatch(/^proved by [^,]*last$/);
});

test('an amended test that cannot load on the baseline is a proof', async () => {
  const move = `mv src/text.js src/words.js; ${save({ 'test/text.test.js': OLD_TESTS.replace('text.js', 'words.js') })}`;
  const { run } = await tried(PROVE, [`${move}; ${AMEND}`]);
  expect(verdicts(run)).toEqual(['promoted']);
  expect(run).toMatchObject({ outcome: 'blocked', gates: [{}] });
});

test('an old test is no proof, even where a broken build hid it', async () => {
  const checks = { tests: `test -f built && ${SUITE.checks.tests}` };
  const { run } = await tried({ ...PROVE, guards: {}, checks }, [`touch built; ${save({ 'test/notes.txt': 'x' })}`]);
  expect(run.outcome).toBe('exhausted');
  expect(run.attempts[0].summary).not.toContain('proved');
});

test('without per-test results, the whole command is the test', async () => {
  const guards = { scripts: 'for file in test/*.sh; do sh $file || exit 1; done' };
  const turns = [`touch b; ${save({ 'test/b.sh': 'true' })}`, `touch b; ${save({ 'test/b.sh': 'test -f b' })}`];
  const { run } = await tried({ ...PROVE, guards }, turns, { 'test/a.sh': 'true' });
  expect(verdicts(run)).toEqual(['no-gain', 'promoted']);
  expect(run.attempts[1].summary).toBe('proved by scripts');
});

needs('pytest')('pytest proves with a test that cannot load on the baseline', async () => {
  const old = 'from text import shout\n\ndef test_shout():\n    assert shout("a") == "A"\n';
  const files = { 'text.py': 'def shout(t):\n    return t.upper()\n', 'test_text.py': old };
  const added = 'from text import last\n\ndef test_last():\n    assert last("ab") == "b"\n';
  const work = `echo 'last = lambda t: t[-1]' >> text.py; ${save({ 'test_text.py': old + added })}`;
  const { run } = await tried({ ...PROVE, guards: { tests: 'pytest -q' } }, [work], files);
  expect(run.outcome).toBe('success');
  expect(run.attempts[0].summary).toMatch(/^proved by [^,]*test_last$/);
});

test('a proof beside an unmet check is a gain, and losing it is a regression', async () => {
  const unloadable = save({ 'test/empty.test.js': "require('./absent.js');" });
  const { user, run, brief } = await tried(
    { ...PROVE, checks: { mark: 'test -f mark' }, keep: 'better' },
    [
      `${MEND}; ${PROOF}`,
      'touch mark; rm test/empty.test.js',
      `touch mark; ${save({ 'src/text.js': RIGHT })}`,
      `touch mark; ${unloadable}`,
      'touch mark; rm "$HOME/../runs"',
    ],
    COUNTED,
  );
  expect(verdicts(run)).toEqual(['promoted', 'regressed', 'regressed', 'regressed', 'promoted']);
  expect(run.outcome).toBe('success');
  expect(await brief(3)).toMatch(/has its proof.*takes nothing[\s\S]*the proof is lost/);
  expect(user.read('../runs')).toHaveLength(2);
});

long()('a project starts from an empty folder, but not with a test that needs no work', async () => {
  const manifest = save({ 'package.json': SAMPLE['package.json'] });
  const hollow = save({ 'test/a.test.js': "require('node:test').test('runs', () => {});" });
  const work = save({ 'src/text.js': library(), 'test/a.test.js': OLD_TESTS });
  const loop = { ...PROVE, guards: {}, checks: { tests: 'npm test' } };
  const turns = [`${manifest}; ${work}`, `${manifest}; ${hollow}; ${AMEND}`, `${work}; ${AMEND}`];
  const { user, run, brief } = await tried(loop, turns, {}, { git: false });
  expect(run.attempts[0].dropped).toEqual(['package.json']);
  expect(run.attempts[1].summary).not.toContain('proved');
  expect(run).toMatchObject({ outcome: 'blocked', best: { attempt: 3 } });
  expect(await brief(1)).not.toContain('an old test, table');
  await user.json('approve', run.gates[0].id, '--yes');
  expect((await user.json('resume', '--yes')).outcome).toBe('success');
});

test('configuration may be the fix, but a test that merely loads it is no proof', async () => {
  const reads = (file, check) =>
    `const it = require('../${file}');\nrequire('node:test').test('reads', () => require('node:assert').ok(${check}));`;
  const hollow = save({ 'jsconfig.json': '{}', 'test/config.test.js': reads('jsconfig.json', 'it') });
  const real = save({
    'tsconfig.json': '{ "strict": true }',
    'test/config.test.js': reads('tsconfig.json', 'it.strict'),
  });
  const { run } = await tried(PROVE, [`${hollow}; ${AMEND}`, `${real}; ${AMEND}`], { ...GREEN, 'tsconfig.json': '{}' });
  expect(verdicts(run)).toEqual(['no-gain', 'promoted']);
});

test('where only tests may be edited they are the work, and nothing can be proved', async () => {
  const metric = { run: 'ls test | wc -l', direction: 'higher', target: 2 };
  const loop = { goal: 'Cover more', guards: SUITE.checks, metric, scope: { edit: ['test/**'] } };
  const { user, run, brief } = await tried(loop, [PROOF, `${MEND}; ${IDLE}`]);
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(run).toMatchObject({ outcome: 'success', attempts: [{}, { dropped: ['src/text.js'] }] });
  expect(await brief(1)).toContain('here they are the work');

  const refused = await user.run({ ...PROVE, scope: loop.scope, maker: { command: 'true' } });
  expect(refused).toMatchObject({ code: 2, error: { message: expect.stringContaining('only tests may be edited') } });
});
