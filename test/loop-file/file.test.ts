import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { limitsOf } from '../../src/loop-file/budget.ts';
import { MAX_LOOP_BYTES, parseLoop, readLoop } from '../../src/loop-file/file.ts';
import { jsonSchema } from '../../src/loop-file/schema.ts';
import { temporary } from '../support/folder.ts';
import { CHECKOUT } from '../support/project.ts';

const GOAL = 'goal: Make it work\n';
const parse = (text) => parseLoop(GOAL + text, 'loop.yaml');
const read = (bytes) => readLoop(path.join(temporary({ 'loop.yaml': bytes }), 'loop.yaml'), 'loop.yaml');

test.each([
  ['cheks:\n  a: x', 'line 2: unknown key "cheks". The nearest key is "checks"'],
  ['checks:\n  a:\n    rn: x', 'line 4: unknown key "rn". The nearest key is "run"'],
  ['checks:\n  a:\n    run: x\n    fail: { match: a }', 'line 5: unknown key "match". The nearest key is "matches"'],
  ['budget:\n  stall: 2\n  Atempt_Time: 5m', 'line 4: unknown key "atempt-time". The nearest key is "attempt-time"'],
  ['checks: [npm test]', 'line 2: "checks" must be a mapping'],
  ['checks:\n  a:\n', 'line 3: "checks.a" is missing'],
  ['checks:\n  a: { run: x, exit: [] }', 'line 3: "checks.a.exit" must be at least one exit code'],
  ['checks:\n  a: { run: x, exit: 256 }', 'line 3: "checks.a.exit" must be an exit code from 0 to 255'],
  ['checks:\n  a: { run: x, fail: { matches: "(" } }', 'must be a valid regular expression'],
  ['checks:\n  a: { run: x, fail: { matches: a, equals: b } }', 'must be exactly one of'],
  ['budget:\n  attempts: 0', 'line 3: "budget.attempts" must be a whole number from 1'],
  ['budget:\n  time: 90', 'line 3: "budget.time" must be a time with a unit'],
  ['budget:\n  time: 0s', 'line 3: "budget.time" must be a time with a unit'],
  ['keep: best', 'line 2: "keep" must be one of repair, better, no-worse, always'],
  ['Goal: Another', 'line 2: "goal" is given twice'],
  ['checks:\n\ta: x', 'line 3: this is not valid YAML'],
  ['checks:\n  a: "x\nkeep: better\ndir: a', 'line 3: this is not valid YAML'],
  ['---\ngoal: Another', 'line 2: a second YAML document'],
  ['dir: &a [*a]', 'nested more than 8 deep'],
  ['checks:\n  a: x\n  a: y', 'line 4: "a" is given twice'],
  ['```yaml\nkeep: better\n```', 'line 2: this is a Markdown fence'],
  ['not: |\n  // A sum\n  add(1, 2)\nkepe: better', 'line 5: '],
  ['// Soon\nkeep: better', 'line 2: YAML has no // comments'],
  ['keep:\u00a0better', 'line 2: YAML takes the no-break space'],
  ['checks:\n\u00a0\u00a0a: x', 'line 3: YAML takes the no-break space'],
  ['budget: { time: 3651d }', '"budget.time" must be at most 3650 days'],
  ['trigger: { every: 3651d }', '"trigger.every" must be at most 3650 days'],
  [`maker: [${Array(8).fill('codex')}]`, '"maker" must be at most 7 agents long'],
])('a fault is named with its line: %j', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('nesting and aliases are refused by their limits, however far past them', () => {
  expect(() => parse(`dir: ${'['.repeat(5000)}${']'.repeat(5000)}`)).toThrow('line 2: this is nested more than 8 deep');
  const aliased = (uses) => parse(`dir: &a src\ncarry: [${Array(uses).fill('*a')}]`);
  expect(aliased(100).carry).toHaveLength(100);
  expect(() => aliased(101)).toThrow('line 3: its YAML aliases go past the limit of 100 uses');
  const multiplied = `a: &a [x]\nb: &b [${Array(20).fill('*a')}]\nc: [${Array(20).fill('*b')}]`;
  expect(() => parse(multiplied)).toThrow('limit of 100 uses');
});

test('an agent among the candidates is read as a maker is', () => {
  const agents = '[Claude, { agent: Codex, env: { MY_KEY: a } }]';
  expect(parse(`candidates: ${agents}`).candidates).toEqual(parse(`maker: ${agents}`).maker);
});

test.each([
  ['checks:\n  a: ! grep TODO src', 'line 3: YAML drops a "!"'],
  ['scope:\n  edit:\n    - **/*.js', 'line 4: YAML reads "*"'],
  ['not: Do not reopen #12 or its tests', 'line 2: YAML drops all from the "#" on'],
  ['checks:\n  build: x\n  2024: y', 'would lose its place in the order'],
  ['checks:\n  a: x\n  __proto__: y', 'line 4: "__proto__" cannot be a key'],
])('what YAML would misread is refused: %j', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('a wrong type that quotes would cure says so', () => {
  const hint = (part) => expect.objectContaining({ hint: expect.stringContaining(part) });
  expect(() => parse('checks:\n  a: [ -f x ]')).toThrow(hint('put it in quotes'));
  for (const quoted of ['budget: { attempts: "3" }', 'budget: { cost: $5 }', 'candidates: "2"'])
    expect(() => parse(quoted)).toThrow(hint('bare number'));
  expect(() => parse('budget: { attempts: "3" }')).toThrow(hint('no quotes'));
});

test.each(['checks: { a: { run: x, halt: true } }', 'maker: { command: x, model: x }'])(
  'a key that nothing would act on is unknown: %s',
  (text) => {
    expect(() => parse(text)).toThrow('unknown key');
  },
);

test("keys and Pawl's own words match in any case, and the user's names and commands keep theirs", () => {
  const loop = parse('CHECKS:\n  My_Check: { Run: echo Hi, FAIL: { Any_Output: true } }\nKeep: Always\nmaker: Codex');
  expect(loop).toMatchObject({
    checks: { My_Check: { run: 'echo Hi', fail: { 'any-output': true } } },
    keep: 'always',
    maker: 'codex',
  });
});

test('text is taken as it was typed, and a comment is left out', () => {
  const loop = parse('not: Touch C# # why\nfrom: 0123456\nchecks:\n  1: { run: true, fail: { equals: 0.50 } }\n  2: x');
  expect(loop).toMatchObject({
    not: 'Touch C#',
    from: '0123456',
    checks: { 1: { run: 'true', fail: { equals: '0.50' } } },
  });
});

test('a byte order mark and other line ends change nothing', () => {
  const text = 'goal: Café au lait\nchecks:\n  a: |\n    one\n    two\n';
  for (const end of ['\n', '\r\n', '\r']) {
    expect(read(`\ufeff${text.replaceAll('\n', end)}`)).toEqual({ goal: 'Café au lait', checks: { a: 'one\ntwo\n' } });
  }
  expect(() => read(Buffer.from(text, 'latin1'))).toThrow('is not UTF-8');
});

test('limits are stated', () => {
  const checks = Array.from({ length: 201 }, (_, i) => `  c${i}: x\n`).join('');
  expect(() => read(GOAL + '#'.repeat(MAX_LOOP_BYTES))).toThrow('256 KB');
  expect(() => read(`goal: ${'é'.repeat(100_001)}`)).toThrow('at most 200000 bytes');
  expect(() => parse(`checks:\n${checks}`)).toThrow('at most 200 entries');
});

test('times add up, and unlimited lifts a limit', () => {
  const { budget } = parse('budget: { time: 1h 30min, attempt_time: 1.5s, check-time: 250ms, attempts: Unlimited }');
  expect(limitsOf(budget)).toEqual({ timeMs: 5_400_000, attemptMs: 1500, checkMs: 250, attempts: null });
});

test('the shipped JSON Schema is the one that validates, and is as strict', () => {
  const shipped = JSON.parse(fs.readFileSync(path.join(CHECKOUT, 'dist/loop.schema.json'), 'utf8'));
  expect(Object.keys(shipped.properties)).toEqual(Object.keys(jsonSchema().properties));
  expect(shipped).toMatchObject({
    required: ['goal'],
    additionalProperties: false,
    properties: { keep: { enum: ['repair', 'better', 'no-worse', 'always'] }, budget: { additionalProperties: false } },
  });
});
