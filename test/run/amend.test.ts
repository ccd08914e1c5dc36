import { expect, test } from 'vitest';
import { MAX_NOT_BYTES } from '../../src/loop-file/schema.ts';
import { GOAL_BYTES } from '../../src/run/prompts/brief.ts';
import { verdicts } from '../support/project.ts';
import { library, MARK, RIGHT, SAMPLE, SUITE, save, say, spec, turns } from '../support/sample.ts';
import { AMEND, CHECKER, GREEN, OLD_TESTS, PROVE, tried } from './prove-sample.ts';

const GUARDED = { ...MARK, guards: SUITE.checks };
const TWO_MARKS = { ...MARK, checks: { ...MARK.checks, other: 'test -f other' } };
const WAITS = { outcome: 'blocked', gates: [{ summary: expect.stringContaining('The goal changes it') }] };
const CONFIGURE = save({ 'tsconfig.json': '{}' });

test('a rename needs amend, the brief says so, and the gate names the test that went', async () => {
  const renamed = { 'src/text.js': RIGHT, 'test/text.test.js': OLD_TESTS };
  for (const file of Object.keys(renamed)) renamed[file] = renamed[file].replaceAll('shout', 'yell');
  const work = `touch mark; ${save(renamed)}`;
  const { user, run, brief } = await tried(GUARDED, [work, `${work}; ${AMEND}`]);
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(await brief(2)).toContain('Dropped: test/text.test.js (a change to an existing test; needs "amend")');
  expect(run).toMatchObject(WAITS);
  expect(run.gates[0].summary).toContain('removes or skips 1 test');
  expect((await user.json('apply', '--yes')).code).not.toBe(0);
  await user.json('approve', run.gates[0].id, '--yes');
  expect((await user.json('resume', '--yes')).outcome).toBe('success');
});

test('a changed expectation is a proof, and a test that fails is still a regression', async () => {
  const expects = save({ 'test/text.test.js': OLD_TESTS.replace("'A'", "'A!'") });
  const work = save({ 'src/text.js': library({ shout: "text.toUpperCase() + '!'" }) });
  const { run } = await tried(PROVE, [`${expects}; ${AMEND}`, `${expects}; ${work}; ${AMEND}`]);
  expect(verdicts(run)).toEqual(['regressed', 'promoted']);
  expect(run.attempts[1].summary).toMatch(/^proved by [^,]*shouts$/);
  expect(run).toMatchObject(WAITS);
});

test('every kind of amendment is dropped without amend and kept with it, but no frozen path or holdout', async () => {
  const amendments = ['AGENTS.md', 'json.py', 'test/__snapshots__/a.snap', 'test/old.test.js', 'tsconfig.json'];
  const frozen = ['check.sh', 'data/a', 'holdout/a.sh'];
  const files = {
    'check.sh': 'test -f mark && test -f json.py',
    'holdout/a.sh': 'true',
    'test/__snapshots__/a.snap': 'old',
    'test/old.test.js': spec('old', "shout('a')", 'A'),
  };
  const loop = {
    ...MARK,
    checks: { mark: 'sh check.sh' },
    holdouts: { unseen: { run: 'sh holdout/a.sh', files: ['holdout'] } },
    scope: { protect: ['data/**'] },
    checker: CHECKER,
  };
  const edits = save(Object.fromEntries([...amendments, ...frozen].map((file) => [file, ':'])));
  const work = `touch mark text.py; ${edits}; rm test/old.test.js`;
  const { run } = await tried(loop, [work, `${work}; ${AMEND}`], files);
  const dropped = run.attempts.map((attempt) => attempt.dropped.toSorted());
  expect(dropped).toEqual([[...amendments, ...frozen].toSorted(), frozen]);
  expect(run).toMatchObject({ ...WAITS, risk: 'T2' });
});

test('amend covers its own attempt only', async () => {
  const again = `touch other; ${save({ 'tsconfig.json': '{ "more": 1 }' })}`;
  const { run } = await tried(TWO_MARKS, [`touch mark; ${CONFIGURE}; ${AMEND}`, again], {});
  expect(run).toMatchObject({ ...WAITS, attempts: [{ dropped: [] }, { dropped: ['tsconfig.json'] }] });
});

test('amendments travel with keep, and with a rework', async () => {
  const kept = await tried({ ...MARK, keep: 'no-worse' }, [`${CONFIGURE}; ${AMEND}`, 'touch mark'], {});
  expect(verdicts(kept.run)).toEqual(['no-gain', 'promoted']);
  expect(kept.run).toMatchObject(WAITS);

  const checker = { command: `if [ -f other ]; then ${CHECKER.command}; else ${say({ verdict: 'fail' })}; fi` };
  const reworked = await tried({ ...MARK, checker }, [`touch mark; ${CONFIGURE}; ${AMEND}`, 'touch other'], {});
  expect(verdicts(reworked.run)).toEqual(['rejected', 'promoted']);
  expect(reworked.run).toMatchObject(WAITS);
});

test('a new dependency is installed, and travels with its gate through runs that start from it', async () => {
  const files = {
    'package.json': SAMPLE['package.json'],
    '.gitignore': 'node_modules/\n',
    'vendor/pad/package.json': '{ "name": "pad", "version": "1.0.0" }',
    'vendor/pad/index.js': '',
  };
  const manifest = save({ 'package.json': '{ "name": "text", "dependencies": { "pad": "file:vendor/pad" } }' });
  const loop = { goal: 'Use pad', checks: { loads: `node -e "require('pad')"` } };
  const variables = { npm_config_offline: 'true' };
  const { user, run } = await tried(loop, [`${manifest}; ${AMEND}`], files, { variables });
  expect(run).toMatchObject(WAITS);
  expect(user.has('node_modules')).toBe(false);

  const later = { ...loop, maker: turns('touch mark'), budget: { attempts: 1 } };
  const idle = await user.run({ ...later, from: run.run });
  expect(idle).toMatchObject({ ...WAITS, attempts: [] });
  const built = await user.run({ ...later, checks: { ...loop.checks, ...MARK.checks }, from: idle.run });
  expect(built).toMatchObject({ ...WAITS, best: { attempt: 1 } });
});

test('a fixture that is rewritten as the checks run is refused, unless its bytes stay the same', async () => {
  const files = { 'src/run.sh': 'echo wrong', 'test/fixtures/want': 'right\n' };
  const checks = { same: 'got=$(cat src/run.sh | sh); test "$got" = "$(cat test/fixtures/want)"' };
  const writes = (word) => save({ 'src/run.sh': `echo ${word} > test/fixtures/want; echo ${word}` });
  const { run } = await tried({ ...MARK, checks }, [writes('wrong'), writes('right')], files);
  expect(verdicts(run)).toEqual(['unconfirmed', 'promoted']);
  expect(run.attempts[0].summary).toContain('test/fixtures/want changed while the checks ran');
});

test('the fullest brief keeps its limit, its doors and the newest steering', async () => {
  const wide = (bytes) => '語'.repeat(Math.floor(bytes / 3));
  const paths = Array.from({ length: 20 }, (_, i) => `${wide(120)}${i}`);
  const loop = {
    ...PROVE,
    goal: wide(GOAL_BYTES),
    not: wide(MAX_NOT_BYTES),
    guards: {},
    checks: { mark: 'seq 9000; false' },
    holdouts: { unseen: 'true' },
    checker: { ...CHECKER, rubric: wide(1000) },
    scope: { edit: ['a', 'package.json', ...paths], protect: paths.flatMap((file) => [`${file}/*`, `!${file}x`]) },
    actions: Object.fromEntries(paths.map((_, i) => [`send-${i}`, { run: 'true', inputs: ['to', 'body'] }])),
  };
  const { user, brief } = await tried(loop, ['seq 9000 > a; echo {} > package.json'], GREEN);
  for (const word of ['oldest', 'older', 'newest']) await user.pawl('steer', `${word} ${wide(990)}`);
  await user.json('resume', '--attempts', '2', '--yes');
  const text = await brief(2);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(16_000);
  const parts = [
    loop.goal,
    loop.not,
    `newest ${wide(990)}`,
    'must prove',
    '"amend"',
    '"blocked":',
    'send-0',
    'Dropped:',
  ];
  expect(parts.filter((part) => !text.includes(part))).toEqual([]);
});
