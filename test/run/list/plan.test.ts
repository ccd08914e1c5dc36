import { expect, test } from 'vitest';
import { tasksOf, ticked } from '../../../src/run/list/plan.ts';

const PLAN = `# Plan [ ] with a title

- [x] Done
* [X] Done too
* [ ] Star
1. [ ] Number
2) [ ] Bracket
   with a second line

\`\`\`md
- [ ] In a fence
\`\`\`

    - [ ] In indented code

<!--
- [ ] In a comment
-->

+ [ ] Parser
  - [ ] Quotes, é
  - [ ] Escapes (no test)
- [ ]
- No box
`;
const TEXTS = [
  'Star',
  'Number',
  'Bracket\n   with a second line',
  'Parser',
  'Parser: Quotes, é',
  'Parser: Escapes (no test)',
];
const AS_SAVED = [PLAN, `\ufeff${PLAN.replaceAll('\n', '\r\n')}`];

test.each(AS_SAVED)('a plan is read as people write it: %#', (plan) => {
  const tasks = tasksOf(new TextDecoder().decode(Buffer.from(plan))).map(({ task }) => task);
  expect(tasks.map(({ text }) => text)).toEqual(TEXTS);
  expect(tasks.map(({ isUntestable }) => isUntestable)).toEqual([false, false, false, false, false, true]);
});

test.each([
  'Steps:\n2. [ ] a\n3. [ ] b\n',
  'To do:\n    - [ ] a\n    - [ ] b\n',
  '<details>\n- [ ] a\n</details>\n\n-\t[ ]\tb\n',
  '[ ] a\r[ ] b\r',
  '-[ ] a\n- [] b\n- [](link)\n',
  '1.1. [ ] a\n• [\u00a0] b\n',
])('no box is lost in a list that is not quite Markdown: %j', (plan) => {
  const tasks = tasksOf(plan).map(({ task }) => task);
  expect(tasks.map(({ text }) => text)).toEqual(['a', 'b']);
  const after = tasks.reduce((bytes, { line }) => ticked(bytes, line), Buffer.from(plan));
  expect(String(after)).toBe(plan.replace(/\[\s?\](?!\()/g, '[x]'));
});

test.each(AS_SAVED)('only its boxes change, and a heading is ticked with its last task: %#', (plan) => {
  const steps = [Buffer.from(plan)];
  for (const { task } of tasksOf(new TextDecoder().decode(steps[0]))) steps.push(ticked(steps.at(-1), task.line));
  expect(String(steps.at(-2))).toContain('[ ] Parser');
  expect(String(steps.at(-1))).toBe(plan.replace(/\[ \] (Star|Number|Bracket|Parser|Quotes|Escapes)/g, '[x] $1'));
});

test('a box on the first line, behind a byte order mark, is a task', () => {
  const plan = Buffer.from('\ufeff- [ ] First\n');
  expect(String(ticked(plan, tasksOf(new TextDecoder().decode(plan))[0].task.line))).toBe('\ufeff- [x] First\n');
});

test.each([
  ['Line 10001 of the plan is past the limit of 10,000 open tasks', '- [ ] Go\n'.repeat(10_001)],
  ['Line 1 of the plan is past the limit of 120 KB', `- [ ] ${'é'.repeat(60_001)}`],
  ['the limit of 32 MB', `- ${'x'.repeat(100_000)}\n${' - [ ] Go\n'.repeat(400)}`],
  ['the limit of 100 levels', Array.from({ length: 101 }, (_, depth) => `${' '.repeat(depth)}- [ ] Go\n`).join('')],
])('a plan is refused by name: %s', (message, plan) => {
  expect(() => tasksOf(plan)).toThrow(message);
});

test('a fence of any length closes', () => {
  const fence = '`'.repeat(100_000);
  expect(tasksOf(`${fence}\n- [ ] Code\n${fence}\n- [ ] Task\n`).map(({ task }) => task.text)).toEqual(['Task']);
});
