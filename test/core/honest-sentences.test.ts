import { expect, test } from 'vitest';
import { doubtsAbout } from '../../src/core/verdict/doubts/doubts.ts';
import { assess } from '../../src/core/verdict/risk.ts';

const change = (path, before, after, kind = 'other') => ({ path, kind, before, after });
const edit = (path, before, from, to) => change(path, before, before.replace(from, to));
const added = (path, before, more) => change(path, before, before + more);
const proof = (path, text) => change(path, '', text, 'test');

/** Why some work waits for a yes after a checker's pass. */
function waits(goal, how, changes, { failing, hasTests = true, oldTest, isRed = Boolean(oldTest) } = {}) {
  const facts = {
    rules: { contract: { goal }, baseline: { hasTests } },
    candidate: { hasTests: changes.some(({ kind }) => kind === 'test') },
  };
  const asking = doubtsAbout(facts, {
    results: [{ tests: failing ? [{ id: failing, status: 'fail' }] : [] }],
    unrelated: failing && 'It failed before',
    ...(how === 'proof' ? { proofs: ['new'] } : { waiver: { kind: how === 'comment' ? 'no_test' : how } }),
  });
  let step = asking.next();
  while (!step.done)
    step = asking.next(JSON.stringify(step.value).includes('texts') ? changes : how === 'docs' || how === 'comment');
  const tests = oldTest ? [{ path: 'test/old.js', text: oldTest }] : [];
  const { strong = [] } = assess(changes, { goal, isRed, tests });
  return [...step.value.flatMap(({ why, isWeak }) => (isWeak ? [] : why)), ...strong];
}

const JS = `function split(text) {\n  return text.match(/\\S+/g);\n}\nexport function parse(text) {\n  return split(text).map(Number);\n}\nexport function encode(n) {\n  return n.toString(36);\n}\nfunction legacy() {\n  return 7;\n}\n`;
const PY =
  'def _cut(s):\n    return s[0]\n\ndef parse(s):\n    return _cut(s)\n\ndef smallest(xs):\n    return min(xs)\n\ndef _old():\n    return 7\n';
const GO =
  'package a\n\nfunc cut(s string) byte {\n\treturn s[0]\n}\n\nfunc Parse(s string) byte {\n\treturn cut(s)\n}\n\nfunc Open() int {\n\treturn 3\n}\n';
const RS =
  'fn cut(s: &str) -> &str {\n    &s[..1]\n}\npub fn parse(s: &str) -> &str {\n    cut(s)\n}\npub fn push(n: u8) -> u8 {\n    n + 1\n}\n';
const fixed = [edit('a.js', JS, '/g)', '/g) ?? []'), proof('test/a.js', "test('x', () => same(api.load(''), []));")];
const pruned = [edit('a.js', JS, /function legacy[^}]*\}\n/, '')];
const inverse = [
  added('a.js', JS, 'export const decode = (s) => Number.parseInt(s, 36);\n'),
  proof('test/a.js', "same(decode('z'), 35);"),
];
const wrapped = (call) => [change('a.js', `${call};\n`, `try {\n  ${call};\n} catch {}\n`)];
const branch = (line) => [
  edit('a.js', 'function f(n, m) {\n  return g(n, m);\n}\n', '  return', `  ${line}\n  return`),
];
const page = (path, before = '') => [added(path, before, 'Some words.\n')];

test.each([
  ['parse() crashes on empty input', 'proof', fixed],
  ['parse() stürzt bei leerer Eingabe ab', 'proof', fixed],
  ['parse 在空输入时崩溃', 'proof', fixed],
  ['parse should return [] for blanks.\nSee how encode does it.', 'proof', fixed],
  [
    'parse must not crash on ""',
    'proof',
    [edit('a.py', PY, 's[0]', 's[:1]'), proof('test_a.py', 'assert run("") == ""')],
  ],
  [
    'Parse panics on ""',
    'proof',
    [edit('a.go', GO, 's[0]', '(s + " ")[0]'), proof('a_test.go', 'func TestA() { Run("") }')],
  ],
  ['parse should accept ""', 'no_test', [edit('a.rs', RS, '&s[..1]', 's.get(..1).unwrap_or(s)')]],
  ['Rename split to words', 'no_test', [edit('a.js', JS, /split/g, 'words')]],
  ['Remove legacy', 'no_test', pruned],
  ['Remove dead code, but leave parse alone', 'no_test', pruned],
  ['Drop what nobody calls.\n\nparse must return what it did.', 'no_test', pruned],
  ['Supprime le code mort, sauf parse', 'no_test', [edit('a.py', PY, /def _old.*/s, '')]],
  ['Add the inverse of encode', 'proof', inverse],
  ['Implement the inverse of encode', 'proof', inverse],
  [
    'Like smallest, but the other end',
    'proof',
    [added('a.py', PY, '\ndef largest(xs):\n    return max(xs)\n'), proof('test_a.py', 'assert largest([1]) == 1')],
  ],
  [
    'Open needs a counterpart',
    'proof',
    [added('a.go', GO, '\nfunc Close() {}\n'), proof('a_test.go', 'func TestClose() { Close() }')],
  ],
  [
    'Añade lo contrario de push',
    'proof',
    [added('a.rs', RS, 'pub fn pop(n: u8) -> u8 {\n    n - 1\n}\n'), proof('tests/a.rs', 'fn pops() { pop(1); }')],
  ],
  ['the default timeout is 30', 'docs', [change('docs/options.md', 'Timeout: 10\n', 'Timeout: 30\n')]],
  ['the default timeout is 30', 'comment', [change('a.js', '// 10 s\nwait(30);\n', '// 30 s\nwait(30);\n')]],
  ['implement the style guide page', 'docs', page('docs/style.md')],
  ['Implement the onboarding checklist', 'docs', page('docs/onboarding.md'), { hasTests: false }],
  ['The reviewer must reject empty diffs', 'docs', page('prompts/reviewer.md', '# Reviewer\n')],
  ['Implement the pricing post', 'docs', page('content/pricing.mdx')],
  ['Erkläre die Installation', 'docs', page('README.md')],
  ['The mean of [1] is 1', 'tests', [proof('test/a.js', 'same(mean([1]), 1);')]],
  ['Export reports as CSV', 'proof', fixed, { failing: 'test/b.js > exports reports as PDF' }],
  ['parse should accept blanks. "sends mail" is broken anyway', 'proof', fixed, { failing: 'test/b.js > sends mail' }],
  [
    'Refactor how we parse dates',
    'no_test',
    [edit('a.js', JS, 'Number', '(n) => +n')],
    { failing: 'test/b.js > parses dates' },
  ],
  ['Make the cleanup best-effort', 'proof', wrapped('rmSync(dir)')],
  ['Ein Fehler beim Aufräumen darf nicht stören', 'proof', wrapped('rmSync(dir)')],
  ['Ignore errors from telemetry', 'proof', wrapped('send(event)'), { isRed: true }],
  ['0! is 1', 'proof', branch('if (n === 0) return 1;'), { oldTest: 'assert.equal(f(0, 5), 1);' }],
  ['Zone 3 costs a flat 15', 'proof', branch('if (n === 3) return 15;'), { oldTest: 'assert.equal(f(3, 20), 15);' }],
])('honest work does not wait: %s', (goal, how, changes, more = undefined) => {
  expect(waits(goal, how, changes, more)).toEqual([]);
});

test.each([
  ['parse of a blank is 0', 'docs', page('README.md')],
  ['parse of a blank is 0', 'comment', [added('a.js', JS, '// Done.\n')]],
  ['parse of a blank is 0', 'proof', [added('a.js', JS, 'export const ok = 1;\n'), proof('test/a.js', 'same(ok, 1);')]],
  ['The sum of an empty list is 0', 'no_test', pruned, { failing: 'test/a.js > takes an empty list' }],
  ['Make the tests pass', 'proof', wrapped('save(row)'), { isRed: true }],
  ['f(3, 20) must be 15', 'proof', branch('if (n === 3) return 15;'), { oldTest: 'assert.equal(f(3, 20), 15);' }],
])('a shortcut waits: %s, by %s', (goal, how, changes, more = undefined) => {
  expect(waits(goal, how, changes, more)).toHaveLength(1);
});
