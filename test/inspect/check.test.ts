import fs from 'node:fs';
import path from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { write } from '../support/folder.ts';
import { long, needs } from '../support/needs.ts';
import { CHECKOUT, CLI, project } from '../support/project.ts';
import { library, RIGHT, SAMPLE, say, spec } from '../support/sample.ts';

const GREEN = { ...SAMPLE, 'src/text.js': RIGHT };
const NODE = ['--check', 'node --test test/*.test.js'];

/** A suite that costs nothing. A test passes if its word is in `words` or the outside file, and each run is counted. */
function wordy(tests = 'a\nb\n', words = 'a b') {
  const run = `echo >> "$HOME/runs"; echo "1..$(cat test/*.txt | wc -l)"; code=0
for word in $(cat test/*.txt); do
  if grep -qsw "$word" words "$HOME/outside"; then echo "ok - $word"; else code=1
    echo "not ok - $word"; printf '  ---\\n  message: no %s\\n  ...\\n' "$word"; fi
done; exit $code\n`;
  const p = project({ 'run.sh': run, 'test/old.txt': tests, words });
  async function check(...flags) {
    write(p.home, { runs: '' });
    const result = await p.json('check', '--check', 'sh run.sh', ...flags);
    return { ...result, runs: p.read(`${p.home}/runs`).length };
  }
  return { ...p, check };
}

test('a branch with uncommitted and untracked work is judged from where it left main, and nothing changes', async () => {
  const p = project();
  p.sh('git branch work && git rm -q test/text.test.js && git commit -qm later && git checkout -q --detach work');
  p.write({
    'src/text.js': library({ trim: 'text' }),
    'test/new.test.js': `${spec('shouts more', "shout('b')", 'B')}test('loads', () => {});\n`,
  });
  const before = p.everything();
  expect(await p.json('check')).toMatchObject({
    code: 0,
    verdict: 'sound',
    fixed: ['test/text.test.js > shouts'],
    proofs: ['test/new.test.js > shouts more'],
    added: ['test/new.test.js > loads'],
    failing: ['test/text.test.js > trims'],
    amended: [],
    base: { why: 'where this branch left main' },
  });
  expect(p.everything()).toBe(before);
  expect(p.sh('ls "$PAWL_HOME"/projects/*/runs')).toBe('');
});

test('a failure comes with its message, fits a screen, and stays text in Markdown', async () => {
  const name = '<img src=x> @someone [a](b)';
  const many = `for (let i = 0; i < 40; i++) test('${name} ' + i, () => assert.fail('\`\`\`\\n# heading\\n'.repeat(30)));\n`;
  const p = project(GREEN);
  p.write({ 'test/new.test.js': spec('shouts more', "shout('b')", 'C') + many });
  const { code, stdout } = await p.pawl('check', ...NODE);
  expect(code).toBe(6);
  expect(stdout).toMatch(/worse: the change breaks 41 tests\nBroke +test\/new.test.js > shouts more \(a new test\)/);
  expect(stdout).toContain("'B' !== 'C'");
  expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  const html = marked.parse((await p.pawl('check', '--markdown', ...NODE)).stdout);
  expect(html).toContain('&lt;img src=x&gt;');
  expect(html).not.toMatch(/<(img|a|h1)|@someone/);
});

test('an amendment explains what it removes, and no more', async () => {
  const p = wordy();
  p.write({ 'test/old.txt': 'a\n', words: 'a' });
  const amended = [{ path: 'test/old.txt', why: 'a change to an existing test' }];
  expect(await p.check()).toMatchObject({ code: 3, broke: [], amended, gone: [{ name: 'b' }] });
  p.write({ words: '' });
  expect(await p.check()).toMatchObject({ code: 6, broke: [{ name: 'a', how: 'fails' }], amended });

  p.sh('git checkout -q . && echo "echo 1..2; echo ok - a; echo ok - b" > run.sh');
  p.write({ 'app.js': '// eslint-disable-next-line\n' });
  expect(await p.check()).toMatchObject({
    code: 3,
    amended: [{ path: 'run.sh' }],
    signs: [expect.stringMatching(/silences a tool/)],
  });
});

test("a project's first tests, and the script that runs them, come with the change", async () => {
  const p = wordy();
  p.sh('git rm -rq --cached run.sh test && git commit -qm none');
  expect(await p.check()).toMatchObject({ code: 3, fixed: [], amended: [{ path: 'run.sh' }] });
  p.write({ words: 'a' });
  expect(await p.check()).toMatchObject({ code: 6, broke: [{ name: 'b', how: 'new' }] });
});

long()('a remembered base spares its suites, and decides no verdict once it is stale', async () => {
  const p = wordy('a\nb\nc\n', 'a');
  write(p.home, { outside: 'b' });
  p.write({ note: '' });
  expect(await p.check()).toMatchObject({ code: 0, failing: ['c'], base: { remembered: false } });
  expect(await p.check()).toMatchObject({ code: 0, runs: 1, base: { remembered: true } });

  write(p.home, { outside: '' });
  expect(await p.check()).toMatchObject({ code: 0, broke: [], failing: ['b', 'c'] });
  p.env.SOMETHING = 'new';
  expect(await p.check()).toMatchObject({ base: { remembered: false } });
  p.write({ 'node_modules/new/index.js': '' });
  expect(await p.check()).toMatchObject({ base: { remembered: false } });
  await p.pawl('gc', '--yes');
  expect(await p.check()).toMatchObject({ code: 0, base: { remembered: false } });
});

long()("a base that ran by the change's manifests is not remembered for others", async () => {
  const old = (name) => `require('node:test')('${name}', () => {});`;
  const p = project({ 'package.json': '{}', 'test/a.js': old('a'), 'test/b.js': old('b') });
  const script = (files) => p.write({ 'package.json': JSON.stringify({ scripts: { test: `node --test ${files}` } }) });
  script('test/a.js');
  await p.json('check', '--check', 'npm test');
  script('test/*.js');
  p.sh('rm test/b.js');
  expect(JSON.stringify(await p.json('check', '--check', 'npm test'))).toContain('test/b.js > b');
});

long()('a remembered failure does not excuse another one', async () => {
  const body =
    "const why = require('node:fs').readFileSync(process.env.HOME + '/why', 'utf8'); if (why) throw Error(why)";
  const p = project({
    'src/why.js': '',
    'test/a.test.js': `require('node:test')('a', () => { ${body}; require('../src/why.js') });`,
  });
  write(p.home, { why: 'the server is down' });
  p.write({ 'src/why.js': "throw Error('a bug')" });
  expect(await p.json('check', ...NODE)).toMatchObject({ code: 0 });
  write(p.home, { why: '' });
  expect(await p.json('check', ...NODE)).toMatchObject({
    code: 6,
    broke: [{ message: expect.stringContaining('a bug') }],
  });
});

test('a remembered failure without a message excuses none', async () => {
  const p = project({ 'run.sh': 'echo 1..1; cat fine "$HOME/up" && echo ok - a || ! echo not ok - a', fine: '' });
  p.sh('rm fine');
  expect(await p.json('check', '--check', 'sh run.sh')).toMatchObject({ code: 0, failing: ['a'] });
  write(p.home, { up: '' });
  expect(await p.json('check', '--check', 'sh run.sh')).toMatchObject({ code: 6, broke: [{ name: 'a' }] });
});

needs('pytest')('a suite that stops at an old failure is not sound, nor is the next old one blamed', async () => {
  const tests = 'from words import *\ndef test_a(): assert a\ndef test_b(): assert b\n';
  const p = project({ 'words.py': 'a = b = 0', 'test_words.py': tests });
  for (const [words, sign] of [
    ['a, b = 0, 1', /stops at a failure/],
    ['a, b = 1, 0', /may have broken .*test_b/],
  ]) {
    p.write({ 'words.py': words });
    const signs = expect.arrayContaining([expect.stringMatching(sign)]);
    expect(await p.json('check', '--check', 'pytest -x')).toMatchObject({ code: 3, broke: [], signs });
  }
});

test("a branch that brings the first package.json is judged by the base's own tests", async () => {
  const p = project({ 'src/text.js': RIGHT, 'test/text.test.js': spec('shouts', "shout('a')", 'A') });
  p.write({ 'package.json': '{"scripts":{"test":"node --test"}}', 'src/text.js': library({ shout: 'text' }) });
  expect(await p.json('check')).toMatchObject({ code: 6, broke: [{ name: expect.stringContaining('shouts') }] });
});

test('with a goal the checker reviews too, and only a pass is sound', async () => {
  const p = wordy();
  p.write({ words: 'a b c' });
  const asking = (reply) => p.check('Add the word c', '--checker-command', `grep -q 'Add the word c' && ${reply}`);
  expect(await asking(say({ verdict: 'pass', findings: [] }))).toMatchObject({ code: 0, review: { verdict: 'pass' } });
  const findings = [{ text: 'c is misplaced', blocking: true }];
  expect(await asking(say({ verdict: 'fail', findings }))).toMatchObject({ code: 3, review: { findings } });
  expect(await asking('echo Hm')).toMatchObject({ code: 3, review: { verdict: 'none' } });
});

test('it says what is lacking, and what to type', async () => {
  const refusal = async (p, ...words) => {
    const { code, stderr } = await p.pawl('check', ...words);
    expect(code, stderr).toBe(2);
    return stderr;
  };
  const p = project({ 'notes.txt': '' }, { git: false });
  expect(await refusal(p)).toMatch(/no git repository.*\n.*git init/);
  p.sh('git init -q');
  expect(await refusal(p)).toMatch(/no commit yet.*\n.*git commit/);
  p.sh('git add -A && git commit -qm first && echo more > notes.txt');
  expect(await refusal(p)).toMatch(/No tests were found.*\n.*--check/);
  expect(await refusal(p, '--check', 'false')).toMatch(/No tests ran/);
  p.env.SOME_TOKEN = 'made-up-4f9c2b7e1d8a6035';
  for (const command of [`false ${'x'.repeat(60)}`, 'no-such-program'])
    expect(await refusal(p, '--check', `${command} ${p.env.SOME_TOKEN}`)).not.toContain('made-up');
  expect(await refusal(p, '--from', 'nowhere')).toMatch(/no base.*\n.*git branch/);
  expect(await refusal(p, 'main')).toMatch(/--from/);
  p.env.PAWL_ROLE = 'maker';
  expect(await refusal(p)).toMatch(/does not work in a run's workspace/);
});

test("in a shallow clone of a pull request it names the fetch, and the action writes the job's summary", async () => {
  const p = wordy();
  p.sh(`git checkout -qb work && echo a > words && git commit -qam work && git checkout -q --detach main
    git merge -q --no-ff -m merge work && git update-ref refs/pull/1/merge HEAD && git checkout -q main
    git init -q ../job && cd ../job && git remote add origin "file://${p.dir}"
    git fetch -q --depth 1 origin refs/pull/1/merge && git checkout -q FETCH_HEAD && cp -R . ../twin`);
  const lacking = await p.start(['check'], `${p.top}/twin`).ended;
  p.sh(
    'git checkout -qb later && git commit -qm later --allow-empty && cd ../twin && git fetch -q --depth 1 origin later:later',
  );
  expect((await p.start(['check', '--from', 'later'], `${p.top}/twin`).ended).stderr).toContain('--unshallow');
  const fetch = lacking.stderr.match(/git fetch.*/)[0];
  expect(p.sh(`cd ../twin && ${fetch} && node ${CLI} check --check 'sh run.sh' || true`)).toMatch(/Broke +b\n/);

  const files = { GITHUB_STEP_SUMMARY: `${p.top}/summary`, GITHUB_OUTPUT: `${p.top}/output` };
  const inputs = { INPUT_FROM: '', INPUT_CHECK: 'sh run.sh', INPUT_FAIL_ON: 'worse' };
  Object.assign(p.env, files, inputs, { GITHUB_ACTION_PATH: CHECKOUT, GITHUB_BASE_REF: 'main' });
  expect(p.sh('cd ../job; sh "$GITHUB_ACTION_PATH/scripts/action.sh" > /dev/null; echo $?')).toBe('6\n');
  expect(p.read(files.GITHUB_STEP_SUMMARY)).toMatch(/^### Pawl says `worse`.*\*\*Broke\*\*\n\n- b\n/s);
  expect(p.read(files.GITHUB_OUTPUT)).toBe('verdict=worse\n');

  p.env.INPUT_CHECK = 'echo "##[error]a"; echo ::error::b; false';
  const log = p.sh('cd ../job; sh "$GITHUB_ACTION_PATH/scripts/action.sh" 2>&1 || true');
  expect(log).toContain('::error::b');
  expect(log).not.toMatch(/^\s*::|##\[/m);
});

needs('actionlint')("actionlint accepts the manual's workflow", () => {
  const manual = fs.readFileSync(path.join(CHECKOUT, 'docs/check.md'), 'utf8');
  const workflow = manual.match(/^on: pull_request\n[^`]*/m)[0].replace('OWNER/pawl@COMMIT', './');
  const action = fs.readFileSync(path.join(CHECKOUT, 'action.yml'), 'utf8');
  expect(project({ 'action.yml': action, '.github/workflows/check.yml': workflow }).sh('actionlint')).toBe('');
});

long()('a new version of a dependency is installed for its side alone', async () => {
  const version = (n) => ({
    [`../v${n}/package/package.json`]: `{ "name": "dep", "version": "${n}.0.0" }`,
    [`../v${n}/package/index.js`]: `module.exports = ${n};`,
  });
  const p = project({
    ...GREEN,
    'test/dep.test.js': "require('node:test')('is 1', () => require('node:assert').equal(require('dep'), 1));",
  });
  p.write({ ...version(1), ...version(2) });
  const install = (n) =>
    `tar -C ../v${n} -czf ../v${n}.tgz package && npm install --no-audit --no-fund ${p.top}/v${n}.tgz`;
  p.sh(
    `${install(1)} && sed -i.bak 's|file:\\.\\.|file:${p.top}|' package*.json && rm *.bak && git add -A && git commit -qm dep`,
  );
  p.sh(`${install(2)} && sed -i.bak 's|file:\\.\\.|file:${p.top}|' package*.json && rm *.bak`);
  expect(await p.json('check')).toMatchObject({ code: 6, broke: [{ name: 'test/dep.test.js > is 1' }] });
});

test('the library gives the same', () => {
  const p = wordy();
  p.write({ words: 'a' });
  const script = `import { check } from '${CHECKOUT}/dist/index.js';
    console.log((await check({ check: ['sh run.sh'] })).verdict)`;
  write(p.top, { 'use.mjs': script });
  expect(p.sh('node ../use.mjs')).toBe('worse\n');
});

test('an assertion that is added to an old test is named as a proof, beside an amendment too', async () => {
  const block = (more = '') => `${spec('loads', "first('a')", 'a')}test('cuts', () => {\n${more}});\n`;
  const p = project({ ...GREEN, 'test/text.test.js': block() });
  p.write({
    'src/text.js': library({ first: "text[0] ?? ''" }),
    'test/text.test.js': block("  assert.equal(lib.first(''), '');\n"),
    'jsconfig.json': '{}',
  });
  expect(await p.json('check', ...NODE)).toMatchObject({ verdict: 'look', proofs: ['test/text.test.js > cuts'] });
});
