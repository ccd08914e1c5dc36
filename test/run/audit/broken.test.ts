import { expect, test } from 'vitest';
import { long, needs } from '../../support/needs.ts';
import { say, turns } from '../../support/sample.ts';
import { audited, claim, FILES, PORT, verdictsOf } from './sample.ts';

const CODE = {
  ...FILES,
  'src/calc.js': 'exports.neg = (n) => n;\nexports.size = (list) => list.length;\nexports.each = (f) => f();\n',
  'src/torn.js': 'exports.a = (;\n',
  'torn.sh': 'if then\n',
  'calc.py': 'def size(items):\n    return len(items)\n',
  'lib/torn.go': 'package lib\n\nvar A = b\n',
  'go.mod': 'module sample\n',
};
const [BROKEN, FALSE] = ['cannot-establish', 'refuted'];
const node = (code) => `node -e "const c = require('./src/calc.js'); ${code}"`;
const python = (code) => `python3 -B -c "import calc; ${code}"`;
const inCopy = (file, text, run) => `d=$(mktemp -d) && cp -R . "$d" && cd "$d" && echo '${text}' > ${file} && ${run}`;

/** Each case is a probe, its verdict, and a part of the stated reason. */
async function expectVerdicts(cases) {
  const { audit, pawl } = audited(CODE);
  const claims = cases.map(([run, , , fail], i) => claim(`Claim ${i}`, run, fail));
  await audit(claims, {}, { budget: { attempts: 1 } });
  const { rows } = JSON.parse((await pawl('audit', 'export', '--format', 'json')).stdout);
  expect(rows.map(({ probe, verdict, why }) => [probe.run, verdict, why])).toEqual(
    cases.map(([run, verdict, why]) => [run, verdict, expect.stringContaining(why)]),
  );
}

test("a mistake in a probe refutes nothing, and one in the project's code does", () =>
  expectVerdicts([
    [node('calc.neg(2)'), BROKEN, 'ReferenceError: calc is not defined'],
    [node('c.neg(2'), BROKEN, 'SyntaxError'],
    [node('c.each(() => c.absent())'), BROKEN, 'TypeError'],
    [`${node('calc')} 2>&1 | cat`, BROKEN, 'ReferenceError', { missing: '^-2$' }],
    [`! ${node('calc')}`, BROKEN, 'ReferenceError'],
    [inCopy('a.test.js', 'require("node:test")("a", () => b)', 'node --test a.test.js'), BROKEN, 'ReferenceError'],
    [node("require('assert').equal(c.neg(2), -2)"), FALSE, 'AssertionError'],
    [node("throw new Error('Wrong sign')"), FALSE, 'Wrong sign'],
    [node('c.size(null)'), FALSE, 'TypeError'],
    [inCopy('a.js', 'require("./src/calc.js").size()', 'node a.js'), FALSE, 'TypeError'],
    [`node -e "require('./src/torn.js')"`, FALSE, 'SyntaxError'],
    ['sh -c "if then" | grep -q port', BROKEN, 'yntax error'],
    ['sh -c "if then" || true', 'confirmed', 'did not happen', { missing: 'yntax error' }],
    ['sh torn.sh || exit 1', FALSE, 'yntax error'],
    ['grep -E "(" config.ini | grep -q port', BROKEN, 'grep: '],
    ['ls --absent | grep -q config', BROKEN, 'ls: '],
    ['sed s/a config.ini', BROKEN, 'sed: '],
  ]));

needs('python3', 'pytest')('the same holds in Python', () =>
  expectVerdicts([
    [python('clac.size([])'), BROKEN, 'NameError'],
    [python('calc.size('), BROKEN, 'SyntaxError'],
    [python('from calc import absent'), BROKEN, 'ImportError'],
    [inCopy('test_a.py', 'def test_a(): clac', 'pytest test_a.py'), BROKEN, 'NameError'],
    [inCopy('test_a.py', 'def test_a(): import calc; calc.size(1)', 'pytest test_a.py'), FALSE, 'exited with 1'],
    [python('assert calc.size([]) == 1'), FALSE, 'AssertionError'],
    [python('calc.size(1)'), FALSE, 'TypeError'],
  ]),
);

long(needs('go', 'rustc'))('the same holds in Go and Rust', () =>
  expectVerdicts([
    [inCopy('a.go', 'package main; func main() { b() }', 'go run a.go'), BROKEN, 'undefined: b'],
    ['go build ./lib', FALSE, 'undefined: b'],
    [inCopy('a.rs', 'fn main() { b() }', 'rustc a.rs && ./a'), BROKEN, 'cannot find function'],
    [inCopy('a.rs', 'fn main() { assert!(1 > 2) }', 'rustc a.rs && ./a'), FALSE, 'exited with 101'],
  ]),
);

test('a broken probe is shown to the maker and replaced, three times at most, before the audit ends', async () => {
  const { run, pawl } = audited();
  const typo = (text, name) => claim(text, `node -e ${name}`);
  const maker = turns(
    say({ claims: [typo(PORT.text, 'prot'), claim('Late')] }),
    say({ claims: [PORT] }),
    ...['one', 'two', 'three'].map((name) => say({ claims: [typo('Late', name)] })),
  );
  const verdicts = ['confirmed', 'cannot-establish', 'hypothesis', { wrong: { exit: 1 } }];
  const result = await run({ goal: 'Check it', audit: { subject: 'README.md', verdicts }, maker });
  expect([result.outcome, result.attempts.length, verdictsOf(result)]).toEqual(['success', 5, ['confirmed', BROKEN]]);
  expect((await pawl('show', '2', '--brief')).stdout).toMatch(/node -e prot.*ReferenceError: prot is not defined/);
});
