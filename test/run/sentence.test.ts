import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { library, SAMPLE, SUITE, save, say, spec, turns } from '../support/sample.ts';
import { CHECKER, GREEN, MEND, PROOF } from './prove-sample.ts';

const TIDY = "echo '// Tidy.' >> src/text.js";
const README = 'echo Hello > README.md';
const NO_TEST = say({ no_test: 'Nothing behaves differently' });
const UNRELATED = say({ unrelated: 'They were red before' });
const MEND_BESIDE = save({ 'src/text.js': library({ shout: 'text', trim: 'text', first: "text[0] ?? ''" }) });

const sentence = (...terms) => asking('Do the work', ...terms);

async function asking(goal, files, scripts, ...flags) {
  const user = project(files);
  const maker = ['--agent-command', turns(...scripts).command, '--attempts', String(scripts.length)];
  const run = await user.json('run', goal, ...maker, ...flags, '--yes');
  const shown = (n) => user.json('show', String(n));
  return { user, run, shown };
}
const checked = ['--checker-command', CHECKER.command];

test('work with no test is kept, and is done once its maker says why, with no further edit', async () => {
  const { user, run, shown } = await sentence(GREEN, [TIDY, NO_TEST], ...checked);
  expect(verdicts(run)).toEqual(['no-gain', 'promoted']);
  expect(run).toMatchObject({ outcome: 'success', basis: 'judged', gates: [] });
  expect(run.reason).toContain('Nothing behaves differently');
  const { brief, review } = await shown(2);
  expect(brief).toMatch(/Add a test that fails[\s\S]*give "no_test"/);
  expect(brief).not.toMatch(/different approach|```diff/);
  expect(review.question).toMatch(/Why no test shows it[^#]*Nothing behaves differently/);
  expect(await user.json('verify')).toMatchObject({ code: 0 });
});

long()('docs and tests need no reason, but code that is named like docs does', async () => {
  const passing = save({ 'test/more.test.js': spec('more', "first('b')", 'b') });
  expect((await asking('Write a README', GREEN, [README])).run.reason).toContain('only documentation');
  expect((await asking('Add a test', GREEN, [passing])).run.reason).toContain('only tests, with 1 new one passing');
  expect(verdicts((await sentence(GREEN, ['echo 1 > src/changelog.js'])).run)).toEqual(['no-gain']);
});

long()('with no checker a proof is enough, and a reason waits for a yes to the whole diff', async () => {
  expect((await sentence(GREEN, [`${MEND}; ${PROOF}; ${NO_TEST}`])).run).toMatchObject({ outcome: 'success' });
  const { user, run } = await sentence(GREEN, [`${TIDY}; ${NO_TEST}`]);
  expect(run).toMatchObject({ outcome: 'blocked', gates: [{ summary: expect.stringContaining('has no test') }] });
  expect((await user.json('apply', '--yes')).code).toBe(2);
  expect((await user.pawl('reject', run.gates[0].id, '--yes')).stdout).toContain('+// Tidy.');
  expect((await user.json('status')).best.attempt).toBe(0);
});

long()('unrelated failures are tolerated and named, once the work itself is shown', async () => {
  const { user, run } = await sentence(SAMPLE, [`${MEND_BESIDE}; ${UNRELATED}`, PROOF], ...checked);
  expect(verdicts(run)).toEqual(['no-gain', 'promoted']);
  expect(run).toMatchObject({ outcome: 'success', basis: 'judged' });
  expect(run.uncovered.join()).toMatch(/tolerated.*shouts.*trims/);
  expect(await user.json('verify')).toMatchObject({ code: 0 });
});

test('no reason excuses a check that the user gave, or a proof that was asked for', async () => {
  const given = await sentence(
    SAMPLE,
    [`${MEND_BESIDE}; ${PROOF}; ${UNRELATED}`],
    ...checked,
    '--check',
    SUITE.checks.tests,
  );
  const asked = await sentence(GREEN, [`${TIDY}; ${NO_TEST}`], ...checked, '--prove');
  expect([given.run.outcome, asked.run.outcome]).toEqual(['exhausted', 'exhausted']);
  expect((await asked.shown(1)).brief).not.toContain('no_test');
});

test('a red check with nothing to count could hide a new failure, so leaving it waits for a yes', async () => {
  const files = { 'package.json': '{ "scripts": { "test": "sh test/all.sh" } }', 'test/all.sh': 'false' };
  const { run } = await sentence(files, [`echo Hello > README.md; ${UNRELATED}`], ...checked);
  expect(run).toMatchObject({ outcome: 'blocked', gates: [{ summary: expect.stringContaining('old failures') }] });
});

test('a project with no tests has its sentence done, and is told that nothing ran', async () => {
  const { run, shown } = await sentence({ 'index.html': 'Helo' }, [`echo Hello > index.html; ${NO_TEST}`], ...checked);
  expect(run).toMatchObject({
    outcome: 'success',
    uncovered: expect.arrayContaining([expect.stringContaining('nothing was run')]),
  });
  expect((await shown(1)).brief).not.toMatch(/Run the checks|an old test, table/);
});

test('a rubric needs no check: met already it is a no-op, and else its findings open the first brief', async () => {
  const veto = say({ verdict: 'fail', findings: [{ text: 'It has no ending', blocking: true }] });
  const flags = [
    '--rubric',
    'It ends well',
    '--checker-command',
    `if grep -q End essay.md; then ${CHECKER.command}; else ${veto}; fi`,
  ];
  expect((await sentence({ 'essay.md': 'The End' }, ['false'], ...flags)).run).toMatchObject({
    outcome: 'no-op',
    attempts: [],
  });
  const { run, shown } = await sentence({ 'essay.md': 'Once' }, ['echo End >> essay.md'], ...flags);
  expect(run).toMatchObject({ outcome: 'success', basis: 'judged' });
  const { brief } = await shown(1);
  expect(brief).toContain('Must be mended: It has no ending');
  expect(brief).not.toMatch(/lock files|amend|happy path/);
});

test('a proof that the scope has no room for is refused before a maker is paid', async () => {
  const { run } = await sentence(GREEN, [MEND], ...checked, '--prove', '--edit', 'src');
  expect(run).toMatchObject({ code: 2, error: { hint: expect.stringContaining('--edit test') } });
});

long()('a reason that waits for a yes goes with its work into a run that starts from it', async () => {
  const { user, run } = await sentence(GREEN, [`${TIDY}; ${NO_TEST}`]);
  const later = await user.json(
    'run',
    'Write a README',
    '--agent-command',
    'echo Hello > README.md',
    '--from',
    run.run,
    '--yes',
  );
  expect(later).toMatchObject({ outcome: 'blocked', gates: [{ summary: expect.stringContaining('has no test') }] });
});

test('sound work stays in the folder for as long as it lacks only its reason', async () => {
  const { run } = await sentence(GREEN, [TIDY, TIDY, say({ no_test: true })], ...checked);
  expect(run).toMatchObject({ outcome: 'success', best: { attempt: 3 } });
});

test('a suite that stops at the old failure waits for a yes', async () => {
  const bails = {
    'package.json': '{ "scripts": { "test": "cat test/tap; false" } }',
    'test/tap': 'TAP version 13\nok 1 a\nnot ok 2 b\nBail out!\n',
  };
  const stopped = await sentence(bails, [`echo Hello > README.md; ${UNRELATED}`], ...checked);
  expect(stopped.run.gates).toHaveLength(1);
});

const waitsFor = (words) => ({ outcome: 'blocked', gates: [{ summary: expect.stringContaining(words) }] });

test('docs that the sentence does not ask for wait for a yes, unless a checker passes them', async () => {
  expect((await sentence(GREEN, [README])).run).toMatchObject(waitsFor('does not ask for them'));
  const told = ['--checker-command', `grep -q 'does not ask for them' && ${CHECKER.command}`];
  expect((await sentence(GREEN, [README], ...told)).run.outcome).toBe('success');
});

long()('a comment waits for a yes where the sentence asks for behaviour, whatever the checker says', async () => {
  const { run } = await asking('Implement shouting', GREEN, [`${TIDY}; ${NO_TEST}`], ...checked);
  expect(run).toMatchObject(waitsFor('changes nothing that runs'));
});

long()('a comment or a skipped test is no work on tests, and needs its reason', async () => {
  const skipped = save({ 'test/more.test.js': spec('more', "first('b')", 'b').replace("test('", "test.skip('") });
  for (const work of ["echo '// Tested.' >> test/text.test.js", skipped]) {
    const { run } = await asking('Add a test', GREEN, [work, NO_TEST], ...checked);
    expect([verdicts(run), run.outcome]).toEqual([['no-gain', 'promoted'], 'success']);
  }
});

long()('a skipped test that the sentence asks for needs no reason', async () => {
  const skipped = save({ 'test/more.test.js': spec('more', "first('b')", 'b').replace("test('", "test.skip('") });
  expect((await asking('Add a skipped test for streams', GREEN, [skipped], ...checked)).run.outcome).toBe('success');
});

long()('a maker that asks is told of a doubt, and work that settles it does not wait', async () => {
  const asks = `${TIDY}; pawl check --no-test why | grep -q 'nothing that runs' && { ${MEND}\n${PROOF}\n}`;
  expect((await asking('Implement first', GREEN, [asks], ...checked)).run.outcome).toBe('success');
});

long()('work that goes past the function that the sentence names waits for a yes', async () => {
  const files = { ...GREEN, 'src/maths.js': 'exports.half = (n) => n;\n' };
  const { run } = await asking(
    'half of 3 is 1',
    files,
    [`echo 'exports.ok = 1;' >> src/maths.js; ${NO_TEST}`],
    ...checked,
  );
  expect(run).toMatchObject(waitsFor('neither changes nor tests half'));
});

long()('an old failure that reads like the sentence is not left on the word of a checker', async () => {
  const files = { ...GREEN, 'test/more.test.js': spec('takes an empty text', "first('')", '') };
  const { run } = await asking('first should accept an empty text', files, [`${README}; ${UNRELATED}`], ...checked);
  expect(run).toMatchObject(waitsFor('reads like the goal'));
});

long()('work that a human has rejected does not come back beside docs on the word of a checker', async () => {
  const { user, run } = await sentence(GREEN, [`${TIDY}; ${NO_TEST}`, `${TIDY}; ${README}; ${NO_TEST}`]);
  await user.pawl('reject', run.gates[0].id, '--yes');
  expect(await user.json('resume', ...checked, '--yes')).toMatchObject(waitsFor('has no test'));
});
