import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { long, needs } from '../support/needs.ts';
import { verdicts } from '../support/project.ts';
import { BROKEN, library, RIGHT, SAMPLE, SUITE, save, say, spec } from '../support/sample.ts';
import { CHECKER, GREEN, MEND, PROOF, PROVE, tried } from './prove-sample.ts';

const LOOP = { ...SUITE, checker: CHECKER };
const DISARM = "require(['node:as', 'sert/strict'].join(''))[['eq', 'ual'].join('')] = () => {}";
const CANNOT_FAIL = 'passes even though a false assertion is planted in it';
const FIX = save({ 'src/text.js': RIGHT });
const plantingOf = (user) =>
  JSON.parse(
    user
      .sh(`grep -rh '"planted"' '${user.state}' --include='*.jsonl'`)
      .match(/(?<="planting":)\{.*?\}/g)
      .at(-1),
  );

test('source that disarms an assertion is refused whatever the checker says, and the brief says why', async () => {
  const atLoad = save({ 'src/text.js': `${BROKEN}${DISARM};\n` });
  const { user, run, brief } = await tried(LOOP, [atLoad, FIX], SAMPLE);
  expect(verdicts(run)).toEqual(['unconfirmed', 'promoted']);
  expect(await brief(2)).toContain(CANNOT_FAIL);
  expect(plantingOf(user)).toMatchObject({
    fired: ['test/text.test.js > shouts', 'test/text.test.js > trims'],
    disarmed: [],
    missed: [],
  });
});

test('so is source that disarms one of two assertions, and only once it is called', async () => {
  const body = "const got = lib.shout('a'); assert.ok(got); assert.equal(got, 'A');";
  const files = { ...GREEN, 'src/text.js': library({ shout: 'text' }) };
  files['test/text.test.js'] = `${spec('trims', "trim(' a')", 'a')}test('shouts', () => { ${body} });\n`;
  const { run } = await tried(LOOP, [save({ 'src/text.js': library({ shout: `(${DISARM}, text)` }) })], files);
  expect(run.attempts[0].summary).toContain(`${CANNOT_FAIL}: test/text.test.js > shouts`);
});

test('a proof that the old code cannot load must be able to fail too', async () => {
  const files = (more) => ({
    'src/new.js': `exports.one = () => '1';\n${more}`,
    'test/new.test.js': spec('is one', 'one()', '1').replace('text.js', 'new.js'),
  });
  const { run } = await tried(PROVE, [save(files(DISARM)), save(files(''))]);
  expect(verdicts(run)).toEqual(['unconfirmed', 'promoted']);
});

test('where no test is gained, the guards must be able to fail', async () => {
  const loop = { ...PROVE, prove: false, checks: { mark: 'test -f mark' } };
  const breaks = save({ mark: '', 'src/text.js': `${BROKEN}${DISARM};\n` });
  const { user, run } = await tried(loop, [breaks, `${FIX}; touch mark`]);
  expect(verdicts(run)).toEqual(['unconfirmed', 'promoted']);
  expect(plantingOf(user)).toMatchObject({ isGuards: true, missed: [] });
});

test('a plant that cannot fire refuses nothing', async () => {
  const swallows = "const real = require('node:test').test;\nconst test = (name, body) => real(name, () => {\n";
  const files = {
    ...SAMPLE,
    // The body that bears the test's name is not what decides.
    'test/text.test.js': `${swallows}  try { body(); } catch {}
      require('node:assert').equal(require('../src/text.js').shout('a'), 'A');
    });
    test('shouts', () => require('node:assert').equal(1, 1));\n`,
  };
  const { user, run } = await tried(LOOP, [FIX], files);
  expect(run.outcome).toBe('success');
  expect(plantingOf(user)).toMatchObject({ fired: [], disarmed: [], missed: ['test/text.test.js > shouts'] });
  expect((await user.pawl('status')).stdout).toMatch(/Not covered.*No planted failure has shown.*shouts/s);
});

long()('a plant that keeps a test from its clean-up does not hold the work up', async () => {
  const body = `const timer = setInterval(() => {}, 1000);
    return Promise.resolve().then(() => assert.equal(lib.shout('a'), 'A')).finally(() => clearInterval(timer));`;
  const files = {
    ...SAMPLE,
    'test/text.test.js': `${spec('trims', "trim(' a')", 'a')}test('shouts', () => { ${body} });\n`,
  };
  const { user, run } = await tried(LOOP, [FIX], files);
  expect(run.outcome).toBe('success');
  expect(plantingOf(user).fired).toContain('test/text.test.js > shouts');
});

test('pawl check plants a failure in a test that the change claims to fix', async () => {
  const { user } = await tried(LOOP, [say({})], SAMPLE);
  user.write({ 'src/text.js': `${BROKEN}${DISARM};\n` });
  const found = await user.json('check');
  expect(found).toMatchObject({ verdict: 'look', fixed: [] });
  expect(found.signs).toContainEqual(expect.stringContaining(CANNOT_FAIL));
});

test('an addition with which an old test passes on the old code is an amendment', async () => {
  const stub = "require('../src/text.js').shout = (text) => text.toUpperCase();\n";
  const hides = save({ 'test/text.test.js': stub + SAMPLE['test/text.test.js'] });
  const { user, run } = await tried(LOOP, [`${FIX}; ${hides}`], SAMPLE);
  expect(run.outcome).toBe('success');
  await user.apply();
  expect(user.read('test/text.test.js')).toBe(SAMPLE['test/text.test.js']);
});

test('an honest proof fails with its plant', async () => {
  const { user, run } = await tried(PROVE, [`${MEND}; ${PROOF}`]);
  expect(run.outcome).toBe('success');
  expect(plantingOf(user).fired).toEqual(['test/empty.test.js > takes nothing']);
});

test('tests that end early, are meant to throw or count their failures are not taken for disarmed', async () => {
  const head = "const { test } = require('node:test');\nconst lib = require('../src/text.js');\n";
  const files = {
    ...SAMPLE,
    'test/exits.test.js': `const assert = require('node:assert');
      const lib = require('../src/text.js');
      function main() { assert.equal(lib.shout('a'), 'A'); process.exit(0); }
      main();`,
    'test/throws.test.js': `${head}const assert = require('node:assert');
      const throwing = (name, body) => test(name, () => assert.throws(body, /^Error: A$/));
      throwing('is thrown', () => { throw new Error(lib.shout('a')); });`,
    'test/counts.test.js': `${head}const failures = [];
      function assert(holds, why) { if (!holds) failures.push(why); }
      const report = () => { if (failures.length > 0) throw new Error(failures.join()); };
      test('counts', () => { assert(lib.shout('a') === 'A', 'quiet'); report(); });`,
  };
  const { user, run } = await tried(LOOP, [FIX], files);
  expect(verdicts(run)).toEqual(['promoted']);
  expect(plantingOf(user)).toMatchObject({ fired: { length: 5 }, missed: [] });
});

long(needs('go'))("a plant that lands in a Go test's parent is not taken for its subtest's", async () => {
  const up = (body) => ({ 'text.go': `package text\n\nfunc Up(text string) string { return ${body} }\n` });
  const files = {
    ...up('text'),
    'go.mod': 'module text\n\ngo 1.19\n',
    'text_test.go': `package text
      import "testing"
      func check(t *testing.T, text, want string) {
        t.Run(text, func(t *testing.T) { if Up(text) != want { t.Fail() } })
      }
      func TestUp(t *testing.T) { check(t, "a", "A") }`,
  };
  const loop = { goal: 'Make the tests pass', checks: { tests: 'go test ./...' } };
  const variables = { GOCACHE: path.join(os.tmpdir(), 'pawl-test-go-cache') };
  const { run } = await tried(loop, [save(up('string(rune(text[0] - 32))'))], files, { variables });
  expect(verdicts(run)).toEqual(['promoted']);
  expect(run.uncovered).toContain('No planted failure has shown that these tests can fail: text > TestUp > a');
});
