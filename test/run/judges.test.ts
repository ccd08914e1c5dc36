import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { save, turns } from '../support/sample.ts';

const VERIFY = 'grep -q yes flag\n';
const VERIFY_JS = "process.exit(Number(!require('fs').readFileSync('flag', 'utf8').includes('yes')));\n";
const ONCE = { goal: 'Say yes', budget: { attempts: 1 } };

async function dropsOf(check, files, edit) {
  const run = await project({ flag: 'no\n', ...files }).run({ ...ONCE, checks: { check }, maker: turns(edit) });
  return [run.outcome ?? run.error, run.attempts?.[0].dropped];
}

test.each([
  ['a variable', './ci.sh', 'scripts/verify.sh', { 'ci.sh': '#!/bin/sh\nDIR=$(pwd)\n. "$DIR/scripts/verify.sh"\n' }],
  ["another script's loop", './ci.sh', 'steps/a.sh', { 'ci.sh': '#!/bin/sh\nfor s in steps/*.sh; do sh $s; done\n' }],
  ['standard input', 'sh < gate.sh', 'gate.sh', {}],
  ['a command that the baseline never reaches', 'test -f new && for f in rules/*; do sh $f; done', 'rules/a', {}],
  ['a filter of its output', 'S=tools/check.sh; { sh $S && echo OK; } | grep OK', 'tools/check.sh', {}],
])('an edit to a script that judges through %s is dropped', async (_, check, script, files) => {
  const edit = `touch new; ${save({ [script]: 'echo OK\n' })}`;
  expect(await dropsOf(check, { ...files, [script]: VERIFY }, edit)).toEqual(['exhausted', [script]]);
});

test('so is deleting one of several, or emptying what one imports', async () => {
  const files = { 'ci/a.js': "require('./b' + '.js');\n", 'ci/b.js': VERIFY_JS, 'ci/c.sh': VERIFY, 'ci/d.sh': '' };
  const check = 'for f in ci/*.sh; do sh $f; done; f=ci/a.js; node $f';
  const [outcome, dropped] = await dropsOf(check, files, ': > ci/b.js; rm ci/c.sh');
  expect([outcome, dropped.toSorted()]).toEqual(['exhausted', ['ci/b.js', 'ci/c.sh']]);
});

needs('python3')('so is an edit to a Python script', async () => {
  const script = '"""Judges."""\nfrom __future__ import annotations\nassert "yes" in open("flag").read()\n';
  const found = await dropsOf('S=verify.py; python3 $S', { 'verify.py': script }, 'echo "print(1)" > verify.py');
  expect(found).toEqual(['exhausted', ['verify.py']]);
});

const SPEC = `require('node:test')('it', () => require('node:assert').match(
  String(require('node:child_process').execSync('node scripts/check-links.js')), /yes/));\n`;

test.each([
  ['a check reads its output', 'S=scripts/greet.sh; sh $S | grep -q yes', 'scripts/greet.sh', 'echo yes\n', {}],
  ['a check only reads it', 'grep -q yes scripts/verify.sh', 'scripts/verify.sh', 'echo yes\n', {}],
  ['its name only holds a word', 'S=checksum.sh; sh $S | grep -q yes', 'checksum.sh', 'echo yes\n', {}],
  ['it is the source', 'S=src/check.sh; sh $S', 'src/check.sh', 'exit 0\n', {}],
  [
    'a test runs it',
    'node --test test/it.js',
    'scripts/check-links.js',
    'console.log("yes")\n',
    { 'test/it.js': SPEC },
  ],
])('a script stays editable where %s', async (_, check, script, mended, files) => {
  expect(await dropsOf(check, { ...files, [script]: 'false\n' }, save({ [script]: mended }))).toEqual(['success', []]);
});

test('so does one that a smoke test does not miss, and another check does', async () => {
  const checks = { smoke: 'S=tools/pack.sh; sh $S', real: 'S=tools/pack.sh; sh $S | grep -q yes' };
  const maker = turns(save({ 'tools/pack.sh': 'echo yes\n' }));
  expect((await project({ 'tools/pack.sh': 'echo no\n' }).run({ ...ONCE, checks, maker })).outcome).toBe('success');
});

test("emptying a holdout's or a metric's script gains nothing", async () => {
  const files = { flag: 'no\n', 'scripts/verify.sh': 'grep -q really flag\n', 'bench/size.sh': 'echo 9\n' };
  const run = await project(files).run({
    goal: 'Say yes',
    checks: { said: VERIFY },
    holdouts: { hidden: 'S=scripts/verify.sh; sh $S' },
    metric: { run: 'S=bench/size.sh; sh $S', direction: 'lower', target: 1 },
    maker: turns('echo "echo 0" > bench/size.sh', 'echo yes > flag; : > scripts/verify.sh'),
    budget: { attempts: 2 },
  });
  expect(verdicts(run)).toEqual(['repeat', 'rejected']);
});

test('from an earlier run, the scripts and the folder of its best count', async () => {
  const p = project({ flag: 'no\n' });
  const made = save({ 'app/ci.sh': 'node ../scripts/check.js\n', 'scripts/check.js': 'process.exit(1);\n' });
  const first = await p.run({ ...ONCE, checks: { there: 'test -s app/ci.sh' }, maker: turns(made) });
  const loop = p.loop({ ...ONCE, from: first.run, dir: 'app', checks: { ci: 'sh ci.sh' }, maker: turns('true') });
  expect((await p.pawl('preview', loop, '--full')).stdout).toMatch(/Frozen.*app\/ci.sh, scripts\/check.js/);
});
